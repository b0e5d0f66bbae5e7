package fleet_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The folders of testdata/cases have objects from a real API server, and the expected
// values are what its scheduler and its controllers then did.

func realCase(t *testing.T, name string) string {
	t.Helper()

	return testdata(t, "cases/"+name+"/objects.json", "cases/"+name+"/nodes.json")
}

func taintN1(t *testing.T, taint string) fleet.NodeChange {
	t.Helper()

	ch := change(t, taint, "")
	ch.Selector = nodeselector.Labels{corev1.LabelHostname: "n1"}

	return ch
}

func TestRealReplacementsThatStayedPending(t *testing.T) {
	for _, c := range []struct{ name, cause, reason string }{
		{"resources", "resources", "there is no room for its 2 cpu"},
		{"volume", "volumes", "its volume is in zone a"},
		{"ports", "ports", "its host port 80/TCP is taken"},
		{"anti-affinity", "anti-affinity", "its anti-affinity meets a pod on the same node"},
		{"spread", "spread", "its topology spread allows no more pods in the same zone"},
	} {
		t.Run(c.name, func(t *testing.T) {
			objects := realCase(t, c.name)

			impact := impactOf(t, objects, taintN1(t, "maint=true:NoExecute"))
			want := []fleet.Affected{
				{Before: 2, After: 1, Pending: 1, PendingCauses: list(c.cause), PendingReason: c.reason},
			}
			requireSame(
				t,
				want,
				impact.Workloads,
				cmpopts.IgnoreFields(fleet.Affected{}, "Workload", "Evictions", "SparedBy"),
			)

			// Now the node has the taint, and the Pod that was on it waits for another.
			cluster := read(t, regexp.MustCompile(`"nodeName": *"n1"`).ReplaceAllString(objects, `"nodeName": ""`))
			_, err := cluster.Set(&corev1.Node{
				ObjectMeta: metav1.ObjectMeta{
					Name:   "n1",
					Labels: map[string]string{corev1.LabelHostname: "n1", zoneLabel: "a"},
				},
				Spec: corev1.NodeSpec{Taints: toleration.Taints{{Key: "maint", Effect: toleration.NoExecute}}},
			})
			require.NoError(t, err)

			all := slices.Collect(cluster.Explain())
			e := all[slices.IndexFunc(all, func(e fleet.Explanation) bool { return e.Node == "" })]
			require.False(t, e.Runs())
			require.Equal(t, c.cause, e.WithoutRoom[0].Cause)
		})
	}
}

func TestRealCases(t *testing.T) {
	for _, c := range []struct {
		name, taint string
		want        []fleet.Affected
	}{
		{"gpu-template", "old=true:NoSchedule", []fleet.Affected{{Before: 1, Pending: 1}}},
		{"sts-partition", "maint=true:NoExecute", []fleet.Affected{{Before: 1, Pending: 1}}},
		{"running-timer", "maint=true:NoExecute", nil},
		{"job-backoff", "maint=true:NoExecute", []fleet.Affected{{Before: 2, After: 1, Notes: noted(finding.JobMayFail)}}},
		{"preemption", "maint=true:NoExecute", []fleet.Affected{{Before: 2, After: 1, Notes: noted(finding.Preempts)}, {Before: 2, After: 1}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			impact := impactOf(t, realCase(t, c.name), taintN1(t, c.taint))
			requireSame(
				t,
				c.want,
				impact.Workloads,
				exceptAdvice(),
				cmpopts.IgnoreFields(fleet.Affected{}, "Workload", "Evictions"),
			)
			require.Equal(t, c.want != nil, impact.Harms())
		})
	}
}

func TestNodeNameGoesPastATaint(t *testing.T) {
	e := explain(t, testdata(t, "cases/bound.yaml", "cases/bound-nodes.yaml"))
	require.Equal(t, []corev1.Taint{{Key: "reserved", Value: "ops", Effect: toleration.NoSchedule}}, e.Bypassed)
}

func TestATaintOnANodePoolMovesItsPods(t *testing.T) {
	ch := change(t, "team=x:NoSchedule", "")
	ch.Selector = nodeselector.Labels{"karpenter.sh/nodepool": "default"}

	impact := impactOf(t, testdata(t, "pools/karpenter.yaml", "pools/drift-nodes.yaml", "pools/drift-pod.yaml"), ch)
	requireSame(t, []fleet.Affected{
		{
			Workload: patch.Target{
				Kind:      "ReplicaSet",
				Namespace: "shop",
				Name:      "web-5d9",
			},
			Before:      3,
			PoolsBefore: 1,
			After:       1,
			Evictions:   []fleet.PodEviction{{Pod: "web-1", Node: "k-1"}},
		},
	}, impact.Workloads, exceptAdvice())
	requireWarnings(t, list("Karpenter drains and replaces"), impact.Warnings)
	require.True(t, impact.Harms())
}

func TestWorkloadsOnRealPools(t *testing.T) {
	type verdict struct{ Eligible, Assumed []string }

	for _, c := range []struct {
		workloads, pools string
		want             map[string]verdict
	}{
		{"family", "karpenter", map[string]verdict{"family": {list("pool/default"), list("karpenter.k8s.aws/instance-family")}}},
		{"kops-work", "kops", map[string]verdict{"role": {Eligible: list("pool/nodes")}, "big": {}}},
		{"eks-work", "eksctl", map[string]verdict{
			"spot":      {list("pool/spot"), list("eks.amazonaws.com/capacityType")},
			"linux":     {Eligible: list("pool/spot")},
			"lifecycle": {Eligible: list("pool/win")},
		}},
		{"worker", "machineset", map[string]verdict{"worker": {list("pool/w-a"), list("node-role.kubernetes.io/worker")}}},
		{"plain", "kops", map[string]verdict{"plain": {Eligible: list("pool/nodes")}}},
		{"plain", "static0", map[string]verdict{"plain": {}}},
		{"plain", "limit0", map[string]verdict{"plain": {}}},
		{"host", "karpenter", map[string]verdict{"plain": {}}},
		{"ocp-ns", "karpenter", map[string]verdict{"plain": {}}},
	} {
		t.Run(c.workloads+" on "+c.pools, func(t *testing.T) {
			cluster := read(t, testdata(t, "pools/"+c.workloads+".yaml", "pools/"+c.pools+".yaml"))

			got := map[string]verdict{}
			for e := range cluster.Explain() {
				got[e.Workload.Name] = verdict{e.Eligible, e.Assumed}
			}
			requireSame(t, c.want, got)
		})
	}
}

func TestAPoolThatMakesNoNodeSaysWhy(t *testing.T) {
	for _, c := range []struct{ name, objects, want string }{
		{"a limit", testdata(t, "pools/plain.yaml", "pools/limit0.yaml"), "its limit for cpu is 0"},
		{"an affinity for a host", testdata(t, "pools/host.yaml", "pools/karpenter.yaml"), "Karpenter ignores a pod that selects by kubernetes.io/hostname"},
		{"a selector for one", deployment("{nodeSelector: {kubernetes.io/hostname: n1}}") + nodePool("k", "", ""), "Karpenter ignores a pod that selects by kubernetes.io/hostname"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pool := explain(t, c.objects).Groups[0]
			require.Equal(t, []match.Reason{{Cause: fleet.MakesNoNode, Hint: c.want}}, pool.Reasons)

			impact := impactOf(t, c.objects, fleet.NodeChange{Nodes: pool.Nodes, Cordon: true})
			require.Zero(t, affectedNamed(impact, "plain").Before)
		})
	}
}
