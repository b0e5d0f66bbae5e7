package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/match/fleet"
)

// These are the ways in which a pod that seems to have no room may get a node after all.

func doubtNode(name string, cpu int) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %[1]s, labels: {kubernetes.io/hostname: %[1]s}},
  status: {allocatable: {cpu: %d}}}`, name, cpu)
}

// doubtPod is a live Pod of the controller that has its app's name.
type doubtPod struct {
	app, node     string
	cpu, priority int
	// kind is that of its controller, and ReplicaSet by default.
	kind string
	// labels, meta and spec are further fields.
	labels, meta, spec string
}

func (p doubtPod) String() string {
	if p.kind == "" {
		p.kind = "ReplicaSet"
	}

	return fmt.Sprintf(`{apiVersion: v1, kind: Pod,
  metadata: {name: %[1]s-%[2]s-0, namespace: shop, uid: u, resourceVersion: "1", labels: {app: %[1]s, %[6]s},
    ownerReferences: [{apiVersion: apps/v1, kind: %[5]s, name: %[1]s, controller: true}], %[7]s},
  spec: {nodeName: %[2]q, priority: %[4]d, containers: [{name: main, resources: {requests: {cpu: %[3]d}}}], %[8]s},
  status: {phase: Running}}`, p.app, p.node, p.cpu, p.priority, p.kind, p.labels, p.meta, p.spec)
}

func doubtTemplate(kind, app, spec, more string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %[2]s, namespace: shop},
  spec: {template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}], %s}}%s}`,
		kind, app, spec, more)
}

func doubtCluster(t *testing.T, objects ...any) *fleet.Cluster {
	var text strings.Builder
	for _, o := range objects {
		fmt.Fprintf(&text, "---\n%s\n", o)
	}

	var c fleet.Cluster
	_, err := c.Read("cluster", strings.NewReader(text.String()), fleet.Everything)
	require.NoError(t, err)

	return &c
}

func doubtRule(kind, app, more string) string {
	return fmt.Sprintf(`affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [
    {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}, %s}]}}`, kind, app, more)
}

