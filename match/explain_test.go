package match_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
)

func TestReasonsOfAnAffinity(t *testing.T) {
	const terms = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

	tests := []struct {
		name string
		pod  *corev1.PodSpec
		want match.Reason
	}{
		{
			name: "no terms",
			pod:  requiring(),
			want: match.Reason{Cause: match.AffinityMismatch, Field: terms, Hint: "it has no terms"},
		},
		{
			name: "an excluded value is no matter of letter case",
			pod:  requiring(law.Term("zone Exists", "zone NotIn a")),
			want: match.Reason{
				Cause:       match.AffinityMismatch,
				Field:       terms + "[0].matchExpressions[1]",
				Requirement: &corev1.NodeSelectorRequirement{Key: "zone", Operator: "NotIn", Values: []string{"a"}},
				Hint:        "the node has zone=a",
			},
		},
		{
			name: "a field gets no hint about labels",
			pod:  requiring(law.Term("field zone In b")),
			want: match.Reason{
				Cause:       match.AffinityMismatch,
				Field:       terms + "[0].matchFields[0]",
				Requirement: &corev1.NodeSelectorRequirement{Key: "zone", Operator: "In", Values: []string{"b"}},
			},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, []match.Reason{test.want}, match.Explain(test.pod, node("n", "zone=a", "")).Reasons)
		})
	}
}

func TestReasonsShareNothingWithThePod(t *testing.T) {
	prepared := match.Prepare(requiring(law.Term("zone In a")))
	prepared.Explain(nil).Reasons[0].Requirement.Values[0] = "changed"
	require.Equal(t, []string{"a"}, prepared.Explain(nil).Reasons[0].Requirement.Values)
}

func TestAnUnknownEffectIsIgnored(t *testing.T) {
	odd := &corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "a", Effect: "NoSelect"}}}}
	require.Equal(t, match.Result{}, match.Explain(nil, odd))
}

func TestAnIncompleteReasonPrintsItsCause(t *testing.T) {
	require.Equal(t, "UntoleratedTaint", match.Reason{Cause: match.UntoleratedTaint}.String())
}
