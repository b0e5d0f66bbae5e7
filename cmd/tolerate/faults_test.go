package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/patch"
)

// Each test here guards against a way in which something could be lost, widened
// or passed over in silence. The conformance module gives others to the real programs.

// amongFaults works in a copy of testdata/faults, with some more files.
func amongFaults(t *testing.T, more map[string]string) {
	source, err := filepath.Abs("testdata/faults")
	require.NoError(t, err)
	inFolder(t, more)
	require.NoError(t, os.CopyFS(".", os.DirFS(source)))
}

const (
	whole   = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec:\n  template:\n    spec:\n      containers: [{name: c, image: i}]\n"
	sops    = "sops:\n  mac: ENC[AES256_GCM,data:x]\n"
	release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: podinfo}\n---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\n"
	inZoneA = "      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}}\n"
)

func TestWhatIsSaid(t *testing.T) {
	amongFaults(t, map[string]string{
		"sops.yaml":        whole + sops,
		"secret.yaml":      "kind: Secret\n" + sops + "---\n" + whole,
		"releases.yaml":    release + "---\n" + whole,
		"zoned.yaml":       whole + inZoneA,
		"tolerations.json": `[{"key": "a", "operator": "Exists"}]`,
		"values.yaml":      "replicaCount: 1\n",
		"two.yaml":         whole + "---\napiVersion: monitoring.coreos.com/v1\nkind: Prometheus\nmetadata: {name: p}\nspec: {}\n",
		"twice.yaml":       "kind: Node\nmetadata: {name: n1}\n---\nkind: Node\nmetadata: {name: n1}\n",
		"finished.yaml":    "kind: Pod\nstatus: {phase: Succeeded}\n---\nkind: Pod\nstatus: {phase: Failed}\n",
		"all.yaml":         whole + "      tolerations: [{operator: Exists}]\n",
		"spread.yaml": "kind: Pod\nspec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}},\n" +
			"  topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule}]}\n" +
			"status: {conditions: [{type: PodScheduled, status: 'False', message: '0/1 nodes are available'}]}\n",
		"spark.yaml":    "apiVersion: example.com/v1\nkind: SparkApplication\nmetadata: {name: j}\nspec: {driver: {tolerations: []}}\n",
		"utf16.yaml":    law.WaysToSave()["UTF-16BE"](whole),
		"pair.json":     `{"kind": "Pod"} {"kind": "Pod"}`,
		"own.yaml":      "kind: Workflow\nspec:\n  tolerations: [{key: outer}]\n  templates: [{tolerations: [{key: own}]}]\n",
		"variable.yaml": whole + "      tolerations: ${tolerations}\n",
	})
	for _, c := range []struct {
		name, line string
		want       result
	}{
		{"values are no kustomization", "patch --into helm-null-values.yaml -t a --kind Pod", result{2, "", "may be a chart's values"}},
		{"an empty list at the very end", "patch --into patches-empty-nonl.yaml -t a --kind Pod", result{0, "", "replaces any tolerations"}},
		{"no resources", "patch --into new.yaml -t a --kind Pod", result{0, "", "lists no resources"}},
		{"a workload that is not in the build", "patch --into into-rerun -f zoned.yaml -t a", result{2, "", "not among the kustomization's resources"}},
		{"a blind target by its built name", "patch --into into-renamed -t a --kind Deployment -n prod", result{0, "", "matches none of its resources"}},
		{"SOPS", "add -t a -i sops.yaml", result{2, "", "SOPS has encrypted"}},
		{"SOPS elsewhere", "add -t a --check secret.yaml", result{1, "would change", ""}},
		{"SOPS is not checked", "check sops.yaml", result{0, "", "[encrypted]"}},
		{"a narrowed DaemonSet", "add --node-selector a=b --check daemonset-seconds.yaml", result{1, "would change", "--exclude-kind DaemonSet"}},
		{"a DaemonSet that is meant", "add --node-selector a=b --kind DaemonSet --check daemonset-seconds.yaml", result{1, "would change", ""}},
		{"a DaemonSet that only tolerates more", "add -t a --check daemonset-seconds.yaml", result{1, "would change", ""}},
		{"a DaemonSet left out", "add --node-selector a=b --exclude-kind daemonset --check daemonset-seconds.yaml web.yaml", result{1, "web.yaml", ""}},
		{"stranded by affinity", "add --node-affinity zone=b zoned.yaml", result{0, "zone", "[unsatisfiable]"}},
		{"stranded by a selector", "add --node-selector zone=b zoned.yaml", result{0, "zone", "[unsatisfiable]"}},
		{"freed", "remove --node-affinity zone=a zoned.yaml", result{0, "containers", "[affinity-dropped]"}},
		{"seconds without effect", "add -t a:NoExecute:5 all.yaml", result{0, "tolerationSeconds", "[shadowed]"}},
		{"an outer list uncovered", "remove -t own= own.yaml", result{0, "outer", "[inherited]"}},
		{"a node pool inherits", "add -t a strimzi.yaml", result{0, "roles: [broker]\n", "KafkaNodePool brokers: has no spec.template.pod"}},
		{"a Pooler without a template", "add -t a --check pooler.yaml web.yaml", result{1, "web.yaml", "Pooler p: has no"}},
		{"a blind node pool", "patch --format merge -t a --kind KafkaNodePool", result{2, "", "not safe to create"}},
		{"Argo merges by key", "add -t * wf-sibling.yaml", result{0, "operator: Exists", "by their keys"}},
		{"null deletes a chart's default", "patch --format helm -f helm-null-values.yaml --path manager --node-selector pool=front", result{0, "kubernetes.io/os: null\n", ""}},
		{"a prefix for a rendered workload", "patch --format helm -t a --kind Deployment --path controller -f all.yaml", result{0, "controller:\n  tolerations:\n  - operator: Exists\n  - key: \"a\"", ""}},
		{"a comment", "remove -t zz comment-lost.yaml", result{0, "spec:\n  # owner: see TICKET-1\n  containers: []\n", ""}},
		{"a Job suspended again", "patch --format merge -t a -f job-resuspended.yaml", result{0, "tolerations", ""}},
		{"a Job with pods", "patch --format merge -t a -f job-active.yaml", result{2, "", "immutable"}},

		{"two kinds", "add -t a --check --kind Deployment --kind Prometheus two.yaml", result{1, "Deployment app would change\ntwo.yaml: Prometheus p", ""}},
		{"a value that matches nothing", "add -t a --check --name app --name typo two.yaml", result{1, "app", "--name typo matches no workload"}},
		{"two paths", "patch --format helm -t a --path a --path b", result{0, "Exists\nb:\n", "replaces"}},
		{"two paths in one patch", "patch --format merge --node-selector a=b --path a --path b", result{0, `{"a":{"nodeSelector":{"a":"b"}},"b":`, ""}},
		{"an empty name", `add -t a --name "" web.yaml`, result{2, "", "it is empty"}},
		{"an empty selector", `add -t a -l "" web.yaml`, result{2, "", "it is empty"}},
		{"an empty toleration", `add -t "" --node-selector a=b web.yaml`, result{2, "", "it is empty"}},
		{"a second selector", "add -t a -l a=b -l c=d web.yaml", result{2, "", "given already"}},
		{"a file for a flag", "add -t tolerations.json web.yaml", result{2, "", "--placement tolerations.json"}},
		{"a file after @", "add -t @t.json web.yaml", result{2, "", "--placement t.json"}},
		{"that advice works", "add --placement tolerations.json web.yaml", result{0, `key: "a"`, ""}},
		{"a file for parse", "parse tolerations.json", result{2, "", "-f tolerations.json"}},
		{"tolerations without containers", "add -t a --check spark.yaml web.yaml", result{1, "web.yaml", "SparkApplication j: spec.driver"}},
		{"a mistyped API version", "check apiversion-typo.yaml", result{0, "usually apps/v1", ""}},
		{"a mistyped API version in add", "add -t a --check apiversion-typo.yaml web.yaml", result{1, "web.yaml", "usually apps/v1"}},
		{"releases in add", "add -t a --check releases.yaml", result{1, "app", "HelmRelease podinfo: is not placed"}},
		{"releases in explain", "explain --nodes nodename-deployment-nodes.yaml releases.yaml", result{0, "app", "likewise Application shop"}},
		{"a RuntimeClass", "check runtimeclass.yaml", result{1, "error: RuntimeClass x: scheduling.tolerations[0].operator", ""}},
		{"a Namespace", "check namespace-annotation.yaml", result{1, "6:55: error: Namespace team", ""}},
		{"a DaemonSet's seconds", "check daemonset-seconds.yaml", result{0, "[overwritten-seconds]", ""}},
		{"exclusions as alternatives", "check --strict notin-terms.yaml", result{1, "[alternative-terms]", ""}},
		{"an ignored code", "check --strict --ignore alternative-terms notin-terms.yaml", result{0, "", ""}},
		{"check takes a target", "check --strict --kind Deployment daemonset-seconds.yaml web.yaml", result{0, "", ""}},
		{"check misses its target", "check --name typo web.yaml", result{2, "", "no workload matches"}},
		{"a Node that no server has", "explain --nodes node-bad-effect.yaml web.yaml", result{2, "", `did you mean "NoSchedule"?`}},
		{"a Node twice", "explain --nodes twice.yaml web.yaml", result{2, "", "twice.yaml:4:1: Node n1: it is given twice"}},
		{"a Node in two files", "explain --nodes gpu-node.yaml --nodes gpu-node.yaml web.yaml", result{2, "", "given twice"}},

		{"a template inherits", "explain --nodes gpu-node.yaml wf-inherit.yaml", result{0, "spec.templates[0]: 1 of 1", ""}},
		{"no scheduler", "explain --nodes nodename-deployment-nodes.yaml nodename-deployment.yaml", result{1, "0 of 1 node eligible\n  It is bound to n1.\n  It would be evicted at once", ""}},
		{"finished Pods", "explain --nodes gpu-node.yaml finished.yaml", result{0, "", "[finished]"}},
		{"what is not considered", "explain --nodes gpu-node.yaml spread.yaml", result{1, "its pod anti-affinity and topology spread, which may rule out more nodes.\n  The scheduler says: 0/1 nodes are available\n", ""}},
		{"explain takes a target", "explain --nodes nodename-deployment-nodes.yaml --name web nodename-deployment.yaml web.yaml", result{0, "Deployment web", ""}},
		{"a variable for the seconds", "add -t b flux-seconds.yaml", result{0, "tolerationSeconds: ${secs:=300}\n      - key: \"b\"", ""}},
		{"variables in check", "check flux-vars.yaml", result{0, `"${pool}" is filled in later, so it cannot be judged here [variable]`, ""}},
		{"a variable for the whole list", "add -t a variable.yaml", result{2, "", "filled in later"}},
		{"a doubled spec", "check eck-double-spec.yaml", result{0, "is doubled, so this is probably ignored, and belongs at spec.podTemplate.spec", ""}},
		{"a diff of UTF-16", "add -t a --diff utf16.yaml", result{2, "", "UTF-16"}},
		{"JSON that is no YAML", "add -t a pair.json web.yaml", result{2, "", "cannot be part of a YAML stream"}},
		{"values need a path", "add -t a values.yaml", result{2, "", "give --chart or --path"}},
		{"the top level", "add -t a --path . values.yaml", result{0, "replicaCount: 1\ntolerations:\n", ""}},
		{"missing keys", "add -t a --path a.b values.yaml", result{0, "replicaCount: 1\na:\n  b:\n    tolerations:\n", ""}},
		{"merging at the top level", "patch --format helm -t b --path . -f tolerations.json", result{2, "", "no workload matches"}},
		{"a manifest has no such top level", "add -t a --path . web.yaml", result{2, "", "no workload matches"}},
		{"the version", "--version", result{0, "tolerate version ", ""}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerate("", c.line).require(t, c.want) })
	}
}