func TestDoubtsInAForecast(t *testing.T) {
	const byChance = "room that pods of higher priority may free by preempting"
	const deleted = `deletionTimestamp: "2026-01-01T00:00:00Z"`
	only := func(node string) string { return "nodeSelector: {kubernetes.io/hostname: " + node + "}" }
	never := "preemptionPolicy: Never"

	// The node "old" is drained. The pod "web" finds "full" taken by one large pod, and "small" too small.
	web := doubtPod{app: "web", node: "old", cpu: 2}
	large := doubtPod{app: "large", node: "full", cpu: 4}
	urgent := doubtPod{app: "urgent", node: "old", cpu: 1, priority: 9}
	onSmall := doubtPod{app: "middle", node: "small", cpu: 1, priority: 5}
	toSmall := doubtPod{app: "urgent", cpu: 1, priority: 9, spec: only("small")}

	nearDB := doubtPod{app: "web", node: "old", spec: doubtRule("podAffinity", "db", "")}
	oldWeb := doubtPod{app: "web", node: "old", cpu: 1, kind: "StatefulSet", labels: "controller-revision-hash: r1"}
	update := func(spec string) string {
		return doubtTemplate("StatefulSet", "web", only("full")+", "+spec, "}, status: {updateRevision: r2}")
	}
	byRevision := doubtRule("podAntiAffinity", "web", "matchLabelKeys: [controller-revision-hash]")
	peer := func(revision string) doubtPod {
		return doubtPod{app: "web", node: "full", kind: "StatefulSet", labels: "controller-revision-hash: " + revision}
	}

	for name, c := range map[string]struct {
		objects       []any
		pending       int
		notConsidered []string
	}{
		"no doubt": {objects: []any{web, large}, pending: 1},
		"another pod must preempt": {
			objects: []any{web, large, doubtPod{app: "urgent", node: "old", cpu: 2, priority: 9}},
		},
		"it never preempts": {
			objects: []any{web, large, doubtPod{app: "urgent", node: "old", cpu: 2, priority: 9, spec: never}},
			pending: 1,
		},
		"one of two must": {
			objects: []any{web, large, urgent, doubtPod{app: "pressing", node: "old", cpu: 1, priority: 9}},
		},
		"it need not, but may": {objects: []any{web, large, urgent}, pending: 1, notConsidered: []string{byChance}},
		"but not where it matters": {
			objects: []any{web, large, doubtPod{app: "urgent", node: "old", cpu: 1, priority: 9, spec: only("small")}},
			pending: 1,
		},
		"a pod that is pending must": {objects: []any{web, large, doubtPod{app: "urgent", cpu: 2, priority: 9}}},
		"a victim may":               {objects: []any{web, large, onSmall, toSmall}},
		"a victim that never preempts": {
			objects: []any{web, large, toSmall, doubtPod{app: "middle", node: "small", cpu: 1, priority: 5, spec: never}},
			pending: 1,
		},
		"a pod that is no victim": {
			objects: []any{web, toSmall, large, doubtPod{app: "middle", node: "full", priority: 5}, doubtPod{app: "low", node: "small", cpu: 1}},
			pending: 1,
		},

		"its partner is about to be made again": {
			objects: []any{nearDB, doubtPod{app: "db", node: "old", kind: "StatefulSet", meta: deleted}},
		},
		"a ReplicaSet would have made it by now": {
			objects: []any{nearDB, doubtPod{app: "db", node: "old", meta: deleted}},
			pending: 1,
		},

		"a new template":            {objects: []any{oldWeb, large, update("")}, pending: 1},
		"with another class":        {objects: []any{oldWeb, large, update("priorityClassName: high")}},
		"apart from its revision":   {objects: []any{oldWeb, peer("r2"), update(byRevision)}, pending: 1},
		"but not from the last one": {objects: []any{oldWeb, peer("r1"), update(byRevision)}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := doubtCluster(
				t,
				append(c.objects, doubtNode("old", 8), doubtNode("full", 4), doubtNode("small", 1))...)
			impact, err := cluster.Impact(fleet.NodeChange{Nodes: []string{"old"}, Drain: true})
			require.NoError(t, err)

			i := slices.IndexFunc(impact.Workloads, func(a fleet.Affected) bool { return a.Workload.Name == "web" })
			require.Equal(t, c.pending, impact.Workloads[i].Pending)
			require.Equal(t, c.notConsidered, impact.Workloads[i].NotConsidered)
		})
	}
}

func TestDoubtsInAnExplanation(t *testing.T) {
	other := doubtPod{app: "other", node: "only"}
	nearDB := doubtTemplate("Deployment", "web", doubtRule("podAffinity", "db", ""), "}")
	apart := func(kind, more string) string {
		return doubtTemplate(kind, "web", doubtRule("podAntiAffinity", "other", more), "}")
	}
	full := doubtPod{app: "large", node: "only", cpu: 4, priority: 5}
	web := doubtTemplate("StatefulSet", "web", "", "}")

	for name, c := range map[string]struct {
		objects []any
		pending bool
	}{
		"no partner":                    {objects: []any{nearDB, other}, pending: true},
		"another manifest brings it":    {objects: []any{nearDB, other, doubtTemplate("Deployment", "db", "", "}")}},
		"but not if it has no replicas": {objects: []any{nearDB, other, doubtTemplate("Deployment", "db", "", ", replicas: 0}")}, pending: true},
		"apart from a pod":              {objects: []any{apart("Deployment", ""), other}, pending: true},
		"only from its own revision":    {objects: []any{apart("Deployment", "matchLabelKeys: [pod-template-hash]"), other}},
		"as a StatefulSet names it":     {objects: []any{apart("StatefulSet", "matchLabelKeys: [controller-revision-hash]"), other}},
		"no class, and so no priority":  {objects: []any{web, full}, pending: true},
		"its Pod shows a default class": {
			objects: []any{web, full, doubtPod{app: "web", kind: "StatefulSet", priority: 9, spec: "priorityClassName: usual"},
				doubtPod{app: "zero", node: "only"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := slices.Collect(doubtCluster(t, append(c.objects, doubtNode("only", 4))...).Explain())[0]
			require.Equal(t, c.pending, first.Pending, "%+v", first.WithoutRoom)
		})
	}
}
