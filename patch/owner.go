package patch

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch/internal/owner"
	"tolerate.example/tolerate/toleration"
)

// ErrConflict is wrapped by the error for two owners that want what cannot both
// be. It is [nodeselector.ErrConflict].
var ErrConflict = nodeselector.ErrConflict

// Owner is a controller's DNS name, such as "gpu.example.com". An owner says what
// it wants now, and its earlier wants are taken back. An empty want releases.
//
//   - Entries that stay keep their place, so an unchanged want writes nothing.
//   - An entry that two owners want stays until both release, and one that the
//     user had stays for good.
//   - The user's seconds, selector value, weight or taint value are overridden,
//     and come back on release. Their required affinity is narrowed, and comes back.
//   - If someone replaces the placement, the next call adds the want to theirs.
//   - Two owners that want different values, or whose selectors and affinities
//     leave no node, are an [ErrConflict] for the one that comes second.
//
// It keeps its record in the annotation <owner>/owned-placement, or
// <owner>/owned-taints, and finds other owners' records by those endings. A
// damaged record is an error that says how to recover.
type Owner string

// Edit gives the owner its want at each of the object's placements, in place. On
// an error the object is untouched.
func (w Owner) Edit(obj runtime.Object, want Placement, o *Options) (changed bool, err error) {
	rev, err := w.revise(obj, owner.Request{Want: codec.Placement(want)}, o)
	if err != nil {
		return false, err
	}
	return store(obj, rev)
}

// Diff returns the patch that does what [Owner.Edit] does, record included, or
// nil if nothing changes. It is locked and checked as by the package's [Diff].
func (w Owner) Diff(obj runtime.Object, want Placement, t types.PatchType, o *Options) ([]byte, error) {
	rev, err := w.revise(obj, owner.Request{Want: codec.Placement(want), KeepAnnotations: true}, o)
	if err != nil {
		return nil, err
	}
	return patchFor(obj, rev, t, o)
}

func (w Owner) revise(obj runtime.Object, q owner.Request, o *Options) (none workload.Revision, _ error) {
	q.Owner = string(w)
	if err := cmp.Or(owner.CheckName(q.Owner), q.Want.FirstError()); err != nil {
		return none, err
	}
	s, err := subjectOf(obj, o)
	if err != nil {
		return none, err
	}
	q.Sites = s.sites
	revise := func(root *tree.Node, err error) (workload.Revision, error) {
		if err != nil {
			return none, err
		}
		whole, err := s.read(root)
		// An owner can still release a site that has gone.
		if err != nil && (!errors.Is(err, ErrNoMatch) || !q.Want.IsEmpty()) {
			return none, err
		}
		return q.Revise(whole)
	}
	// Most calls change nothing, and an excerpt shows that at a fixed cost.
	if rev, err := revise(owner.Excerpt(obj, s.kind, s.sites)); err == nil && !rev.Changed() {
		return rev, nil
	}
	return revise(object.Tree(obj))
}

// EditTaints gives the owner its taints on a node, in place. On an error the node
// is untouched. A taint that is there already keeps its TimeAdded.
func (w Owner) EditTaints(node *corev1.Node, want toleration.Taints) (changed bool, err error) {
	next, err := w.withTaints(node, want)
	if next == nil {
		return false, err
	}
	*node = *next
	return true, nil
}

// DiffTaints returns the patch that does what [Owner.EditTaints] does, record
// included, or nil if nothing changes. Of the options, only NoLock applies.
func (w Owner) DiffTaints(node *corev1.Node, want toleration.Taints, t types.PatchType, o *Options) ([]byte, error) {
	next, err := w.withTaints(node, want)
	if err != nil {
		return nil, err
	}
	return nodePatch(node, next, t, o)
}

func (w Owner) withTaints(node *corev1.Node, want toleration.Taints) (*corev1.Node, error) {
	if err := cmp.Or(owner.CheckName(string(w)), object.Check(node)); err != nil {
		return nil, err
	}
	return owner.Taints(node, string(w), want)
}