func TestValuesFiles(t *testing.T) {
	const added = "tolerations:\n- key: \"a\"\n  operator: Exists\n"
	for before, want := range map[string]string{
		"":                                 added,
		"# none yet\n":                     "# none yet\n" + added,
		"kind: DaemonSet\nimage: a\n":      "kind: DaemonSet\nimage: a\n" + added,
		"tolerations: [] # for us\na: 1\n": "tolerations: # for us\n- key: \"a\"\n  operator: Exists\na: 1\n",
	} {
		t.Run(before, func(t *testing.T) {
			inFolder(t, map[string]string{"values.yaml": before})
			require.Equal(t, result{stdout: added}, tolerate("", "patch --format helm -t a --path . -f values.yaml"))
			require.Equal(t, result{}, tolerate("", "add -t a --path . -i values.yaml"))
			require.Equal(t, want, read(t, "values.yaml"))
		})
	}
}

// inForce returns the placement that each template of a manifest runs with.
func inForce(t *testing.T, text string, path ...string) patch.Placement {
	for obj, err := range patch.Objects(strings.NewReader(text)) {
		require.NoError(t, err)
		p, err := patch.Read(obj, &patch.Options{Path: path})
		require.NoError(t, err)
		return p
	}
	panic("no object")
}

func TestNothingInheritedIsHidden(t *testing.T) {
	amongFaults(t, nil)
	out := tolerate("", "add --node-affinity pool=a wf-anti.yaml").stdout
	require.True(t, strings.HasSuffix(out, "    serviceAccountName: sa\n"), "the task goes on inheriting")
	require.NotNil(t, inForce(t, out, "spec", "taskRunSpecs", "0", "podTemplate").NodeAffinity)

	const task = "--kind PipelineRun --path spec.taskRunSpecs[0].podTemplate"
	out = tolerate("", "add --node-affinity pool=a "+task+" wf-anti.yaml").stdout
	require.Equal(t, 2, strings.Count(out, "podAntiAffinity"), "the task alone gets a copy")

	require.Equal(t, 2, strings.Count(tolerate("", "add --node-affinity pool=a wf-affinity.yaml").stdout, `"pool"`))

	out = tolerate("", "add -t * wf-inline.yaml").stdout
	require.Equal(t, "gpu,*",
		inForce(t, out, "spec", "templates", "0", "dag", "tasks", "0", "inline").Tolerations.String())

	out = tolerate("", "add -t b --kind Workflow --path spec.templates[0] wf-inherit.yaml").stdout
	require.Equal(t, "gpu,b", inForce(t, out, "spec", "templates", "0").Tolerations.String())
	require.Equal(t, "gpu", inForce(t, out, "spec").Tolerations.String())
}

