package fleet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
)

const (
	zoneLabel    = "topology.kubernetes.io/zone"
	selectingW   = "labelSelector: {matchLabels: {app: w}}"
	onePerHost   = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, " + selectingW + "}]}}"
	spreadByZone = "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: " + zoneLabel + ", " + selectingW + "}]"
	onPort80     = "containers: [{name: c, ports: [{containerPort: 80, hostPort: 80}]}]"
)

// replica returns a Pod of the ReplicaSet w, with the label app=w.
func replica(name, node, spec string) string {
	return withMetadata(livePod(name, "ReplicaSet/w", "{nodeName: '"+node+"', "+spec+"}"), "labels: {app: w}")
}

// The node a1 is tainted, which leaves b1 with its 2 CPUs.
func TestPending(t *testing.T) {
	const (
		besideCache = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}"
		tolerant = "tolerations: [{operator: Exists}], "
	)

	type pending struct {
		Pods   int
		Causes []string
	}

	because := func(pods int, causes ...string) pending { return pending{pods, causes} }
	large := replica("p", "a1", asking("2"))
	neighbour := func(spec string) string { return livePod("near", "ReplicaSet/near", "{nodeName: b1, "+spec+"}") }
	member := func(name, spec string) string { return livePod(name, "StatefulSet/w", "{nodeName: a1, "+spec+"}") }
	parallel := controllerWith("StatefulSet", "w", "podManagementPolicy: Parallel", "{}")
	inZoneA := boundClaim("x", zoneLabel, "a") + boundClaim("u", zoneLabel, "a")
	inZone := func(zone string) string {
		return "requirements: [{key: " + zoneLabel + ", operator: In, values: [" + zone + "]}]"
	}

	for _, c := range []struct {
		name, objects string
		taints        string // x:NoExecute, unless it is set
		want          pending
	}{
		{name: "there is room", objects: large},
		{name: "resources", objects: large + neighbour(asking("1")), want: because(1, "resources")},
		{name: "a workload's pods compete with each other", objects: large + replica("q", "a1", asking("2")), want: because(1, "resources")},
		{name: "ports", objects: replica("p", "a1", onPort80) + neighbour(onPort80), want: because(1, "ports")},
		{name: "anti-affinity", objects: replica("p", "a1", onePerHost) + replica("q", "b1", onePerHost), want: because(1, "anti-affinity")},
		{name: "spread", objects: replica("p", "a1", spreadByZone) + replica("q", "b1", spreadByZone), want: because(1, "spread")},
		{
			name:    "a spread that leaves tainted nodes out",
			objects: replica("p", "a1", strings.Replace(spreadByZone, "maxSkew", "nodeTaintsPolicy: Honor, maxSkew", 1)) + replica("q", "b1", ""),
		},
		{name: "volumes", objects: replica("p", "a1", mounting("x")) + inZoneA, want: because(1, "volumes")},
		{
			name: "affinity", want: because(1, "affinity"),
			objects: replica("p", "a1", besideCache) + withMetadata(livePod("c", "DaemonSet/c", "{"+tolerant+"nodeName: a1}"), "labels: {app: cache}"),
		},
		{
			name:    "a partner that moves too may go anywhere",
			objects: replica("p", "a1", besideCache) + withMetadata(livePod("c", "ReplicaSet/c", "{nodeName: a1}"), "labels: {app: cache}"),
		},
		{
			name: "one that nothing makes again does not", want: because(1, "affinity"),
			objects: replica("p", "a1", besideCache) + withMetadata(livePod("c", "", "{nodeName: a1}"), "labels: {app: cache}"),
		},
		{
			name: "causes come in a fixed order", want: because(2, "volumes", "resources"),
			objects: replica("p", "a1", asking("3")) + replica("q", "a1", mounting("x")) + inZoneA,
		},
		{name: "at its next restart", objects: large + neighbour(asking("1")), taints: "x:NoSchedule", want: because(1, "resources")},
		{name: "a lack that is not the change's doing", objects: replica("p", "a1", tolerant+asking("3")), taints: "x:NoSchedule"},
		{name: "nor is one on a node that was closed to it", objects: replica("p", "a1", "nodeSelector: {pool: z}"), taints: "x:NoSchedule"},
		{name: "unless the change evicts it", objects: replica("p", "a1", "nodeSelector: {pool: z}"), want: because(1, "placement")},
		{
			name: "or closes the only other one", taints: "x:NoSchedule", want: because(1, "placement"),
			objects: nodeWith("a2", "pool: a", tainted("old")) + replica("p", "a2", "nodeSelector: {pool: a}"),
		},
		{name: "or closes its node", objects: replica("p", "a1", asking("3")), taints: "x:NoSchedule", want: because(1, "resources")},

		{name: "a neighbour that is terminating", objects: large + withMetadata(neighbour(asking("1")), "deletionTimestamp: '2026-01-01T00:00:00Z'")},
		{name: "a neighbour that has finished", objects: large + withField(neighbour(asking("1")), "status: {phase: Succeeded}")},
		{name: "a template takes no room", objects: large + deployment("{nodeName: b1, "+asking("1")+"}")},
		{
			name: "a neighbour that is being resized holds what its status says", want: because(1, "resources"),
			objects: large + withField(neighbour("containers: [{name: c}]"),
				"status: {conditions: [{type: PodResizeInProgress}], containerStatuses: [{name: c, resources: {requests: {cpu: 1}}}]}"),
		},
		{name: "a neighbour of lower priority", objects: large + neighbour("priority: -1, "+asking("1"))},
		{
			name: "but it never preempts", want: because(1, "resources"),
			objects: replica("p", "a1", "preemptionPolicy: Never, "+asking("2")) + neighbour("priority: -1, "+asking("1")),
		},
		{name: "another scheduler", objects: replica("p", "a1", "schedulerName: volcano, "+asking("3"))},
		{name: "a static pod never meets the scheduler", objects: livePod("p", "Node/w", "{nodeName: a1, "+asking("3")+"}")},
		{name: "a DaemonSet's Pod is not made elsewhere", objects: livePod("p", "DaemonSet/w", "{nodeName: a1, "+asking("3")+"}")},

		{name: "a StatefulSet waits for its first Pod", objects: member("w-0", asking("3")) + member("w-1", asking("3")), want: because(1, "resources")},
		{
			name: "and so does one that is given", want: because(1, "resources"),
			objects: controllerWith("StatefulSet", "w", "", "{}") + member("w-0", asking("3")) + member("w-1", asking("3")),
		},
		{name: "unless it is parallel", objects: parallel + member("w-0", mounting("x")) + member("w-1", mounting("u")) + inZoneA, want: because(2, "volumes")},
		{
			name: "each Pod has its own volume", want: because(1, "volumes"),
			objects: parallel + member("w-0", mounting("x")) + member("w-1", mounting("z")) + inZoneA + boundClaim("z", zoneLabel, "b"),
		},
		{
			name: "Pods with unlike volumes still compete", want: because(1, "resources"),
			objects: parallel + member("w-0", mounting("x")+", "+asking("2")) + member("w-1", mounting("u")+", "+asking("2")) +
				boundClaim("x", zoneLabel, "b") + boundClaim("u", "pool", "b"),
		},
		{
			name: "a new template's requests count", want: because(1, "resources"),
			objects: controllerWith("StatefulSet", "w", "", "{nodeSelector: {pool: b}, "+asking("3")+"}") + member("w-0", ""),
		},

		{name: "a pool that can grow", objects: replica("p", "a1", asking("3")) + nodePool("k", "", "")},
		{name: "a pool that it does not tolerate", objects: replica("p", "a1", asking("3")) + nodePool("k", "", "taints: [{key: k, effect: NoSchedule}]"), want: because(1, "resources")},
		{
			name: "a pool at its limit", want: because(1, "resources"),
			objects: replica("p", "a1", asking("3")) + withField(nodePool("k", "limits: {cpu: 8}", ""), "status: {resources: {cpu: 8}}"),
		},
		{name: "a pool that lacks a node", objects: replica("p", "a1", asking("3")) + nodePool("k", "replicas: 1", "")},
		{
			name: "a pool that has all its nodes", want: because(1, "resources"),
			objects: replica("p", "a1", asking("3")) + nodePool("k", "replicas: 1", "") + withField(nodeWith("k1", "karpenter.sh/nodepool: k", ""), "status: {allocatable: {cpu: 1}}"),
		},
		{
			name:    "another pool's node does not count",
			objects: replica("p", "a1", asking("3")) + nodePool("k", "replicas: 1", "") + nodeWith("k1", "karpenter.sh/nodepool: other", "unschedulable: true"),
		},
		{name: "a pool in the volume's zone", objects: replica("p", "a1", mounting("x")) + inZoneA + nodePool("k", "", inZone("a, c"))},
		{name: "a pool in another zone", objects: replica("p", "a1", mounting("x")) + inZoneA + nodePool("k", "", inZone("c")), want: because(1, "volumes")},
		{name: "a label that a storage driver gives", objects: replica("p", "a1", mounting("x")) + boundClaim("x", "csi.example/zone", "a") + nodePool("k", "", "")},
		{
			name: "no new node has an old one's disk", want: because(1, "volumes"),
			objects: replica("p", "a1", mounting("x")) + boundClaim("x", "kubernetes.io/hostname", "a1") + nodePool("k", "", ""),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.taints == "" {
				c.taints = "x:NoExecute"
			}

			impact := impactOf(t, sizedNode("a1")+sizedNode("b1")+c.objects, change(t, c.taints, ""))
			got := affectedNamed(impact, "w")
			requireSame(t, c.want, pending{got.Pending, got.PendingCauses})
			require.Equal(t, c.want.Pods > 0 || c.taints == "x:NoExecute", impact.Harms())
		})
	}
}

