package patch

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/owner"
	"tolerate.example/tolerate/patch/internal/render"
	"tolerate.example/tolerate/toleration"
)

// DiffTaints returns the patch that sets a node's taints to the list all. It removes
// every other taint, whoever added it. A controller that shares the node with others should
// use [Owner.DiffTaints] instead.
//
// The patch is nil if the node has exactly those taints, in any order. A taint that does not
// change keeps its position and its TimeAdded.
//
// No patch type merges taints, so the patch carries the node's resourceVersion, as in [Diff].
// Of the options, only NoLock applies.
func DiffTaints(node *corev1.Node, all toleration.Taints, t types.PatchType, o *Options) ([]byte, error) {
	if err := object.Check(node); err != nil {
		return nil, err
	}
	if errs := toleration.ValidateTaints(all, field.NewPath("taints")); len(errs) > 0 {
		return nil, errs[0]
	}

	have := toleration.Taints(node.Spec.Taints)
	add, remove := have.Diff(all)
	if len(add) == 0 && len(remove) == 0 {
		return nodePatch(node, nil, t, o.orDefaults())
	}

	next := *node
	next.Spec.Taints = have.Without(remove).Merge(add)

	return nodePatch(node, &next, t, o.orDefaults())
}

// EditTaints is like [Owner.Edit], for a node's taints. Pass all the taints that the owner wants.
// A taint that is there already keeps its TimeAdded. If EditTaints returns an error, the node
// is unchanged.
func (w Owner) EditTaints(node *corev1.Node, want toleration.Taints) (changed bool, err error) {
	next, err := w.withTaints(node, want, nil)
	if err != nil {
		return false, err
	}
	if next == nil {
		return false, nil
	}

	*node = *next

	return true, nil
}

// DiffTaints returns the patch that does what [Owner.EditTaints] does, or nil if nothing changes.
// The patch also updates the owner's record. Of the options, NoLock and AdoptTaints apply.
func (w Owner) DiffTaints(node *corev1.Node, want toleration.Taints, t types.PatchType, o *Options) ([]byte, error) {
	options := o.orDefaults()

	next, err := w.withTaints(node, want, options.AdoptTaints)
	if err != nil {
		return nil, err
	}

	return nodePatch(node, next, t, options)
}

// withTaints returns a copy of a node in which the owner has its taints, or nil if nothing changes.
func (w Owner) withTaints(node *corev1.Node, want, adopt toleration.Taints) (*corev1.Node, error) {
	if err := owner.CheckName(string(w)); err != nil {
		return nil, err
	}
	if err := object.Check(node); err != nil {
		return nil, err
	}

	return owner.Taints(node, string(w), want, adopt)
}

// nodePatch returns the patch from a node to the next, which is nil if nothing changes.
func nodePatch(node, next *corev1.Node, t types.PatchType, o Options) ([]byte, error) {
	if err := render.CheckPatchType(t, site.Kind{Builtin: true}); err != nil {
		return nil, err
	}
	if next == nil {
		return nil, nil
	}

	before, beforeErr := object.Tree(node)
	after, afterErr := object.Tree(next)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}

	// If the last annotation goes, the patch must name that one. Deleting the whole map
	// would also delete any that someone has added since.
	annotations := []string{"metadata", "annotations"}
	if before.At(annotations...) != nil && after.At(annotations...) == nil {
		after = after.With(annotations, tree.NewMap())
	}

	return []byte(render.Patch(before, after, t, !o.NoLock)), nil
}
