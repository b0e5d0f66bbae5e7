package fleet_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
)

func TestFamilies(t *testing.T) {
	const (
		onSSD   = "nodeSelector: {disk: ssd}"
		cronJob = "---\n{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {jobTemplate: {spec: {template: {spec: {}}}}}}\n"
	)

	web := workloadNamed("Deployment", "web")
	set := workloadNamed("ReplicaSet", "web-5d9")
	tick := workloadNamed("CronJob", "tick")
	replicaSet := func(fields, spec string) string {
		return withMetadata(controllerWith("ReplicaSet", "web-5d9", fields, spec), ownedBy("Deployment", "web"))
	}
	pod := livePod("web-5d9-x", "ReplicaSet/web-5d9", "{nodeName: b1}")

	runImpactCases(t, twoNodes, []impactCase{
		{
			name:    "a Deployment, its ReplicaSet and their Pod",
			taints:  "x:NoSchedule",
			objects: deployment("{}") + replicaSet("replicas: 1", "{}") + pod,
			want: []fleet.Affected{
				{Workload: web, Before: 2, After: 1},
				{Workload: set, PartOf: &web, Before: 2, After: 1},
			},
		},
		{
			name:    "the ReplicaSet's name shows its Deployment",
			taints:  "x:NoSchedule",
			objects: deployment("{}") + pod,
			want: []fleet.Affected{
				{Workload: web, Before: 2, After: 1},
				{Workload: set, PartOf: &web, Before: 2, After: 1},
			},
		},
		{
			name: "but not if it is known to have none", taints: "x:NoSchedule",
			objects: deployment("{}") + controllerWith("ReplicaSet", "web-5d9", "", "{}") + pod,
			want:    []fleet.Affected{{Workload: web, Before: 2, After: 1}, {Workload: set, Before: 2, After: 1}},
		},
		{
			name:   "a CronJob's Pods are one workload",
			taints: "x:NoSchedule",
			objects: cronJob +
				livePod("p1", "Job/tick-100", "{nodeName: b1}") +
				livePod("p2", "Job/tick-101", "{nodeName: b1}") +
				livePod("p3", "Job/tick-manual", "{nodeName: b1}") +
				livePod("p4", "StatefulSet/tick-102", "{nodeName: b1}"),
			want: []fleet.Affected{
				{Workload: tick, Before: 2, After: 1},
				{Workload: workloadNamed("Job", "tick-100"), PartOf: &tick, Before: 2, After: 1},
				{Workload: workloadNamed("Job", "tick-101"), PartOf: &tick, Before: 2, After: 1},
				{Workload: workloadNamed("Job", "tick-manual"), Before: 2, After: 1},
				{Workload: workloadNamed("StatefulSet", "tick-102"), Before: 2, After: 1},
			},
		},
		{
			name:     "a ReplicaSet that has been replaced",
			taints:   "x:NoSchedule",
			objects:  replicaSet("replicas: 0", "{"+onSSD+"}"),
			warnings: []string{onlyTemplates},
		},
		{
			name: "one that has not", taints: "x:NoSchedule", objects: replicaSet("replicas: 1", "{}"),
			want: []fleet.Affected{{Workload: set, Before: 2, After: 1}}, warnings: []string{onlyTemplates},
		},
		{
			name: "a ReplicaSet of its own that is scaled to zero", taints: "x:NoSchedule",
			objects:  controllerWith("ReplicaSet", "web-5d9", "replicas: 0", "{}"),
			want:     []fleet.Affected{{Workload: set, Before: 2, After: 1, Notes: noted(finding.NoPods)}},
			warnings: []string{onlyTemplates},
		},
		{
			name:   "an operator's Deployment that is scaled to zero",
			taints: "x:NoSchedule",
			harms:  true,
			objects: withMetadata(
				controllerWith("Deployment", "web", "replicas: 0", "{"+onSSD+"}"),
				ownedBy("App", "a"),
			),
			want:     []fleet.Affected{{Workload: web, Before: 1, Notes: noted(finding.NoPods)}},
			warnings: []string{onlyTemplates},
		},
		{
			name: "two manifests of one name", taints: "x:NoSchedule", harms: true, warnings: []string{onlyTemplates},
			objects: deployment("{}") + deployment("{"+onSSD+"}"),
			want:    []fleet.Affected{{Workload: web, Before: 1}, {Workload: web, Before: 2, After: 1}},
		},
		{
			name: "a Pod that is given twice counts once", taints: "x:NoExecute", harms: true,
			objects: strings.Repeat(livePod("w1", "ReplicaSet/web-5d9", "{nodeName: a1}"), 2),
			want:    []fleet.Affected{{Workload: set, Before: 2, After: 1, Evictions: atOnce("w1")}},
		},
	}, exceptAdvice())
}