// A pod that may be gone takes no room, though the change is not what removes it.
func TestPendingBesidePodsThatLeave(t *testing.T) {
	const evicting = "spec: {taints: [{key: old, effect: NoExecute}]}"

	moving := replica("p", "a1", "tolerations: [{key: old, operator: Exists}], "+asking("2"))
	staying := replica(
		"p",
		"a1",
		"tolerations: [{key: x, operator: Exists, effect: NoExecute, tolerationSeconds: 5}], "+asking("2"),
	)
	oneCPU := func(owner, node, spec string) string {
		return livePod("near", owner, "{nodeName: "+node+", "+asking("1")+", "+spec+"}")
	}

	for _, c := range []struct {
		name, objects string
		want          int
	}{
		{"its node is evicting it", moving + withField(sizedNode("b1"), evicting) + oneCPU("", "b1", ""), 0},
		{"it tolerates that", moving + withField(sizedNode("b1"), evicting) + oneCPU("", "b1", "tolerations: [{operator: Exists}]"), 1},
		{"a static pod stays", moving + withField(sizedNode("b1"), evicting) + oneCPU("Node/b1", "b1", ""), 1},
		{"the change evicts a DaemonSet's Pod", staying + oneCPU("DaemonSet/d", "a1", ""), 0},
		{"a DaemonSet's Pod stays", staying + oneCPU("DaemonSet/d", "a1", "tolerations: [{operator: Exists}]"), 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := affectedNamed(impactOf(t, sizedNode("a1")+c.objects, change(t, "x:NoExecute", "")), "w")
			require.Equal(t, c.want, got.Pending)
		})
	}
}

