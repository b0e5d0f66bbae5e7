package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
)

func TestAdmission(t *testing.T) {
	type admitted struct {
		Eligible         []string
		Selects          nodeselector.Labels
		Missing, Refused string
	}

	onSSD := nodeselector.Labels{"disk": "ssd"}

	for _, c := range []struct {
		name, workload string
		want           admitted
	}{
		{"a Namespace's selector", deployment("{}"), admitted{Eligible: list("a1"), Selects: onSSD}},
		{"a live Pod has been admitted", livePod("p", "", "{runtimeClassName: other}"), admitted{Eligible: list("a1", "b1")}},
		{"a RuntimeClass", withMetadata(deployment("{runtimeClassName: on-a}"), "namespace: free"), admitted{Eligible: list("a1"), Selects: nodeselector.Labels{"pool": "a"}}},
		{"one that is missing", deployment("{runtimeClassName: other}"), admitted{Eligible: list("a1"), Selects: onSSD, Missing: "other"}},
		{"a conflict with the Namespace", deployment("{nodeSelector: {disk: hdd}}"), admitted{Selects: onSSD, Refused: "the node selector of the Namespace default"}},
		{
			"a conflict with the RuntimeClass", deployment("{runtimeClassName: on-a, nodeSelector: {pool: b}}"),
			admitted{Selects: nodeselector.Labels{"disk": "ssd", "pool": "a"}, Refused: "the node selector of the RuntimeClass on-a"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := explain(t, c.workload+admissionObjects+twoNodes)
			culprit, _, _ := strings.Cut(e.Refused, ":")
			requireSame(t, c.want, admitted{e.Eligible, e.AdmissionSelects, e.MissingRuntimeClass, culprit})
		})
	}
}

// Typed workloads that are alike share one template, whatever their namespaces.
func TestTwoNamespacesNeverShareOneAdmissionResult(t *testing.T) {
	cluster := read(t, twoNodes)
	for _, name := range list("a", "b") {
		selecting := map[string]string{"scheduler.alpha.kubernetes.io/node-selector": "pool=" + name}
		_, err := cluster.Add(
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: selecting}},
			&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: name}},
		)
		require.NoError(t, err)
	}

	got := map[string][]string{}
	for e := range cluster.Explain() {
		got[e.Workload.Namespace] = e.Eligible
	}
	require.Equal(t, map[string][]string{"a": {"a1"}, "b": {"b1"}}, got)
}

func TestOnlyAPodWithRequestsToleratesMemoryPressure(t *testing.T) {
	const restricting = "---\n{kind: Namespace, metadata: {name: default, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[]'}}}\n"

	for spec, want := range map[string]bool{
		"":          false,
		asking("0"): false,
		asking("1"): true,
		"initContainers: [{name: c, resources: {limits: {memory: 1Gi}}}]": true,
		"resources: {requests: {memory: 1Gi}}":                            true,
	} {
		objects := deployment("{"+spec+"}") + restricting + nodeWith("n1", "", tainted(corev1.TaintNodeMemoryPressure))
		require.Equal(t, want, explain(t, objects).Runs(), spec)
	}
}

func TestExtendedResourceToleration(t *testing.T) {
	requesting := func(name string) string { return "containers: [{name: c, resources: {limits: {" + name + ": 1}}}]" }

	const gpu = "nvidia.com/gpu"

	template := controllerWith("ReplicaSet", "w", "", "{"+requesting(gpu)+"}")
	pod := func(tolerations string) string {
		return livePod("p", "ReplicaSet/w", "{nodeName: n1, tolerations: ["+tolerations+"], "+requesting(gpu)+"}")
	}

	type verdict struct{ IsEligible, NamesPlugin bool }

	for _, c := range []struct {
		name, objects, taint string
		isOn                 bool
		want                 verdict
	}{
		{"it is off", template, gpu, false, verdict{NamesPlugin: true}},
		{"it is on", template, gpu, true, verdict{IsEligible: true}},
		{"a Pod shows that it is on", template + pod("{key: "+gpu+", operator: Exists, effect: NoSchedule}"), gpu, false, verdict{IsEligible: true}},
		{"a Pod does not", template + pod(""), gpu, false, verdict{NamesPlugin: true}},
		{"a live Pod has been through it", livePod("p", "", "{"+requesting(gpu)+"}"), gpu, true, verdict{}},
		{"another taint", template, "x", true, verdict{}},
		{"a resource of Kubernetes' own", deployment("{" + requesting("cpu") + "}"), "cpu", true, verdict{}},
		{"one in its domain", deployment("{" + requesting("kubernetes.io/batch") + "}"), "kubernetes.io/batch", true, verdict{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := read(t, c.objects+nodeWith("n1", "", tainted(c.taint)))
			cluster.ExtendedResourceToleration = c.isOn

			e := slices.Collect(cluster.Explain())[0]
			require.Equal(
				t,
				c.want,
				verdict{
					len(e.Eligible) > 0,
					strings.Contains(fmt.Sprint(shownGroups(e)), "ExtendedResourceToleration"),
				},
			)
		})
	}
}

// Pods that are alike are judged once. Each of these differs from the one before it in a single thing.
func TestPodsThatDifferAreJudgedApart(t *testing.T) {
	seconds := func(n string) string {
		return "tolerations: [{key: x, operator: Exists, effect: NoExecute, tolerationSeconds: " + n + "}]"
	}
	specs := list(
		seconds("1"), seconds("2"), seconds("2")+", nodeSelector: {pool: a}", seconds("2")+", nodeSelector: {pool: b}",
		"", requiring("{key: disk, operator: Exists}"), requiring("{key: disk, operator: DoesNotExist}"),
	)
	nodes := twoNodes + nodeWith("c1", "", "taints: [{key: x, effect: NoExecute}]")

	var pods string
	var want []fleet.Explanation
	for i, spec := range specs {
		pod := livePod(fmt.Sprint("p", i), "", "{"+spec+"}")
		pods += pod
		want = append(want, explain(t, pod+nodes))
	}
	requireSame(t, want, slices.Collect(read(t, pods+nodes).Explain()))
}
