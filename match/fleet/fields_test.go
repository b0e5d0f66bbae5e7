package fleet_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// notConsideredOf returns what both questions name for a Pod, which must be the same.
func notConsideredOf(t *testing.T, spec, others string) []string {
	t.Helper()

	nodes := sizedNode("a1") + sizedNode("b1") + livePod("near", "", "{nodeName: b1}")
	evicted := replica("p", "a1", spec) + replica("q", "a1", spec)

	names := affectedNamed(impactOf(t, nodes+evicted+others, change(t, "x:NoExecute", "")), "w").NotConsidered
	requireSame(t, names, explain(t, replica("p", "", spec)+nodes+others).NotConsidered)

	return names
}

// A field that the table lacks is named as "field NAME". At a newer k8s.io/api, this finds the fields to class.
func TestEveryFieldOfAPodSpecIsClassed(t *testing.T) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[corev1.PodSpec]()) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")

		t.Run(name, func(t *testing.T) {
			value := "x"
			switch name {
			case "tolerations":
				value = "[{operator: Exists}]"
			case "nodeSelector":
				value = "{pool: a}"
			case "affinity":
				value = "{nodeAffinity: {}}"
			}

			got := explain(t, livePod("p", "", "{"+name+": "+value+"}")+twoNodes).NotConsidered
			require.NotContains(t, got, "field "+name, "add the field to the table in fields.go")
		})
	}
}

func TestNotConsidered(t *testing.T) {
	claim := func(spec string) string {
		return "---\n{kind: PersistentVolumeClaim, metadata: {name: x}, spec: {" + spec + "}}\n"
	}

	for _, c := range []struct {
		name, spec, others string
		want               []string
	}{
		{name: "a plain pod", spec: "schedulerName: default-scheduler, dnsPolicy: Default, resourceClaims: [], " + asking("1")},
		{name: "a field of a later release", spec: "futureField: x", want: []string{"field futureField"}},
		{name: "another scheduler", spec: "schedulerName: volcano", want: []string{"scheduler volcano"}},
		{name: "in a fixed order", spec: "schedulingGates: [{name: g}], resourceClaims: [{name: c}]", want: []string{"device claims", "scheduling gates"}},
		{name: "a gang", spec: "workloadRef: {name: g}", want: []string{"scheduling group"}},
		{name: "eviction responders", spec: "evictionResponders: [{name: r}]", want: []string{"eviction responders"}},
		{name: "an operating system", spec: "os: {name: linux}", want: []string{"os field (the kubelet checks it, and the scheduler does not)"}},
		{name: "volumes that any node can have", spec: "volumes: [{name: a, configMap: {}, iscsi: null}, {name: b, emptyDir: {}}]"},
		{name: "a disk in the spec", spec: "volumes: [{name: a, iscsi: {}}, {name: b, iscsi: {}}]", want: []string{"volumes of the sort iscsi"}},
		{name: "an ephemeral volume", spec: "volumes: [{name: a, ephemeral: {}}]", want: []string{"volumes (a claim is not bound yet)"}},
		{name: "no claim", spec: mounting("x"), want: []string{"volumes (a claim was not given)"}},
		{name: "a claim in another namespace", spec: mounting("x"), others: withMetadata(claim(""), "namespace: other"), want: []string{"volumes (a claim was not given)"}},
		{name: "an unbound claim", spec: mounting("x"), others: claim(""), want: []string{"volumes (a claim is not bound yet)"}},
		{name: "no volume", spec: mounting("x"), others: claim("volumeName: v"), want: []string{"volumes (a claim's PersistentVolume was not given)"}},
		{name: "a volume that every node reaches", spec: mounting("x"), others: claim("volumeName: v") + "---\n{kind: PersistentVolume, metadata: {name: v}}"},
	} {
		t.Run(c.name, func(t *testing.T) { requireSame(t, c.want, notConsideredOf(t, c.spec, c.others)) })
	}

	for name, spec := range map[string]string{
		"a request that is a variable": asking("'${CPU}'"),
		"a selector that is invalid":   strings.Replace(onePerHost, "matchLabels: {app: w}", "matchExpressions: [{key: a, operator: Near}]", 1),
	} {
		t.Run(name, func(t *testing.T) {
			requireWarnings(t, []string{"requests, ports and rules about other pods ("}, notConsideredOf(t, spec, ""))
		})
	}
}

