package fleet_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
)

// A typed object takes a quicker way in than a text does, and that must not show.
func TestTypedObjectsAreReadAsTheirText(t *testing.T) {
	const invalid = `"tolerations": [{"key": "a b", "operator": "Exists"}]`

	pod := func(metadata, spec, status string) string {
		return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"` + metadata + `}, "spec": {` + spec + `}, "status": {` + status + `}}`
	}
	resizing := func(condition string) string {
		return pod(
			`, "uid": "u"`,
			`"nodeName": "a1", "containers": [{"name": "c"}]`,
			`"conditions": [{"type": "`+condition+`"}], "containerStatuses": [{"name": "c", "resources": {"requests": {"cpu": "2"}}}]`,
		)
	}

	for _, c := range []struct {
		name, text string
		typed      runtime.Object
		scope      patch.Scope
	}{
		{name: "an invalid manifest", text: pod("", invalid, ""), typed: &corev1.Pod{}},
		{name: "a live Pod, by its version", text: pod(`, "resourceVersion": "1"`, invalid, ""), typed: &corev1.Pod{}},
		{name: "an empty list of claims", text: pod("", `"resourceClaims": []`, ""), typed: &corev1.Pod{}},
		{name: "a Pod that is being resized", text: resizing("PodResizeInProgress"), typed: &corev1.Pod{}},
		{name: "one that is not", text: resizing("Ready"), typed: &corev1.Pod{}},
		{name: "a path", text: pod("", "", ""), typed: &corev1.Pod{}, scope: patch.Scope{Targets: []patch.Target{{Path: list("spec")}}}},
		{name: "a patch", text: pod("", "", ""), typed: &corev1.Pod{}, scope: patch.Scope{Origin: patch.PatchFile}},
		{name: "a kind without pods", text: `{"apiVersion": "v1", "kind": "Service"}`, typed: &corev1.Service{}},
		{name: "no template", text: `{"apiVersion": "v1", "kind": "ReplicationController", "spec": {}}`, typed: &corev1.ReplicationController{}},
		{
			name: "an invalid template", typed: &appsv1.Deployment{},
			text: `{"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"template": {"spec": {` + invalid + `}}}}`,
		},
		{
			name: "a Job that has finished", typed: &batchv1.Job{},
			text: `{"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": {}}},
			  "status": {"conditions": [{"type": "Complete", "status": "True"}]}}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			others := sizedNode("a1") + deployment("{"+asking("1")+"}")
			fromText, fromType := read(t, others), read(t, others)
			fromText.Scope, fromType.Scope = c.scope, c.scope

			want, err := fromText.Read("", strings.NewReader(c.text), fleet.Everything)
			require.NoError(t, err)

			require.NoError(t, json.Unmarshal([]byte(c.text), c.typed))
			got, err := fromType.Add(c.typed)
			require.NoError(t, err)

			require.Len(t, got.Findings, len(want.Findings))
			require.Len(t, got.PassedOver, len(want.PassedOver))
			requireSame(t, slices.Collect(fromText.Explain()), slices.Collect(fromType.Explain()))
		})
	}
}
