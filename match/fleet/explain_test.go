package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// shownGroup is a group with its reasons in words.
type shownGroup struct {
	Nodes, Reasons []string
	Fix            *patch.Placement
	Meant          nodeselector.Labels
}

func shownGroups(e fleet.Explanation) []shownGroup {
	var all []shownGroup
	for _, g := range e.Groups {
		shown := shownGroup{Nodes: g.Nodes, Fix: g.Fix, Meant: g.Meant}
		for _, r := range g.Reasons {
			shown.Reasons = append(shown.Reasons, r.String())
		}
		all = append(all, shown)
	}

	return all
}

func list(items ...string) []string { return items }

func fixWith(tolerations, labels string) *patch.Placement {
	return &patch.Placement{
		Tolerations:  toleration.MustParseList(tolerations),
		NodeSelector: nodeselector.MustParse(labels),
	}
}

func tainted(keys ...string) string {
	return "taints: [{effect: NoSchedule, key: " + strings.Join(keys, "}, {effect: NoSchedule, key: ") + "}]"
}

func TestGroups(t *testing.T) {
	for _, c := range []struct {
		name, spec, nodes string
		want              []shownGroup
	}{
		{
			name:  "taints in any order are one group",
			nodes: nodeWith("n1", "", tainted("b", "a")) + nodeWith("n2", "", tainted("a", "b")),
			want: []shownGroup{{
				Nodes: list("n1", "n2"), Reasons: list("untolerated taint a:NoSchedule", "untolerated taint b:NoSchedule"),
				Fix: fixWith("a=:NoSchedule,b=:NoSchedule", ""),
			}},
		},
		{
			name:  "a cordon comes first, and has no fix",
			nodes: nodeWith("n1", "", "unschedulable: true, "+tainted("a")),
			want:  []shownGroup{{Nodes: list("n1"), Reasons: list("cordoned", "untolerated taint a:NoSchedule")}},
		},
		{
			name: "two labels that all of the nodes share", spec: "nodeSelector: {disk: nvme, pool: gpu}", nodes: nodeWith("n1", "disk: ssd, pool: batch", ""),
			want: []shownGroup{{
				Nodes: list("n1"), Fix: fixWith("", "disk=ssd,pool=batch"),
				Reasons: list("nodeSelector needs disk=nvme (the node has disk=ssd)", "nodeSelector needs pool=gpu (the node has pool=batch)"),
			}},
		},
		{
			name: "a label in which they differ", spec: "nodeSelector: {pool: gpu}", nodes: twoNodes,
			want: []shownGroup{{Nodes: list("a1", "b1"), Reasons: list("nodeSelector needs pool=gpu")}},
		},
		{
			name: "an affinity has no fix", spec: requiring("{key: gpu, operator: Exists}"), nodes: nodeWith("n1", "", ""),
			want: []shownGroup{{Nodes: list("n1"), Reasons: list("node affinity needs gpu")}},
		},
		{
			name: "a mistyped value", spec: "nodeSelector: {pool: bacth}",
			nodes: nodeWith("n1", "pool: web", "") + nodeWith("n2", "pool: batch", tainted("a")),
			want: []shownGroup{
				{
					Nodes: list("n2"), Reasons: list("untolerated taint a:NoSchedule", "nodeSelector needs pool=bacth (the node has pool=batch)"),
					Fix: fixWith("a=:NoSchedule", "pool=batch"), Meant: nodeselector.Labels{"pool": "batch"},
				},
				{Nodes: list("n1"), Reasons: list("nodeSelector needs pool=bacth (the node has pool=web)"), Fix: fixWith("", "pool=web")},
			},
		},
		{
			name: "a mistyped value of a pool", spec: "nodeSelector: {pool: bacth}",
			nodes: nodeWith("n1", "pool: web", "") + nodePool("batch", "", tainted("b", "a")),
			want: []shownGroup{
				{
					Nodes: list("pool/batch"), Fix: fixWith("a=:NoSchedule,b=:NoSchedule", "pool=batch"), Meant: nodeselector.Labels{"pool": "batch"},
					Reasons: list("untolerated taint a:NoSchedule", "untolerated taint b:NoSchedule", "nodeSelector needs pool=bacth (the pool has pool=batch)"),
				},
				{Nodes: list("n1"), Reasons: list("nodeSelector needs pool=bacth (the node has pool=web)"), Fix: fixWith("", "pool=web")},
			},
		},
		{
			name: "a label that a pool only offers", spec: "nodeSelector: {size: l}",
			nodes: nodePool("k", "", "requirements: [{key: size, operator: In, values: [small, medium]}]"),
			want:  []shownGroup{{Nodes: list("pool/k"), Reasons: list("nodeSelector needs size=l (the pool offers size in (medium,small))"), Fix: fixWith("", "size=small")}},
		},
		{
			name: "no fix sets a label that admission sets", nodes: admissionObjects + nodeWith("n1", "disk: nvme", "") + nodeWith("n2", "disk: ssd", tainted("a")),
			want: []shownGroup{
				{Nodes: list("n2"), Reasons: list("untolerated taint a:NoSchedule"), Fix: fixWith("a=:NoSchedule", "")},
				{Nodes: list("n1"), Reasons: list("nodeSelector needs disk=ssd (the node has disk=nvme)")},
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			requireSame(t, c.want, shownGroups(explain(t, deployment("{"+c.spec+"}")+c.nodes)))
		})
	}
}

