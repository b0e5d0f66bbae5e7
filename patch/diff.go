package patch

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch/internal/render"
)

// Diff returns the patch that applies a change to obj, or nil if nothing changes. It does
// not modify obj. The type t may be a JSON patch or a merge patch. For built-in kinds it may
// also be a strategic merge patch.
//
// The patch carries the whole new list of tolerations. It also carries the object's
// resourceVersion, so the API server answers 409 Conflict if obj is out of date.
//
// The API server forbids some changes to an existing Pod or Job. If obj has a resourceVersion
// or a UID, Diff refuses those changes with an error that wraps [ErrImmutable]. An object
// that is still being created, as in a webhook, may change freely.
func Diff(obj runtime.Object, c Change, t types.PatchType, o *Options) ([]byte, error) {
	options := o.orDefaults()

	revision, err := reviseObject(obj, c, options)
	if err != nil {
		return nil, err
	}

	return patchFor(obj, revision, t, options)
}

// patchFor returns the patch from an object to its revision, or nil if they are the same.
func patchFor(obj runtime.Object, revision workload.Revision, t types.PatchType, o Options) ([]byte, error) {
	// A wrong type is refused even if nothing changes, so that the mistake shows on the first call.
	if err := render.CheckPatchType(t, revision.Known); err != nil {
		return nil, err
	}
	if !revision.Changed() {
		return nil, nil
	}

	// A field that the object's Go type lacks is gone whenever the object is read, so the
	// patch would be sent for ever. A built-in kind has all the fields at its own path.
	if !revision.Known.Builtin || len(o.Path) > 0 {
		if err := object.CanStore(obj, revision.Next, revision.Fields()); err != nil {
			return nil, err
		}
	}
	if err := revision.CheckMutable(); err != nil {
		return nil, err
	}

	return []byte(render.Patch(revision.Root, revision.Next, t, !o.NoLock)), nil
}
