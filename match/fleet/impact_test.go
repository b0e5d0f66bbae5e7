package fleet_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// impactCase is a change to the pool a, whose only node is a1.
type impactCase struct {
	name, objects, taints, labels string
	want                          []fleet.Affected
	warnings                      []string
	harms                         bool
}

func runImpactCases(t *testing.T, nodes string, cases []impactCase, options ...cmp.Option) {
	t.Helper()

	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			impact := impactOf(t, nodes+c.objects, change(t, c.taints, c.labels))
			requireSame(t, c.want, impact.Workloads, options...)
			requireWarnings(t, c.warnings, impact.Warnings)
			require.Equal(t, c.harms, impact.Harms())
		})
	}
}

// exceptAdvice is for the tests that are not about how a workload is spared, or why it is pending.
func exceptAdvice() cmp.Option {
	return cmpopts.IgnoreFields(fleet.Affected{}, "SparedBy", "PendingCauses", "PendingReason")
}

const onlyTemplates = "only templates and no Pods"

func TestImpact(t *testing.T) {
	const timed = "{nodeName: a1, tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 30}]}"

	agent := livePod("agent-1", "DaemonSet/agent", `{nodeName: a1, affinity: {nodeAffinity: {
	  requiredDuringSchedulingIgnoredDuringExecution:
	    {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a1]}]}]}}}}`)
	spared := toleration.MustParseList

	runImpactCases(t, twoNodes, []impactCase{
		{
			name: "Pods count under their controller", taints: "x:NoExecute", harms: true,
			objects: livePod("w1", "ReplicaSet/w", "{nodeName: a1}") + livePod("w2", "ReplicaSet/w", "{nodeName: b1}") +
				livePod("bare", "", timed),
			want: []fleet.Affected{
				{
					Workload: workloadNamed("Pod", "bare"), Before: 2, After: 2, NoController: true,
					Evictions: []fleet.PodEviction{{Pod: "bare", Node: "a1", AfterSeconds: 30}},
					SparedBy:  spared("*:NoExecute"),
				},
				{
					Workload: workloadNamed("ReplicaSet", "w"), Before: 2, After: 1,
					Evictions: atOnce("w1"), SparedBy: spared("x=:NoExecute"),
				},
			},
		},
		{
			name: "the soonest eviction comes first", taints: "x:NoExecute", harms: true,
			objects: livePod("w1", "ReplicaSet/w", timed) + livePod("w2", "ReplicaSet/w", "{nodeName: a1}"),
			want: []fleet.Affected{{
				Workload: workloadNamed("ReplicaSet", "w"), Before: 2, After: 1,
				Evictions: []fleet.PodEviction{{Pod: "w2", Node: "a1"}, {Pod: "w1", Node: "a1", AfterSeconds: 30}},
				SparedBy:  spared("x=:NoExecute,*:NoExecute"),
			}},
		},
		{
			name: "a label that running Pods select", labels: "disk-", harms: true,
			objects: livePod("p", "Job/j", "{nodeName: a1, nodeSelector: {disk: ssd}}") +
				livePod("indifferent", "", "{nodeName: a1}") +
				livePod("astray", "", "{nodeName: a1, nodeSelector: {pool: b}}"),
			want: []fleet.Affected{{
				Workload: workloadNamed("Job", "j"), Before: 1,
				Pending: 1, PendingCauses: []string{"placement"}, PendingReason: "no node is eligible",
			}},
			warnings: []string{"its kubelet fails them when it restarts: default/p"},
		},
		{
			name:    "a DaemonSet's Pod goes with a label",
			objects: daemonSet + agent,
			labels:  "disk-",
			harms:   true,
			want: []fleet.Affected{
				{Workload: workloadNamed("DaemonSet", "agent"), Before: 1, Evictions: atOnce("agent-1")},
			},
		},
		{
			name: "but not with NoSchedule", objects: agent, taints: "x:NoSchedule",
			want: []fleet.Affected{
				{Workload: workloadNamed("DaemonSet", "agent"), Before: 2, After: 1, SparedBy: spared("x=:NoSchedule")},
			},
		},
		{
			name:    "a DaemonSet tolerates what its controller adds",
			objects: daemonSet + livePod("p", "", "{nodeSelector: {pool: b}}"),
			taints:  "node.kubernetes.io/disk-pressure:NoSchedule",
		},
		{
			name:     "a DaemonSet that is not given",
			objects:  agent,
			labels:   "disk-",
			warnings: []string{"DaemonSets too: /agent"},
		},
		{
			name: "a gain", objects: deployment("{nodeSelector: {gpu: 'yes'}}"), labels: "gpu=yes",
			want:     []fleet.Affected{{Workload: workloadNamed("Deployment", "web"), After: 1}},
			warnings: []string{onlyTemplates},
		},
		{
			name: "a toleration is no help against a label", objects: deployment("{nodeSelector: {disk: ssd}}"),
			taints: "x:NoSchedule", labels: "disk-", harms: true, warnings: []string{onlyTemplates},
			want: []fleet.Affected{{Workload: workloadNamed("Deployment", "web"), Before: 1}},
		},
		{
			name: "seconds mean nothing for NoSchedule", taints: "x:NoSchedule,z:NoSchedule",
			objects: livePod("p", "", "{tolerations: [{key: x, operator: Exists, tolerationSeconds: 5}]}"),
			want: []fleet.Affected{
				{
					Workload:     workloadNamed("Pod", "p"),
					Before:       2,
					After:        1,
					NoController: true,
					SparedBy:     spared("z=:NoSchedule"),
				},
			},
		},
		{
			name: "a taint that is tolerated for good needs no more", taints: "x:NoExecute,z:NoSchedule",
			objects: livePod("p", "", "{tolerations: [{key: x, operator: Exists}]}"),
			want: []fleet.Affected{
				{
					Workload:     workloadNamed("Pod", "p"),
					Before:       2,
					After:        1,
					NoController: true,
					SparedBy:     spared("z=:NoSchedule"),
				},
			},
		},
		{
			name:    "edits that are idle",
			objects: livePod("p", "", "{}"),
			taints:  "gone-",
			labels:  "new=1,dsik-,disk=ssd",
			warnings: []string{
				"removing the taint gone changes no node", "the label disk=ssd changes no node",
				"removing the label dsik changes no node",
			},
		},
		{
			name: "a node that is not given, with a line break in its name", labels: "new=1",
			objects:  livePod("p", "", `{nodeName: "c\n1"}`),
			warnings: []string{`are taken to stay: c\n1`},
		},
		{
			name:    "a static pod",
			objects: livePod("p", "Node/a1", "{nodeName: a1}"),
			taints:  "x:NoExecute",
			harms:   true,
			want: []fleet.Affected{
				{
					Workload:  workloadNamed("Node", "a1"),
					Before:    1,
					After:     1,
					Evictions: atOnce("p"),
					SparedBy:  spared("x=:NoExecute"),
				},
			},
		},
		{
			name: "a mirror pod without an owner", taints: "x:NoSchedule",
			objects: withMetadata(livePod("p", "", "{nodeName: a1}"), "annotations: {kubernetes.io/config.mirror: x}"),
		},
		{
			name: "a Pod that is being deleted", taints: "x:NoExecute", warnings: []string{onlyTemplates},
			objects: withMetadata(livePod("p", "", "{nodeName: a1}"), "deletionTimestamp: '2026-01-01T00:00:00Z'"),
		},
		{
			name: "a Pod that waits is not on a node without a name", taints: "x:NoExecute",
			objects: nodeWith("''", "pool: a", "") + livePod("p", "", "{nodeSelector: {pool: b}}"),
		},
		{
			name: "a template that names its node", taints: "x:NoExecute", harms: true,
			objects: controllerWith("ReplicaSet", "w", "", "{nodeName: a1}") +
				livePod("w1", "ReplicaSet/w", "{nodeName: a1, nodeSelector: {pool: a}}"),
			want: []fleet.Affected{
				{
					Workload:  workloadNamed("ReplicaSet", "w"),
					Before:    1,
					Evictions: atOnce("w1"),
					SparedBy:  spared("x=:NoExecute"),
				},
			},
		},
		{
			name: "a template that names a node which is not given", taints: "x:NoExecute",
			objects: deployment("{nodeName: c1}"), warnings: []string{onlyTemplates},
		},
	})
}

