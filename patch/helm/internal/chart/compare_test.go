package chart

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch"
)

func TestSameField(t *testing.T) {
	const (
		soon     = "{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}"
		anyLater = "{operator: Exists, effect: NoExecute, tolerationSeconds: 9}"
		anyTaint = "{operator: Exists}"
		justA    = "{key: a, operator: Exists}"
	)

	for _, c := range []struct {
		name  string
		field site.Field
		a, b  string
		want  bool
	}{
		{"tolerations in another order", site.Tolerations, tolerating("a", "b"), tolerating("b", "a"), true},
		{"another toleration", site.Tolerations, tolerating("a"), tolerating("a", "b"), false},
		{"an entry that another covers", site.Tolerations, "[" + anyTaint + "]", "[" + anyTaint + "," + justA + "]", false},
		{"an order that evicts at another time", site.Tolerations, "[" + soon + "," + anyLater + "]", "[" + anyLater + "," + soon + "]", false},
		{"the same labels", site.NodeSelector, "{a: b}", "{a: b}", true},
		{"another value", site.NodeSelector, "{a: b}", "{a: c}", false},
		{"the same requirement", site.NodeAffinity, requiring("a"), requiring("a"), true},
		{"another requirement", site.NodeAffinity, requiring("a"), requiring("b"), false},
		{"a preference's values in another order", site.NodeAffinity, preferring(zones(1, "[a, b]")), preferring(zones(1, "[b, a]")), true},
		{"preferences in another order", site.NodeAffinity, preferring(zones(1, "[a]"), zones(2, "[b]")), preferring(zones(2, "[b]"), zones(1, "[a]")), true},
		{"another weight", site.NodeAffinity, preferring(zones(1, "[a]")), preferring(zones(2, "[a]")), false},
		{"a preference that counts twice", site.NodeAffinity, preferring(zones(1, "[a]")), preferring(zones(1, "[a]"), zones(1, "[a]")), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := codec.Placement(fromYAML[patch.Placement](string(c.field) + ": " + c.a))
			b := codec.Placement(fromYAML[patch.Placement](string(c.field) + ": " + c.b))

			require.Equal(t, c.want, sameField(c.field, a, b))
			require.Equal(t, c.want, sameField(c.field, b, a))
		})
	}
}

func TestWarningsAreAboutTheWorkloadsThatChange(t *testing.T) {
	daemonSet := func(apiVersion, selector string) string {
		return object(apiVersion, "DaemonSet", "agent", "{template: {spec: {nodeSelector: "+selector+"}}}")
	}
	const builtIn, kruise = "apps/v1", "apps.kruise.io/v1beta1"

	// Both read as "DaemonSet agent" in a message. The key reaches only the first.
	warningsFor := func(reached, other string) []workload.Finding {
		chart := fakeChart{templates: func(v values) []string {
			return []string{daemonSet(reached, v.at("nodeSelector")), daemonSet(other, "{}")}
		}}

		result, _, err := trial{chart: chart, change: addPool}.run(t)
		require.NoError(t, err)

		return filter(result.Findings, func(f workload.Finding) bool { return f.Target.APIVersion == builtIn })
	}

	narrowed := warningsFor(builtIn, kruise)
	require.Len(t, narrowed, 1)
	require.Equal(t, finding.NarrowedDaemon, narrowed[0].Code)

	require.Empty(t, warningsFor(kruise, builtIn))
}
