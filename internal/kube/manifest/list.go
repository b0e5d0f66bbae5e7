package manifest

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// Objects yields the objects of a document: its root, or the items of a list, and of the lists in that.
// Every map counts, with a kind or without. A scalar cannot be an object, and is passed over.
func (d *Document) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		yieldObjects(d.Root, nil, d.listHeader, yield)
	}
}

// yieldObjects yields the objects in n, which stands at path, and reports whether to go on.
// list is the nearest list object around n, or nil.
func yieldObjects(n *tree.Node, path []string, list *tree.Node, yield func(Object) bool) bool {
	if isList(n) {
		return yieldObjects(n.At("items"), append(slices.Clip(path), "items"), n, yield)
	}
	if n.Is(tree.Map) {
		return yield(objectIn(list, n, path))
	}

	for i, item := range n.Items() {
		if !yieldObjects(item, append(slices.Clip(path), strconv.Itoa(i)), list, yield) {
			return false
		}
	}
	return true
}

// objectIn is ObjectOf for a map that may be an item of a list object.
func objectIn(list, root *tree.Node, path []string) Object {
	object := ObjectOf(root)
	object.Path = path
	if isChartValues(root) {
		object.ID = ID{}
	}

	// The API server leaves the kind out of the items of a typed list, such as a PodList.
	if object.Kind == "" && hasListKind(list) {
		object.APIVersion = cmp.Or(object.APIVersion, strings.Clone(list.TextAt("apiVersion")))
		object.Kind = strings.Clone(strings.TrimSuffix(list.TextAt("kind"), "List"))
	}
	return object
}

// isList reports whether n holds objects under "items". Its own kind may say so. As for kubectl, it is also a list
// whatever its kind if the first item is plainly an object.
func isList(n *tree.Node) bool {
	key, items := n.Lookup("items")
	if key == nil {
		return false
	}
	return hasListKind(n) || declaresKind(func(name string) bool { return items.At("0", name) != nil })
}

func hasListKind(n *tree.Node) bool {
	return strings.HasSuffix(n.TextAt("kind"), "List")
}

// declaresKind reports whether a map with these fields says that it is a Kubernetes object.
// A "kind" alone is not enough, since other data uses the word too.
func declaresKind(hasField func(name string) bool) bool {
	if !hasField("kind") {
		return false
	}
	return hasField("apiVersion") || hasField("metadata")
}

// isChartValues reports whether a map is a chart's values although it has a kind. Many charts have a setting such as
// "kind: DaemonSet". Values have other settings beside it, and none of an object's other fields.
func isChartValues(n *tree.Node) bool {
	if !slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, n.TextAt("kind")) {
		return false
	}

	hasSettings := false
	for key := range n.Pairs() {
		switch key.Text {
		case "apiVersion", "metadata", "spec", "status":
			return false
		case "kind":
			continue
		}
		hasSettings = true
	}
	return hasSettings
}