func TestImpactOfAdmission(t *testing.T) {
	const gpu = "containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]"

	web := workloadNamed("Deployment", "web")

	runImpactCases(t, twoNodes, []impactCase{
		{
			name: "a Namespace's selector", objects: admissionObjects + deployment("{}"), taints: "x:NoSchedule",
			want: []fleet.Affected{{Workload: web, Before: 1}}, warnings: []string{onlyTemplates}, harms: true,
		},
		{
			name: "a RuntimeClass that is missing", objects: deployment("{runtimeClassName: kata}"), labels: "new=1",
			warnings: []string{onlyTemplates, "judged without them: kata"},
		},
		{
			name:     "a Pod that would be refused",
			taints:   "x:NoExecute",
			objects:  admissionObjects + "---\n{kind: Pod, metadata: {name: p}, spec: {nodeName: a1, nodeSelector: {disk: hdd}}}",
			warnings: []string{"are left out: the node selector of the Namespace default"},
		},
		{
			name:     "a taint that is named after a device",
			objects:  deployment("{" + gpu + "}"),
			taints:   "nvidia.com/gpu:NoSchedule",
			want:     []fleet.Affected{{Workload: web, Before: 2, After: 1}},
			warnings: []string{onlyTemplates, "ExtendedResourceToleration"},
		},
		{
			name: "another taint", objects: deployment("{" + gpu + "}"), taints: "x:NoSchedule",
			want: []fleet.Affected{{Workload: web, Before: 2, After: 1}}, warnings: []string{onlyTemplates},
		},
		{
			name:   "a Pod shows that the plugin is off",
			taints: "nvidia.com/gpu:NoSchedule",
			objects: controllerWith("ReplicaSet", "w", "", "{"+gpu+"}") +
				livePod("w1", "ReplicaSet/w", "{nodeName: b1, "+gpu+"}"),
			want: []fleet.Affected{{Workload: workloadNamed("ReplicaSet", "w"), Before: 2, After: 1}},
		},
	}, exceptAdvice())
}