func TestKlusterletConfigKeepsWhatIsInForce(t *testing.T) {
	amongFaults(t, nil)
	got := tolerate("", "ocm -t a=b:NoSchedule --node-selector x=y -n hub acm.yaml cma.yaml")
	require.Contains(t, got.stdout,
		`{"spec":{"nodePlacement":{"tolerations":[{"key":"old","operator":"Exists"},{"key":"a",`)
	require.NotContains(t, got.stderr, "__reserved")
	require.NotContains(t, got.stderr, "place that too")
}

func TestFixLinesWork(t *testing.T) {
	other := strings.Replace(whole, "{name: app}", "{name: other}", 1)
	amongFaults(t, map[string]string{"it's here.yaml": whole + "      nodeSelector: {pool: web}\n---\n" + other})
	const fix = "add -t gpu=:NoSchedule --node-selector pool=gpu --kind Deployment --name app -i "

	got := tolerate("", "explain --nodes gpu-node.yaml --name app it's~here.yaml")
	require.Contains(t, got.stdout, "fix: tolerate "+fix+`'it'\''s here.yaml'`+"\n")

	require.Zero(t, tolerate("", fix+"it's~here.yaml").status)
	require.Zero(t, tolerate("", "explain --nodes gpu-node.yaml --name app it's~here.yaml").status)
}

