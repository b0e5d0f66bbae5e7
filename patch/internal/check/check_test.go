package check

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// bad is a list whose one entry has an effect that does not exist.
const bad = "[{key: a, value: b, effect: Never}]"

// row is a text with what check says of it.
type row struct {
	name, text string
	want       []string // the severity, the code and the field of each finding
	message    string   // a part of the first finding's message, which ends in a line break
	passedOver []string // the messages
}

func pass(t *testing.T, scope workload.Scope, text string) *workload.Pass {
	t.Helper()

	p, err := workload.NewPass(scope)
	require.NoError(t, err)

	file, err := workload.Open([]byte(text))
	require.NoError(t, err)

	File(p, file, toleration.Features{})

	return p
}

func run(t *testing.T, scope workload.Scope, rows []row) {
	for _, c := range rows {
		t.Run(c.name, func(t *testing.T) {
			p := pass(t, scope, c.text)
			require.NoError(t, p.Err)

			report := p.Report()

			var got, passedOver []string
			for _, f := range report.Findings {
				severity := map[bool]string{false: "error", true: "warning"}[f.Warning]
				got = append(got, severity+" "+f.Code+" "+f.Field)
			}

			for _, f := range report.PassedOver {
				passedOver = append(passedOver, f.Message)
			}

			require.Equal(t, c.want, got)
			require.Equal(t, c.passedOver, passedOver)

			if c.message != "" {
				require.Contains(t, report.Findings[0].Text()+"\n", c.message)
			}
		})
	}
}

func one(text string) []string {
	return []string{text}
}

func object(kind, spec string) string {
	return "{kind: " + kind + ", spec: {" + spec + "}}"
}

func TestKinds(t *testing.T) {
	run(t, workload.Scope{}, []row{
		{
			name: "a Pod",
			text: object("Pod", "tolerations: "+bad),
			want: one("error invalid spec.tolerations[0].effect"),
		},
		{name: "a Node", text: object("Node", "taints: "+bad), want: one("error invalid spec.taints[0].effect")},
		{
			name: "a Namespace",
			text: "{kind: Namespace, metadata: {annotations: {scheduler.alpha.kubernetes.io/node-selector: a}}}",
			want: one("error invalid metadata.annotations[scheduler.alpha.kubernetes.io/node-selector]"),
		},
		{
			name: "a RuntimeClass",
			text: "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, scheduling: {tolerations: " + bad + "}}",
			want: one("error invalid scheduling.tolerations[0].effect"),
		},
		{
			name: "one without a version",
			text: "{kind: RuntimeClass, overhead: {tolerations: []}}",
			want: one("error misplaced-field overhead.tolerations"),
		},
		{
			name: "one of another group",
			text: "{apiVersion: a.io/v1, kind: RuntimeClass, scheduling: {tolerations: []}}",
			want: one("warning unknown-kind scheduling"),
		},
		{
			name: "a pool",
			text: "{apiVersion: karpenter.sh/v1, kind: NodePool, spec: {template: {spec: {taints: " + bad + "}}}}",
			want: one("error invalid spec.template.spec.taints[0].effect"),
		},
		{
			name: "findings follow the text", text: object("Pod", "tolerations: "+bad+", nodeSelector: {a: b c}"),
			want: []string{"error invalid spec.tolerations[0].effect", "error invalid spec.nodeSelector"},
		},
		{
			name: "a fault on the way to two sites",
			text: "{kind: RayCluster, spec: 5}",
			want: one("error wrong-type spec"),
		},
		{
			name: "the same fault twice", text: object("Pod", "nodeSelector: {a: b c, d: b c}"),
			want: []string{"error invalid spec.nodeSelector", "error invalid spec.nodeSelector"},
		},
		{
			name: "one value at two places",
			text: object("Workflow", "tolerations: &t "+bad+", templates: [{tolerations: *t}]"),
			want: []string{
				"error invalid spec.tolerations[0].effect",
				"error invalid spec.templates[0].tolerations[0].effect",
			},
		},
		{name: "an encrypted Secret", text: "{kind: Secret, sops: {mac: x}}"},
		{
			name: "an encrypted Pod", text: "{kind: Pod, sops: {mac: x}, spec: {tolerations: ENC}}",
			passedOver: one("SOPS has encrypted it, so it is not checked; check the decrypted text"),
		},
	})
}

