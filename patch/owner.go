package patch

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch/internal/owner"
)

// ErrConflict is wrapped by the error for a placement that an [Owner] cannot have. It contradicts
// another owner's placement, or the user's node selector and affinity. It is the same error as
// [nodeselector.ErrConflict].
var ErrConflict = nodeselector.ErrConflict

// Owner lets a controller add entries to other people's workloads, and take them back later.
// An entry is one toleration, selector label, affinity term or taint. The Owner's value is a DNS
// name for the controller, such as "gpu.example.com".
//
// Pass the whole placement that you want on each reconcile. Entries that you added earlier and
// now leave out are removed. To give up all your entries, pass an empty placement.
//
// # Sharing an object
//
// "The user" is whoever else writes the object, without being an owner.
//
//   - Entries that you still want keep their position, so repeating a call writes nothing.
//   - An entry that two owners want stays until both give it up.
//   - An entry that the user already had is never removed.
//   - Your seconds, selector value, weight or taint value override the user's, and your required
//     affinity narrows the user's. The user's come back when you give up your entries.
//   - If someone replaces the placement, your next call adds your entries to the new one.
//   - If pod specs are in a list that the user edits, the owner follows each item. If it cannot
//     tell the items apart, a change returns an error that wraps [toleration.ErrAmbiguous].
//
// # Conflicts
//
// A call returns an error that wraps [ErrConflict], and writes nothing, in these cases:
//
//   - Another owner already wants a different value for the same entry.
//   - No node could meet your selector and affinity together with another owner's, or the user's.
//
// Giving up all your entries is never a conflict. Neither is a call that has nothing to write.
//
// # Helm and server-side apply
//
// Whoever sends a patch becomes a manager of its fields, so the user's next server-side apply or
// Helm 4 upgrade may fail. If someone else applies the workload, call [Owner.Diff] in a mutating
// webhook, as examples/placer does.
//
// # The record
//
// An owner records its entries in the annotation <owner>/owned-placement, or <owner>/owned-taints.
// It finds other owners' records by those endings. If a record is damaged, the error says how to
// recover.
type Owner string

// Edit makes want the owner's entries in each of the object's pod specs, and updates the owner's
// record. It changes the object in place, and reports whether it changed. If Edit returns an
// error, the object is unchanged.
func (w Owner) Edit(obj runtime.Object, want Placement, o *Options) (changed bool, err error) {
	request := owner.Request{Owner: string(w), Want: codec.Placement(want)}

	revision, err := reviseOwned(obj, request, o.orDefaults())
	if err != nil {
		return false, err
	}

	return store(obj, revision)
}

// Diff returns the patch that does what [Owner.Edit] does, or nil if nothing changes. The patch
// also updates the owner's record. As with the function [Diff], the patch carries the object's
// resourceVersion, and a change that the API server forbids is an [ErrImmutable].
func (w Owner) Diff(obj runtime.Object, want Placement, t types.PatchType, o *Options) ([]byte, error) {
	options := o.orDefaults()
	request := owner.Request{Owner: string(w), Want: codec.Placement(want), KeepAnnotations: true}

	revision, err := reviseOwned(obj, request, options)
	if err != nil {
		return nil, err
	}

	return patchFor(obj, revision, t, options)
}

// reviseOwned works out what an owner's request makes of an object, and leaves the object as it is.
func reviseOwned(obj runtime.Object, request owner.Request, o Options) (workload.Revision, error) {
	if err := owner.CheckName(request.Owner); err != nil {
		return workload.Revision{}, err
	}
	if err := request.Want.FirstError(); err != nil {
		return workload.Revision{}, err
	}

	request.Adopt = codec.Placement(o.Adopt)
	if err := request.Adopt.FirstError(); err != nil {
		return workload.Revision{}, fmt.Errorf("the placement to adopt: %w", err)
	}

	l, err := layoutOf(obj, o)
	if err != nil {
		return workload.Revision{}, err
	}
	request.Sites = l.sites

	// Most reconciles change nothing. An excerpt of the object shows that at a cost
	// which does not grow with the pod template. An error can be dropped here, since the
	// whole object is tried next.
	if excerpt, err := owner.Excerpt(obj, l.kind, l.sites); err == nil {
		revision, err := reviseOwnedTree(excerpt, l, request)
		if err == nil && !revision.Changed() {
			return revision, nil
		}
	}

	root, err := object.Tree(obj)
	if err != nil {
		return workload.Revision{}, err
	}

	return reviseOwnedTree(root, l, request)
}

// reviseOwnedTree is reviseOwned for the tree of an object, or of an excerpt of it.
func reviseOwnedTree(root *tree.Node, l layout, request owner.Request) (workload.Revision, error) {
	w, err := l.read(root)

	// An owner can still release an object whose pod spec has gone, so that its record goes too.
	releasesWhatIsGone := errors.Is(err, ErrNoMatch) && request.Want.IsEmpty()
	if err != nil && !releasesWhatIsGone {
		return workload.Revision{}, err
	}

	return request.Revise(w)
}
