package match_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
)

func TestTransient(t *testing.T) {
	tests := []struct {
		name, key string
		want      bool
	}{
		{name: "a node condition", key: corev1.TaintNodeNotReady, want: true},
		{name: "any name under a known prefix", key: "readiness.k8s.io/cni", want: true},
		{name: "a driver's gate", key: "ebs.csi.aws.com/agent-not-ready", want: true},
		{name: "a known key is no prefix", key: "karpenter.sh/disrupted-later"},
		{name: "a pool's own taint", key: "gpu"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, match.Transient(corev1.Taint{Key: test.key}))
		})
	}
}

func TestPinSkipsNilNodes(t *testing.T) {
	got, err := match.Pin(
		[]*corev1.Node{nil, node("n", "pool=x", "pool=x:NoSchedule")},
		nodeselector.Labels{"pool": "x"},
	)
	require.NoError(t, err)
	require.Equal(t, list("pool=x:NoSchedule"), got)
}
