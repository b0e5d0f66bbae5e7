package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
)

func TestVerifyAtTheEdges(t *testing.T) {
	const (
		any5   = "{operator: Exists, effect: NoExecute, tolerationSeconds: 5}"
		all    = "{operator: Exists}"
		bound  = "nodeName: a1, " + onInfra
		inZone = "{matchExpressions: [{key: zone, operator: In, values: [a]}]}"
		byName = "{matchFields: [{key: metadata.name, operator: In, values: [a1]}]}"
		widget = "---\n{apiVersion: a.example/v1, kind: Widget, metadata: {name: w}, spec: {image: b}}"
	)
	web := func(fields string) string { return templated("Deployment", "web", fields) }
	early, placed := web("tolerations: ["+any5+", "+all+"]"), result{0, "1 of 1 workload placed\n", ""}

	for _, c := range []struct {
		name, flags, stdin string
		want               result
	}{
		{"evicted sooner", "-t a:NoExecute:9", early, result{1, "evicts it sooner", ""}},
		{"evicted as soon", "-t a:NoExecute:5", early, placed},
		{"evicted later", "-t a:NoExecute:3", early, placed},
		{"eviction is not asked about", "-t a:NoSchedule", early, placed},
		{"a term of fields alone", "-t pool=infra", web(onInfra + requiredTerms(byName)), placed},
		{"no required affinity", "-t pool=infra", web(onInfra + ", affinity: {nodeAffinity: {}}"), placed},
		{"bound, and needs no label", "-t pool=infra", web(bound), placed},
		{
			"bound, and needs an affinity", "--node-affinity zone=a", web(bound + requiredTerms(inZone)),
			result{1, "binds it to a1", ""},
		},
		{"bound, and not placed", "--node-selector a=b", web(bound), result{1, "0 of 1 workload placed\n", ""}},
		{"nodeName outside a spec", "--node-selector pool=infra", web(onInfra + ", x: {nodeName: a1}"), placed},
		{"another kind", "--node-selector a=b -t a --tolerate-only DaemonSet", early, result{1, "a=b", ""}},
		{"an unknown kind beside a path", "-t pool=infra --path spec.template.spec --kind Deployment",
			web(onInfra) + widget, placed},
		{"a target may be in what is unverified", "-t a --name api", "a: [", result{1, "1 unverified", ""}},
		{"standard input by its name", "-t pool=infra -", web(onInfra), placed},
		{"unreadable input", "-t a -", "a\x00", result{1, "unverified: <stdin>:1:2: found a NUL", ""}},
		{
			"a finished pod", "-t pool=infra",
			web(onInfra) + "---\n{apiVersion: v1, kind: Pod, spec: {" + onInfra + "}, status: {phase: Succeeded}}",
			result{0, "placed\n", ""},
		},
		{
			"a rule for devices", "-t pool=infra",
			web(onInfra) + "---\n{apiVersion: resource.k8s.io/v1, kind: DeviceTaintRule, spec: {taint: {key: a}}}",
			placed,
		},
		{
			"a RuntimeClass that cannot be read", "-t pool=infra --assume pool=infra",
			web(onInfra) + "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, scheduling: {tolerations: 1}}",
			result{1, "unverified: RuntimeClass", ""},
		},
		{
			"a RuntimeClass that selects other nodes", "-t pool=infra --assume pool=infra",
			web("runtimeClassName: r, "+onInfra) + "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, " +
				"metadata: {name: r}, scheduling: {nodeSelector: {a: b}}}",
			result{1, "it has no node", ""},
		},
		{"a bad target", "-t a --path a..b", early, result{2, "", "empty step"}},
		{"missing nodes", "-t a --nodes absent.yaml", early, result{2, "", "absent.yaml"}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerate(c.stdin, "verify "+c.flags).require(t, c.want) })
	}
}

func TestTheReasonOfAJudgedWorkload(t *testing.T) {
	for _, c := range []struct{ name, reasons, condition, want string }{
		{"each reason once", "a b a", "", "a; b"},
		{"under a condition", "a", "on an upgrade", "a (on an upgrade)"},
		{"placed under a condition", "", "on an upgrade", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var j judge
			var output deploy.Output
			output.Condition = c.condition

			j.addWorkload(output, deploy.Object{}, strings.Fields(c.reasons))

			require.Equal(t, c.want, j.verdict.Workloads[0].Reason)
			require.Equal(t, c.want == "", j.verdict.Workloads[0].Placed)
		})
	}
}

func TestWhyAWorkloadHasNoNode(t *testing.T) {
	var refused, pending, evicted fleet.Explanation
	refused.Refused = "no such class"
	pending.Pending = true
	withoutReasons := fleet.Explanation{Groups: []fleet.Group{{Nodes: []string{"a"}}}}

	require.Equal(t, "its pods would be refused: no such class", whyNoNode(refused))
	require.Equal(t, "no node that it may run on has room for it", whyNoNode(pending))
	require.Contains(t, whyNoNode(evicted), "it has no node to stay on")
	require.Contains(t, whyNoNode(withoutReasons), "it has no node to stay on")
}

func TestAVerdictSaysEachThingOnce(t *testing.T) {
	named := judgedWorkload{Workload: patch.Target{Kind: "Job", Name: "a"}}
	nameless := judgedWorkload{Workload: patch.Target{Kind: "Job"}}
	v := verdict{
		Workloads:  []judgedWorkload{named, named, nameless, nameless},
		Unverified: []unverified{{Reason: "b"}, {Reason: "a"}, {Reason: "b"}},
		OtherKinds: []string{"B", "A", "B"},
	}

	v.tidy()

	require.Equal(t, verdict{
		Workloads:  []judgedWorkload{named, nameless, nameless},
		Unverified: []unverified{{Reason: "a"}, {Reason: "b"}},
		OtherKinds: []string{"A", "B"},
	}, v)
}
