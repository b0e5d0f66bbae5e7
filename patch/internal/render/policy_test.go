package render

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// What the policies do is tested on a real server, in internal/conformance. These tests hold their text.

func renderPolicies(t *testing.T, p codec.Placement, s workload.Scope) (string, error) {
	t.Helper()
	f, err := Lookup("admission-policy")
	require.NoError(t, err)
	return f.Blind(s, p)
}

// policiesOf returns the policies, and checks that each has a valid name and a binding.
func policiesOf(t *testing.T, p codec.Placement, s workload.Scope) (policies []*tree.Node, names []string) {
	t.Helper()
	text, err := renderPolicies(t, p, s)
	require.NoError(t, err)

	var bound []string
	for d, err := range tree.Documents(text) {
		require.Nil(t, err)
		name := d.Root.TextAt("metadata", "name")
		require.Empty(t, validation.IsDNS1123Subdomain(name))

		if d.Root.TextAt("kind") == "MutatingAdmissionPolicyBinding" {
			bound = append(bound, d.Root.TextAt("spec", "policyName"))
			continue
		}
		policies, names = append(policies, d.Root), append(names, name)
	}
	require.Equal(t, names, bound)
	return policies, names
}

func scopeOf(targets ...target) workload.Scope { return workload.Scope{Targets: targets} }

// expressions returns a policy's variables or match conditions by name.
func expressions(policy *tree.Node, field string) map[string]string {
	byName := map[string]string{}
	for _, item := range policy.At("spec", field).Items() {
		byName[item.TextAt("name")] = strings.TrimSpace(item.TextAt("expression"))
	}
	return byName
}

func withSeconds(seconds int64) codec.Placement {
	return codec.Placement{
		Tolerations: toleration.List{{Key: "a", Effect: corev1.TaintEffectNoExecute, TolerationSeconds: &seconds}},
	}
}

func manyTolerations(prefix string, count int) codec.Placement {
	var keys []string
	for i := range count {
		keys = append(keys, fmt.Sprint(prefix, i))
	}
	return placement("", keys...)
}

func TestPolicyText(t *testing.T) {
	p := placement("pool=010,kubernetes.io/os=linux")
	p.Tolerations = toleration.MustParseList("y=true:NoSchedule,node.kubernetes.io/not-ready:NoExecute:30")

	got, err := renderPolicies(t, p, scopeOf(target{Namespace: "shop", LabelSelector: "a=on,b!=1,c,!d"}))
	require.NoError(t, err)

	want, err := os.ReadFile("testdata/policy.yaml")
	require.NoError(t, err)
	require.Equal(t, string(want), got)
}

func TestPolicyNames(t *testing.T) {
	tests := []struct {
		name  string
		scope workload.Scope
		want  []string
	}{
		{name: "the whole cluster", want: []string{"pods", "daemonsets"}},
		{
			name:  "namespaces, of which one is given twice",
			scope: scopeOf(target{Namespace: "b"}, target{Namespace: "a"}, target{Namespace: "b", Kind: "Pod"}),
			want:  []string{"pods.a", "pods.b", "daemonsets.a", "daemonsets.b"},
		},
		{
			name:  "one selector in two spellings",
			scope: scopeOf(target{LabelSelector: "a=b,!c"}, target{LabelSelector: "!c, a in (b), a==b"}),
			want:  []string{"pods-a6261423d655", "daemonsets-a6261423d655"},
		},
		{
			name:  "the longest namespace",
			scope: scopeOf(target{Kind: "pod", Namespace: strings.Repeat("n", 63), LabelSelector: "a=b,!c"}),
			want:  []string{"pods-a6261423d655." + strings.Repeat("n", 63)},
		},
		{
			name:  "a kind",
			scope: scopeOf(target{Kind: "DaemonSet", APIVersion: "apps/v1"}),
			want:  []string{"daemonsets"},
		},
		{name: "an API version", scope: scopeOf(target{APIVersion: "v1"}), want: []string{"pods"}},
		{name: "a kind left out", scope: workload.Scope{ExcludeKinds: []string{"pod"}}, want: []string{"daemonsets"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, names := policiesOf(t, placement("", "a"), tt.scope)
			for i := range tt.want {
				tt.want[i] = "tolerate-placement." + tt.want[i]
			}
			require.Equal(t, tt.want, names)
		})
	}
}

func TestPolicyNamesTellSelectorsApart(t *testing.T) {
	var targets []target
	for _, selector := range []string{"", "a", "!a", "a=", "a!=", "a=b", "a!=b", "a in (b,c)", "a=b,c", "a=bc"} {
		targets = append(targets, target{Kind: "Pod", LabelSelector: selector})
	}

	_, names := policiesOf(t, placement("", "a"), scopeOf(targets...))
	require.Len(t, names, len(targets))
}

func TestPolicyForTheWholeCluster(t *testing.T) {
	text, err := renderPolicies(t, placement("", "a"), workload.Scope{})
	require.NoError(t, err)
	require.Contains(t, text, "# For Pods in the whole cluster, kube-system included.\n")

	for _, absent := range []string{"namespaceSelector", "objectSelector", "matchConditions", "nodeSelector"} {
		require.NotContains(t, text, absent)
	}
}

func TestPolicyLeavesOutTheDaemonsToo(t *testing.T) {
	policies, names := policiesOf(t, placement("", "a"), workload.Scope{ExcludeKinds: []string{"daemonset"}})
	require.Equal(t, []string{"tolerate-placement.pods"}, names)
	require.Equal(t, map[string]string{"no-daemon": "!" + isDaemonCEL}, expressions(policies[0], "matchConditions"))
}

