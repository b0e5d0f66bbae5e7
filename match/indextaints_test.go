package match

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// Too many candidates would give the right answers too, but a query would no longer be quick.
func TestATolerationLeadsToFewClasses(t *testing.T) {
	inPool := func(pool string) *corev1.Node {
		taints := []corev1.Taint{
			{Key: "shared", Effect: "NoSchedule"},
			{Key: "pool", Value: pool, Effect: "NoSchedule"},
		}
		return &corev1.Node{Spec: corev1.NodeSpec{Taints: taints}}
	}
	index := NewIndex([]*corev1.Node{inPool("a"), inPool("b"), inPool("a")})

	tests := []struct {
		name       string
		toleration corev1.Toleration
		want       []int
	}{
		{name: "a value", toleration: corev1.Toleration{Key: "pool", Operator: "Equal", Value: "b"}, want: []int{1}},
		{name: "a value without an operator", toleration: corev1.Toleration{Key: "pool", Value: "a"}, want: []int{0}},
		{name: "any value", toleration: corev1.Toleration{Key: "pool", Operator: "Exists"}, want: []int{0, 1}},
		{name: "a taint that is no class's rarest", toleration: corev1.Toleration{Key: "shared", Operator: "Exists"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, index.candidates(&test.toleration))
		})
	}
}