func TestNotConsideredForLackOfOtherObjects(t *testing.T) {
	const (
		forOnePod = "---\n{kind: PersistentVolumeClaim, metadata: {name: x}, spec: {volumeName: v, accessModes: [ReadWriteOncePod]}}\n" +
			"---\n{kind: PersistentVolume, metadata: {name: v}}\n"
		operators = "requests, ports and volumes (its operator sets them)"
	)

	prometheus := func(spec string) string {
		return "---\n{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: p}, spec: {" + spec + "}}\n"
	}
	sized := sizedNode("a1")

	for _, c := range []struct {
		name, objects string
		want          []string
	}{
		{"rules about neighbours, and no Pod", deployment("{"+onePerHost+"}") + twoNodes, []string{"pod anti-affinity"}},
		{"a live Pod alone", livePod("p", "", "{"+asking("1")+"}") + sized, []string{"requests beside those of other pods (no Pod on a node was given)"}},
		{"one that requests nothing", livePod("p", "", "{}") + sized, nil},
		{"a template alone", deployment("{"+asking("1")+"}") + sized, nil},
		{"claims that are yet to be made", controllerWith("StatefulSet", "q", "volumeClaimTemplates: [{metadata: {name: d}}]", "{}") + twoNodes, []string{"volumeClaimTemplates"}},
		{"a claim for one pod", deployment("{"+mounting("x")+"}") + forOnePod + twoNodes, []string{"volumes (another pod may hold a ReadWriteOncePod claim)"}},
		{"an operator's pods", prometheus("resources: {requests: {cpu: 9}}") + sized, []string{operators}},
		{"with containers of the user's", prometheus("containers: [{name: c, resources: {requests: {cpu: '${N}'}}}]") + sized, []string{operators}},
		{"an operator's template without containers", "---\n{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: {spec: {}}}}\n" + sized, []string{operators}},
		{
			"a role with containers of the user's",
			"---\n{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {driver: {containers: [{name: c}]}}}\n" + sized, []string{operators},
		},
		{"on nodes without sizes", prometheus(onePerHost+", "+spreadByZone) + twoNodes, []string{"pod anti-affinity", "topology spread"}},
		{"a bound template", deployment("{nodeName: a1, "+asking("1")+"}") + sized, []string{"requests (the kubelet checks those of a bound pod)"}},
		{"that requests nothing", deployment("{nodeName: a1}") + sized, nil},
		{"on a node without a size", deployment("{nodeName: a1, "+asking("1")+"}") + twoNodes, nil},
	} {
		t.Run(c.name, func(t *testing.T) { requireSame(t, c.want, explain(t, c.objects).NotConsidered) })
	}

	taint := change(t, "x:NoExecute", "")

	t.Run("requests, on nodes without sizes", func(t *testing.T) {
		requireWarnings(
			t,
			[]string{"allocatable"},
			explain(t, livePod("p", "", "{"+asking("1")+"}")+twoNodes).NotConsidered,
		)
	})
	t.Run("a Pod that is replaced takes its claim over", func(t *testing.T) {
		require.Empty(
			t,
			impactOf(t, twoNodes+forOnePod+replica("p", "a1", mounting("x")), taint).Workloads[0].NotConsidered,
		)
	})
	t.Run("impact names a template's fields", func(t *testing.T) {
		impact := impactOf(t, twoNodes+deployment("{resourceClaims: [{name: c}]}"), taint)
		require.Equal(t, []string{"device claims"}, impact.Workloads[0].NotConsidered)
	})
	t.Run("but goes by its Pods if it has some", func(t *testing.T) {
		set := controllerWith("StatefulSet", "q", "volumeClaimTemplates: [{metadata: {name: d}}]", "{}")
		require.Empty(
			t,
			impactOf(t, twoNodes+set+livePod("q-0", "StatefulSet/q", "{nodeName: a1}"), taint).Workloads[0].NotConsidered,
		)
	})
}