func TestScope(t *testing.T) {
	text := object("Pod", "toleration: [], a: {tolerations: "+bad+"}")

	run(t, workload.Scope{ExcludeKinds: one("Pod")}, []row{{name: "left out", text: text}})
	run(t, workload.Scope{Targets: []workload.Target{{Path: []string{"spec", "a"}}}}, []row{
		{name: "a path that leads nowhere", text: object("Widget", "tolerations: "+bad)},
		{name: "a path alone", text: text, want: one("error invalid spec.a.tolerations[0].effect")},
	})
	run(t, workload.Scope{Targets: []workload.Target{{}, {Path: one("spec")}}}, []row{
		{name: "a path makes a kind known", text: object("Widget", "tolerations: []")},
	})

	var catalog site.Catalog
	require.NoError(t, catalog.Define("", "Fleet", site.ParsePath([]string{"spec", "pod"})))
	run(t, workload.Scope{Catalog: &catalog}, []row{
		{
			name: "a stray pod spec",
			text: object("Fleet", "a: {tolerations: "+bad+"}"),
			want: []string{"warning unknown-kind spec.a", "warning invalid spec.a.tolerations[0].effect"},
		},
		{
			name: "a misplaced one is named once",
			text: object("Fleet", "tolerations: "+bad),
			want: one("error misplaced-field spec.tolerations"),
		},
	})
}

func TestTemplates(t *testing.T) {
	for _, c := range []struct {
		name, value string
		origin      workload.Origin
		isSkipped   bool
	}{
		{"in a folder", "{{ .a }}", workload.FoundFile, true},
		{"in a patch file", "{{ .a }}", workload.PatchFile, true},
		{"in a named file", "{{ .a }}", workload.NamedFile, false},
		{"never closed", "{{ .a", workload.FoundFile, false},
		{"never opened", ".a }}", workload.FoundFile, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := pass(t, workload.Scope{Origin: c.origin}, object("Pod", "nodeSelector: {a: '"+c.value+"'}"))
			if c.isSkipped {
				require.ErrorIs(t, p.Err, tree.ErrTemplate)
			} else {
				require.NoError(t, p.Err)
				require.NotEmpty(t, p.Report().Findings)
			}
		})
	}
}

func TestMisplaced(t *testing.T) {
	run(t, workload.Scope{}, []row{
		{
			name:    "a typo",
			text:    object("Pod", "toleration: []"),
			want:    one("error unknown-field spec.toleration"),
			message: `did you mean "tolerations"?`,
		},
		{name: "a scalar is something else", text: object("Pod", "toleration: a")},
		{
			name:    "on the way to the site",
			text:    object("ScaledJob", "affinity: {}"),
			want:    one("error misplaced-field spec.affinity"),
			message: "belongs at spec.jobTargetRef.template.spec.affinity\n",
		},
		{name: "a typo on the way", text: object("Deployment", "toleration: []")},
		{
			name: "anywhere in a built-in kind",
			text: object("Pod", "a: {nodeSelector: {a: b c}}"),
			want: one("error misplaced-field spec.a.nodeSelector"),
		},
		{name: "but not in its labels", text: "{kind: Pod, metadata: {labels: {tolerations: []}}}"},
		{name: "elsewhere in a custom kind", text: object("Prometheus", "a: [{tolerations: []}]")},
		{name: "beside its spec", text: "{kind: Prometheus, a: {tolerations: []}}"},
		{
			name: "in its containers",
			text: object("Prometheus", "initContainers: [{tolerations: []}]"),
			want: one("error misplaced-field spec.initContainers[0].tolerations"),
		},
		{
			name: "in its doubled spec",
			text: object("Prometheus", "spec: {tolerations: []}"),
			want: one("error misplaced-field spec.spec.tolerations"),
		},
		{
			name: "a doubled spec and no site",
			text: object("Kafka", "spec: {kafka: {tolerations: []}}"),
			want: one("warning unknown-kind spec.spec.kafka"),
		},
		{
			name:    "the nearest site",
			text:    object("Kafka", "kafka: {}, zookeeper: {tolerations: []}"),
			want:    one("error misplaced-field spec.zookeeper.tolerations"),
			message: "at spec.zookeeper.template.pod.tolerations",
		},
		{
			name:    "a bare node affinity",
			text:    object("Pod", "nodeAffinity: {}"),
			want:    one("error misplaced-field spec.nodeAffinity"),
			message: "belongs at spec.affinity.nodeAffinity",
		},
		{
			name:    "a field that the site lacks",
			text:    object("Klusterlet", "nodePlacement: {affinity: {}}"),
			want:    one("error misplaced-field spec.nodePlacement.affinity"),
			message: "cannot hold",
		},
		{
			name:    "a site named affinity",
			text:    object("Cluster", "affinity: {affinity: {}}"),
			want:    one("error misplaced-field spec.affinity.affinity"),
			message: "belongs at spec.affinity.nodeAffinity",
		},
		{
			name: "in an affinity",
			text: object("Pod", "affinity: {tolerations: [], nodeSelector: {}, podAfinity: {}, podAffinity: {}}"),
			want: []string{
				"error misplaced-field spec.affinity.tolerations",
				"error misplaced-field spec.affinity.nodeSelector",
				"error unknown-field spec.affinity.podAfinity",
			},
		},
	})
}