func TestPlacementsAreReadBack(t *testing.T) {
	amongFaults(t, map[string]string{
		"odd.yaml": "kind: Node\nmetadata: {labels: {tolerations: x}}\nspec: {taints: [{key: a, effect: NoSchedule}]}",
	})
	for name, text := range map[string]string{
		"a label called tolerations": tolerate("", "pin --nodes odd.yaml --pool tolerations=x").stdout,
		"a pasted spec":              "    spec:\n      newField: 1\n      tolerations: [{key: a}]\n      nodeSelector: {tolerations: x}\n",
		"a whole manifest":           whole + "      tolerations: [{key: a}]\n      nodeSelector: {tolerations: x}\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := tolerate(text, "patch --format merge --kind Pod --placement -")
			require.Contains(t, got.stdout, `{"spec":{"tolerations":[{"key":"a"`)
			require.Contains(t, got.stdout, `"nodeSelector":{"tolerations":"x"}`)
		})
	}
}

func TestNamesCannotForgeLines(t *testing.T) {
	amongFaults(t, nil)
	for _, line := range []string{"check", "explain --nodes gpu-node.yaml", "add -t a --check", "add -t a --name other"} {
		t.Run(line, func(t *testing.T) {
			got := tolerate("", line+" control-chars.yaml")
			require.NotEmpty(t, got.stdout+got.stderr)
			require.NotContains(t, got.stdout+got.stderr, "\x1b")
			require.NotContains(t, got.stdout+got.stderr, "\nforged")
		})
	}
}