// The node a1 gets the taint x:NoExecute, and b1 has the taint b:NoSchedule.
func TestWhatTheNextPodIsMadeFrom(t *testing.T) {
	const (
		toleratesB = "tolerations: [{key: b, operator: Exists}]"
		onA        = "nodeSelector: {pool: a}"
	)

	type counts struct{ Before, After, Pending int }

	nodes := nodeWith("a1", "pool: a", "") + nodeWith("b1", "pool: b", "taints: [{key: b, effect: NoSchedule}]")
	set := func(fields, spec string) string { return controllerWith("StatefulSet", "q", fields, "{"+spec+"}") }
	pod := func(name, spec string) string { return livePod(name, "StatefulSet/q", "{nodeName: a1, "+spec+"}") }
	revised := func(set, revision string) string { return withField(set, "status: {updateRevision: "+revision+"}") }
	ofRevision := func(pod, revision string) string {
		return withMetadata(pod, "labels: {controller-revision-hash: "+revision+"}")
	}
	partition := func(n string) string { return "updateStrategy: {rollingUpdate: {partition: " + n + "}}" }

	for _, c := range []struct {
		name, objects string
		want          counts
	}{
		{"the Pod shows what admission adds", set("", "") + pod("q-0", toleratesB), counts{2, 1, 0}},
		{"the template has a new toleration", set("", toleratesB) + pod("q-0", ""), counts{2, 1, 0}},
		{"admission has widened a toleration", set("", toleratesB) + pod("q-0", onA+", tolerations: [{operator: Exists, effect: NoSchedule}, {key: b, operator: Exists}]"), counts{1, 0, 1}},
		{"a wider toleration has swallowed it", set("", "tolerations: [{key: b, effect: NoSchedule}]") + pod("q-0", onA+", "+toleratesB), counts{1, 0, 1}},
		{"the template has a new selector", set("", toleratesB+", "+onA) + pod("q-0", toleratesB), counts{1, 0, 1}},
		{"the template has a new affinity", set("", toleratesB+", "+requiring("{key: pool, operator: In, values: [a]}")) + pod("q-0", toleratesB), counts{1, 0, 1}},
		{"both have that affinity", set("", requiring("{key: pool, operator: Exists}")) + pod("q-0", toleratesB+", "+requiring("{key: pool, operator: Exists}")), counts{2, 1, 0}},
		{"only the Pod has an affinity", set("", toleratesB) + pod("q-0", toleratesB+", "+requiring("{key: pool, operator: In, values: [a]}")), counts{1, 0, 1}},
		{"a new revision has dropped the selector", revised(set("", toleratesB), "r2") + ofRevision(pod("q-0", toleratesB+", "+onA), "r1"), counts{2, 1, 0}},
		{"the same revision", revised(set("", toleratesB), "r1") + ofRevision(pod("q-0", toleratesB+", "+onA), "r1"), counts{1, 0, 1}},
		{"a Pod without a revision", revised(set("", toleratesB), "r2") + pod("q-0", toleratesB+", "+onA), counts{1, 0, 1}},
		{"a manifest without a revision", set("", toleratesB) + ofRevision(pod("q-0", toleratesB+", "+onA), "r1"), counts{1, 0, 1}},
		{"a manifest that is newer than its status", revised(set("", toleratesB), "r1") + ofRevision(pod("q-0", ""), "r1"), counts{2, 1, 0}},
		{"a partition holds the Pod back", set(partition("1"), toleratesB) + pod("q-0", ""), counts{1, 0, 1}},
		{"the Pod is above the partition", set(partition("1"), toleratesB) + pod("q-1", ""), counts{2, 1, 0}},
		{"one on each side of it", set(partition("1"), toleratesB) + pod("q-1", "") + pod("q-0", ""), counts{1, 0, 1}},
		{"it counts from the first ordinal", set("ordinals: {start: 5}, "+partition("1"), toleratesB) + pod("q-5", ""), counts{1, 0, 1}},
		{"a name without an ordinal", set(partition("1"), toleratesB) + pod("odd", ""), counts{2, 1, 0}},
		{"a partition that is a variable", set(partition("'${N}'"), toleratesB) + pod("q-0", ""), counts{2, 1, 0}},
		{"the Pod that fares worst comes last", pod("q-0", toleratesB) + pod("q-1", ""), counts{1, 0, 1}},
		{"the Pod that fares worst comes first", pod("q-0", "") + pod("q-1", toleratesB), counts{1, 0, 1}},
		{"a Pod that is spared comes first", pod("q-0", "tolerations: [{operator: Exists}]") + pod("q-1", toleratesB), counts{2, 1, 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := affectedNamed(impactOf(t, nodes+c.objects, change(t, "x:NoExecute", "")), "q")
			require.Equal(t, c.want, counts{got.Before, got.After, got.Pending})
		})
	}
}

