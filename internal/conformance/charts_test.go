package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"
)

func withChart(t testing.TB, files map[string]string) folder {
	need(t, "helm")
	f := newFolder(t, files)
	require.NoError(t, os.CopyFS(filepath.Join(f.dir, "chart"), os.DirFS("testdata/shop")))
	return f
}

// rendered returns the objects that Helm makes, by name.
func (f folder) rendered(values string) map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	for obj, err := range patch.Objects(strings.NewReader(f.pipe(values, "helm", "template", "shop", "chart", "-f", "-"))) {
		require.NoError(f, err)
		objects[obj.GetName()] = obj
	}
	return objects
}

// valuesIn returns what Flux or Argo CD would give to Helm.
func valuesIn(t testing.TB, host string) string {
	obj := decode(t, host)
	for _, path := range []string{"spec.values", "spec.source.helm.valuesObject", "spec.source.helm.values"} {
		switch values := fieldAt(obj.Object, strings.Split(path, ".")...).(type) {
		case string:
			return values
		case map[string]any:
			return string(must(json.Marshal(values)))
		}
	}
	return ""
}

const (
	helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop} # ours
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: shop}
`
	application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop} # ours
spec:
  project: default
  destination: {name: in-cluster, namespace: default}
  source:
    repoURL: https://example.com/shop
`
)

func indented(text string, by int) string {
	return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(text, strings.Repeat(" ", by)+"$1")
}

// hostsFor returns each kind of file that holds some values, the values file first.
func hostsFor(values string) []string {
	chart := application + "    chart: shop\n    targetRevision: 1.0.0\n"
	if values == "" {
		return []string{"", helmRelease, chart, chart + "    helm:\n      values: \"\"\n"}
	}
	return []string{
		values,
		helmRelease + "  values:\n" + indented(values, 4),
		chart + "    helm:\n      valuesObject:\n" + indented(values, 8),
		chart + "    helm:\n      values: |-\n" + indented(values, 11),
	}
}

// Law 11: after --chart, Helm's output has the change and has lost nothing, and a second run changes no byte.
func FuzzChart(f *testing.F) {
	for seed := range uint64(32) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 11))
		pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		values := pick(
			"",
			"global:\n  tolerations: [{key: everyone, operator: Exists}] # why\n  nodeSelector: {os: a}\n",
		) +
			pick(
				"",
				"tolerations:\n- key: own\n  value: \"010\"\n",
				"nodeSelector: {kubernetes.io/os: null}\n",
			) +
			pick(
				"",
				"workers:\n  mail:\n    tolerations: [{key: mail, operator: Exists}]\n    nodeSelector: {pool: old}\n",
			)
		kind := int(seed % 4)
		host := hostsFor(values)[kind]
		dir := withChart(t, map[string]string{"host.yaml": host})
		p := must(
			patch.ParsePlacement([]byte("tolerations: pool=010:NoSchedule\n" + pick("", "nodeSelector: pool=010"))),
		)
		if r.IntN(3) == 0 {
			p.NodeAffinity = nodeselector.MustParse("zone=a").Requirements().Affinity()
		}
		dir.write("placement.json", string(must(json.Marshal(p))))
		name := pick("", "", "mail", "report", "cache", "migrate")
		line := "tolerate add --placement placement.json --chart chart --release shop -i host.yaml"
		if name != "" {
			line += " --name " + name
		}
		dir.run(line)
		edited := dir.read("host.yaml")

		want := dir.rendered(values)
		for _, obj := range want {
			if obj.GetName() == name || name == "" && obj.GetName() != "smoke" {
				must(patch.EditObject(obj, patch.Add(p), nil))
			}
		}
		if values = edited; kind > 0 {
			values = valuesIn(t, edited)
		}
		require.Equal(t, want, dir.rendered(values), edited)
		require.Equal(t, strings.Count(host, "#"), strings.Count(edited, "#"))
		dir.run(line)
		require.Equal(t, edited, dir.read("host.yaml"))
	})
}

func TestChartCommand(t *testing.T) {
	const schema = `{"type": "object", "additionalProperties": true, "properties": {"migrate": {"additionalProperties": false, "properties": {"resources": {}}}}}`
	for _, c := range []struct {
		name, script string
		status       int
		says         []string
		values       string // all of them, if they matter
	}{
		{"the fewest keys", "tolerate add -t a --chart chart -i v.yaml", 0, []string{"6 of 6 workloads placed", "global.tolerations: Deployment mail, Deployment report\n"}, ""},
		{"an archive", "helm package chart; tolerate add -t a --name cache --chart shop-1.0.0.tgz -i v.yaml", 0, []string{"1 of 1", "cache.tolerations"}, ""},
		{"a packed subchart", "helm package chart/charts/store -d chart/charts; rm -r chart/charts/store; tolerate add -t a --chart chart v.yaml", 0, []string{"cache.tolerations"}, ""},
		{"no key", "echo 'legacy: {enabled: true}' > v.yaml; tolerate add -t a --chart chart -i v.yaml", 1, []string{"6 of 7", "StatefulSet legacy: is not placed", "post-renderer"}, ""},
		{"a strict schema", "echo '" + schema + "' > chart/values.schema.json; tolerate add -t a --chart chart v.yaml", 1, []string{"5 of 6", "Job migrate: is not placed"}, ""},
		{"removing a default", "tolerate remove -t CriticalAddonsOnly --node-selector kubernetes.io/os=linux --chart chart -i v.yaml", 0, []string{"6 of 6"},
			"tolerations: []\nnodeSelector:\n  \"kubernetes.io/os\": null\n"},
		{"removing what a template has", "tolerate remove -t node.kubernetes.io/not-ready --chart chart -i v.yaml", 1, []string{"DaemonSet agent: keeps the placement"}, ""},
		{"removing would uncover a fallback", "tolerate remove -t migrations --chart chart -i v.yaml", 1, []string{"Job migrate: keeps the placement"}, ""},
		{"a chart that does not render", `echo '{{ fail "its own words" }}' > chart/templates/x.yaml; tolerate add -t a --chart chart v.yaml`, 2, []string{"its own words"}, ""},
		{"no Helm", `t=$(command -v tolerate); PATH=/nonexistent "$t" add -t a --chart chart v.yaml`, 2, []string{"needs Helm"}, ""},
		{"a chart that is not here", "tolerate add -t a --chart shop/shop v.yaml", 2, []string{"give a chart's folder"}, ""},
		{"a target that matches nothing", "tolerate add -t a --name smoke --chart chart v.yaml", 2, []string{"no workload matches"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			need(t, "tolerate")
			f := withChart(t, map[string]string{"v.yaml": ""})
			_, stderr, status := f.try("", "sh", "-ec", c.script)
			require.Equal(t, c.status, status, stderr)
			for _, words := range c.says {
				require.Contains(t, stderr, words)
			}
			if c.values != "" {
				require.Equal(t, c.values, f.read("v.yaml"))
			}
		})
	}
}

