package patch

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// Diff returns the patch that applies a change to obj, or nil if nothing
// changes. t is a JSON patch, a merge patch or, for built-in kinds, a strategic
// merge patch.
//
// The patch carries the whole new list of tolerations, and the object's
// resourceVersion, so the server answers 409 Conflict if obj is stale.
//
// If obj is live, which is to say that it has a resourceVersion or a UID, what
// the server forbids on Pods and Jobs is an [ErrImmutable]. An object that is
// still being created, as in a webhook, may change freely.
func Diff(obj runtime.Object, c Change, t types.PatchType, o *Options) ([]byte, error) {
	x, err := open(obj, o)
	if err != nil {
		return nil, err
	}
	switch {
	case t != types.JSONPatchType && t != types.MergePatchType && t != types.StrategicMergePatchType:
		return nil, source.Unsupported("the patch type %q is not supported; use a JSON, merge or strategic merge patch", t)
	case t == types.StrategicMergePatchType && !x.kind.Builtin:
		return nil, errStrategic
	}
	next, fields, fault := revise(x.root, x.readings, c)
	if fault != nil {
		return nil, fault.Err
	}
	if len(fields) == 0 {
		return nil, nil
	}
	if _, untyped := obj.(runtime.Unstructured); !untyped && (!x.kind.Builtin || o != nil && len(o.Path) > 0) {
		if _, err := retype(obj, next, fields); err != nil {
			return nil, err
		}
	}
	if err := x.checkMutable(next); err != nil {
		return nil, err
	}

	lock := []string{"metadata", "resourceVersion"}
	version := x.root.At(lock...)
	locked := version.TextAt() != "" && (o == nil || !o.NoLock)
	if t != types.JSONPatchType {
		// No list in a placement has a merge key, so the two types agree.
		body := mergePatch(x.root, next)
		if locked {
			body = body.With(lock, version)
		}
		return []byte(body.JSON()), nil
	}
	var ops []*tree.Node
	if locked {
		// A failed "test" gives 422, like a bad path. A stale version gives 409.
		ops = append(ops, operation("replace", lock, version))
	}
	return []byte(tree.NewList(append(ops, jsonPatch(x.root, next, nil)...)...).JSON()), nil
}

var errStrategic = source.Unsupported("the API server takes no strategic merge patch for a custom resource; use a merge patch")

// mergePatch returns the RFC 7386 patch from old to next, which differ.
func mergePatch(old, next *tree.Node) *tree.Node {
	if !old.Is(tree.Map) || !next.Is(tree.Map) {
		return next
	}
	body := tree.NewMap()
	eachDifference(old, next, func(name string, old, next *tree.Node) {
		if next == nil {
			next = tree.NewNull()
		}
		body.Add(name, mergePatch(old, next))
	})
	return body
}

// jsonPatch returns the RFC 6902 operations from old to next, which differ.
func jsonPatch(old, next *tree.Node, path []string) (ops []*tree.Node) {
	switch {
	case next == nil:
		return []*tree.Node{operation("remove", path, nil)}
	case old.Is(tree.Map) && next.Is(tree.Map) && !old.IsEmpty():
		// An empty map is written whole: a Go struct shows one where the server has none.
		eachDifference(old, next, func(name string, old, next *tree.Node) {
			ops = append(ops, jsonPatch(old, next, append(slices.Clip(path), name))...)
		})
		return ops
	case old.Is(tree.List) && len(old.Kids) == len(next.Items()) && !slices.Contains(placementLists, path[len(path)-1]):
		for i, item := range old.Kids {
			at := append(slices.Clip(path), strconv.Itoa(i))
			if item.IsEmpty() && item != next.Kids[i] {
				ops = append(ops, operation("replace", at, next.Kids[i]))
			} else if item != next.Kids[i] {
				ops = append(ops, jsonPatch(item, next.Kids[i], at)...)
			}
		}
		return ops
	}
	return []*tree.Node{operation("add", path, next)}
}

// placementLists are written whole, so that applying a patch twice is harmless.
var placementLists = []string{tolerationsField, "nodeSelectorTerms", shape.Preferred}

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
