package controller

import (
	"encoding/json"
	"log"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
)

// Webhook returns a mutating admission handler that fills the gaps in the
// placement of new Pods, or other workloads. Their own choices win.
func Webhook(want patch.Placement) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "expected an AdmissionReview", http.StatusBadRequest)
			return
		}

		review.Response = admit(review.Request, want)
		review.Request = nil

		if err := json.NewEncoder(w).Encode(review); err != nil {
			log.Print(err)
		}
	})
}

func admit(request *admissionv1.AdmissionRequest, want patch.Placement) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}

	// A live Pod's placement is immutable, and a changed default would fail its every update.
	if request.Operation != admissionv1.Create {
		return response
	}

	body, err := defaultingPatch(request.Object.Raw, want)
	if err != nil {
		response.Allowed = false
		response.Result = &metav1.Status{Message: err.Error()}
		return response
	}

	if body != nil {
		patchType := admissionv1.PatchTypeJSONPatch
		response.Patch = body
		response.PatchType = &patchType
	}

	return response
}

// defaultingPatch returns the JSON patch that fills the gaps in an object, or nil if it has none.
func defaultingPatch(raw []byte, want patch.Placement) ([]byte, error) {
	var obj unstructured.Unstructured
	if err := obj.UnmarshalJSON(raw); err != nil {
		return nil, err
	}

	// The patch applies to this very request, so there is nothing to lock.
	return patch.Diff(&obj, patch.Default(want), types.JSONPatchType, &patch.Options{NoLock: true})
}
