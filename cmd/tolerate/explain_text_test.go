package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
)

func taintReason(key string) match.Reason {
	return match.Reason{
		Cause: match.UntoleratedTaint,
		Taint: &corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule},
	}
}

func selectorReason(key string) match.Reason {
	return match.Reason{
		Cause: match.SelectorMismatch,
		Requirement: &corev1.NodeSelectorRequirement{
			Key:      key,
			Operator: corev1.NodeSelectorOpIn,
			Values:   []string{"x"},
		},
	}
}

func TestExplanationText(t *testing.T) {
	n1 := []string{"n1"}
	full := []fleet.NoRoom{{Nodes: n1, Cause: "ports", Reason: "its port is taken"}}
	noRoom := "  No room on 1 node (n1): its port is taken [ports]\n"
	eviction := fleet.Eviction{
		Nodes:        n1,
		AfterSeconds: 5,
		Taint:        corev1.Taint{Key: "a", Effect: corev1.TaintEffectNoExecute},
	}

	for _, c := range []struct {
		name string
		e    fleet.Explanation
		want string
	}{
		{"nothing to add", fleet.Explanation{Total: 3, Eligible: []string{"a", "b", "c"}}, "3 of 3 nodes eligible (a, b, c)\n"},
		{"only pools", fleet.Explanation{Total: 2, Pools: 2, Eligible: []string{"pool/a"}}, "1 of 2 pools eligible (pool/a)\n"},
		{
			"no room",
			fleet.Explanation{Total: 1, Eligible: n1, Pending: true, WithoutRoom: full},
			"1 of 1 node eligible (n1)\n  It has no node, since none of those has room for it.\n" + noRoom,
		},
		{
			"no room yet",
			fleet.Explanation{Total: 1, Eligible: n1, WithoutRoom: full},
			"1 of 1 node eligible (n1)\n" +
				"  None of those has room now. It can only get in by preempting, or once a terminating pod is gone.\n" + noRoom,
		},
		{
			"no room on some, for many reasons",
			fleet.Explanation{Total: 1, Eligible: n1, WithoutRoom: slices.Repeat(full, 7)},
			"1 of 1 node eligible (n1)\n" + strings.Repeat(noRoom, 5) +
				"  No room on other nodes for 2 more reasons; -o json has them all.\n",
		},
		{
			"a pool that adds no node",
			fleet.Explanation{Total: 1, Pools: 1, Eligible: []string{"pool/a"}, Pending: true},
			"1 of 1 pool eligible (pool/a)\n" +
				"  It has no node, since each of those pools is at its limit or cannot reach its volumes.\n",
		},
		{
			"a pool that makes none",
			fleet.Explanation{Total: 1, Pools: 1, Groups: []fleet.Group{
				{Nodes: []string{"pool/a"}, Reasons: []match.Reason{{Cause: fleet.MakesNoNode, Hint: "its maxSize is 0"}}},
			}},
			"0 of 1 pool eligible\n  Nearest: 1 pool (pool/a)\n    it makes no node: its maxSize is 0\n",
		},
		{
			"a taint that nodeName goes past",
			fleet.Explanation{Total: 1, Eligible: n1, Node: "n1", Bypassed: []corev1.Taint{*taintReason("a").Taint}},
			`1 of 1 node eligible (n1)
  It is bound to n1.
  Its nodeName takes it past the scheduler, which would keep it off for a:NoSchedule.
`,
		},
		{
			"premises",
			fleet.Explanation{Node: "gone", Refused: "no", MissingRuntimeClass: "kata", Assumed: []string{"a", "b"}},
			`0 of 0 nodes eligible
  The API server would refuse its pods: no.
  The RuntimeClass kata is missing from the input, so what it adds was not considered.
  A pool's machines are assumed to have the a and b that it asks for.
  It is bound to gone, which is not among the nodes.
`,
		},
		{
			"discouraged, and no label to pin it by",
			fleet.Explanation{Total: 1, Eligible: n1, Discouraged: n1, Elsewhere: &fleet.Elsewhere{Nodes: n1}},
			`1 of 1 node eligible (n1)
  PreferNoSchedule taints discourage 1 node (n1).
  It may also run elsewhere, on 1 node (n1): a toleration does not keep a pod on its pool.
    to pin it: give the pool's nodes a label that the others lack, and select that
`,
		},
		{
			"a label to pin it by",
			fleet.Explanation{Total: 1, Eligible: n1, Source: "-", Elsewhere: &fleet.Elsewhere{Nodes: n1, NodeSelector: map[string]string{"a": "b"}}},
			`1 of 1 node eligible (n1)
  It may also run elsewhere, on 1 node (n1): a toleration does not keep a pod on its pool.
    to pin it: tolerate add --node-selector a=b --kind Pod
`,
		},
		{
			"many evictions",
			fleet.Explanation{Total: 1, Eligible: n1, Evictions: slices.Repeat([]fleet.Eviction{eviction}, 7)},
			"1 of 1 node eligible (n1)\n" + strings.Repeat("  It would be evicted after 5s from 1 node (n1), by a:NoExecute.\n", 5) +
				"  It would be evicted by 2 other taints too.\n",
		},
		{
			"many groups",
			fleet.Explanation{Total: 8, Pools: 1, Eligible: n1, Groups: append(slices.Repeat([]fleet.Group{{Nodes: n1}}, 6), fleet.Group{Nodes: []string{"pool/a"}})},
			"1 of 7 nodes and 0 of 1 pool eligible (n1)\n" + strings.Repeat("  Not on 1 node (n1)\n", 5) +
				"  Not on 1 more node and 1 pool in 2 groups; -o json has them all.\n",
		},
		{
			"many reasons, and no fix since it has a node",
			fleet.Explanation{Total: 2, Eligible: n1, Groups: []fleet.Group{{Nodes: n1, Reasons: slices.Repeat([]match.Reason{taintReason("a")}, 9)}}},
			"1 of 2 nodes eligible (n1)\n  Not on 1 node (n1)\n" + strings.Repeat("    untolerated taint a:NoSchedule\n", 8) + "    and 1 more reason\n",
		},
		{
			"no node",
			fleet.Explanation{Total: 5, Source: "-", Groups: []fleet.Group{
				{Nodes: n1, Reasons: []match.Reason{taintReason(corev1.TaintNodeNotReady)}},
				{Nodes: []string{"a", "b", "c", "d"}, Reasons: []match.Reason{{Cause: match.UntoleratedTaint, Taint: taintReason("a").Taint, Hint: "nearly"}}},
			}},
			`0 of 5 nodes eligible
  Nearest: 1 node (n1)
    untolerated taint node.kubernetes.io/not-ready:NoSchedule
    to do: wait for node.kubernetes.io/not-ready to go
  Not on 4 nodes (a, b, c, …)
    untolerated taint a:NoSchedule
      hint: nearly
    fix: tolerate add -t a=:NoSchedule --kind Pod
`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.e.Workload.Kind = "Pod"
			require.Equal(t, "Pod: "+c.want, string(explanationText(c.e)))
		})
	}
}