func TestMeant(t *testing.T) {
	for _, c := range []struct {
		name, selector, nodes string
		want                  nodeselector.Labels
	}{
		{"a renamed key", "beta.kubernetes.io/arch: arm64", nodeWith("n1", "kubernetes.io/arch: amd64", "") + nodeWith("n2", "kubernetes.io/arch: arm64", ""), nodeselector.Labels{"kubernetes.io/arch": "arm64"}},
		{"a renamed key with another value", "beta.kubernetes.io/arch: arm64", nodeWith("n1", "kubernetes.io/arch: s390x", ""), nil},
		{"a mistyped key", "storgae: ssd", nodeWith("n1", "other: ssd", "") + nodeWith("n2", "storage: ssd", ""), nodeselector.Labels{"storage": "ssd"}},
		{"two slips", "pool: bacth, team: paymnets", nodeWith("n1", "pool: batch, team: payments", ""), nodeselector.Labels{"pool": "batch", "team": "payments"}},
		{"a like key with another value is no slip", "storage: nvme", nodeWith("n1", "storgae: hdd", "") + nodeWith("n2", "storage: nvem", ""), nodeselector.Labels{"storage": "nvem"}},
		{"nothing is near", "pool: gpu", nodeWith("n1", "pool: ''", ""), nil},
		{"another node has it", "pool: batch2", nodeWith("n1", "pool: batch1", "") + nodeWith("n2", "pool: batch2", ""), nil},
		{"a pool has it", "pool: batch2", nodeWith("n1", "pool: batch1", "") + nodePool("batch2", "", ""), nil},
		{"a node has it, and a pool nearly", "pool: batch2", nodePool("batch1", "", "") + nodeWith("n2", "pool: batch2", ""), nil},
		{"another pool has it", "pool: batch2", nodePool("batch1", "", "") + nodePool("batch2", "", ""), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, explain(t, deployment("{nodeSelector: {"+c.selector+"}}")+c.nodes).Groups[0].Meant)
		})
	}
}

