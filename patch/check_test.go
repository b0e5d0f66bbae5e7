package patch_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func TestCheckAgreesWithAStrictServer(t *testing.T) {
	for _, m := range recorded.Manifests(t) {
		findings, err := patch.Check(m.Bytes(), toleration.Features{})
		refused := err != nil ||
			slices.ContainsFunc(findings, func(f patch.Finding) bool { return f.Severity == patch.SeverityError })
		require.Equal(t, m.Refused, refused, "%s: %v %v", m.Name, findings, err)
		if !refused {
			stored, err := patch.Read(&corev1.Pod{Spec: m.Spec}, nil)
			require.NoError(t, err)
			ws, err := patch.Find(m.Bytes())
			require.NoError(t, err)
			require.Equal(t, stored, ws[0].Placement, m.Name)
		}
	}
}

func checkPod(t *testing.T, spec corev1.PodSpec) []patch.Finding {
	src, err := json.Marshal(corev1.Pod{TypeMeta: metav1.TypeMeta{Kind: "Pod"}, Spec: spec})
	require.NoError(t, err)
	findings, err := patch.Check(src, toleration.Features{})
	require.NoError(t, err)
	return findings
}

func TestCheckReportsEveryCause(t *testing.T) {
	compare := func(spec corev1.PodSpec, causes []tolerationtest.Cause) {
		var want, got []string
		for _, c := range causes {
			want = append(want, c.Field)
		}
		for _, f := range checkPod(t, spec) {
			if f.Severity == patch.SeverityError {
				got = append(got, f.Field)
			}
		}
		require.ElementsMatch(t, want, got, spec)
	}
	for _, c := range tolerationtest.ValidationCases() {
		compare(corev1.PodSpec{Tolerations: toleration.List{c.Toleration}}, c.Causes)
	}
	for _, c := range tolerationtest.SelectorCases() {
		compare(
			corev1.PodSpec{NodeSelector: c.NodeSelector, Affinity: &corev1.Affinity{NodeAffinity: c.NodeAffinity}},
			c.Causes,
		)
	}
}

func TestCheckWarnsWhereTheServerDoes(t *testing.T) {
	for _, b := range recorded.Behaviours(t, "warnings") {
		findings := slices.DeleteFunc(checkPod(t, b.Input), func(f patch.Finding) bool {
			return f.Code != "deprecated-label" && f.Code != "invalid-preference"
		})
		require.Len(t, findings, b.Warnings, b.Name)
	}
}

func TestCheck(t *testing.T) {
	const required = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
	for _, c := range []struct{ src, want, message string }{
		{"kind: Pod\nspec:\n  tolerations:\n  - key: gpu\n    value: 'yes'\n    effect: NoSchedule\n    tolerationSeconds: 0", "6:13 error invalid spec.tolerations[0].effect", "drop tolerationSeconds"},
		{"kind: Klusterlet\nspec:\n  nodePlacement:\n    tolerations:\n    - {key: a, operator: Exists, value: b}", "5:26 error invalid spec.nodePlacement.tolerations[0].operator", "takes no value"},
		{"kind: Pod\nspec:\n  tolerations:\n  - {key: a, value: b c}", "4:21 error invalid spec.tolerations[0].operator", "b c"},
		{"kind: Pod\nspec:\n  tolerations:\n  - {key: a, value: b, effect: NO_SCHEDULE}", "4:32 error invalid spec.tolerations[0].effect", `did you mean "NoSchedule"?`},
		{"kind: Pod\nspec:\n  tolerations:\n  - {Key: a, operator: Exists}", "4:6 error unknown-field spec.tolerations[0].Key", `did you mean "key"?`},
		{"kind: Pod\nspec:\n  tolerations:\n  - a=b:NoSchedule", "4:5 error wrong-type spec.tolerations[0]", "must be a map"},
		{"kind: Pod\nspec:\n  nodeSelector: {a: b c}", "3:21 error invalid spec.nodeSelector", "b c"},
		{"kind: Pod\nspec:\n  nodeSelector: {on: b}", "3:18 warning coerced-key spec.nodeSelector", `"true"`},
		{"kind: Pod\nspec:\n  toleration: []", "3:3 error unknown-field spec.toleration", `did you mean "tolerations"?`},
		{"kind: Deployment\nspec:\n  replicas: 1\n  tolerations: []", "4:3 error misplaced-field spec.tolerations", "belongs at spec.template.spec.tolerations"},
		{"kind: Pod\nspec:\n  containers:\n  - tolerations: []", "4:5 error misplaced-field spec.containers[0].tolerations", "belongs at spec.tolerations"},
		{"kind: Prometheus\nspec:\n  other: {tolerations: []}\n  containers:\n  - affinity: {}", "5:5 error misplaced-field spec.containers[0].affinity", "belongs at spec.affinity"},
		{"kind: Pod\nspec:\n  nodeAffinity: {}", "3:3 error misplaced-field spec.nodeAffinity", "belongs at spec.affinity.nodeAffinity"},
		{"kind: Pod\nspec:\n  affinity: {nodeSelector: {}}", "3:14 error misplaced-field spec.affinity.nodeSelector", "belongs at spec.nodeSelector"},
		{"kind: Pod\nspec:\n  affinity: {nodeAfinity: {}}", "3:14 error unknown-field spec.affinity.nodeAfinity", `did you mean "nodeAffinity"?`},
		{"kind: Klusterlet\nspec:\n  nodePlacement: {affinity: {}}", "3:19 error misplaced-field spec.nodePlacement.affinity", "cannot hold"},
		{"kind: RayCluster\nspec: 5", "2:7 error wrong-type spec", "must be a map"},
		{"kind: Node\nspec:\n  taints:\n  - {key: a}", "4:5 error invalid spec.taints[0].effect", "Required"},
		{"kind: Deployment\nspec: {template: {spec: {tolerations: [{operator: Exists}]}}}", "2:40 warning tolerates-everything spec.template.spec.tolerations[0]", "drained"},
		{"kind: DaemonSet\nspec: {template: {spec: {tolerations: [{operator: Exists}]}}}", "", ""},
		{"kind: Pod\nmetadata: {ownerReferences: [{kind: DaemonSet}], labels: {tolerations: x}}\nspec: {tolerations: [{operator: Exists}, {key: a, value: b}]}", "", ""},
		{"kind: Pod\nspec:\n  nodeSelector: {a: b}\n  " + required + "[{matchExpressions: [{key: a, operator: DoesNotExist}]}]}}}",
			"4:98 warning unsatisfiable spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0]", "Pending"},
		{"kind: Pod\nspec:\n  " + required + "[{}, {matchExpressions: [{key: a, operator: Exists}]}]}}}", "", ""},
		{"apiVersion: a.io/v1\nkind: Widget\nspec: {pod: {containers: []}}", "3:14 warning unknown-kind spec.pod", "the path spec.pod"},
		{"apiVersion: apps/v1\nkind: ControllerRevision\nspec: {containers: []}", "", ""},
	} {
		findings, err := patch.Check([]byte(c.src), toleration.Features{})
		require.NoError(t, err)
		if c.want == "" {
			require.Empty(t, findings, c.src)
			continue
		}
		require.Len(t, findings, 1, c.src)
		f := findings[0]
		require.Equal(t, c.want, fmt.Sprintf("%d:%d %s %s %s", f.Line, f.Column, f.Severity, f.Code, f.Field))
		require.Contains(t, f.Message, c.message)
	}
}