func TestRemedy(t *testing.T) {
	taintAndSelector := []match.Reason{taintReason("a"), selectorReason("b")}
	uncordon := remedy{commands: []string{"kubectl uncordon n1"}}

	for _, c := range []struct {
		name, source string
		reasons      []match.Reason
		want         remedy
	}{
		{"a cordon", "-", []match.Reason{{Cause: match.Cordoned}}, uncordon},
		{"a cordon and its taint", "-", []match.Reason{{Cause: match.Cordoned}, taintReason(corev1.TaintNodeUnschedulable)}, uncordon},
		{"an affinity, once", "-", []match.Reason{{Cause: "affinity"}, {Cause: "affinity"}}, remedy{byHand: []string{"change the node affinity"}}},
		{"a selector from admission", "-", []match.Reason{selectorReason("theirs")}, remedy{byHand: []string{"change what its Namespace or RuntimeClass selects"}}},
		{"two filters", "-", taintAndSelector, remedy{commands: []string{"tolerate add -t a=:NoSchedule | tolerate remove --node-selector b=x"}, editsWorkload: true}},
		{
			"two edits of a file that looks like a flag", "-a.yaml", taintAndSelector,
			remedy{commands: []string{"tolerate add -t a=:NoSchedule -i ./-a.yaml", "tolerate remove --node-selector b=x -i ./-a.yaml"}, editsWorkload: true},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := fleet.Explanation{Source: c.source, AdmissionSelects: map[string]string{"theirs": "x"}}
			require.Equal(t, c.want, remedyFor(e, fleet.Group{Nodes: []string{"n1"}, Reasons: c.reasons}))
		})
	}
}

func TestExplainPrintsAList(t *testing.T) {
	const pods = "kind: Pod\nmetadata: {name: a}\n---\nkind: Pod\nmetadata: {name: b}\n"
	inFolder(t, map[string]string{"nodes.yaml": "kind: Node\nmetadata: {name: n1}"})

	require.Equal(t, result{stdout: "Pod a: 1 of 1 node eligible (n1)\n\nPod b: 1 of 1 node eligible (n1)\n"},
		tolerate(pods, "explain --nodes nodes.yaml"))
	require.JSONEq(t, `[
{"workload": {"kind": "Pod", "name": "a"}, "total": 1, "eligible": ["n1"], "groups": []},
{"workload": {"kind": "Pod", "name": "b"}, "total": 1, "eligible": ["n1"], "groups": []}]`,
		tolerate(pods, "explain --nodes nodes.yaml -o json").stdout)

	require.Nil(t, flagsFor(nil))
}
