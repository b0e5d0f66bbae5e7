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
	"tolerate.example/tolerate/toleration"
)

var want = patch.Placement{NodeSelector: map[string]string{"pool": "batch"}}

func ExampleReconcile() {
	var live corev1.PodTemplate
	send := func(_ context.Context, _ types.PatchType, body []byte) error {
		err := json.Unmarshal(body, &live)
		fmt.Println("wrote", live.Template.Spec.NodeSelector)
		return err
	}

	for _, want := range []patch.Placement{want, want, {NodeSelector: map[string]string{"pool": "web"}}} {
		fmt.Println(controller.Reconcile(context.Background(), &live, want, send))
	}
	// Output:
	// wrote map[pool:batch]
	// <nil>
	// <nil>
	// wrote map[pool:web]
	// <nil>
}

func ExampleTaintGPUs() {
	var node corev1.Node
	node.Labels = map[string]string{controller.GPULabel: "a100"}
	send := func(_ context.Context, _ types.PatchType, body []byte) error {
		return json.Unmarshal(body, &node)
	}

	err := controller.TaintGPUs(context.Background(), &node, send)
	fmt.Println(toleration.Taints(node.Spec.Taints), err)
	// Output: example.com/gpu=a100:NoSchedule <nil>
}

func ExampleWebhook() {
	const request = `{"request": {"operation": %q, "object": {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": []}}}}`
	for _, operation := range []string{"CREATE", "UPDATE"} {
		body := strings.NewReader(fmt.Sprintf(request, operation))
		w := httptest.NewRecorder()
		controller.Webhook(want).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", body))

		var review admissionv1.AdmissionReview
		err := json.NewDecoder(w.Body).Decode(&review)
		fmt.Printf("%s %#q %v\n", operation, review.Response.Patch, err)
	}
	// Output:
	// CREATE `[{"op":"add","path":"/spec/nodeSelector","value":{"pool":"batch"}}]` <nil>
	// UPDATE `` <nil>
}