func TestWhatEvictionsDoToAJob(t *testing.T) {
	const (
		evicted = "onPodConditions: [{type: DisruptionTarget}]"
		exits   = "onExitCodes: {operator: In, values: [42]}"
	)

	job := func(fields string) string { return controllerWith("Job", "j", fields, "{}") }
	policy := func(limit, rules string) string {
		return job("backoffLimit: " + limit + ", podFailurePolicy: {rules: [" + rules + "]}")
	}
	fails, mayFail := noted(finding.JobFails), noted(finding.JobMayFail)

	for _, c := range []struct {
		name, job string
		want      []fleet.Note
	}{
		{"it is not given", "", mayFail},
		{"the default limit", job(""), nil},
		{"no retry", job("backoffLimit: 0"), fails},
		{"one retry", job("backoffLimit: 1"), nil},
		{"its retries are used up", withField(job(""), "status: {failed: 6}"), fails},
		{"a limit for each index", job("backoffLimit: 0, backoffLimitPerIndex: 1"), mayFail},
		{"evictions are ignored", policy("0", "{action: Ignore, "+evicted+"}"), nil},
		{"evictions fail it", policy("9", "{action: FailJob, "+evicted+"}"), fails},
		{"the first rule decides", policy("9", "{action: Count, "+evicted+"}, {action: FailJob, "+evicted+"}"), nil},
		{"another condition", policy("9", "{action: FailJob, onPodConditions: [{type: Other}]}"), nil},
		{"the opposite condition", policy("9", "{action: FailJob, onPodConditions: [{type: DisruptionTarget, status: 'False'}]}"), nil},
		{"an exit code fails it", policy("9", "{action: FailJob, "+exits+"}"), mayFail},
		{"and so does any other", policy("0", "{action: FailJob, "+exits+"}"), fails},
		{"an exit code is ignored", policy("0", "{action: Ignore, "+exits+"}"), mayFail},
		{"an exit code may come before the eviction", policy("9", "{action: Count, "+exits+"}, {action: FailJob, "+evicted+"}"), mayFail},
	} {
		t.Run(c.name, func(t *testing.T) {
			impact := impactOf(t, twoNodes+c.job+livePod("p", "Job/j", "{nodeName: a1}"), change(t, "x:NoExecute", ""))
			requireSame(t, c.want, affectedNamed(impact, "j").Notes)
		})
	}

	t.Run("a Job that has failed makes no pod that could be pending", func(t *testing.T) {
		objects := twoNodes + job("backoffLimit: 0") + livePod("p", "Job/j", "{nodeName: a1, nodeSelector: {pool: a}}")
		require.Zero(t, affectedNamed(impactOf(t, objects, change(t, "x:NoExecute", "")), "j").Pending)
	})
}

func TestScope(t *testing.T) {
	objects := sizedNode("a1") +
		sizedNode("b1") +
		livePod("web-5d9-x", "ReplicaSet/web-5d9", "{nodeName: a1, "+asking("1")+"}") +
		livePod("tick-100-x", "Job/tick-100", "{nodeName: a1}") +
		livePod("tick-101-x", "Job/tick-101", "{nodeName: a1}") +
		controllerWith("Job", "tick-100", "backoffLimit: 0", "{}") +
		livePod("neighbour", "", "{nodeName: b1, "+asking("2")+"}") +
		livePod("far", "", "{nodeName: c1}")

	web := fleet.Affected{
		Workload:  workloadNamed("ReplicaSet", "web-5d9"),
		Before:    2,
		After:     1,
		Evictions: atOnce("web-5d9-x"),
		Pending:   1,
	}
	tick := func(name, code string) fleet.Affected {
		return fleet.Affected{
			Workload:  workloadNamed("Job", name),
			Before:    2,
			After:     1,
			Evictions: atOnce(name + "-x"),
			Notes:     noted(code),
		}
	}

	for _, c := range []struct {
		name  string
		scope patch.Scope
		want  []fleet.Affected
	}{
		{"a neighbour that is left out still takes room", patch.Scope{Targets: []patch.Target{workloadNamed("Deployment", "web")}}, []fleet.Affected{web}},
		{"kinds that are left out", patch.Scope{ExcludeKinds: []string{"Job"}, Targets: []patch.Target{{Name: "web-5d9"}, {Name: "tick"}}}, []fleet.Affected{web}},
		{
			"a CronJob picks the Pods of all its Jobs", patch.Scope{Targets: []patch.Target{workloadNamed("CronJob", "tick")}},
			[]fleet.Affected{tick("tick-100", finding.JobFails), tick("tick-101", finding.JobMayFail)},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := fleet.Cluster{Scope: c.scope}
			report, err := cluster.Read("", strings.NewReader(objects), fleet.Everything)
			require.NoError(t, err)

			impact, err := cluster.Impact(change(t, "x:NoExecute", ""))
			require.NoError(t, err)
			requireSame(t, c.want, impact.Workloads, exceptAdvice())
			require.Empty(t, impact.Warnings)

			_, workloads := cluster.Size()
			require.Equal(t, []int{len(c.want), len(c.want)}, []int{workloads, report.Picked})
			require.Len(t, slices.Collect(cluster.Explain()), len(c.want))
		})
	}
}
