package fleet_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
)

func drainOf(t *testing.T, objects string) fleet.Impact {
	t.Helper()

	return impactOf(t, objects, fleet.NodeChange{Nodes: []string{"a1"}, Drain: true})
}

func budget(name, spec, status string) string {
	return fmt.Sprintf(
		"---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {%s}, status: {%s}}\n",
		name,
		spec,
		status,
	)
}

func TestDrain(t *testing.T) {
	const tolerant = "nodeName: a1, tolerations: [{operator: Exists}]"

	set := workloadNamed("ReplicaSet", "w")
	idleBudget := budget("other", "selector: {matchLabels: {app: other}}, maxUnavailable: 0", "")
	blocked := func(why string) []fleet.Note { return []fleet.Note{{Code: finding.BlocksDrain, Message: why}} }

	for _, c := range []struct {
		name, objects string
		want          []fleet.Affected
		warnings      []string
		harms         bool
	}{
		{
			name: "it moves a Pod whatever that tolerates, and that is no harm", objects: livePod("p", "ReplicaSet/w", "{"+tolerant+"}"),
			want: []fleet.Affected{{Workload: set, Before: 2, After: 2, Evictions: atOnce("p"), Drained: true}},
		},
		{
			name: "it leaves DaemonSets and static pods",
			objects: livePod("d1", "DaemonSet/here", "{"+tolerant+"}") + livePod("s", "Node/a1", "{nodeName: a1}") +
				livePod("d2", "DaemonSet/elsewhere", "{nodeName: b1, tolerations: [{operator: Exists}]}"),
			warnings: []string{"needs --ignore-daemonsets, and leaves the Pods of these: /here"},
		},
		{
			name: "a Pod with no controller", objects: livePod("p", "", "{nodeName: a1}"), harms: true,
			want: []fleet.Affected{{
				Workload: workloadNamed("Pod", "p"), Before: 2, After: 1, Evictions: atOnce("p"), Drained: true, NoController: true,
				Notes: blocked("It has no controller, so the drain stops unless it has --force."),
			}},
		},
		{
			name: "local data, said once", harms: true,
			objects: livePod("p", "ReplicaSet/w", "{nodeName: a1, volumes: [{name: v, emptyDir: {}}]}") +
				livePod("q", "ReplicaSet/w", "{nodeName: a1, volumes: [{name: v, emptyDir: {}}]}"),
			want: []fleet.Affected{{
				Workload: set, Before: 2, After: 1, Evictions: atOnce("p", "q"), Drained: true,
				Notes: blocked("It has local data in an emptyDir, so the drain stops unless it has --delete-emptydir-data."),
			}},
		},
		{
			name: "a Pod with nowhere to go", objects: livePod("p", "ReplicaSet/w", "{nodeName: a1, nodeSelector: {pool: a}}"), harms: true,
			want: []fleet.Affected{{Workload: set, Before: 1, Evictions: atOnce("p"), Drained: true, Pending: 1}},
		},
		{
			name: "a Job that only may fail", objects: livePod("p", "Job/j", "{nodeName: a1}"),
			want: []fleet.Affected{{
				Workload: workloadNamed("Job", "j"), Before: 2, After: 1, Evictions: atOnce("p"), Drained: true, Notes: noted(finding.JobMayFail),
			}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			impact := drainOf(t, twoNodes+idleBudget+c.objects)
			requireSame(t, c.want, impact.Workloads, exceptAdvice())
			requireWarnings(t, c.warnings, impact.Warnings)
			require.Equal(t, c.harms, impact.Harms())
		})
	}
}

func TestDrainOfACordonedNodeWithoutBudgets(t *testing.T) {
	objects := nodeWith("a1", "", "unschedulable: true") +
		nodeWith("b1", "", "") +
		livePod("p", "ReplicaSet/w", "{nodeName: a1}")

	impact := impactOf(t, objects, fleet.NodeChange{Nodes: []string{"a1"}, Drain: true, Cordon: true})
	require.Equal(t, atOnce("p"), impact.Workloads[0].Evictions)
	requireWarnings(t, []string{"the cordon changes no node", "no PodDisruptionBudget was given"}, impact.Warnings)
}

func TestDrainWithATaint(t *testing.T) {
	const timed = "tolerations: [{key: x, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]"

	type outcome struct {
		Evictions []fleet.PodEviction
		Drained   bool
	}

	for _, c := range []struct {
		name, pods string
		want       outcome
	}{
		{"the taint deletes it", livePod("p", "ReplicaSet/w", "{nodeName: a1}"), outcome{atOnce("p"), false}},
		{"the drain comes before the timer", livePod("p", "ReplicaSet/w", "{nodeName: a1, "+timed+"}"), outcome{atOnce("p"), true}},
		{"one of each", livePod("p", "ReplicaSet/w", "{nodeName: a1}") + livePod("q", "ReplicaSet/w", "{nodeName: a1, "+timed+"}"), outcome{atOnce("p", "q"), false}},
		{"a DaemonSet's local data stops no drain", livePod("p", "DaemonSet/w", "{nodeName: a1, volumes: [{emptyDir: {}}]}"), outcome{atOnce("p"), false}},
		{"nor does a static pod's", livePod("p", "Node/w", "{nodeName: a1, volumes: [{emptyDir: {}}]}"), outcome{atOnce("p"), false}},
	} {
		t.Run(c.name, func(t *testing.T) {
			ch := change(t, "x:NoExecute", "")
			ch.Drain = true

			got := affectedNamed(impactOf(t, twoNodes+c.pods, ch), "w")
			require.Equal(t, c.want, outcome{got.Evictions, got.Drained})
			require.Empty(t, got.Notes)
		})
	}
}

