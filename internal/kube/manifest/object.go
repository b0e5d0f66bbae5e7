package manifest

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// ID names an object.
type ID struct{ APIVersion, Kind, Namespace, Name string }

// Object is one Kubernetes object, or a map without a kind, such as a chart's values.
type Object struct {
	ID
	Root *tree.Node
	Path []string // from the root of its document
	// Owners are what the object counts under. A reader may set them, so that a target for one picks it too.
	Owners []ID
}

// ObjectOf returns the object whose tree is root. Its ID shares no memory with
// the text, and so may be kept without keeping that.
func ObjectOf(root *tree.Node) Object {
	metadata := root.At("metadata")
	return Object{Root: root, ID: ID{
		APIVersion: strings.Clone(root.TextAt("apiVersion")),
		Kind:       strings.Clone(root.TextAt("kind")),
		Namespace:  strings.Clone(metadata.TextAt("namespace")),
		Name:       strings.Clone(metadata.TextAt("name")),
	}}
}

// Group returns the group of an API version, which is "" for the core group.
func Group(apiVersion string) string {
	group, _, hasVersion := strings.Cut(apiVersion, "/")
	if !hasVersion && !strings.Contains(group, ".") {
		return ""
	}
	return group
}

// Is reports whether id is of this group and kind. An object without an API
// version counts as one of the core group.
func (id ID) Is(group, kind string) bool { return id.Kind == kind && Group(id.APIVersion) == group }

// IsLive reports whether an API server has stored the object.
func (o Object) IsLive() bool {
	return o.Root.TextAt("metadata", "resourceVersion") != "" || o.Root.TextAt("metadata", "uid") != ""
}

// Strings returns a map of strings in the object, such as its labels.
func (o Object) Strings(path ...string) map[string]string {
	values := map[string]string{}
	for key, value := range o.Root.At(path...).Pairs() {
		values[strings.Clone(key.Name())] = strings.Clone(value.TextAt())
	}
	return values
}

// Objects yields the objects of a document: its root, or the items of a list.
func (d *Document) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) { objects(d.Root, nil, d.list, yield) }
}

// isList reports whether n holds objects under "items". As for kubectl, items
// that say what they are make it a list whatever its own kind.
func isList(n *tree.Node) bool {
	key, items := n.Lookup("items")
	return key != nil && (isListKind(n) || isDeclared(func(name string) bool { return items.At("0", name) != nil }))
}

// isDeclared reports whether a map with these fields says that it is an object.
func isDeclared(has func(name string) bool) bool {
	return has("kind") && (has("apiVersion") || has("metadata"))
}

// isValues reports whether a map with a kind is a chart's values all the same,
// as when they say "kind: DaemonSet" among their settings.
func isValues(n *tree.Node) bool {
	if !slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, n.TextAt("kind")) {
		return false
	}
	others := 0
	for key := range n.Pairs() {
		switch key.Text {
		case "apiVersion", "metadata", "spec", "status":
			return false
		case "kind":
		default:
			others++
		}
	}
	return others > 0
}

func isListKind(n *tree.Node) bool { return strings.HasSuffix(n.TextAt("kind"), "List") }

func objects(n *tree.Node, path []string, list *tree.Node, yield func(Object) bool) bool {
	if isList(n) {
		return objects(n.At("items"), append(slices.Clip(path), "items"), n, yield)
	}
	for i, item := range n.Items() {
		if !objects(item, append(slices.Clip(path), strconv.Itoa(i)), list, yield) {
			return false
		}
	}
	if !n.Is(tree.Map) {
		return true
	}
	o := ObjectOf(n)
	o.Path = path
	if isValues(n) {
		o.ID = ID{}
	}
	if o.Kind == "" && isListKind(list) {
		// The items of a typed list, such as a PodList, need not repeat their kind.
		o.APIVersion = cmp.Or(o.APIVersion, strings.Clone(list.TextAt("apiVersion")))
		o.Kind = strings.Clone(strings.TrimSuffix(list.TextAt("kind"), "List"))
	}
	return yield(o)
}

// IsFreeForm reports whether the keys below a field are users' own, or the server's.
func IsFreeForm(name string) bool {
	return slices.Contains([]string{"labels", "annotations", "managedFields", "status", "selector", "matchLabels", "data", "stringData"}, name)
}