func TestPreemptionAndCompetition(t *testing.T) {
	pod := func(owner, node, spec string) string {
		return livePod(owner+"-"+node, "ReplicaSet/"+owner, "{nodeName: "+node+", "+spec+"}")
	}
	preempts := []fleet.Note{
		{Code: finding.Preempts, Message: "1 of its new pods can only get in by preempting pods of lower priority."},
	}
	compete := []fleet.Note{
		{
			Code:    finding.TooLittleRoom,
			Message: "The pods of 2 workloads compete for too little room: they need 3 cpu, and their nodes have 2 cpu free.",
		},
	}
	rivals := pod("v", "a1", asking("1")) + pod("w", "a1", asking("2"))

	type outcome struct {
		Pending int
		Notes   []fleet.Note
	}

	for _, c := range []struct {
		name, objects string
		want          map[string]outcome
	}{
		{
			"it must preempt", pod("w", "a1", "priority: 9, "+asking("2")) + pod("low", "b1", asking("1")),
			map[string]outcome{"w": {Notes: preempts}},
		},
		{"it need not", pod("w", "a1", "priority: 9, "+asking("1")) + pod("low", "b1", asking("1")), nil},
		{"that would not help", pod("w", "a1", "priority: 9, "+asking("3")) + pod("low", "b1", asking("1")), map[string]outcome{"w": {Pending: 1}}},
		{
			"it may not", pod("w", "a1", "priority: 9, preemptionPolicy: Never, "+asking("2")) + pod("low", "b1", asking("1")),
			map[string]outcome{"w": {Pending: 1}},
		},
		{
			"its victim may free room for others", pod("w", "a1", "priority: 9, "+asking("1")) + pod("v", "a1", onPort80) +
				pod("low", "b1", "containers: [{name: c, ports: [{hostPort: 80}], resources: {requests: {cpu: 2}}}]"),
			map[string]outcome{"w": {Notes: preempts}},
		},
		{
			"a Pod that keeps its node preempts nobody",
			pod("w", "a1", "priority: 9, tolerations: [{operator: Exists}], nodeSelector: {pool: b}, "+asking("2")) + pod("low", "b1", asking("1")), nil,
		},
		{"two workloads compete", rivals, map[string]outcome{"v": {Notes: compete}, "w": {Notes: compete}}},
		{
			"and a third is pending", rivals + pod("u", "a1", asking("3")),
			map[string]outcome{"u": {Pending: 1}, "v": {Notes: compete}, "w": {Notes: compete}},
		},
		{"there is room for both", pod("v", "a1", asking("1")) + pod("w", "a1", asking("1")), nil},
		{"a pool takes the rest", rivals + nodePool("k", "", ""), nil},
		{"one keeps its node", pod("v", "a1", "tolerations: [{operator: Exists}], "+asking("2")) + pod("w", "a1", asking("2")) + pod("u", "a1", "tolerations: [{operator: Exists}], "+asking("2")), nil},
		{"a pod that is sure to be pending does not compete", pod("v", "a1", asking("3")) + pod("w", "a1", asking("2")), map[string]outcome{"v": {Pending: 1}}},
		{
			"one workload's unlike pods", pod("w", "a1", asking("2")) + livePod("small", "ReplicaSet/w", "{nodeName: a1, "+asking("1")+"}"),
			map[string]outcome{"w": {Notes: []fleet.Note{{
				Code:    finding.TooLittleRoom,
				Message: "Its pods compete for too little room: they need 3 cpu, and their nodes have 2 cpu free.",
			}}}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := map[string]outcome{}
			for _, a := range impactOf(t, sizedNode("a1")+sizedNode("b1")+c.objects, change(t, "x:NoExecute", "")).Workloads {
				if a.Pending > 0 || len(a.Notes) > 0 {
					got[a.Workload.Name] = outcome{a.Pending, a.Notes}
				}
			}
			requireSame(t, c.want, got)
		})
	}
}