// Each chart has one trap. POD starts a Pod, and needs its name and the fields of its spec.
func TestChartsWithTraps(t *testing.T) {
	const affinity = "--node-affinity zone"
	const named = `affinity: {{ .Values.affinity | default (dict "podAntiAffinity" (dict "x" .Release.Name)) | toJson }}`
	for _, c := range []struct {
		name, values, template, flags string
		status                        int
		says                          string
	}{
		{"a fallback with a name that is not known", "affinity: {}", "POD a}, spec: {" + named + "}}", affinity, 1, "release's name"},
		{"and with one that is", "affinity: {}", "POD a}, spec: {" + named + "}}", affinity + " --release prod", 0, `x: "prod"`},
		{"a field that gives way", "affinity: {}",
			"POD a}, spec: { {{ with .Values.affinity }}affinity: {{ toJson . }}{{ else }}topologySpreadConstraints: [{}]{{ end }} }}", affinity, 1, "would change more"},
		{"an unknown kind that is not picked", "tolerations: []",
			"POD a}, spec: {tolerations: {{ toJson .Values.tolerations }} }}\n---\n{apiVersion: a.io/v1, kind: Widget, spec: {{ toJson .Values }} }", "-t x --name a", 1, "also reaches Widget"},
		{"a workload for upgrades", "a: {tolerations: []}\nb: {tolerations: []}",
			"POD a}, spec: {{ toJson .Values.a }} }\n{{ if .Release.IsUpgrade }}POD upgrade}, spec: {{ toJson .Values.b }} }{{ end }}", "-t x", 0, "2 of 2"},
		{"a random name", "a: {tolerations: []}", "POD a{{ randAlpha 8 | lower }} }, spec: {{ toJson .Values.a }} }", "-t x", 0, "1 of 1"},
		{"keys in a list", "pods: [{name: a, tolerations: []}, {name: b, tolerations: []}]",
			"{{ range .Values.pods }}\nPOD {{ .name }} }, spec: {tolerations: {{ toJson .tolerations }} }}{{ end }}", "-t x --name b", 0, "pods.1.tolerations: Pod b"},
		{"one key that falls back on another's", "a: {tolerations: []}\nb: {tolerations: []}",
			"POD a}, spec: {{ toJson .Values.a }} }\nPOD b}, spec: {tolerations: {{ .Values.b.tolerations | default .Values.a.tolerations | toJson }} }}", "-t x --name a", 1, "also reaches Pod b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			need(t, "helm")
			f := newFolder(t, map[string]string{
				"c/Chart.yaml":  "{apiVersion: v2, name: c, version: 1.0.0}",
				"c/values.yaml": c.values,
				"c/templates/all.yaml": strings.ReplaceAll(
					c.template,
					"POD",
					"---\n# a comment keeps Helm from reading this as JSON\n{apiVersion: v1, kind: Pod, metadata: {name:",
				),
			})
			stdout, stderr, status := f.try("", strings.Fields("tolerate add --chart c "+c.flags)...)
			require.Equal(t, c.status, status, stderr)
			require.Contains(t, stdout+stderr, c.says)
			if status == 1 {
				require.Empty(t, stdout)
			}
		})
	}
}

func TestAChartTakesAHandfulOfRenders(t *testing.T) {
	f := withChart(t, nil)
	values := "workers:\n"
	for i := range 200 {
		values += fmt.Sprintf("  w%d: {tolerations: [{key: k%d, operator: Exists}], nodeSelector: {}}\n", i, i)
	}
	renders := 0
	chart := helm.Chart{Defaults: helm.Defaults{Values: []byte(f.read("chart/values.yaml"))}}
	chart.Render = func(values []byte, _ helm.Release) ([]byte, error) {
		renders++
		return []byte(f.pipe(string(values), "helm", "template", "chart", "-f", "-")), nil
	}
	scope := patch.Scope{Targets: []patch.Target{{Kind: "Deployment"}}}
	_, report, err := helm.Edit(
		[]byte(values),
		chart,
		patch.Add(patch.Placement{Tolerations: toleration.MustParseList("a")}),
		&helm.Options{Scope: scope},
	)
	require.NoError(t, err)
	require.Equal(t, 203, report.Placed)
	require.LessOrEqual(t, renders, 6)
}