func TestSharedPlaces(t *testing.T) {
	spark := func(spec string) string { return object("SparkApplication", spec) }

	run(t, workload.Scope{}, []row{
		{name: "a selector", text: spark("nodeSelector: {a: b}, driver: {template: {spec: {nodeSelector: {c: d}}}}")},
		{name: "an invalid one", text: spark("nodeSelector: {a: b c}"), want: one("error invalid spec.nodeSelector")},
		{
			name: "a misspelt one",
			text: spark("nodeSelecter: {a: b}"),
			want: one("error unknown-field spec.nodeSelecter"),
		},
		{
			name:    "tolerations",
			text:    spark("tolerations: []"),
			want:    one("error misplaced-field spec.tolerations"),
			message: "belongs at spec.driver.tolerations",
		},
		{name: "a role's selector", text: spark("driver: {nodeSelector: {c: d}}")},
		{
			name: "both",
			text: spark("nodeSelector: {a: b}, driver: {nodeSelector: {c: d}}"),
			want: one("warning merged-by-operator spec.driver.nodeSelector"),
		},
		{
			name: "in a patch",
			text: "patch: '" + spark("nodeSelector: {a: b c}") + "'",
			want: one("error invalid spec.nodeSelector"),
		},
	})
}

func TestWarnings(t *testing.T) {
	const (
		everything = "tolerations: [{operator: Exists}]"
		twice      = "tolerations: [{key: a, operator: Exists}, {key: a, value: b}]"
		terms      = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
		preference = "spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference"
		notReady   = "key: node.kubernetes.io/not-ready, "
		timed      = "effect: NoExecute, tolerationSeconds: 5"
		hasC       = "{key: c, operator: Exists}"
		lacksA     = "{key: a, operator: DoesNotExist}"
		notB       = "{key: b, operator: NotIn, values: [x]}"
	)

	daemon := func(spec string) string { return object("DaemonSet", "template: {spec: {"+spec+"}}") }
	entry := func(fields string) string { return "tolerations: [{" + fields + "}]" }
	ownedBy := func(kind, spec string) string {
		return "{kind: Pod, metadata: {ownerReferences: [{kind: " + kind + "}]}, spec: {" + spec + "}}"
	}
	requiring := func(terms ...string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [" +
			strings.Join(
				terms,
				"]}, {matchExpressions: [",
			) + "]}]}}}"
	}
	preferring := func(expression string) string {
		return "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [" + expression + "]}}]}}"
	}

	run(t, workload.Scope{}, []row{
		{
			name: "everything",
			text: ownedBy("Job", everything),
			want: one("warning tolerates-everything spec.tolerations[0]"),
		},
		{name: "for a DaemonSet", text: daemon(everything)},
		{name: "for a static pod", text: ownedBy("Node", everything)},
		{name: "redundant", text: daemon(twice), want: one("warning redundant spec.template.spec.tolerations[1]")},
		{name: "in a DaemonSet's Pod", text: ownedBy("DaemonSet", twice)},
		{
			name: "other lints stay there",
			text: ownedBy("DaemonSet", entry("key: a")),
			want: one("warning empty-value spec.tolerations[0]"),
		},
		{
			name: "a misread entry",
			text: object("Pod", entry("Key: a, operator: Exists")),
			want: one("error unknown-field spec.tolerations[0].Key"),
		},
		{
			name: "a variable",
			text: object("Pod", everything+", nodeSelector: {a: '${b}'}"),
			want: one("warning variable spec.nodeSelector[a]"),
		},
		{
			name: "a coerced key is understood", text: object("Pod", everything+", nodeSelector: {on: b}"),
			want: []string{"warning tolerates-everything spec.tolerations[0]", "warning coerced-key spec.nodeSelector"},
		},

		{
			name: "overwritten seconds",
			text: daemon(entry(notReady + "operator: Exists, " + timed)),
			want: one("warning overwritten-seconds spec.template.spec.tolerations[0]"),
		},
		{
			name: "the other key",
			text: daemon(entry("key: node.kubernetes.io/unreachable, operator: Exists, " + timed)),
			want: one("warning overwritten-seconds spec.template.spec.tolerations[0]"),
		},
		{name: "in another kind", text: object("Pod", entry(notReady+"operator: Exists, "+timed))},
		{name: "another key", text: daemon(entry("key: a, operator: Exists, " + timed))},
		{name: "another operator", text: daemon(entry(notReady + "value: a, " + timed))},
		{
			name: "another effect",
			text: daemon(entry(notReady + "operator: Exists, tolerationSeconds: 5")),
			want: one("error invalid spec.template.spec.tolerations[0].effect"),
		},
		{name: "no seconds", text: daemon(entry(notReady + "operator: Exists, effect: NoExecute"))},

		{
			name:    "a renamed label",
			text:    object("Pod", "nodeSelector: {beta.kubernetes.io/os: a}"),
			want:    one("warning deprecated-label spec.nodeSelector[beta.kubernetes.io/os]"),
			message: "use kubernetes.io/os",
		},
		{
			name: "in a term",
			text: object("Pod", requiring("{key: beta.kubernetes.io/os, operator: Exists}")),
			want: one("warning deprecated-label " + terms + "[0].matchExpressions[0].key"),
		},
		{
			name: "no node",
			text: object("Pod", "nodeSelector: {a: b}, "+requiring(lacksA)),
			want: one("warning unsatisfiable " + terms + "[0]"),
		},
		{
			name: "two exclusions",
			text: object("Pod", requiring(lacksA, notB)),
			want: one("warning alternative-terms " + terms + "[1]"),
		},
		{name: "the same exclusion", text: object("Pod", requiring(lacksA, lacksA))},
		{name: "for other nodes", text: object("Pod", requiring(lacksA, notB+", "+hasC))},
		{name: "one exclusion", text: object("Pod", requiring(hasC, hasC+", "+notB))},
		{name: "a preference", text: object("Pod", preferring(hasC))},
		{
			name: "one that does not parse",
			text: object("Pod", preferring("{key: a, operator: Gt, values: [x]}")),
			want: one("warning invalid-preference " + preference),
		},
	})
}

func TestLoose(t *testing.T) {
	const effect = "warning invalid tolerations[0].effect"

	run(t, workload.Scope{}, []row{
		{
			name: "values",
			text: "a: [{jobTolerations: " + bad + "}]",
			want: one("warning invalid a[0].jobTolerations[0].effect"),
		},
		{
			name: "an op is a setting in an object",
			text: "{kind: Widget, op: a, tolerations: " + bad + "}",
			want: one(effect),
		},
		{name: "matters of taste", text: "tolerations: [{operator: Exists}]"},
		{name: "empty in any shape", text: "{tolerations: {}, nodeSelector: []}"},
		{name: "a number", text: "tolerations: 5", want: one("warning wrong-type tolerations")},
		{name: "a switch", text: "{useTolerations: true, taints: true}"},
		{name: "an entry without a dash", text: "tolerations: {kee: a}", want: one("warning wrong-type tolerations")},
		{name: "another map", text: "tolerations: {enabled: 'a:No'}"},
		{name: "a selector", text: "nodeSelector: {a: true}", want: one("warning wrong-type nodeSelector[a]")},
		{name: "one with dashes", text: "nodeSelector: [{a: b}]", want: one("warning wrong-type nodeSelector")},
		{
			name: "selectors of other types",
			text: "{nodeSelector: {matchLabels: {a: b}}, aNodeSelector: [{a: [b]}], bNodeSelector: [a], cNodeSelector: a}",
		},
		{
			name: "an affinity",
			text: "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: 5}}",
			want: one("warning wrong-type affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution"),
		},
		{name: "a preset", text: "nodeAffinity: {type: hard}"},
		{name: "schemas and labels", text: "{properties: {tolerations: 5}, labels: {tolerations: 5}}"},
		{name: "a kind without pods", text: object("Event", "tolerations: "+bad)},
		{
			name: "a ResourceFlavor",
			text: "{apiVersion: kueue.x-k8s.io/v1beta1, kind: ResourceFlavor, tolerations: " + bad + "}",
			want: one(effect),
		},

		{
			name: "entries as text",
			text: "tolerations: ['a:Never', {key: a, effect: Never}, 'b:NoSchedule']",
			want: []string{"warning invalid tolerations[0]", "warning invalid tolerations[1].effect"},
		},
		{
			name:    "a notation",
			text:    "tolerations: a:NoSchedul",
			want:    one("warning invalid tolerations"),
			message: `did you mean "NoSchedule"?`,
		},
		{name: "a valid one", text: "tolerations: a"},
		{name: "a taint needs an effect", text: "taints: a", want: one("warning invalid taints")},
		{name: "a list as text", text: "tolerations: '" + bad + "'", want: one(effect)},
		{name: "a map as text", text: "tolerations: '{key: a, operator: Exists}'"},

		{name: "taints", text: "taints: [{key: a, effect: noschedule}]", want: one("warning invalid taints[0].effect")},
		{name: "by their keys", text: "taints: {a: 'b:NoSchedul'}", want: one("warning invalid taints[0].effect")},
		{name: "another map of that name", text: "taints: {enabled: true}"},
		{name: "one without a dash", text: "taints: {key: a}", want: one("warning wrong-type taints")},
		{
			name: "the clouds' spellings",
			text: "taints: [{key: a, effect: NO_SCHEDULE, propagation: x}, {key: b, effect: no-execute}]",
		},
		{name: "no cloud's", text: "taints: [{key: a, effect: NO_WAY}]", want: one("warning invalid taints[0].effect")},
		{
			name: "a typo in a taint",
			text: "taints: [{key: a, valeu: b, effect: NoSchedule}]",
			want: one("warning unknown-field taints[0].valeu"),
		},
	})
}

func TestStrings(t *testing.T) {
	const (
		badPod = "{kind: Pod, spec: {tolerations: " + bad + "}}"
		effect = "invalid spec.tolerations[0].effect"
	)

	patch := func(target, text string) string { return "{target: {" + target + "}, patch: '" + text + "'}" }
	operation := func(op, path, value string) string {
		return patch("kind: Pod", "[{op: "+op+", path: "+path+", value: "+value+"}]")
	}

	run(t, workload.Scope{}, []row{
		{
			name: "values",
			text: "values: 'tolerations: " + bad + "'",
			want: one("warning invalid values.tolerations[0].effect"),
		},
		{
			name: "k3s' values",
			text: "valuesContent: 'tolerations: 5'",
			want: one("warning wrong-type valuesContent.tolerations"),
		},
		{
			name: "a ConfigMap's",
			text: "data: {my-values.yaml: 'tolerations: 5', other: 'tolerations: 5'}",
			want: one("warning wrong-type data.my-values.yaml.tolerations"),
		},

		{name: "a patch", text: patch("", badPod), want: one("error " + effect)},
		{
			name: "the older field",
			text: "patchesStrategicMerge: [file.yaml, '" + badPod + "']",
			want: one("error " + effect),
		},
		{name: "the target's kind wins", text: patch("kind: Widget", badPod), want: one("warning " + effect)},
		{name: "so does its group", text: patch("group: a.io", badPod), want: one("warning " + effect)},
		{
			name: "which may be escaped",
			text: patch(`kind: Prometheus, group: monitoring\.coreos\.com`, badPod),
			want: one("error " + effect),
		},
		{
			name: "the patch's version counts",
			text: patch("kind: Pod", "{apiVersion: a.io/v1, "+badPod[1:]),
			want: one("warning " + effect),
		},
		{
			name: "a misplaced field",
			text: patch("kind: Job", badPod),
			want: one("error misplaced-field spec.tolerations"),
		},
		{
			name: "directives",
			text: patch("kind: Pod", "{spec: {tolerations: [{$patch: replace}], nodeSelector: {$patch: replace}}}"),
		},
		{name: "a Node's taints", text: patch("kind: Node", "{spec: {taints: "+bad+"}}")},

		{
			name: "an entry",
			text: operation("add", "/spec/tolerations/-", "{key: a, effect: Never}"),
			want: one("error " + effect),
		},
		{
			name: "an effect",
			text: operation("replace", "/spec/tolerations/3/effect", "Never"),
			want: one("error " + effect),
		},
		{name: "a valid effect", text: operation("replace", "/spec/tolerations/3/effect", "NoSchedule")},
		{name: "another field of an entry", text: operation("add", "/spec/tolerations/0/value", "a")},
		{
			name: "a label",
			text: operation("add", "/spec/nodeSelector/a", "b c"),
			want: one("error invalid spec.nodeSelector"),
		},
		{
			name: "a whole affinity",
			text: operation("add", "/spec/affinity/nodeAffinity", "5"),
			want: one("error wrong-type spec.affinity.nodeAffinity"),
		},
		{name: "a piece of one", text: operation("add", "/spec/affinity/nodeAffinity/a", "5")},
		{name: "a test", text: operation("test", "/spec/tolerations", bad)},
		{name: "a removal", text: patch("kind: Pod", "[{op: remove, path: /spec/tolerations}]")},
		{
			name: "too deep for an object",
			text: operation("add", strings.Repeat("/a", tree.MaxDepth)+"/tolerations", bad),
		},
		{
			name: "a file of operations",
			text: "[{op: add, path: /spec/tolerations, value: " + bad + "}]",
			want: one("warning " + effect),
		},
		{name: "an operation in one", text: "{op: add, path: '', value: {op: add, path: /tolerations, value: 5}}"},
	})
}

func TestPositionsInStrings(t *testing.T) {
	text := "values: |\n  tolerations:\n" + strings.Repeat("  - {key: a, effect: Never}\n", mostLocated+1)

	findings := pass(t, workload.Scope{}, text).Report().Findings
	require.Len(t, findings, mostLocated+1)
	require.Equal(t, 1, findings[0].Line, "the one too many stands at the start of the string")
	require.Equal(t, 3, findings[1].Line)
}

func TestUnjudged(t *testing.T) {
	const claim = "apiVersion: resource.k8s.io/v1, kind: ResourceClaim"

	nested := "tolerations: 5"
	for range 5 {
		nested = "values: " + strconv.Quote(nested)
	}

	run(t, workload.Scope{}, []row{
		{
			name:       "a device's tolerations, once",
			text:       "{" + claim + ", spec: [{tolerations: " + bad + "}, {tolerations: " + bad + "}]}",
			passedOver: one(notForPods),
		},
		{name: "a single taint", text: "{" + claim + ", spec: {taint: {key: a}}}", passedOver: one(notForPods)},
		{
			name:       "a cluster's taints",
			text:       "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, spec: {taints: " + bad + "}}",
			passedOver: one(notForPods),
		},
		{
			name: "none of them",
			text: "{" + claim + ", spec: {tolerations: [], nodeSelector: {a: b}}, status: {tolerations: " + bad + "}}",
		},
		{
			name:       "a device in values",
			text:       "gpu: {deviceClassName: a, tolerations: " + bad + "}",
			passedOver: one(notForPods),
		},
		{
			name:       "in a patch",
			text:       "patch: '{" + claim + ", spec: {tolerations: " + bad + "}}'",
			passedOver: one(notForPods),
		},

		{name: "a template in a value", text: "tolerations: [{key: '{{ .a }}'}]", passedOver: one(filledInLater)},
		{name: "a variable in a value", text: "nodeSelector: {a: '${b}'}", passedOver: one(filledInLater)},
		{name: "a variable for a list", text: "tolerations: ${all}", passedOver: one(filledInLater)},
		{
			name:       "a template in a patch",
			text:       `patch: "{kind: Pod, spec: {nodeSelector: {a: '{{ .b }}'}}}"`,
			passedOver: one(filledInLater),
		},
		{
			name:       "a string that is a template",
			text:       "values: |\n  {{- if .a }}\n  tolerations: []\n  {{- end }}\n",
			passedOver: one(filledInLater),
		},

		{name: "broken values", text: "values: 'node_selector: ['", passedOver: one(notYAML)},
		{name: "a broken patch", text: "patch: 'taints: ['", passedOver: one(notYAML)},
		{name: "with nothing of ours", text: "values: 'a: ['"},
		{name: "after a list", text: `tolerations: "[]\n---\n["`, passedOver: one(notYAML)},
		{name: "nested too deep", text: nested, passedOver: one(nestedTooDeep)},
		{
			name:       "two causes",
			text:       "{patch: 'taints: [', tolerations: '${all}'}",
			passedOver: []string{notYAML, filledInLater},
		},
	})

	const devices = "a: b\nvalues: 'gpu: {deviceClassName: a, tolerations: [{}]}'"
	passedOver := pass(t, workload.Scope{}, devices).Report().PassedOver
	require.Equal(t, finding.NotForPods, passedOver[0].Code)
	require.Equal(t, 2, passedOver[0].Line)
}
