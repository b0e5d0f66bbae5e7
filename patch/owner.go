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

// ErrConflict is wrapped by the error for an owner's want that cannot hold together
// with another owner's, or with the user's node selector and affinity. It is [nodeselector.ErrConflict].
var ErrConflict = nodeselector.ErrConflict

// Owner is a controller's DNS name, such as "gpu.example.com". Pass the whole
// placement that it wants on each reconcile. Entries that it added earlier and now
// leaves out are removed. An empty want removes them all, which is to release the object.
//
//   - Entries that stay keep their place, so an unchanged want writes nothing.
//   - An entry that two owners want stays until both release, and one that the
//     user had stays for good.
//   - The user's seconds, selector value, weight or taint value are overridden,
//     and come back on release. Their required affinity is narrowed, and comes back.
//   - If someone replaces the placement, the next call adds the want to theirs.
//   - Two owners that want different values, or whose selectors and affinities
//     leave no node, are an [ErrConflict] for the one that comes second.
//   - A change that would leave the user's pods no node is an ErrConflict too. A
//     release is never one, and neither is a call that has nothing to write.
//   - Claims follow the items of a list when it is edited. If items cannot be told
//     apart, a change is an error that wraps [toleration.ErrAmbiguous].
//
// A patch makes its sender a manager of the fields, so that the user's next
// server-side apply or Helm 4 upgrade may fail. For a workload that someone else
// applies, call [Owner.Diff] in a mutating webhook, as examples/placer does.
//
// It keeps its record in the annotation <owner>/owned-placement, or
// <owner>/owned-taints, and finds other owners' records by those endings. A
// damaged record is an error that says how to recover.
type Owner string

// Edit gives the owner its want at each of the object's placements, in place. On
// an error the object is untouched.
func (w Owner) Edit(obj runtime.Object, want Placement, o *Options) (changed bool, err error) {
	request := owner.Request{Owner: string(w), Want: codec.Placement(want)}

	revision, err := reviseOwned(obj, request, o.orDefaults())
	if err != nil {
		return false, err
	}

	return store(obj, revision)
}

// Diff returns the patch that does what [Owner.Edit] does, record included, or
// nil if nothing changes. It is locked and checked as by the package's [Diff].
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
