package match_test

import (
	"fmt"
	"slices"
	"strings"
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

func TestHintForATaint(t *testing.T) {
	unrelated := func(n int) []corev1.Toleration { return slices.Repeat(list("unrelated"), n) }
	twoSlips := func(n int) []corev1.Toleration { return slices.Repeat(list("dedicated=x:NoExecute"), n) }
	const differsTwice = "tolerations[0] is dedicated=x:NoExecute: the value differs, and the effect differs"

	// The taint is dedicated=db:NoSchedule.
	tests := []struct {
		name        string
		tolerations []corev1.Toleration
		want        string
	}{
		{name: "nothing is near", tolerations: list("gpu")},
		{
			name:        "another value, for any effect",
			tolerations: list("dedicated=web"),
			want:        "tolerations[0] is dedicated=web: the value differs",
		},
		{
			name:        "a value without an operator",
			tolerations: []corev1.Toleration{{Key: "dedicated", Value: "web", Effect: "NoSchedule"}},
			want:        "tolerations[0] is dedicated=web:NoSchedule: the value differs",
		},
		{
			name:        "a wildcard with another effect",
			tolerations: list("*:NoExecute"),
			want:        "tolerations[0] is *:NoExecute: the effect differs",
		},
		{
			name:        "an upper bound",
			tolerations: list("dedicated<5"),
			want:        `tolerations[0] is dedicated<5: the value "db" is not an integer beyond that bound`,
		},
		{
			name:        "the first of two that are as near",
			tolerations: list("dedicated=a,dedicated=b"),
			want:        "tolerations[0] is dedicated=a: the value differs",
		},
		{
			name:        "a wildcard with fewer differences",
			tolerations: list("dedicated=x:NoExecute,*:NoExecute"),
			want:        "tolerations[1] is *:NoExecute: the effect differs",
		},
		{
			name:        "a typo in the 32nd entry",
			tolerations: append(unrelated(31), list("dedciated")...),
			want:        "tolerations[31] is dedciated: the key may be mistyped for dedicated",
		},
		{name: "a typo in the 33rd entry is not looked for", tolerations: append(unrelated(32), list("dedciated")...)},
		{
			name:        "the taint's own key is found further down",
			tolerations: append(unrelated(100), list("dedicated=x")...),
			want:        "tolerations[100] is dedicated=x: the value differs",
		},
		{
			name:        "only 64 entries are compared",
			tolerations: append(twoSlips(64), list("dedicated=x")...),
			want:        differsTwice,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			result := match.Explain(
				&corev1.PodSpec{Tolerations: test.tolerations},
				node("n", "", "dedicated=db:NoSchedule"),
			)
			require.Equal(t, test.want, result.Reasons[0].Hint)
		})
	}
}

func TestHintForAnUnknownOperator(t *testing.T) {
	spec := &corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "gpu", Operator: "exists"}}}
	require.Contains(t,
		match.Explain(spec, node("n", "", "gpu:NoSchedule")).Reasons[0].Hint,
		`the operator "exists" is unknown`)
}

func TestHintForAMistypedKey(t *testing.T) {
	tooLong := strings.Repeat("k", 255)

	tests := []struct {
		name            string
		podKey, nodeKey string
		mistyped        bool
	}{
		{name: "the pod lacks the prefix", podKey: "gpu", nodeKey: "example.com/gpu", mistyped: true},
		{name: "the node lacks the prefix", podKey: "example.com/gpu", nodeKey: "gpu", mistyped: true},
		{name: "a typo in the prefix", podKey: "exmaple.com/gpu", nodeKey: "example.com/gpu", mistyped: true},
		{name: "a typo in the name", podKey: "example.com/zome", nodeKey: "example.com/zone", mistyped: true},
		{name: "a renamed key, and an unrelated one", podKey: "beta.kubernetes.io/os", nodeKey: "pool"},
		{name: "another prefix", podKey: "vendor.io/gpu", nodeKey: "example.com/gpu"},
		{name: "another name", podKey: "example.com/os", nodeKey: "example.com/gpu"},
		{name: "a typo and another prefix", podKey: "vendor.io/zome", nodeKey: "example.com/zone"},
		{name: "longer than any valid key", podKey: tooLong + "a", nodeKey: tooLong + "b"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			labelled := &corev1.Node{}
			labelled.Labels = map[string]string{test.nodeKey: "x"}

			want := ""
			if test.mistyped {
				want = "the key may be mistyped for " + test.nodeKey
			}
			result := match.Explain(&corev1.PodSpec{NodeSelector: map[string]string{test.podKey: "x"}}, labelled)
			require.Equal(t, want, result.Reasons[0].Hint)
		})
	}
}

func TestHintsAreLimitedButReasonsAreNot(t *testing.T) {
	const obstacles = 40
	var taints, wanted, present []string
	for i := range obstacles {
		taints = append(taints, fmt.Sprintf("t%d:NoSchedule", i))
		wanted = append(wanted, fmt.Sprintf("example.com/l%d=x", i))
		present = append(present, fmt.Sprintf("l%d=x", i))
	}
	tainted := node("n", "", strings.Join(taints, ","))

	tests := []struct {
		name  string
		pod   *corev1.PodSpec
		node  *corev1.Node
		hints int
	}{
		{name: "a short list serves every taint", pod: pod("*:NoExecute", ""), node: tainted, hints: obstacles},
		{
			name:  "a long list is searched 32 times",
			pod:   pod(strings.Repeat("*:NoExecute,", 33), ""),
			node:  tainted,
			hints: 32,
		},
		{
			name:  "the labels are searched 32 times",
			pod:   pod("", strings.Join(wanted, ",")),
			node:  node("n", strings.Join(present, ","), ""),
			hints: 32,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			reasons := match.Explain(test.pod, test.node).Reasons
			require.Len(t, reasons, obstacles)
			require.Len(t, slices.DeleteFunc(reasons, func(r match.Reason) bool { return r.Hint == "" }), test.hints)
		})
	}
}