func TestPolicyWithSelectorAlone(t *testing.T) {
	policies, _ := policiesOf(t, placement("pool=a"), workload.Scope{})
	require.Len(t, policies[0].At("spec", "mutations").Items(), 1)
	require.NotContains(t, expressions(policies[0], "variables"), "fits")

	// It replaces a policy for DaemonSets that had tolerations.
	require.Equal(t, "[]", expressions(policies[1], "variables")["wanted"])
}

func TestPolicyForKindsThatOnlyTolerate(t *testing.T) {
	for kind, want := range map[string]bool{"DaemonSet": true, "Pod": false} {
		policies, _ := policiesOf(t, placement("pool=a", "a"), workload.Scope{TolerateOnly: []string{kind}})
		_, selects := expressions(policies[0], "variables")["selector"]
		require.Equal(t, want, selects, kind)
	}
}

func TestPolicyKnowsFormerPlatformLabels(t *testing.T) {
	policies, _ := policiesOf(t, placement("beta.kubernetes.io/arch=arm64"), workload.Scope{})
	require.JSONEq(t, `{"beta.kubernetes.io/arch": "arm64", "kubernetes.io/arch": "arm64"}`,
		expressions(policies[0], "variables")["implied"])
}

func TestPolicyWantsEachTolerationOnce(t *testing.T) {
	p := withSeconds(0)
	p.Tolerations = append(p.Tolerations,
		corev1.Toleration{Key: "a", Operator: "Equal", Effect: "NoExecute", TolerationSeconds: new(int64)},
		corev1.Toleration{Key: "a", Operator: "Gt", Value: "-5"})
	*p.Tolerations[1].TolerationSeconds = 1 << 60 // it does not count, so it need not fit

	policies, _ := policiesOf(t, p, workload.Scope{})
	require.JSONEq(
		t,
		`[{"key": "a", "effect": "NoExecute", "tolerationSeconds": "0"}, {"key": "a", "operator": "Gt", "value": "-5"}]`,
		expressions(policies[0], "variables")["wanted"],
	)
}

func TestPolicyAtItsLimits(t *testing.T) {
	for _, p := range []codec.Placement{withSeconds(1 << 53), withSeconds(-1 << 53), manyTolerations("a", 500)} {
		_, err := renderPolicies(t, p, workload.Scope{})
		require.NoError(t, err)
	}
}

func TestPolicyRefusals(t *testing.T) {
	one := placement("", "a")
	tests := []struct {
		name      string
		placement codec.Placement
		scope     workload.Scope
		want      string
		isMistake bool // and so not errors.ErrUnsupported
	}{
		{name: "affinity", placement: withAffinity(one), want: "use a node selector instead"},
		{name: "many seconds", placement: withSeconds(1<<53 + 1), want: "a=:NoExecute:9007199254740993 exactly"},
		{name: "few seconds", placement: withSeconds(-1<<53 - 1), want: "leave them out"},
		{name: "many tolerations", placement: manyTolerations("a", 501), want: "at most 500 tolerations"},
		{name: "long keys", placement: manyTolerations(strings.Repeat("a", 253)+"/a", 400), want: "100000 bytes"},
		{name: "a kind", placement: one, scope: scopeOf(target{Kind: "Deployment"}), want: `not "Deployment"; pick`},
		{
			name: "another DaemonSet", placement: one,
			scope: scopeOf(target{APIVersion: "apps.kruise.io/v1alpha1", Kind: "DaemonSet"}),
			want:  `not "apps.kruise.io/v1alpha1 DaemonSet"`,
		},
		{name: "a name", placement: one, scope: scopeOf(target{}, target{Name: "web"}), want: "takes no name"},
		{name: "a path", placement: one, scope: scopeOf(target{Path: []string{"spec"}}), want: "takes no path"},
		{name: "a comparison", placement: one, scope: scopeOf(target{LabelSelector: "a>1"}), want: `"a in (1,2)"`},
		{
			name: "a kind left out", placement: one, scope: workload.Scope{ExcludeKinds: []string{"Job"}},
			want: `an exception for "Job"`,
		},
		{
			name: "a kind that only tolerates", placement: one, scope: workload.Scope{TolerateOnly: []string{"Job"}},
			want: `an exception for "Job"`,
		},
		{
			name: "nothing for a DaemonSet", placement: placement("a=b"), scope: scopeOf(target{Kind: "DaemonSet"}),
			want: "only tolerations",
		},
		{
			name: "all left out", placement: one, scope: workload.Scope{ExcludeKinds: []string{"Pod", "DaemonSet"}},
			want: "both are excluded", isMistake: true,
		},
		{
			name: "a bad namespace", placement: one, scope: scopeOf(target{Namespace: "a\nb"}),
			want: `invalid namespace "a\nb"`, isMistake: true,
		},
		{
			name: "a bad selector", placement: one, scope: scopeOf(target{LabelSelector: `a="`}),
			want: "invalid label selector", isMistake: true,
		},
		{name: "a bad key", placement: placement("", `a"b`), want: "tolerations[0].key", isMistake: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := renderPolicies(t, tt.placement, tt.scope)
			require.ErrorContains(t, err, tt.want)
			require.Equal(t, !tt.isMistake, errors.Is(err, errors.ErrUnsupported))
		})
	}

	_, err := renderMerged(t, "admission-policy", "{apiVersion: v1, kind: Pod, spec: {}}", tolerate("a"))
	require.ErrorIs(t, err, errors.ErrUnsupported)
}
