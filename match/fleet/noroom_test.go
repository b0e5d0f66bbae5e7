package fleet_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match/fleet"
)

// The first object is explained. The nodes a1 and b1 have 2 CPUs each.
func TestExplainRoom(t *testing.T) {
	type room struct {
		WithoutRoom []fleet.NoRoom
		Pending     bool
	}

	noCPU := func(nodes ...string) []fleet.NoRoom {
		return []fleet.NoRoom{{Nodes: nodes, Cause: "resources", Resources: []corev1.ResourceName{"cpu"}}}
	}
	resident := func(node, spec string) string { return livePod("on-"+node, "", "{nodeName: "+node+", "+spec+"}") }
	full := func(spec string) string { return resident("a1", asking("2")+spec) + resident("b1", asking("2")+spec) }
	waiting := livePod("p", "", "{priority: 0, "+asking("1")+"}")
	ofClass := deployment("{priorityClassName: high, " + asking("1") + "}")
	onPoolAlone := deployment("{nodeSelector: {pool: k}, " + mounting("x") + "}")

	for _, c := range []struct {
		name, objects string
		want          room
	}{
		{"one node is full", waiting + resident("a1", asking("2")), room{WithoutRoom: noCPU("a1")}},
		{"both are", waiting + full(""), room{noCPU("a1", "b1"), true}},
		{"it is too large for any", deployment("{" + asking("3") + "}"), room{noCPU("a1", "b1"), true}},
		{"a Pod that waits takes no room", waiting + livePod("q", "", "{"+asking("2")+"}"), room{}},
		{"nor does a template", waiting + deployment("{nodeName: a1, "+asking("2")+"}"), room{}},
		{"a pool can add a node", waiting + full("") + nodePool("k", "", ""), room{WithoutRoom: noCPU("a1", "b1")}},
		{"it can preempt", waiting + full(", priority: -1"), room{WithoutRoom: noCPU("a1", "b1")}},
		{"but may not", deployment("{preemptionPolicy: Never, "+asking("1")+"}") + full(", priority: -1"), room{noCPU("a1", "b1"), true}},
		{"a template of no class", deployment("{"+asking("1")+"}") + full(", priority: 5, priorityClassName: mid"), room{noCPU("a1", "b1"), true}},
		{"a class that no Pod shows may be any", ofClass + full(", priority: 5"), room{WithoutRoom: noCPU("a1", "b1")}},
		{"a class that a Pod shows", ofClass + full(", priority: 5, priorityClassName: high"), room{noCPU("a1", "b1"), true}},
		{"a Pod that names a class without its priority", ofClass + full(", priorityClassName: high"), room{WithoutRoom: noCPU("a1", "b1")}},
		{"a Pod's own priority wins", livePod("p", "", "{priority: 9, "+asking("1")+"}") + full(", priority: 5"), room{WithoutRoom: noCPU("a1", "b1")}},
		{
			"a neighbour is terminating",
			waiting + resident("a1", asking("2")) + withMetadata(resident("b1", asking("2")), "deletionTimestamp: '2026-01-01T00:00:00Z'"),
			room{WithoutRoom: noCPU("a1", "b1")},
		},
		{
			"a template's own Pods are gone",
			deployment("{"+asking("2")+"}") + resident("a1", asking("2")) +
				livePod("x", "ReplicaSet/web-5d9", "{nodeName: b1, "+asking("2")+"}") + livePod("z", "ReplicaSet/web-5d9", "{}"),
			room{WithoutRoom: noCPU("a1")},
		},
		{"another scheduler", deployment("{schedulerName: volcano, " + asking("3") + "}"), room{}},
		{"no eligible node", deployment("{nodeSelector: {pool: z}, " + asking("3") + "}"), room{}},
		{
			"an operator's template of a whole pod",
			"---\n{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: r}, spec: {template: {spec: {" + asking("3") + "}}}}\n",
			room{noCPU("a1", "b1"), true},
		},
		{"only a pool, which may reach its volume", onPoolAlone + nodePool("k", "", "") + boundClaim("x", zoneLabel, "a"), room{}},
		{"only a pool, and a disk on a node", onPoolAlone + nodePool("k", "", "") + boundClaim("x", "kubernetes.io/hostname", "a1"), room{Pending: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := explain(t, c.objects+sizedNode("a1")+sizedNode("b1"))
			requireSame(t, c.want, room{e.WithoutRoom, e.Pending}, cmpopts.IgnoreFields(fleet.NoRoom{}, "Reason"))
			require.Equal(t, len(e.Eligible) > 0 && !c.want.Pending, e.Runs())
		})
	}

	t.Run("a pool may have nodes that were not given", func(t *testing.T) {
		require.True(
			t,
			explain(t, onPoolAlone+nodePool("k", "", "")+boundClaim("x", "kubernetes.io/hostname", "k1")).Runs(),
		)
	})
}

