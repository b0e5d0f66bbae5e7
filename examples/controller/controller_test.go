package controller_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/examples/controller"
	"tolerate.example/tolerate/patch"
)

var want = patch.Placement{NodeSelector: map[string]string{"pool": "batch"}}

func ExampleReconcile() {
	var live corev1.PodTemplate
	for range 2 {
		fmt.Println(controller.Reconcile(context.Background(), &live, want, func(_ context.Context, _ types.PatchType, body []byte) error {
			fmt.Println("write", string(body))
			return json.Unmarshal(body, &live)
		}))
	}
	// Output:
	// write {"template":{"spec":{"nodeSelector":{"pool":"batch"}}}}
	// <nil>
	// <nil>
}

func ExampleWebhook() {
	const request = `{"request": {"uid": "1", "object": {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": []}}}}`
	w := httptest.NewRecorder()
	controller.Webhook(want).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(request)))

	var review admissionv1.AdmissionReview
	fmt.Println(json.NewDecoder(w.Body).Decode(&review), review.Response.Allowed, string(review.Response.Patch))
	// Output: <nil> true [{"op":"add","path":"/spec/nodeSelector","value":{"pool":"batch"}}]
}
