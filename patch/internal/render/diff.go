package render

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

var errStrategic = source.Unsupported(
	"the API server takes no strategic merge patch for a custom resource; use a merge patch")

// CheckPatchType refuses a type of patch that a kind does not take.
func CheckPatchType(t types.PatchType, k site.Kind) error {
	switch t {
	case types.JSONPatchType, types.MergePatchType:
		return nil
	case types.StrategicMergePatchType:
		if !k.Builtin {
			return errStrategic
		}
		return nil
	}
	return source.Unsupported("the patch type %q is not supported; use a JSON, merge or strategic merge patch", t)
}

// Patch returns the patch from an object to its revision, which must differ.
//
// A locked patch carries the object's resourceVersion, if it has one, so that
// the server refuses it once someone else has changed the object.
func Patch(root, next *tree.Node, t types.PatchType, locked bool) string {
	versionPath := []string{"metadata", "resourceVersion"}
	version := root.At(versionPath...)
	locked = locked && version.TextAt() != ""

	if t != types.JSONPatchType {
		// No list in a placement has a merge key, so a strategic merge patch is a plain one.
		body := MergeDiff(root, next)
		if locked {
			body = body.With(versionPath, version)
		}
		return body.JSON()
	}

	var operations []*tree.Node
	if locked {
		// A failed "test" gives 422, like a bad path. A stale version gives 409.
		operations = append(operations, operation("replace", versionPath, version))
	}
	operations = append(operations, jsonDiff(root, next, nil)...)
	return tree.NewList(operations...).JSON()
}

// MergeDiff returns the RFC 7386 patch from old to next, which must differ.
func MergeDiff(old, next *tree.Node) *tree.Node {
	if !old.Is(tree.Map) || !next.Is(tree.Map) {
		return next
	}

	body := tree.NewMap()
	eachDifference(old, next, func(name string, old, next *tree.Node) {
		if next == nil {
			next = tree.NewNull()
		}
		body.Add(name, MergeDiff(old, next))
	})
	return body
}

// jsonDiff returns the RFC 6902 operations from old to next, which are at path
// and must differ. Either may be nil.
func jsonDiff(old, next *tree.Node, path []string) []*tree.Node {
	switch {
	case next == nil:
		return []*tree.Node{operation("remove", path, nil)}
	case old.IsEmpty():
		// It is written whole, since a Go struct shows an empty map where the server has none.
	case old.Is(tree.Map) && next.Is(tree.Map):
		return jsonDiffOfMaps(old, next, path)
	case old.Is(tree.List) && len(old.Kids) == len(next.Items()) && !isPlacementList(path[len(path)-1]):
		return jsonDiffOfItems(old.Kids, next.Kids, path)
	}
	return []*tree.Node{operation("add", path, next)}
}

func jsonDiffOfMaps(old, next *tree.Node, path []string) []*tree.Node {
	var operations []*tree.Node
	eachDifference(old, next, func(name string, old, next *tree.Node) {
		operations = append(operations, jsonDiff(old, next, append(slices.Clip(path), name))...)
	})
	return operations
}

// jsonDiffOfItems compares two lists of one length, item by item. It compares
// pointers, since a revision shares the items that it leaves alone.
func jsonDiffOfItems(old, next []*tree.Node, path []string) []*tree.Node {
	var operations []*tree.Node
	for i, item := range old {
		if item == next[i] {
			continue
		}

		itemPath := append(slices.Clip(path), strconv.Itoa(i))
		if item.IsEmpty() {
			// It is written whole, and at an index "add" would insert.
			operations = append(operations, operation("replace", itemPath, next[i]))
		} else {
			operations = append(operations, jsonDiff(item, next[i], itemPath)...)
		}
	}
	return operations
}

// isPlacementList reports whether a field is one of a placement's own lists.
// Those are written whole, so that applying a patch twice is harmless.
func isPlacementList(name string) bool {
	switch name {
	case string(site.Taints), string(site.Tolerations), "nodeSelectorTerms", shape.Preferred:
		return true
	}
	return false
}

// eachDifference visits the fields in which two maps differ: first those that
// next has lost, and then the others in next's order. An absent value is nil.
func eachDifference(old, next *tree.Node, visit func(name string, old, next *tree.Node)) {
	before := old.Fields()
	after := next.Fields()

	for key, value := range old.Pairs() {
		if after[key.Name()] == nil {
			visit(key.Name(), value, nil)
		}
	}
	for key, value := range next.Pairs() {
		if !tree.Equal(before[key.Name()], value) {
			visit(key.Name(), before[key.Name()], value)
		}
	}
}

// operation returns one operation of a JSON patch. A nil value is left out.
func operation(op string, path []string, value *tree.Node) *tree.Node {
	var pointer strings.Builder
	for _, step := range path {
		step = strings.ReplaceAll(step, "~", "~0")
		step = strings.ReplaceAll(step, "/", "~1")
		pointer.WriteString("/" + step)
	}

	return tree.NewMap().
		Add("op", tree.Keyword(op)).
		Add("path", tree.String(pointer.String())).
		Add("value", value)
}
