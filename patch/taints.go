package patch

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
	"tolerate.example/tolerate/toleration"
)

// DiffTaints returns the patch that replaces a node's taints with all, whoever put
// them there, or nil if it has just those, in any order. A taint that is unchanged
// keeps its place and its TimeAdded.
//
// No patch type merges taints, so the patch carries the node's resourceVersion,
// as that of [Diff] does. Of the options, only NoLock applies. A controller that
// shares the node with others wants [Owner.DiffTaints].
func DiffTaints(node *corev1.Node, all toleration.Taints, t types.PatchType, o *Options) ([]byte, error) {
	if err := object.Check(node); err != nil {
		return nil, err
	}
	if errs := toleration.ValidateTaints(all, field.NewPath("taints")); len(errs) > 0 {
		return nil, errs[0]
	}
	have := toleration.Taints(node.Spec.Taints)
	if have.Equal(all) {
		return nodePatch(node, nil, t, o)
	}
	next := *node
	next.Spec.Taints = have.Without(have.Without(all)).Merge(all)
	return nodePatch(node, &next, t, o)
}

// nodePatch returns the patch from a node to the next, which is nil if nothing changes.
func nodePatch(node, next *corev1.Node, t types.PatchType, o *Options) ([]byte, error) {
	if err := render.CheckPatchType(t, site.Kind{Builtin: true}); err != nil || next == nil {
		return nil, err
	}
	before, beforeErr := object.Tree(node)
	after, afterErr := object.Tree(next)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	// The patch is to name the annotation that goes, and not the whole map.
	if path := []string{"metadata", "annotations"}; before.At(path...) != nil && after.At(path...) == nil {
		after = after.With(path, tree.NewMap())
	}
	return []byte(render.Patch(before, after, t, o.locks())), nil
}