func TestExplainNearest(t *testing.T) {
	cluster := read(t, deployment("{nodeSelector: {pool: a}}")+
		nodePool("none", "limits: {cpu: 0}", "")+
		nodeWith("far", "pool: other", tainted("x"))+
		nodeWith("other", "pool: other", "")+
		nodeWith("three", "pool: a", tainted("x", "y1", "z"))+
		nodeWith("first", "pool: a", tainted("x"))+
		nodeWith("second", "pool: a", tainted("z"))+
		nodeWith("pair-1", "pool: a", tainted("y1"))+nodeWith("pair-2", "pool: a", tainted("y1"))+
		nodePool("a", "", tainted("x", "z"))+
		nodeWith("open", "pool: a", ""))

	// The nodes that the pod selects come first, then those with fewer reasons, then the larger group.
	want := list("pair-1", "first", "second", "pool/a", "three", "other", "far", "pool/none")

	for most := range len(want) + 2 {
		e := slices.Collect(cluster.ExplainNearest(most))[0]

		var got []string
		for _, g := range e.Groups {
			got = append(got, g.Nodes[0])
		}

		shown := min(max(most, 1), len(want))
		require.Equal(t, want[:shown], got)
		require.Equal(t, len(want)-shown, e.OmittedGroups)
		require.Equal(t, list("open"), e.Eligible)
	}
}

// Nodes are sorted in other ways once they differ in many labels and taints.
func TestExplainNodesThatAllDiffer(t *testing.T) {
	const count = 20

	var nodes string
	var terms []string
	for i := range count {
		name := fmt.Sprint("n", i)
		nodes += nodeWith(name, name+": x, rank: '"+fmt.Sprint(i)+"'", tainted(name))
		terms = append(terms, "{key: "+name+", operator: DoesNotExist}")
	}
	nodes += nodeWith("bare", "rank: '0'", "") + nodeWith("tainted", "rank: '0'", tainted("n0"))

	e := explain(t, deployment("{"+requiring(strings.Join(terms, ", "))+"}")+nodes)
	require.Equal(t, list("bare"), e.Eligible)
	require.Len(t, e.Groups, count+1)
	require.Equal(
		t,
		shownGroup{
			Nodes:   list("n7"),
			Reasons: list("untolerated taint n7:NoSchedule", "node affinity needs !n7 (the node has n7=x)"),
		},
		shownGroups(e)[8],
	)

	for _, c := range []struct {
		requirement string
		want        []string
	}{
		{"{key: rank, operator: Gt, values: ['17']}", list("n18", "n19")},
		{"{key: rank, operator: In, values: ['3', '5', '3']}", list("n3", "n5")},
		{"{key: n4, operator: Exists}", list("n4")},
	} {
		require.Equal(
			t,
			c.want,
			explain(t, deployment("{tolerations: [{operator: Exists}], "+requiring(c.requirement)+"}")+nodes).Eligible,
		)
	}
}

func TestExplainByName(t *testing.T) {
	byName := strings.Replace(
		requiring("{key: metadata.name, operator: In, values: [b1]}"),
		"matchExpressions",
		"matchFields",
		1,
	)

	require.Equal(t, list("b1"), explain(t, deployment("{"+byName+"}")+twoNodes).Eligible)
	require.Equal(
		t,
		list(""),
		explain(t, deployment("{"+byName+"}")+nodeWith("a1", "", "")+nodeWith("''", "", "")).Eligible,
		"a node without a name has no field to fail on",
	)
}

func TestExplainBound(t *testing.T) {
	type bound struct {
		Total    int
		Eligible []string
		Groups   int
		Bypassed []corev1.Taint
		Runs     bool
	}

	const evicting = "taints: [{key: x, effect: NoExecute}]"

	for _, c := range []struct {
		name, workload, nodeSpec string
		want                     bound
	}{
		{"it goes past a taint", deployment("{nodeName: n1}"), tainted("x"), bound{1, list("n1"), 0, toleration.Taints{{Key: "x", Effect: "NoSchedule"}}, true}},
		{"a live Pod may be older than the taint", livePod("p", "", "{nodeName: n1}"), tainted("x"), bound{1, list("n1"), 0, nil, true}},
		{"the kubelet checks the selector", deployment("{nodeName: n1, nodeSelector: {a: b}}"), "", bound{Total: 1, Groups: 1}},
		{"but not that of a running Pod", livePod("p", "", "{nodeName: n1, nodeSelector: {a: b}}"), "", bound{1, list("n1"), 0, nil, true}},
		{"a taint evicts it", deployment("{nodeName: n1}"), evicting, bound{Total: 1, Groups: 1}},
		{
			"after a while", deployment("{nodeName: n1, tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}"), evicting,
			bound{Total: 1, Eligible: list("n1")},
		},
		{"its node is not given", deployment("{nodeName: n2}"), "", bound{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := explain(t, c.workload+nodeWith("n1", "", c.nodeSpec))
			require.Equal(t, c.want, bound{e.Total, e.Eligible, len(e.Groups), e.Bypassed, e.Runs()})
		})
	}
}

