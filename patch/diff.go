package patch

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch/internal/render"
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
	w, err := open(obj, o)
	if err != nil {
		return nil, err
	}
	rev, fault := w.Revise(bridge.Change(c))
	if fault != nil {
		return nil, fault.Err
	}
	return patchFor(obj, rev, t, o)
}

func patchFor(obj runtime.Object, rev workload.Revision, t types.PatchType, o *Options) ([]byte, error) {
	if err := render.CheckPatchType(t, rev.Known); err != nil || !rev.Changed() {
		return nil, err
	}
	if !rev.Known.Builtin || o != nil && len(o.Path) > 0 {
		if err := object.CanStore(obj, rev.Next, rev.Fields()); err != nil {
			return nil, err
		}
	}
	if err := rev.CheckMutable(); err != nil {
		return nil, err
	}
	return []byte(render.Patch(rev.Root, rev.Next, t, o.locks())), nil
}
