package placer

import (
	"context"
	"errors"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tolerate.example/tolerate/patch"
)

// webhook makes every edit to a Deployment's placement. What admission changes has no field manager of its own, so it
// cannot conflict with the user's next apply. And it is part of the user's own write, so it makes no second revision.
type webhook struct {
	source settingsSource
}

// Handle serves CREATE and UPDATE alike.
func (w webhook) Handle(ctx context.Context, request admission.Request) admission.Response {
	// A Go type would add fields that the request lacks, and the patch must fit the request.
	var obj unstructured.Unstructured
	if err := obj.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}

	// Letting the write through could drop our tolerations and keep our selector, and so leave the pods no node.
	p, err := planFor(ctx, w.source, &obj)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}

	response := admission.Allowed("")
	if p.conflict != nil {
		response = response.WithWarnings(string(Me) + " has not placed this: " + p.conflict.Error())
	}
	if p.body != nil {
		response.Patch = p.body
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	}

	return response
}

// plan is what the webhook does to an object. The toucher asks for it too, so that the two always agree.
type plan struct {
	want     patch.Placement
	body     []byte // a JSON patch, or nil if the object is as wanted
	conflict error  // why want is empty, although the object has opted in
}

func planFor(ctx context.Context, source settingsSource, obj client.Object) (plan, error) {
	var p plan
	if _, hasOptedIn := obj.GetLabels()[OptIn]; hasOptedIn {
		s, err := source.read(ctx)
		if err != nil {
			return plan{}, err
		}
		p.want = s.placement
	}

	// The user's own placement wins, so that they are never kept from deploying.
	switch err := tryAfresh(obj, p.want); {
	case errors.Is(err, patch.ErrConflict):
		p = plan{conflict: err}
	case err != nil:
		return plan{}, err
	}

	// The patch applies to this very request, so there is nothing to lock.
	body, err := Me.Diff(obj, p.want, types.JSONPatchType, &patch.Options{NoLock: true})
	p.body = body

	return p, err
}

// tryAfresh tries a want on a copy of the object as the user made it. An owner that has nothing to write reports no
// conflict, so this is how to notice one that the user's own write brings about.
func tryAfresh(obj runtime.Object, want patch.Placement) error {
	users := obj.DeepCopyObject()
	if _, err := Me.Edit(users, patch.Placement{}, nil); err != nil {
		return err
	}

	_, err := Me.Edit(users, want, nil)

	return err
}