func TestExplainEvictionsAndDiscouragement(t *testing.T) {
	const tolerations = `tolerations: [{key: slow, operator: Exists, effect: NoExecute, tolerationSeconds: 60},
	  {key: quick, operator: Exists, effect: NoExecute, tolerationSeconds: 5}, {key: fine, operator: Exists}]`

	taint := func(key, effect string) string { return "taints: [{key: " + key + ", effect: " + effect + "}]" }

	e := explain(t, deployment("{"+tolerations+"}")+
		nodeWith("n1", "", taint("slow", "NoExecute"))+
		nodeWith("n2", "", taint("quick", "NoExecute"))+
		nodeWith("n3", "", "taints: [{key: slow, effect: NoExecute}, {key: x, effect: PreferNoSchedule}]")+
		nodeWith("n4", "", taint("fine", "PreferNoSchedule"))+
		nodePool("k", "", taint("x", "PreferNoSchedule"))+nodePool("l", "", taint("quick", "NoExecute")))

	require.Equal(t, []fleet.Eviction{
		{Nodes: list("n2", "pool/l"), Taint: corev1.Taint{Key: "quick", Effect: "NoExecute"}, AfterSeconds: 5},
		{Nodes: list("n1", "n3"), Taint: corev1.Taint{Key: "slow", Effect: "NoExecute"}, AfterSeconds: 60},
	}, e.Evictions)
	require.Equal(t, list("n3", "pool/k"), e.Discouraged)
	require.True(t, e.Runs())
}

func TestElsewhere(t *testing.T) {
	const tolerant = "{tolerations: [{key: team, operator: Exists}]}"

	inPool := func(name, labels string) string {
		return nodeWith(
			name,
			labels,
			"taints: [{key: other, effect: PreferNoSchedule}, {key: team, value: ml, effect: NoSchedule}]",
		)
	}
	outside := nodeWith("web", "os: linux, disk: hdd", "")
	pinnedBy := func(labels string) *fleet.Elsewhere {
		return &fleet.Elsewhere{Nodes: list("web"), NodeSelector: nodeselector.MustParse(labels)}
	}

	for _, c := range []struct {
		name, objects string
		want          *fleet.Elsewhere
	}{
		{"a label with the taint's key", deployment(tolerant) + inPool("n1", "a: ml, team: x, z: ml") + outside, pinnedBy("team=x")},
		{"one with its value", deployment(tolerant) + inPool("n1", "a: x, b: ml, c: ml") + outside, pinnedBy("b=ml")},
		{"any that tells them apart", deployment(tolerant) + inPool("n1", "a: x, disk: ssd") + inPool("n2", "disk: ssd") + outside, pinnedBy("disk=ssd")},
		{"an empty one", deployment(tolerant) + inPool("n1", "role: ''") + outside, pinnedBy("role=")},
		{"none does", deployment(tolerant) + inPool("n1", "os: linux, kubernetes.io/hostname: n1") + outside, pinnedBy("")},
		{"there is only the pool", deployment(tolerant) + inPool("n1", ""), nil},
		{"there is no pool", deployment(tolerant) + outside, nil},
		{"it tolerates everything", deployment("{tolerations: [{operator: Exists}]}") + inPool("n1", "") + outside, nil},
		{"a DaemonSet is meant for all", controllerWith("DaemonSet", "d", "", tolerant) + inPool("n1", "") + outside, nil},
		{
			"a passing taint makes no pool",
			deployment("{tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]}") + nodeWith("n1", "", tainted("node.kubernetes.io/not-ready")) + outside, nil,
		},
	} {
		t.Run(c.name, func(t *testing.T) { requireSame(t, c.want, explain(t, c.objects).Elsewhere) })
	}
}