// The controller keeps a timer that is running. Only a deletion that needs none comes sooner.
func TestImpactOnANodeThatEvictsAlready(t *testing.T) {
	const first = "{key: first, operator: Exists, effect: NoExecute, tolerationSeconds: 600}"

	nodes := nodeWith("a1", "pool: a", "taints: [{key: first, effect: NoExecute}, {key: other, effect: NoSchedule}]")
	tolerating := func(tolerations string) string {
		return livePod("p", "", "{nodeName: a1, tolerations: ["+tolerations+"]}")
	}

	runImpactCases(t, nodes, []impactCase{
		{
			name: "fewer seconds", taints: "x:NoExecute",
			objects: tolerating(first + ", {key: x, operator: Exists, effect: NoExecute, tolerationSeconds: 3}"),
		},
		{
			name: "no toleration", taints: "x:NoExecute", objects: tolerating(first), harms: true,
			want: []fleet.Affected{{Workload: workloadNamed("Pod", "p"), NoController: true, Evictions: atOnce("p")}},
		},
		{name: "it is going at once anyway", taints: "x:NoExecute", objects: tolerating("")},
		{name: "the taint is taken off", taints: "first-", objects: tolerating(first)},
		{
			name: "a taint that it has", taints: "other:NoSchedule,new:NoSchedule", objects: tolerating(first),
			warnings: []string{"the taint other:NoSchedule changes no node"},
		},
	}, exceptAdvice())
}

func TestImpactOnANodeThatIsOutOfService(t *testing.T) {
	const notReady = "taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]"

	web := workloadNamed("Deployment", "web")
	pinned := deployment("{nodeSelector: {pool: a}}")
	strandedLater := []fleet.Affected{
		{Workload: web, Notes: noted(finding.StrandedLater), SparedBy: toleration.MustParseList("x=:NoSchedule")},
	}

	for _, c := range []struct {
		name, objects string
		cordon        bool
		want          []fleet.Affected
	}{
		{name: "cordoned", objects: nodeWith("a1", "pool: a", "unschedulable: true") + pinned, want: strandedLater},
		{name: "not ready", objects: nodeWith("a1", "pool: a", notReady) + pinned, want: strandedLater},
		{
			name:    "two nodes",
			objects: nodeWith("a1", "pool: a", notReady) + nodeWith("a2", "pool: a, disk: hdd", notReady) + deployment("{"+requiring("{key: disk, operator: DoesNotExist}")+"}"),
			want:    strandedLater,
		},
		{
			name: "its pool changes too", objects: nodeWith("a1", "pool: a", notReady) + nodePool("a", "", "") + pinned,
			want: []fleet.Affected{{Workload: web, Before: 1, PoolsBefore: 1, SparedBy: toleration.MustParseList("x=:NoSchedule")}},
		},
		{name: "another node takes it", objects: nodeWith("a1", "pool: a", notReady) + nodeWith("b1", "", "") + deployment("{}")},
		{
			name:    "its node is not changed",
			objects: nodeWith("a1", "pool: a", notReady) + nodeWith("b1", "pool: b", notReady) + deployment("{nodeSelector: {pool: b}}"),
		},
		{name: "it never had a node", objects: nodeWith("a1", "pool: a", notReady) + deployment("{nodeSelector: {pool: b}}")},
		{
			name:    "a node that is not changed stays out",
			objects: nodeWith("a1", "pool: a", notReady) + nodeWith("b1", "", notReady) + deployment("{}"),
			want:    strandedLater,
		},
		{
			name: "the cordon is there already", cordon: true,
			objects: nodeWith("a1", "pool: a", "unschedulable: true") + deployment("{tolerations: [{key: x, operator: Exists}]}"),
		},
		{
			name: "the cordon is new", cordon: true,
			objects: nodeWith("a1", "pool: a", notReady) + deployment("{tolerations: [{key: x, operator: Exists}]}"),
			want:    []fleet.Affected{{Workload: web, Notes: noted(finding.StrandedLater)}},
		},
		{
			name:    "its pods would be refused",
			objects: nodeWith("a1", "pool: a", notReady) + admissionObjects + deployment("{runtimeClassName: on-a, nodeSelector: {disk: hdd}}"),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			ch := change(t, "x:NoSchedule", "")
			ch.Cordon = c.cordon

			impact := impactOf(t, c.objects, ch)
			requireSame(t, c.want, impact.Workloads)
			require.Equal(t, c.want != nil, impact.Harms())
		})
	}
}

