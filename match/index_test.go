package match_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
)

// requiring returns a pod whose required node affinity has these terms.
func requiring(terms ...corev1.NodeSelectorTerm) *corev1.PodSpec {
	required := &corev1.NodeSelector{NodeSelectorTerms: terms}
	affinity := &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}
	return &corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: affinity}}
}

// requireEligible checks that every way of asking finds just the wanted nodes.
func requireEligible(t *testing.T, spec *corev1.PodSpec, nodes []*corev1.Node, want []string) {
	t.Helper()

	index := match.NewIndex(nodes)
	require.Equal(t, want, slices.Collect(index.Nodes(spec)), "Index.Nodes")
	require.Equal(t, len(want), index.Count(spec), "Index.Count")

	prepared := match.Prepare(spec)
	for _, n := range nodes {
		eligible := slices.Contains(want, n.Name)
		require.Equal(t, eligible, match.Eligible(spec, n), "Eligible on %q", n.Name)
		require.Equal(t, eligible, prepared.Eligible(n), "Pod.Eligible on %q", n.Name)
		require.Equal(t, eligible, prepared.Explain(n).Eligible(), "Pod.Explain on %q", n.Name)
	}
}

func TestEligibleByTaints(t *testing.T) {
	cordoned := node("cordoned", "", "")
	cordoned.Spec.Unschedulable = true
	nodes := []*corev1.Node{
		node("gpu", "", "gpu=a100:NoSchedule"),
		node("plain", "", ""),
		node("both", "", "gpu=a100:NoSchedule,tier=5:NoExecute"),
		node("spot", "", "spot:PreferNoSchedule"),
		cordoned,
	}

	tests := []struct {
		name, tolerations string
		want              []string
	}{
		{name: "none", want: []string{"plain", "spot"}},
		{name: "a key", tolerations: "gpu", want: []string{"gpu", "plain", "spot"}},
		{name: "a value", tolerations: "gpu=a100", want: []string{"gpu", "plain", "spot"}},
		{name: "an omitted operator", tolerations: "key=gpu,value=a100", want: []string{"gpu", "plain", "spot"}},
		{name: "another value", tolerations: "gpu=t4", want: []string{"plain", "spot"}},
		{name: "one of two taints", tolerations: "tier", want: []string{"plain", "spot"}},
		{name: "a bound", tolerations: "gpu,tier>4", want: []string{"gpu", "plain", "both", "spot"}},
		{name: "many repeats", tolerations: "gpu,gpu,gpu,gpu,gpu,tier", want: []string{"gpu", "plain", "both", "spot"}},
		{name: "the cordon", tolerations: corev1.TaintNodeUnschedulable, want: []string{"plain", "spot", "cordoned"}},
		{name: "a wildcard", tolerations: "*:NoSchedule", want: []string{"gpu", "plain", "spot", "cordoned"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			requireEligible(t, pod(test.tolerations, ""), nodes, test.want)
		})
	}
}

func TestEligibleByAffinity(t *testing.T) {
	nodes := []*corev1.Node{node("a", "zone=a,gen=4", ""), node("b", "zone=b,gen=06", ""), node("c", "gen=new", "")}
	nodes[2].Labels["bad!key"] = "x"
	nodes[2].Labels["odd"] = "bad!value"

	tests := []struct {
		name string
		pod  *corev1.PodSpec
		want []string
	}{
		{name: "no terms", pod: requiring()},
		{name: "an empty term", pod: requiring(law.Term())},
		{
			name: "terms are alternatives",
			pod:  requiring(law.Term("zone In a"), law.Term("zone In b")),
			want: []string{"a", "b"},
		},
		{name: "all of a term must hold", pod: requiring(law.Term("zone Exists", "gen NotIn 4")), want: []string{"b"}},
		{
			name: "an invalid term leaves the others",
			pod:  requiring(law.Term("zone NotIn"), law.Term("zone In a")),
			want: []string{"a"},
		},

		{name: "In", pod: requiring(law.Term("zone In b z")), want: []string{"b"}},
		{name: "NotIn", pod: requiring(law.Term("zone NotIn b")), want: []string{"a", "c"}},
		{name: "DoesNotExist", pod: requiring(law.Term("zone DoesNotExist")), want: []string{"c"}},
		{name: "a key that no node has", pod: requiring(law.Term("gpu DoesNotExist")), want: []string{"a", "b", "c"}},
		{name: "Gt", pod: requiring(law.Term("gen Gt 4")), want: []string{"b"}},
		{name: "Lt", pod: requiring(law.Term("gen Lt 6")), want: []string{"a"}},

		{name: "an unknown operator", pod: requiring(law.Term("zone in a"))},
		{name: "Exists with a value", pod: requiring(law.Term("zone Exists a"))},
		{name: "DoesNotExist with a value", pod: requiring(law.Term("zone DoesNotExist a"))},
		{name: "a bound that is a word", pod: requiring(law.Term("gen Gt new"))},
		{name: "two bounds", pod: requiring(law.Term("gen Gt 1 2"))},
		{name: "an invalid value", pod: requiring(law.Term("zone In a bad!value b"))},
		{name: "an invalid expression before a valid one", pod: requiring(law.Term("zone NotIn", "zone In a"))},
		{name: "an invalid key that a node has", pod: requiring(law.Term("bad!key Exists"))},
		{name: "an invalid value that a node has", pod: requiring(law.Term("odd In bad!value"))},
		{name: "a valid expression on that label", pod: requiring(law.Term("odd Exists")), want: []string{"c"}},

		{name: "a name", pod: requiring(law.Term("field metadata.name In b")), want: []string{"b"}},
		{name: "not a name", pod: requiring(law.Term("field metadata.name NotIn b")), want: []string{"a", "c"}},
		{name: "two names are invalid", pod: requiring(law.Term("field metadata.name In a b"))},
		{name: "Exists on a field is invalid", pod: requiring(law.Term("field metadata.name Exists a"))},
		{name: "an unknown field has no value", pod: requiring(law.Term("field zone In a"))},
		{name: "an unknown field is empty", pod: requiring(law.Term("field zone In ")), want: []string{"a", "b", "c"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			requireEligible(t, test.pod, nodes, test.want)
		})
	}
}

