package match_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// A prepared pod has its own matcher, so upstream's must judge it.
func FuzzPreparedAgreesWithUpstream(f *testing.F) {
	law.Check(f, 1000, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		g.NearlyValid = seed%2 == 0
		spec := g.PodSpec()
		prepared := match.Prepare(spec)
		required := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec})
		var terms []corev1.PreferredSchedulingTerm
		if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
			terms = spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		}
		preferred, unparsable := nodeaffinity.NewPreferredSchedulingTerms(terms)
		for i := range 30 {
			n := g.Node()
			if i == 0 {
				n.Name = ""
			}
			// An error comes only with a no, and says that some term did not parse.
			selected, err := required.Match(n)
			require.Equal(t, selected && err == nil, prepared.Selects(n))
			var score int64
			if unparsable == nil {
				score = preferred.Score(n)
			}
			require.Equal(t, score, prepared.Preference(n))
		}
	})
}

func TestPreparedPod(t *testing.T) {
	reqs, err := nodeselector.ParseRequirements("zone in (a,b,c,d,e,f,g,h,i),generation>3,!spot")
	require.NoError(t, err)
	spec := pod("a=b,tier>4", "pool=x")
	spec.Affinity = &corev1.Affinity{NodeAffinity: reqs.Affinity()}
	spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{
		{Weight: 7, Preference: corev1.NodeSelectorTerm{MatchExpressions: reqs[:1]}},
	}
	p := match.Prepare(spec)
	fits := node("n", "pool=x,zone=h,generation=4", "a=b:NoSchedule,tier=5:NoExecute")
	noNumber := node("n", "pool=x,zone=h,generation=new", "")

	spec.Tolerations[0].Key = "changed"
	spec.NodeSelector["pool"] = "changed"
	clear(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms)
	require.True(t, p.Explain(fits).Eligible(), "it has its own copy")
	require.Zero(t, testing.AllocsPerRun(10, func() {
		if !p.Eligible(fits) || p.Selects(noNumber) || p.Preference(fits) != 7 {
			t.Fail()
		}
	}))
	require.True(t, match.Prepare(nil).Eligible(nil) && (*match.Pod)(nil).Explain(nil).Eligible())
}

func TestPreference(t *testing.T) {
	prefer := func(weight int32, requirement string) corev1.PreferredSchedulingTerm {
		return corev1.PreferredSchedulingTerm{Weight: weight, Preference: law.Term(requirement)}
	}
	type terms = []corev1.PreferredSchedulingTerm

	tests := []struct {
		name  string
		terms terms
		want  int64
	}{
		{name: "no terms"},
		{
			name:  "the matching terms add up",
			terms: terms{prefer(1, "zone In a"), prefer(2, "zone In b"), prefer(4, "zone Exists")},
			want:  5,
		},
		{name: "an invalid term spoils all", terms: terms{prefer(1, "zone In a"), prefer(2, "gen Gt x")}},
		{name: "unless its weight is zero", terms: terms{prefer(1, "zone In a"), prefer(0, "gen Gt x")}, want: 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			affinity := &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: test.terms}
			prepared := match.Prepare(&corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: affinity}})
			require.Equal(t, test.want, prepared.Preference(node("n", "zone=a", "")))
		})
	}
}

func ExamplePrepare() {
	pod := match.Prepare(&corev1.PodSpec{NodeSelector: map[string]string{"pool": "gpu"}})
	node := &corev1.Node{
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}},
	}
	node.Labels = map[string]string{"pool": "gpu"}
	fmt.Println(pod.Selects(node), pod.Eligible(node), pod.Explain(node))
	// Output: true false untolerated taint gpu:NoSchedule
}

func FuzzPodTolerates(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, _ uint64) {
		spec := g.PodSpec()
		node := g.Node()
		pod := match.Prepare(spec)

		blocking := toleration.Taints(node.Spec.Taints).WithEffect(toleration.NoSchedule, toleration.NoExecute)
		require.Equal(t, toleration.List(spec.Tolerations).Untolerated(blocking) == nil, pod.Tolerates(node))

		node.Spec.Unschedulable = false
		require.Equal(t, match.Eligible(spec, node), pod.Tolerates(node) && pod.Selects(node))
	})
}

func TestPodToleratesReadsOnlyTaints(t *testing.T) {
	var pod *match.Pod
	require.True(t, pod.Tolerates(nil))

	node := &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}}
	require.True(t, pod.Tolerates(node))

	node.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: toleration.NoSchedule}}
	require.False(t, pod.Tolerates(node))
}
