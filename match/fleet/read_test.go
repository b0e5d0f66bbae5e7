package fleet_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func TestIncompleteInputIsRefused(t *testing.T) {
	for _, c := range []struct{ name, text, says string }{
		{"YAML that is cut short", testdata(t, "cases/cut.yaml"), `not followed by "kind: List"`},
		{"one page", testdata(t, "cases/page.json"), "one page of a list"},
		{"the server's error", testdata(t, "cases/status.json"), `the server's answer "forbidden"`},
		{"that error after good objects", twoNodes + "---\n{kind: Status, apiVersion: v1, status: Failure}", `the server's answer "Failure"`},
		{"an empty file", "", "no Kubernetes object"},
		{"kubectl's own message", "error: You must be logged in to the server (Unauthorized)\n", "no Kubernetes object"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var cluster fleet.Cluster
			_, err := cluster.Read("", strings.NewReader(c.text), fleet.Everything)
			require.ErrorIs(t, err, fleet.ErrIncomplete)
			require.ErrorAs(t, err, new(*toleration.ParseError))
			require.ErrorContains(t, err, c.says)

			nodes, workloads := cluster.Size()
			require.Zero(t, nodes+workloads)
		})
	}
}

func TestAListThatIsCutAnywhereIsRefused(t *testing.T) {
	const (
		jsonItem = `{"apiVersion": "v1", "kind": "Pod", "spec": {"priority": 10}}`
		yamlItem = "- apiVersion: v1\n  kind: Pod\n  spec: {}\n"
	)

	t.Run("JSON", func(t *testing.T) {
		text := `{"apiVersion": "v1", "items": [` + jsonItem + `], "kind": "List"}`
		for end := range len(text) {
			_, err := new(fleet.Cluster).Read("", strings.NewReader(text[:end]), fleet.Everything)
			require.ErrorIs(t, err, fleet.ErrIncomplete, text[:end])
		}
	})

	// In the middle of a line, it may be refused as bad YAML instead.
	t.Run("YAML", func(t *testing.T) {
		text := "apiVersion: v1\nitems:\n" + yamlItem + "kind: List"
		for end := range len(text) {
			_, err := new(fleet.Cluster).Read("", strings.NewReader(text[:end]), fleet.Everything)
			require.Error(t, err, text[:end])
		}
	})
}

func TestWholeInputIsTaken(t *testing.T) {
	const item = "items: [{apiVersion: v1, kind: Pod, spec: {}}]"

	for _, c := range []struct {
		name, text string
		scope      patch.Scope
	}{
		{name: "an empty list", text: "{apiVersion: v1, items: [], kind: List}"},
		{name: "the last page", text: "{apiVersion: v1, " + item + ", kind: List, metadata: {continue: ''}}"},
		{name: "items alone, as from jq", text: "{" + item + "}"},
		{name: "a list with metadata and no kind", text: "{apiVersion: v1, " + item + ", metadata: {}}"},
		{name: "another kind", text: "{apiVersion: v1, kind: Service, metadata: {name: s}}"},
		{name: "values with a path", text: "web: {nodeSelector: {a: b}}", scope: patch.Scope{Targets: []patch.Target{{Path: list("web")}}}},
		{name: "an empty file in a folder", scope: patch.Scope{Origin: patch.FoundFile}},
		{name: "an empty patch", scope: patch.Scope{Origin: patch.PatchFile}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := fleet.Cluster{Scope: c.scope}
			_, err := cluster.Read("", strings.NewReader(c.text), fleet.Everything)
			require.NoError(t, err)
		})
	}
}