func TestANodeWithoutANamePassesAnyField(t *testing.T) {
	nodes := []*corev1.Node{node("a", "", ""), node("", "", ""), node("b", "", "")}
	requireEligible(t, requiring(law.Term("field metadata.name In b")), nodes, []string{"", "b"})
}

// A word of a set holds 64 nodes. Here a label skips whole words, and a class spans several.
func TestIndexAcrossWords(t *testing.T) {
	var nodes []*corev1.Node
	for i := range 300 {
		nodes = append(nodes, node(fmt.Sprint(i), "", ""))
	}
	nodes[0] = node("0", "rare=x", "gpu:NoSchedule")
	nodes[70].Labels["rare"] = "x"
	nodes[200].Labels["rare"] = "x"

	requireEligible(t, pod("", "rare=x"), nodes, []string{"70", "200"})
	requireEligible(t, pod("", "absent=x"), nodes, nil)
	require.Equal(t, 299, match.NewIndex(nodes).Count(nil))
}

func TestNodesStopsWhenAsked(t *testing.T) {
	var seen []string
	for name := range match.NewIndex([]*corev1.Node{node("a", "", ""), node("b", "", "")}).Nodes(nil) {
		seen = append(seen, name)
		break
	}
	require.Equal(t, []string{"a"}, seen)
}

func TestCountDoesNotAllocate(t *testing.T) {
	nodes := slices.Repeat([]*corev1.Node{node("n", "pool=x,zone=a,gen=5", "gpu:NoSchedule")}, 5000)
	index := match.NewIndex(nodes)

	usual := requiring(
		law.Term("zone In a", "pool Exists"),
		law.Term("zone DoesNotExist"),
		law.Term("field metadata.name In n"),
	)
	usual.Tolerations = list("gpu")
	usual.NodeSelector = map[string]string{"pool": "x"}

	unknownKey := requiring(law.Term("absent In a"))
	unknownKey.Tolerations = list("gpu")

	tests := []struct {
		name string
		pod  *corev1.PodSpec
		want int
	}{
		{name: "tolerations, a selector and an affinity", pod: usual, want: 5000},
		{name: "a term that selects nothing is not parsed", pod: unknownKey},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, index.Count(test.pod))
			require.Zero(t, testing.AllocsPerRun(10, func() { index.Count(test.pod) }))
		})
	}
}

func TestTally(t *testing.T) {
	gpu := corev1.Taint{Key: "gpu", Effect: "NoSchedule"}
	db := corev1.Taint{Key: "db", Effect: "NoSchedule"}
	stamped := corev1.Taint{Key: "gpu", Effect: "NoSchedule", TimeAdded: &metav1.Time{}}

	nodes := []*corev1.Node{
		node("1", "pool=a,zone=a", ""),
		node("2", "pool=b,zone=a", ""),
		node("3", "pool=x,zone=a", ""),
	}
	nodes[0].Spec.Taints = []corev1.Taint{db}
	nodes[1].Spec.Taints = []corev1.Taint{gpu, gpu}
	nodes[2].Spec.Taints = []corev1.Taint{stamped, gpu}

	needs := func(key, hint string) match.Reason {
		req := &corev1.NodeSelectorRequirement{Key: key, Operator: "In", Values: []string{"x"}}
		return match.Reason{
			Cause:       match.SelectorMismatch,
			Field:       "nodeSelector[" + key + "]",
			Requirement: req,
			Hint:        hint,
		}
	}
	require.Equal(t, []match.Tally{
		{Nodes: 3, Reason: needs("zone", "the node has zone=a")},
		{Nodes: 2, Reason: needs("pool", "")},
		{Nodes: 2, Reason: match.Reason{Cause: match.UntoleratedTaint, Field: "tolerations", Taint: &gpu}},
		{Nodes: 1, Reason: match.Reason{Cause: match.UntoleratedTaint, Field: "tolerations", Taint: &db}},
	}, match.NewIndex(nodes).Tally(pod("", "pool=x,zone=x")))
}