func TestExplainNamesWhereAFixBelongs(t *testing.T) {
	hashed := func(pod string) string { return withMetadata(pod, "labels: {pod-template-hash: 5d9}") }

	for _, c := range []struct {
		name, pod string
		want      patch.Target
	}{
		{"a Deployment", hashed(livePod("p", "ReplicaSet/my-web-5d9", "{}")), workloadNamed("Deployment", "my-web")},
		{"a ReplicaSet of its own", livePod("p", "ReplicaSet/my-web", "{}"), workloadNamed("ReplicaSet", "my-web")},
		{"a name without a hyphen", hashed(livePod("p", "ReplicaSet/web", "{}")), workloadNamed("ReplicaSet", "web")},
		{"a CronJob", livePod("p", "Job/tick-100", "{}"), workloadNamed("CronJob", "tick")},
		{"a Job", livePod("p", "Job/db-migrate", "{}"), workloadNamed("Job", "db-migrate")},
		{"no controller", withMetadata(livePod("p", "", "{}"), "namespace: shop"), patch.Target{}},
		{"an owner that is no controller", strings.Replace(livePod("p", "Job/j", "{}"), "true", "false", 1), patch.Target{}},
		{"a static pod", livePod("p", "Node/a1", "{}"), patch.Target{}},
		{"a manifest", withMetadata(deployment("{}"), ownedBy("App", "a")), patch.Target{}},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, explain(t, c.pod+twoNodes).Controller) })
	}
}

func TestSelectorPaths(t *testing.T) {
	spark := func(spec string) string {
		return "{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {name: s}, spec: {" + spec + "}}\n"
	}

	for _, c := range []struct {
		name, workload string
		want           map[string][]string
	}{
		{"its own", spark("driver: {nodeSelector: {a: x}}"), nil},
		{"for all roles", spark("nodeSelector: {a: x, b: x}, driver: {nodeSelector: {a: z}}"), map[string][]string{"a": {"spec"}, "b": {"spec"}}},
		{
			"in the role's template", spark("driver: {nodeSelector: {a: x}, template: {spec: {nodeSelector: {a: z, b: z}}}}"),
			map[string][]string{"b": {"spec", "driver", "template", "spec"}},
		},
		{
			"one that the place can replace",
			"{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: w}, spec: {nodeSelector: {a: x}, templates: [{name: t, container: {}}]}}\n", nil,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			for e := range read(t, c.workload+twoNodes).Explain() {
				if !slices.Contains(e.Workload.Path, "executor") && !slices.Contains(e.Workload.Path, "template") {
					require.Equal(t, c.want, e.SelectorPaths)
				}
			}
		})
	}
}

func TestSchedulerSays(t *testing.T) {
	const status = "status: {conditions: [{type: Ready, message: unready}, {type: PodScheduled, message: no room}]}"

	require.Equal(t, "no room", explain(t, withField(livePod("p", "", "{}"), status)).SchedulerSays)
	require.Empty(t, explain(t, withField(livePod("p", "", "{nodeName: a1}"), status)).SchedulerSays)
}

func TestExplainStopsWhenTheLoopDoes(t *testing.T) {
	for e := range read(t, livePod("p", "", "{}")+livePod("q", "", "{}")).Explain() {
		require.Equal(t, "p", e.Workload.Name)
		break
	}
}

func TestExplainWhatTheServerWouldRefuse(t *testing.T) {
	node := nodeWith("n1", "cores: '4'", "taints: [{key: a, value: x, effect: NoSchedule}]")

	require.True(t, explain(t, livePod("p", "", "{tolerations: [{operator: Equal, value: x}]}")+node).Runs(),
		"to the scheduler, no key is any key")

	e := explain(
		t,
		deployment("{tolerations: [{operator: Exists}], "+requiring("{key: cores, operator: Gt, values: [many]}")+"}")+
			node+nodeWith("n2", "", ""),
	)
	require.Nil(t, e.Eligible)
	require.Equal(t, match.InvalidAffinity, e.Groups[0].Reasons[0].Cause)
}