func TestReadNamesWhatItDoesNotTake(t *testing.T) {
	type taken struct {
		Nodes, Workloads, Picked int
		PassedOver, Findings     []string // their codes
	}

	const badPod = "---\n{kind: Pod, metadata: {name: bad}, spec: {tolerations: 5}}\n"

	notTaken := list(finding.NotTaken)
	onlyWeb := patch.Scope{Targets: []patch.Target{{Name: "web"}}}
	pod := livePod("p", "", "{nodeName: a1}")
	status := func(object, status string) string { return withField(object, "status: {"+status+"}") }
	job := controllerWith("Job", "j", "", "{}")
	invalid := "{tolerations: [{key: 'a b', operator: Exists}]}"

	for _, c := range []struct {
		name, text string
		what       fleet.Content
		scope      patch.Scope
		want       taken
	}{
		{name: "everything", text: twoNodes + pools + pod + admissionObjects, want: taken{Nodes: 7, Workloads: 1, Picked: 1}},
		{name: "only nodes", text: twoNodes + pod + admissionObjects, what: fleet.OnlyNodes, want: taken{Nodes: 2, PassedOver: notTaken}},
		{
			name: "only workloads", text: nodeWith("n1", "", "") + nodePool("k", "", "") + pod, what: fleet.OnlyWorkloads,
			want: taken{Workloads: 1, Picked: 1, PassedOver: list(finding.NotTaken, finding.NotTaken)},
		},
		{
			name: "an old pool is named, and a Node with a mistyped version is taken", text: testdata(t, "cases/mixed-nodes.yaml"), what: fleet.OnlyNodes,
			want: taken{Nodes: 3, PassedOver: notTaken},
		},
		{name: "those among everything", text: testdata(t, "cases/mixed-nodes.yaml"), want: taken{Nodes: 3, PassedOver: notTaken}},
		{name: "another project's Node", text: "{apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: n1}}"},
		{name: "a budget that cannot be read", text: budget("b", "selector: {matchExpressions: [{key: a, operator: Near}]}", ""), want: taken{PassedOver: notTaken}},
		{name: "a volume that cannot", text: "{kind: PersistentVolume, metadata: {name: v}, spec: {nodeAffinity: {required: 5}}}", want: taken{PassedOver: notTaken}},
		{name: "a Pod that has succeeded", text: status(pod, "phase: Succeeded"), want: taken{Picked: 1, PassedOver: list(finding.Finished)}},
		{name: "one that has failed", text: status(pod, "phase: Failed"), want: taken{Picked: 1, PassedOver: list(finding.Finished)}},
		{name: "one that is not picked", text: status(pod, "phase: Failed"), scope: onlyWeb},
		{name: "a Job that is complete", text: status(job, "conditions: [{type: Complete, status: 'True'}]"), want: taken{Picked: 1, PassedOver: list(finding.Finished)}},
		{name: "one that has failed", text: status(job, "conditions: [{type: Failed, status: 'True'}]"), want: taken{Picked: 1, PassedOver: list(finding.Finished)}},
		{name: "one that runs", text: status(job, "conditions: [{type: Failed, status: 'False'}]"), want: taken{Workloads: 1, Picked: 1}},
		{name: "such a condition elsewhere", text: status(deployment("{}"), "conditions: [{type: Failed, status: 'True'}]"), want: taken{Workloads: 1, Picked: 1}},
		{name: "a patch", text: deployment("{}"), scope: patch.Scope{Origin: patch.PatchFile}, want: taken{Picked: 1, PassedOver: list(finding.Fragment)}},
		{
			name: "but not a live Pod", text: livePod("p", "", "{}") + "---\n{kind: Pod, metadata: {name: q}, spec: {}}", scope: patch.Scope{Origin: patch.PatchFile},
			want: taken{Workloads: 1, Picked: 2, PassedOver: list(finding.Fragment)},
		},
		{name: "text that is no object, for its nodes", text: "a: b", what: fleet.OnlyNodes, want: taken{PassedOver: notTaken}},
		{name: "a target picks no ReplicaSet by its owner", text: withMetadata(controllerWith("ReplicaSet", "web-5d9", "", "{}"), ownedBy("Deployment", "web")), scope: onlyWeb},
		{name: "an operator's object that is not picked", text: "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, spec: {tolerations: 5}}", scope: onlyWeb},
		{
			name: "a doubt about each replica", want: taken{Workloads: 2, Picked: 2, Findings: list(finding.UnknownField, finding.UnknownField)},
			text: livePod("p", "", "{tolerations: [{key: a, future: x}]}") + livePod("q", "", "{tolerations: [{key: a, future: x}]}"),
		},
		{name: "a neighbour that cannot be read", text: badPod, scope: onlyWeb, want: taken{PassedOver: notTaken}},
		{name: "a workload that the server would refuse", text: deployment(invalid), want: taken{Workloads: 1, Picked: 1, Findings: list(finding.Invalid)}},
		{name: "one that is not picked", text: controllerWith("Deployment", "other", "", invalid), scope: onlyWeb},
		{name: "one that the server has", text: livePod("p", "", invalid), want: taken{Workloads: 1, Picked: 1}},
		{name: "a Pod twice", text: pod + pod, want: taken{Workloads: 1, Picked: 1}},
		{name: "on two nodes", text: pod + livePod("p", "", "{nodeName: b1}"), want: taken{Workloads: 1, Picked: 1, Findings: notTaken}},
		{name: "a bound manifest twice", text: strings.Repeat("---\n{kind: Pod, metadata: {name: p}, spec: {nodeName: a1}}\n", 2), want: taken{Workloads: 1, Picked: 1}},
		{name: "manifests for two places", text: strings.Repeat("---\n{kind: Pod, metadata: {name: p}, spec: {}}\n"+deployment("{nodeName: a1}"), 2), want: taken{Workloads: 4, Picked: 4}},
		{name: "Pods without names", text: strings.Repeat(livePod("''", "", "{}"), 2), want: taken{Workloads: 2, Picked: 2}},
		{name: "Nodes without names", text: strings.Repeat(nodeWith("''", "", ""), 2), want: taken{Nodes: 2}},
		{name: "a field of a newer server", text: nodeWith("n1", "", "taints: [{key: a, effect: NoSchedule, future: x}]"), want: taken{Nodes: 1}},
		{name: "a variable in a pool", text: nodePool("k", "", "taints: [{key: a, value: '${V}', effect: NoSchedule}]"), want: taken{Nodes: 1, Findings: list(finding.Variable)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := fleet.Cluster{Scope: c.scope}
			report, err := cluster.Read("", strings.NewReader(c.text), c.what)
			require.NoError(t, err)

			got := taken{Picked: report.Picked}
			got.Nodes, got.Workloads = cluster.Size()
			for _, f := range report.PassedOver {
				got.PassedOver = append(got.PassedOver, f.Code)
			}
			for _, f := range report.Findings {
				got.Findings = append(got.Findings, f.Code)
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestOneFileServesForNodesAndForWorkloads(t *testing.T) {
	text := twoNodes + pools + admissionObjects + boundClaim("x", "pool", "a") + deployment("{}")

	var cluster fleet.Cluster
	_, err := cluster.Read("", strings.NewReader(text), fleet.OnlyNodes)
	require.NoError(t, err)

	report, err := cluster.Read("all.yaml", strings.NewReader(text), fleet.OnlyWorkloads)
	require.NoError(t, err)
	require.Empty(t, report.PassedOver)
	require.Equal(t, "all.yaml", slices.Collect(cluster.Explain())[0].Source)
}

func TestReadRefuses(t *testing.T) {
	namespace := func(selector string) string {
		return "---\n{kind: Namespace, metadata: {name: shop, annotations: {scheduler.alpha.kubernetes.io/node-selector: " + selector + "}}}\n"
	}
	liveClaim := func(volume string) string {
		return "---\n{kind: PersistentVolumeClaim, metadata: {name: x, uid: u}, spec: {volumeName: " + volume + "}}\n"
	}

	for _, c := range []struct{ name, text, says string }{
		{"a Node twice", twoNodes + twoNodes, "Node a1: it is given twice"},
		{"a pool twice", nodePool("k", "", "") + pools, "pool/k is given twice"},
		{"two groups of one name", "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, nodeGroups: [{name: g}, {name: g}]}", "pool/g is given twice"},
		{"a Namespace twice, differently", namespace("a=b") + namespace("a=c"), "the two differ"},
		{"a live claim twice, differently", liveClaim("v") + liveClaim("w"), "the two differ"},
		{"a size that is none", withField(nodeWith("n1", "", ""), "status: {allocatable: {cpu: many}}"), "status.allocatable: must be amounts"},
		{"a taint without an effect", nodeWith("n1", "", "taints: [{key: a}]"), "effect"},
		{"a map of taints in a managed group", testdata(t, "pools/eksctl-map.yaml"), "must be a list in a managed node group"},
		{"tolerations that are no list", livePod("p", "", "{}") + livePod("q", "", "{tolerations: 5}"), "tolerations"},
		{"a spec that is no map", livePod("p", "", "{}") + livePod("q", "", "5"), "spec"},
		{"bad YAML", twoNodes + "---\n{a: ]", "invalid YAML"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := new(fleet.Cluster).Read("", strings.NewReader(c.text), fleet.Everything)
			require.ErrorContains(t, err, c.says)
			require.NotErrorIs(t, err, fleet.ErrIncomplete)
		})
	}
}

func TestALiveClaimWinsOverItsManifests(t *testing.T) {
	claim := func(metadata, volume string) string {
		return "---\n{kind: PersistentVolumeClaim, metadata: {name: x, " + metadata + "}, spec: {volumeName: " + volume + "}}\n"
	}
	live, manifest := claim("uid: u", "pv-z"), claim("", "''")

	for name, claims := range map[string]string{
		"after it":                   manifest + live,
		"before it":                  live + manifest,
		"twice":                      live + live,
		"and else the first of them": claim("", "pv-z") + manifest,
	} {
		t.Run(name, func(t *testing.T) {
			require.True(
				t,
				explain(t, deployment("{"+mounting("x")+"}")+twoNodes+claims+boundClaim("z", "pool", "c")).Pending,
			)
		})
	}
}

func TestExplainNamesThePathOnlyWhereItMatters(t *testing.T) {
	const spark = "{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {name: s}, spec: {driver: {}, executor: {}}}"

	for _, c := range []struct {
		name, text string
		path       []string // of the target
		want       [][]string
	}{
		{"one place", deployment("{}"), nil, [][]string{nil}},
		{"an operator's one place", "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, spec: {}}", nil, [][]string{nil}},
		{"two places", spark, nil, [][]string{{"spec", "driver"}, {"spec", "executor"}}},
		{"a path that was given", livePod("p", "", "{}") + livePod("q", "", "{}"), list("spec"), [][]string{{"spec"}, {"spec"}}},
		{"the top of a file", "nodeSelector: {a: b}", list("."), [][]string{{"."}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := fleet.Cluster{Scope: patch.Scope{Targets: []patch.Target{{Path: c.path}}}}
			_, err := cluster.Read("", strings.NewReader(c.text), fleet.Everything)
			require.NoError(t, err)

			var got [][]string
			for e := range cluster.Explain() {
				got = append(got, e.Workload.Path)
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestALiveWorkloadIsNoReplicaOfThePodBeforeIt(t *testing.T) {
	objects := livePod("p", "", "{}") + withMetadata(deployment("{nodeSelector: {pool: b}}"), "uid: u") + twoNodes

	require.Equal(t, list("b1"), slices.Collect(read(t, objects).Explain())[1].Eligible)
}

// The Pod is on a1 in the first file, and on b1 in the second.
func TestAPodInTwoFiles(t *testing.T) {
	all, none := patch.Scope{}, patch.Scope{ExcludeKinds: list("Pod")}

	type taken struct {
		Picked   int
		Reported []string // the nodes of the Pods that are explained
		Full     []string // the nodes without room for a template
	}

	for _, c := range []struct {
		name          string
		first, second patch.Scope
		want          taken
	}{
		{"both pick it", all, all, taken{1, list("b1"), list("b1")}},
		{"only the first", all, none, taken{1, list("a1"), list("a1")}},
		{"only the second", none, all, taken{1, list("b1"), list("b1")}},
		{"neither", none, none, taken{0, nil, list("b1")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := read(t, deployment("{"+asking("1")+"}")+sizedNode("a1")+sizedNode("b1"))

			var got taken
			for i, scope := range []patch.Scope{c.first, c.second} {
				cluster.Scope = scope
				pod := livePod("p", "", "{nodeName: "+list("a1", "b1")[i]+", "+asking("2")+"}")
				report, err := cluster.Read("", strings.NewReader(pod), fleet.Everything)
				require.NoError(t, err)
				got.Picked += report.Picked
			}

			explained := slices.Collect(cluster.Explain())
			got.Full = explained[0].WithoutRoom[0].Nodes
			for _, e := range explained[1:] {
				got.Reported = append(got.Reported, e.Node)
			}
			require.Equal(t, c.want, got)
		})
	}
}
