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

// CheckPatchType refuses a type of patch that a kind does not take.
func CheckPatchType(t types.PatchType, k site.Kind) error {
	switch {
	case t != types.JSONPatchType && t != types.MergePatchType && t != types.StrategicMergePatchType:
		return source.Unsupported("the patch type %q is not supported; use a JSON, merge or strategic merge patch", t)
	case t == types.StrategicMergePatchType && !k.Builtin:
		return errStrategic
	}
	return nil
}

// Patch returns the patch from an object to its revision, which differs. A locked
// one carries the object's resourceVersion, if it has one.
func Patch(root, next *tree.Node, t types.PatchType, locked bool) string {
	lock := []string{"metadata", "resourceVersion"}
	version := root.At(lock...)
	locked = locked && version.TextAt() != ""
	if t != types.JSONPatchType {
		// No list in a placement has a merge key, so the two types agree.
		body := MergeDiff(root, next)
		if locked {
			body = body.With(lock, version)
		}
		return body.JSON()
	}
	var ops []*tree.Node
	if locked {
		// A failed "test" gives 422, like a bad path. A stale version gives 409.
		ops = append(ops, operation("replace", lock, version))
	}
	return tree.NewList(append(ops, jsonDiff(root, next, nil)...)...).JSON()
}

var errStrategic = source.Unsupported("the API server takes no strategic merge patch for a custom resource; use a merge patch")

// MergeDiff returns the RFC 7386 patch from old to next, which differ.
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

// jsonDiff returns the RFC 6902 operations from old to next, which differ.
func jsonDiff(old, next *tree.Node, path []string) (ops []*tree.Node) {
	switch {
	case next == nil:
		return []*tree.Node{operation("remove", path, nil)}
	case old.Is(tree.Map) && next.Is(tree.Map) && !old.IsEmpty():
		// An empty map is written whole: a Go struct shows one where the server has none.
		eachDifference(old, next, func(name string, old, next *tree.Node) {
			ops = append(ops, jsonDiff(old, next, append(slices.Clip(path), name))...)
		})
		return ops
	case old.Is(tree.List) && len(old.Kids) == len(next.Items()) && !slices.Contains(placementLists, path[len(path)-1]):
		for i, item := range old.Kids {
			at := append(slices.Clip(path), strconv.Itoa(i))
			if item.IsEmpty() && item != next.Kids[i] {
				ops = append(ops, operation("replace", at, next.Kids[i]))
			} else if item != next.Kids[i] {
				ops = append(ops, jsonDiff(item, next.Kids[i], at)...)
			}
		}
		return ops
	}
	return []*tree.Node{operation("add", path, next)}
}

// placementLists are written whole, so that applying a patch twice is harmless.
var placementLists = []string{string(site.Taints), string(site.Tolerations), "nodeSelectorTerms", shape.Preferred}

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

func operation(op string, path []string, value *tree.Node) *tree.Node {
	var pointer strings.Builder
	for _, step := range path {
		pointer.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(step, "~", "~0"), "/", "~1"))
	}
	return tree.NewMap().Add("op", tree.Keyword(op)).Add("path", tree.String(pointer.String())).Add("value", value)
}
