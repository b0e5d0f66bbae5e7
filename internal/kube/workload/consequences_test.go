package workload

import "testing"

func TestConsequences(t *testing.T) {
	const (
		label     = "nodeSelector: {k: v}"
		needsA    = "nodeAffinity: {REQUIRES(a)}"
		affinity  = "affinity: {" + needsA + "}"
		lacksK    = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: DoesNotExist}]}]}}}"
		timed     = "{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}"
		x         = "TOLERATES(x)"
		defaults  = "templateDefaults: {TOLERATES(d)}"
		reference = "workflowTemplateRef: {}"
	)

	inTemplate := func(spec string) string { return "template: {spec: {" + spec + "}}" }

	for _, c := range []struct {
		name, kind, spec string
		change           Change
		want             []string
	}{
		{"a daemon gains a label", "DaemonSet", "", add(t, label), []string{"narrowed-daemon"}},
		{"a daemon gains a requirement", "DaemonSet", "", add(t, needsA), []string{"narrowed-daemon"}},
		{"a daemon gains a toleration", "DaemonSet", inTemplate(label + ", " + affinity), add(t, x), nil},
		{"other kinds may move", "Deployment", "", add(t, label+", "+needsA), nil},

		{"an affinity goes", "Pod", affinity, set(t, "nodeAffinity: null"), []string{"affinity-dropped"}},
		{"an affinity stays", "Pod", affinity, add(t, label), nil},
		{"no node is left", "Pod", lacksK, add(t, label), []string{"unsatisfiable"}},
		{"none was before", "Pod", lacksK + ", " + label, add(t, "nodeSelector: {l: v}"), nil},

		{"new seconds are shadowed", "Pod", "TOLERATES(a)", add(t, "tolerations: ["+timed+"]"), []string{"shadowed"}},
		{"old ones were", "Pod", "tolerations: [{key: a, operator: Exists}, " + timed + "]", add(t, "tolerations: [{operator: Exists}]"), nil},

		{"an outer field shows through", "Workflow", "TOLERATES(a), templates: [{TOLERATES(b)}, {}]", set(t, "tolerations: []"), []string{"inherited:  spec.templates[0] has no tolerations"}},
		{"it stays hidden", "Workflow", "TOLERATES(a), " + label + ", templates: [{TOLERATES(b)}]", add(t, x), nil},
		{"an OSD never hid it", "CephCluster", "placement: {all: {nodeAffinity: {PREFERS(a)}}, osd: {nodeAffinity: {PREFERS(b)}}}", set(t, "nodeAffinity: null"), nil},

		{"Argo merges a keyless entry", "Workflow", defaults, add(t, "tolerations: [{operator: Exists}]"), []string{"by their keys"}},
		{"Argo merges a key twice", "Workflow", reference, add(t, "TOLERATES(a b a)"), []string{"refers to a WorkflowTemplate", "fails for a"}},
		{"Argo's list stays", "Workflow", "TOLERATES(a a), " + defaults, add(t, label), nil},
		{"Argo merges nothing", "Workflow", "", add(t, "TOLERATES(a a)"), nil},

		{"Spark has two selectors", "SparkApplication", label, add(t, label), []string{"refuses spec.nodeSelector", "refuses spec.nodeSelector"}},
		{"Spark has one", "SparkApplication", "driver: {" + inTemplate(label) + "}", add(t, "nodeSelector: {l: v}"), nil},
		{"Spark's selectors stay", "SparkApplication", label + ", driver: {" + label + "}", add(t, x), nil},
		{"Spark loses one", "SparkApplication", label + ", driver: {" + label + "}", set(t, "nodeSelector: {}"), nil},

		{"OSDs are cut off", "CephCluster", cutOff, add(t, x), []string{"with onlyApplyOSDPlacement, OSDs take nothing from spec.placement.all; give the path spec.placement.osd too", "spec.placement.prepareosd"}},
		{"a device set is", "CephCluster", "placement: {osd: {}, prepareosd: {}}, storage: {onlyApplyOSDPlacement: true, storageClassDeviceSets: [{}]}", add(t, x), []string{"spec.storage.storageClassDeviceSets.0.placement"}},
		{"all stays as it is", "CephCluster", cutOff + ", placement: {mon: {TOLERATES(a)}}", set(t, "tolerations: []"), nil},
		{"OSDs inherit", "CephCluster", "", add(t, x), nil},

		{"Elasticsearch loses its spread", "Elasticsearch", "nodeSets: [{}]", add(t, needsA), []string{"spreads the pods"}},
		{"it had lost that", "Elasticsearch", "nodeSets: [{podTemplate: {spec: {affinity: {}}}}]", add(t, needsA), nil},
		{"it keeps that", "Elasticsearch", "nodeSets: [{}]", add(t, x), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, report := edit(t, Scope{}, object(c.kind, c.spec), c.change)
			requireSaid(t, report.Findings, c.want...)
		})
	}
}

func TestSchemaLimits(t *testing.T) {
	scope := Scope{Catalog: catalogWith(t, "nodeSelector: LIST, "+
		"tolerations: {maxItems: 1, items: {properties: {key: {}, operator: {}, effect: {}}}}")}

	for _, c := range []struct {
		name, spec, added string
		want              []string
	}{
		{name: "within them", added: "TOLERATES(a)"},
		{name: "too many", added: "TOLERATES(a b)", want: []string{"allows 1 tolerations"}},
		{name: "another field", added: "tolerations: [{key: a, value: b}]", want: []string{"has no value in a toleration"}},
		{name: "not this change's doing", spec: "TOLERATES(a b)", added: "nodeSelector: {k: v}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, report := edit(t, scope, object("Fleet", c.spec), add(t, c.added))
			requireSaid(t, report.Findings, c.want...)
		})
	}
}
