package codec_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func in(key, value string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
}

func notIn(key, value string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: []string{value}}
}

func termOf(expressions ...corev1.NodeSelectorRequirement) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: expressions}
}

func requiring(terms ...corev1.NodeSelectorTerm) *corev1.NodeAffinity {
	return &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
	}
}

func full() codec.Placement {
	return codec.Placement{
		Tolerations:  withSeconds(5).Tolerations,
		NodeSelector: nodeselector.Labels{"pool": "batch"},
		NodeAffinity: requiring(termOf(in("zone", "a"))),
	}
}

func TestEachFieldStandsAlone(t *testing.T) {
	for f, want := range map[site.Field]string{
		site.Tolerations:  `[{"key":"a","effect":"NoExecute","tolerationSeconds":5}]`,
		site.NodeSelector: `{"pool":"batch"}`,
		site.NodeAffinity: `{"REQUIRED":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"zone","operator":"In","values":["a"]}]}]}}`,
	} {
		t.Run(string(f), func(t *testing.T) {
			var p codec.Placement
			require.True(t, p.IsEmpty())

			p.Take(f, full())
			require.False(t, p.IsEmpty())
			require.JSONEq(t, expand(want), p.Encode(f).JSON())
			for _, other := range codec.Fields() {
				require.Equal(t, other == f, p.Has(other), other)
				require.Equal(t, other == f, p.Same(other, full()), other)
			}
		})
	}
}

func TestAPreferenceAloneSaysSomething(t *testing.T) {
	p := codec.Placement{NodeAffinity: &corev1.NodeAffinity{}}
	require.True(t, p.IsEmpty())

	p.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{Weight: 1}}
	require.False(t, p.IsEmpty())
}

func TestSameGoesBySpelling(t *testing.T) {
	omitted := codec.Placement{Tolerations: toleration.List{{Key: "a"}}}
	for _, other := range []corev1.Toleration{{Key: "a", Operator: toleration.Equal}, {Key: "b"}} {
		require.False(t, omitted.Same(site.Tolerations, codec.Placement{Tolerations: toleration.List{other}}))
	}
}

func TestCloneSharesNoMemory(t *testing.T) {
	original := full()
	clone := original.Clone()
	require.Equal(t, original, clone)

	*clone.Tolerations[0].TolerationSeconds = 6
	clone.NodeSelector["pool"] = "web"
	clone.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms = nil
	require.Equal(t, full(), original)
}

func TestValidateKeepsTheServersOrder(t *testing.T) {
	require.NoError(t, full().FirstError())

	p := codec.Placement{
		Tolerations:  toleration.List{{Key: "a b"}},
		NodeSelector: nodeselector.Labels{"a b": ""},
		NodeAffinity: requiring(),
	}
	var fields []string
	for _, err := range p.Validate(nil, codec.EveryFeature()) {
		fields = append(fields, err.Field)
	}
	require.Equal(
		t,
		[]string{"nodeSelector", expand("nodeAffinity.REQUIRED.nodeSelectorTerms"), "tolerations[0].key"},
		fields,
	)
	require.ErrorContains(t, p.FirstError(), "nodeSelector")
}

func TestUnsatisfiable(t *testing.T) {
	const name = "metadata.name"
	names := func(fields ...corev1.NodeSelectorRequirement) *corev1.NodeAffinity {
		return requiring(corev1.NodeSelectorTerm{MatchFields: fields})
	}

	for _, c := range []struct {
		name     string
		selector nodeselector.Labels
		affinity *corev1.NodeAffinity
		want     bool
	}{
		{"no affinity", poolBatch, nil, false},
		{"an invalid affinity", nil, requiring(), false},
		{"an empty term", nil, requiring(termOf()), true},
		{"a clash in a term", nil, requiring(termOf(in("a", "b"), in("a", "c"))), true},
		{"a clash with the selector", poolBatch, requiring(termOf(in("pool", "web"))), true},
		{"another term fits", poolBatch, requiring(termOf(in("pool", "web")), termOf(in("zone", "a"))), false},
		{"a variable in the selector", nodeselector.Labels{"pool": "${p}"}, requiring(termOf(in("pool", "web"))), false},
		{"two names", nil, names(in(name, "a"), in(name, "b")), true},
		{"a name and not that name", nil, names(notIn(name, "a"), in(name, "a")), true},
		{"a name and not another", nil, names(notIn(name, "b"), in(name, "a")), false},
		{"not a name", nil, names(notIn(name, "a")), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(
				t,
				c.want,
				codec.Placement{NodeSelector: c.selector, NodeAffinity: c.affinity}.Unsatisfiable(),
			)
		})
	}
}