func TestImpactListsTheWorstFirst(t *testing.T) {
	const onSSD = "nodeSelector: {disk: ssd}"

	objects := twoNodes +
		nodeWith("a2", "pool: a", "") +
		controllerWith("Deployment", "loses-one", "", "{"+requiring("{key: disk, operator: DoesNotExist}")+"}") +
		controllerWith("Deployment", "loses-two", "", "{}") +
		controllerWith("Deployment", "stranded", "", "{"+onSSD+"}") +
		livePod("p1", "ReplicaSet/one-evicted", "{nodeName: a1}") +
		livePod("p2", "ReplicaSet/two-evicted", "{nodeName: a1}") +
		livePod("p3", "ReplicaSet/two-evicted", "{nodeName: a2}") +
		livePod("p4", "DaemonSet/down", "{nodeName: a1, "+onSSD+"}") +
		livePod("gone", "", "{nodeName: a1}") +
		livePod("p5", "ReplicaSet/pending", "{nodeName: a1, "+onSSD+"}") +
		livePod("unbound", "", "{"+onSSD+"}")

	impact := impactOf(t, objects, change(t, "x:NoExecute", ""))

	var got []string
	for _, a := range impact.Workloads {
		got = append(got, a.Workload.Name)
	}
	require.Equal(
		t,
		[]string{
			"pending",
			"gone",
			"down",
			"two-evicted",
			"one-evicted",
			"stranded",
			"unbound",
			"loses-two",
			"loses-one",
		},
		got,
	)
	require.Equal(t, []string{"a1", "a2"}, impact.Nodes)
}

func TestASlipIsNeverNoImpact(t *testing.T) {
	onA := nodeselector.Labels{"pool": "a"}
	whole := twoNodes + deployment("{}")

	for _, c := range []struct {
		name, objects string
		change        fleet.NodeChange
		is            error
		says          string
	}{
		{"a mistyped label", whole, fleet.NodeChange{Selector: nodeselector.Labels{"pool": "z"}, Cordon: true}, fleet.ErrNoSuchNode, "none of the 2 nodes has the labels pool=z"},
		{"a cluster of one", nodeWith("n1", "", ""), fleet.NodeChange{Selector: onA, Cordon: true}, fleet.ErrNoSuchNode, "no node has"},
		{"a mistyped name", whole + pools, fleet.NodeChange{Nodes: []string{"a1", "pool/k", "typo"}, Cordon: true}, fleet.ErrNoSuchNode, `"typo"`},
		{"a name and other labels", whole, fleet.NodeChange{Selector: onA, Nodes: []string{"b1"}, Cordon: true}, fleet.ErrNoSuchNode, "none of the named nodes"},
		{"nothing to do", whole + nodePool("a", "", ""), change(t, "absent-", "pool=a"), fleet.ErrNoChange, "like that already"},
		{"a cordon that is there", nodeWith("a1", "pool: a", "unschedulable: true"), fleet.NodeChange{Selector: onA, Cordon: true}, fleet.ErrNoChange, "already"},
		{"no workload", twoNodes, change(t, "x:NoSchedule", ""), fleet.ErrNoWorkloads, "no Pod"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := read(t, c.objects).Impact(c.change)
			require.ErrorIs(t, err, c.is)
			require.ErrorContains(t, err, c.says)
		})
	}

	_, err := read(t, whole).Impact(fleet.NodeChange{Cordon: true})
	require.ErrorContains(t, err, "at least one label")

	_, err = read(t, whole).Impact(fleet.NodeChange{Selector: onA, AddTaints: toleration.Taints{{Key: "x"}}})
	require.ErrorAs(t, err, new(*field.Error))
}
