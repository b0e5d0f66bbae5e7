package match_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
)

func TestAnEmptyKeyIsNoRenaming(t *testing.T) {
	keyless := &corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Effect: "NoSchedule"}}}}
	require.Empty(t, match.Explain(pod("gpu", ""), keyless).Reasons[0].Hint)

	wantsEmptyKey := &corev1.PodSpec{NodeSelector: map[string]string{"": "x"}}
	require.Empty(t, match.Explain(wantsEmptyKey, node("n", "pool=x", "")).Reasons[0].Hint)
}