func TestExplainRoomOnNodesWithoutSizes(t *testing.T) {
	for _, c := range []struct{ name, objects, cause string }{
		{"a volume", deployment("{"+mounting("x")+"}") + boundClaim("x", "pool", "c"), "volumes"},
		{"a port", deployment("{"+onPort80+"}") + replica("p", "a1", onPort80) + replica("q", "b1", onPort80), "ports"},
		{"a spread by a label that they lack", deployment("{" + spreadByZone + "}"), "spread"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := explain(t, c.objects+twoNodes)
			want := []fleet.NoRoom{{Nodes: []string{"a1", "b1"}, Cause: c.cause}}
			requireSame(t, want, e.WithoutRoom, cmpopts.IgnoreFields(fleet.NoRoom{}, "Reason"))
			require.True(t, e.Pending)
		})
	}
}

func TestAntiAffinityGoesByTheLabelsOfNamespaces(t *testing.T) {
	keepsAway := strings.Replace(onePerHost, selectingW, selectingW+", namespaceSelector: {matchLabels: {team: x}}", 1)
	objects := deployment("{"+keepsAway+"}") + sizedNode("a1") + withMetadata(replica("p", "a1", ""), "namespace: shop")
	shop := func(team string) string {
		return "---\n{kind: Namespace, metadata: {name: shop, labels: {team: " + team + "}}}\n"
	}

	require.True(t, explain(t, objects+shop("x")).Pending)
	require.True(t, explain(t, objects+shop("x")+shop("x")).Pending)
	require.Empty(t, explain(t, objects+shop("z")).NotConsidered)

	unsure := explain(t, objects+shop("z")+shop("x"))
	require.False(t, unsure.Pending, "two manifests disagree")
	require.NotEmpty(t, unsure.NotConsidered)
}

// The first workload needs a Pod with app=w on its node, which is b1.
func TestWhichTemplatesMayBringAPartner(t *testing.T) {
	needy := deployment(
		"{nodeSelector: {pool: b}, " + strings.Replace(onePerHost, "podAntiAffinity", "podAffinity", 1) + "}",
	)
	others := sizedNode("a1") + sizedNode("b1") + livePod("bystander", "", "{nodeName: b1}")
	partner := func(spec string) string {
		return "---\n{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: w}, " +
			"spec: {template: {metadata: {labels: {app: w}}, spec: {" + spec + "}}}}\n"
	}

	for _, c := range []struct {
		name, partner string
		isPending     bool
	}{
		{"one that is yet to be applied", partner(""), false},
		{"one whose Pod is elsewhere", partner("") + replica("p", "a1", ""), true},
		{"one that names another node", partner("nodeName: a1"), true},
		{"one that is being deleted", withMetadata(partner(""), "deletionTimestamp: '2026-01-01T00:00:00Z'"), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.isPending, explain(t, needy+others+c.partner).Pending)
		})
	}
}

func TestATemplatesOwnClassWinsOverThePriorityOfItsPods(t *testing.T) {
	objects := controllerWith("ReplicaSet", "w", "", "{priorityClassName: low, "+asking("1")+"}") +
		sizedNode("a1") + replica("p", "a1", "priority: 9") +
		livePod("full", "", "{nodeName: a1, priority: 0, priorityClassName: low, "+asking("2")+"}")

	require.True(t, explain(t, objects).Pending)
}