func TestAThousandWarningsTakeOneLine(t *testing.T) {
	daemonSets := strings.ReplaceAll(string(law.Deployments(1000)), "Deployment", "DaemonSet")
	got := tolerate(daemonSets, "add --node-selector a=b --check")
	require.Equal(t, 1, strings.Count(got.stderr, "\n"))
	require.Contains(t, got.stderr, "DaemonSet production/service-0: its pods will leave")
	require.Contains(t, got.stderr, "and 979 more")
}

// endless counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(b []byte) (int, error) {
	e.read += len(b)
	return copy(b, bytes.Repeat([]byte("a"), len(b))), nil
}

func TestLimitsAreQuick(t *testing.T) {
	for _, args := range [][]string{{"parse"}, {"patch", "--format", "helm", "--placement", "-"}} {
		var in endless
		var stderr bytes.Buffer
		require.Equal(t, 2, run(args, &in, io.Discard, &stderr))
		require.Contains(t, stderr.String(), "1 MiB")
		require.Less(t, in.read, 2<<20)
	}
	preferred := "nodeAffinity:\n  preferredDuringSchedulingIgnoredDuringExecution:\n" +
		strings.Repeat("  - {weight: 1}\n", 10_001)
	tolerate(preferred, "patch --format helm --placement -").require(t, result{2, "", "10,000"})
	for _, list := range []string{"kind: ConfigMap\ndata: [%s1]\n", `{"kind": "ConfigMap", "data": [%s1]}`} {
		tolerate(fmt.Sprintf(list, strings.Repeat("1,", 1_100_000)), "add -t a").
			require(t, result{2, "", "1,000,000 values"})
	}
	text := "kind: ConfigMap\ndata:\n  csv: |\n    " + strings.Repeat("1,", 1_100_000) + "\n"
	require.True(t, tolerate(text, "add -t a").stdout == text, "commas in text are no values")
}