// The budgets select two Pods, of which one is on the node that is drained.
func TestBudgets(t *testing.T) {
	const (
		selector = "selector: {matchLabels: {app: w}}, "
		unready  = "conditions: [{type: Ready, status: 'False'}]"
		waits    = "The budget b allows no disruption, so the drain waits for ever."
	)

	pod := func(name, node string) string {
		return withMetadata(livePod(name, "ReplicaSet/w", "{nodeName: "+node+"}"), "labels: {app: w}")
	}
	uncounted := withMetadata(pod("leaving", "b1"), "deletionTimestamp: '2026-01-01T00:00:00Z'") +
		withMetadata(pod("foreign", "b1"), "namespace: other") + livePod("unselected", "", "{nodeName: b1}") +
		"---\n{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: w}, spec: {template: {metadata: {labels: {app: w}}, spec: {}}}}\n"

	for _, c := range []struct{ name, budgets, podStatus, want string }{
		{"its status allows none", budget("b", selector+"minAvailable: 0", "disruptionsAllowed: 0, expectedPods: 2"), "", waits},
		{"a status with that alone", budget("b", selector+"minAvailable: 0", "disruptionsAllowed: 0"), "", waits},
		{"its status allows one", budget("b", selector+"minAvailable: 2", "disruptionsAllowed: 1, expectedPods: 3"), "", ""},
		{"a status that is not worked out yet", budget("b", selector+"minAvailable: 1", "disruptionsAllowed: 0, expectedPods: 0"), "", ""},
		{"a status that allows one, and expects none", budget("b", selector+"minAvailable: 2", "disruptionsAllowed: 1, expectedPods: 0"), "", ""},
		{"none may be unavailable", budget("b", selector+"maxUnavailable: 0", ""), "", waits},
		{"a share that rounds up to one may be", budget("b", selector+"maxUnavailable: 10%", ""), "", ""},
		{"both must be available", budget("b", selector+"minAvailable: 2", ""), "", waits},
		{"a share that rounds up to both must be", budget("b", selector+"minAvailable: 60%", ""), "", waits},
		{"one must be", budget("b", selector+"minAvailable: 1", ""), "", ""},
		{"neither field", budget("b", selector, ""), "", ""},
		{"no selector selects nothing", budget("b", "maxUnavailable: 0", ""), "", ""},
		{"an empty selector selects all", budget("b", "selector: {}, maxUnavailable: 0", ""), "", waits},
		{"another namespace", withMetadata(budget("b", selector+"maxUnavailable: 0", ""), "namespace: other"), "", ""},
		{"a Pod that has not started", budget("b", selector+"maxUnavailable: 0", ""), "phase: Pending", ""},
		{"an unready Pod, with enough healthy ones", budget("b", selector, "disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1"), unready, ""},
		{"a ready Pod, likewise", budget("b", selector, "disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1"), "", waits},
		{"an unready Pod, with too few", budget("b", selector, "disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 2"), unready, waits},
		{"an unready Pod, with no counts", budget("b", selector+"maxUnavailable: 0", ""), unready, waits},
		{"an unready Pod that may always go", budget("b", selector+"maxUnavailable: 0, unhealthyPodEvictionPolicy: AlwaysAllow", ""), unready, ""},
		{
			"two budgets", budget("b", selector+"maxUnavailable: 1", "") + budget("c", selector+"maxUnavailable: 1", ""), "",
			"The budgets b and c both select it, so the server refuses to evict it.",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			pods := withField(pod("p", "a1"), "status: {"+c.podStatus+"}") + pod("q", "b1")

			var want []fleet.Note
			if c.want != "" {
				want = []fleet.Note{{Code: finding.BlocksDrain, Message: c.want}}
			}
			requireSame(t, want, affectedNamed(drainOf(t, twoNodes+pods+uncounted+c.budgets), "w").Notes)
		})
	}

	t.Run("a taint asks no budget", func(t *testing.T) {
		objects := twoNodes + pod("p", "a1") + budget("b", selector+"maxUnavailable: 0", "")
		require.Empty(t, affectedNamed(impactOf(t, objects, change(t, "x:NoExecute", "")), "w").Notes)
	})
}
