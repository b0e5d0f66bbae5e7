package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
)

func TestImpactText(t *testing.T) {
	pod := patch.Target{Kind: "Pod"}
	deployment := patch.Target{Kind: "Deployment", Name: "web"}
	competes := fleet.Note{Code: finding.TooLittleRoom, Message: "They compete."}
	evictedAfter := func(seconds ...int64) []fleet.PodEviction {
		var all []fleet.PodEviction
		for _, s := range seconds {
			all = append(all, fleet.PodEviction{Pod: "p", AfterSeconds: s})
		}
		return all
	}

	for _, c := range []struct {
		name      string
		workloads []fleet.Affected
		want      string
	}{
		{
			"many times of eviction",
			[]fleet.Affected{{Workload: pod, Before: 2, After: 1, Evictions: evictedAfter(0, 0, 1, 2, 3, 4, 5, 6)}},
			`8 pods evicted, 0 workloads left without a node, 1 affected in all, by changing 1 node (n1)
Pod: 2 nodes eligible before, 1 node after
  2 pods evicted at once (p, p)
  1 pod evicted after 1s (p)
  1 pod evicted after 2s (p)
  1 pod evicted after 3s (p)
  1 pod evicted after 4s (p)
  2 more pods evicted later
`,
		},
		{
			"a Deployment and its ReplicaSets are one workload",
			[]fleet.Affected{
				{Workload: deployment, Before: 1},
				{Workload: patch.Target{Kind: "ReplicaSet", Name: "web-1"}, PartOf: &deployment, Before: 1, Pending: 2, PendingReason: "why"},
				{Workload: patch.Target{Kind: "ReplicaSet", Name: "web-2"}, PartOf: &deployment, Before: 2, After: 1},
			},
			`At least 2 pods pending, 0 pods evicted, 1 workload left without a node, 1 affected in all, by changing 1 node (n1)
ReplicaSet web-1 (of Deployment web): 1 node eligible before, 0 nodes after
  2 pods pending once restarted: why
  Any pod that keeps running could never be scheduled again.
ReplicaSet web-2 (of Deployment web): 2 nodes eligible before, 1 node after
`,
		},
		{
			"a drain, with one line for those that compete",
			[]fleet.Affected{
				{
					Workload: deployment, Before: 2, After: 1, Drained: true, Evictions: evictedAfter(0, 0), NotConsidered: []string{"device claims"},
					Notes: []fleet.Note{competes, {Code: finding.BlocksDrain, Message: "It blocks."}},
				},
				{Workload: pod, Before: 2, After: 1, Notes: []fleet.Note{competes}},
			},
			`2 pods evicted, 0 workloads left without a node, 2 affected in all, by changing 1 node (n1)
They compete. (Deployment web, Pod)
Deployment web: 2 nodes eligible before, 1 node after
  2 pods evicted by the drain (p, p)
  It blocks.
  Not considered: its device claims, which may rule out more nodes.
Pod: 2 nodes eligible before, 1 node after
`,
		},
		{
			"many workloads",
			slices.Repeat([]fleet.Affected{{Workload: pod, Before: 2, After: 1}}, 11),
			"0 pods evicted, 0 workloads left without a node, 11 affected in all, by changing 1 node (n1)\n" +
				strings.Repeat("Pod: 2 nodes eligible before, 1 node after\n", 10) + "And 1 more workload; -o json has them all.\n",
		},
		{
			"static pods, and pods that stay",
			[]fleet.Affected{
				{Workload: patch.Target{Kind: "Node"}, Before: 1, After: 1, Evictions: evictedAfter(0)},
				{Workload: patch.Target{Kind: "Node"}, Before: 2, After: 1},
				{Workload: pod, Before: 2, After: 1, NoController: true},
			},
			`1 pod evicted, 0 workloads left without a node, 3 affected in all, by changing 1 node (n1)
Node: 1 node eligible before, 1 node after
  1 pod evicted at once (p)
  These are static pods: only their mirrors are deleted, and they keep running.
Node: 2 nodes eligible before, 1 node after
Pod: 2 nodes eligible before, 1 node after
`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, string(impactText(fleet.Impact{Nodes: []string{"n1"}, Workloads: c.workloads})))
		})
	}
}