func TestANewTemplateWithoutAClassPreemptsNobody(t *testing.T) {
	objects := sizedNode("a1") + sizedNode("b1") +
		controllerWith("StatefulSet", "w", "", "{nodeSelector: {pool: b}, "+asking("1")+"}") +
		livePod("w-0", "StatefulSet/w", "{nodeName: a1, priority: 1, priorityClassName: low}") +
		livePod("full", "", "{nodeName: b1, priority: 5, "+asking("2")+"}")

	require.Equal(t, 1, affectedNamed(impactOf(t, objects, change(t, "x:NoExecute", "")), "w").Pending)
}

func TestAPartnerThatIsDeletedForGoodIsNoHelp(t *testing.T) {
	leaving := "labels: {app: w}, deletionTimestamp: '2026-01-01T00:00:00Z'"
	objects := sizedNode("a1") + sizedNode("b1") + withMetadata(livePod("partner", "", "{nodeName: a1}"), leaving) +
		livePod(
			"p",
			"ReplicaSet/v",
			"{nodeName: a1, "+strings.Replace(onePerHost, "podAntiAffinity", "podAffinity", 1)+"}",
		)

	require.Equal(t, 1, affectedNamed(impactOf(t, objects, change(t, "x:NoExecute", "")), "v").Pending)
}

func TestASpreadThatGoesByTaintsAlone(t *testing.T) {
	spread := strings.Replace(
		spreadByZone,
		"maxSkew",
		"nodeTaintsPolicy: Honor, nodeAffinityPolicy: Ignore, maxSkew",
		1,
	)
	objects := sizedNode("a1") + sizedNode("b1") + replica("p", "a1", spread) + replica("q", "b1", "")

	require.Zero(t, affectedNamed(impactOf(t, objects, change(t, "x:NoExecute", "")), "w").Pending)
}

// The second Pod that waits must preempt the one that holds the port, though the first need not.
func TestEachPodThatWaitsMayPreempt(t *testing.T) {
	const holdsAll = "containers: [{name: c, ports: [{hostPort: 80}], resources: {requests: {cpu: 2}}}]"

	for name, first := range map[string]string{
		"other requests":   "",
		"another selector": "nodeSelector: {pool: z}, " + asking("1"),
	} {
		t.Run(name, func(t *testing.T) {
			objects := sizedNode("a1") + sizedNode("b1") + replica("p", "a1", onPort80) +
				livePod("low", "", "{nodeName: b1, "+holdsAll+"}") +
				livePod("first", "ReplicaSet/v", "{priority: 9, "+first+"}") +
				livePod("second", "ReplicaSet/v", "{priority: 9, "+asking("1")+"}")

			require.Zero(t, affectedNamed(impactOf(t, objects, change(t, "x:NoExecute", "")), "w").Pending)
		})
	}
}
