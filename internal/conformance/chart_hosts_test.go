package conformance

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
)

// chartHost is a file with values for the chart in testdata/shop.
type chartHost struct {
	path, text string
	chart      string
	build      func(f folder) string // returns what the real programs make of it
}

// chartHosts returns each sort of file that can hold some values.
func chartHosts(values string) []chartHost {
	var hosts []chartHost
	for i, text := range hostsFor(values) {
		hosts = append(hosts, chartHost{path: "host.yaml", text: text, chart: "chart", build: func(f folder) string {
			values := f.read("host.yaml")
			if i > 0 {
				values = valuesIn(f, values)
			}
			return f.pipe(values, "helm", "template", "shop", "chart", "-f", "-")
		}})
	}

	umbrella := "# ours\n"
	kustomization := "helmGlobals: {chartHome: .}\nhelmCharts:\n- name: chart # ours\n  releaseName: shop\n"
	if values != "" {
		umbrella += "shop:\n" + indented(values, 2)
		kustomization += "  valuesInline:\n" + indented(values, 4)
	}

	return append(hosts,
		chartHost{path: "umbrella/values.yaml", text: umbrella, chart: "umbrella", build: func(f folder) string {
			return f.run("helm template shop umbrella")
		}},
		chartHost{path: "kustomization.yaml", text: kustomization, chart: "chart", build: func(f folder) string {
			return f.run("kustomize build --enable-helm .")
		}},
	)
}

func objectsByName(t testing.TB, manifests string) map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	for obj, err := range patch.Objects(strings.NewReader(manifests)) {
		require.NoError(t, err)
		objects[obj.GetName()] = obj
	}
	return objects
}

// Law 16: add changes what the host builds, and remove then gives the same bytes back.
func FuzzChartUndo(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 16))
		pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		values := pick(
			"",
			"global:\n  tolerations: [{key: everyone, operator: Exists}] # why\n  nodeSelector: {os: a}\n",
		) +
			pick(
				"",
				"tolerations:\n- key: own\n  value: \"010\"\n",
				"nodeSelector: {disk: ssd}\n",
				"tolerations:\n- {key: CriticalAddonsOnly, operator: Exists} # as the chart has it\n",
			) +
			pick(
				"",
				"workers:\n  mail:\n    tolerations: [{key: mail, operator: Exists}]\n",
			) +
			pick(
				"",
				"cache:\n  tolerations: |\n    # theirs\n    - key: cache\n      operator: Exists\n",
			)

		hosts := chartHosts(values)
		host := hosts[seed%uint64(len(hosts))]
		dir := withChart(t, map[string]string{
			host.path:             host.text,
			"umbrella/Chart.yaml": "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: shop, version: 1.0.0}]}",
		})
		require.NoError(t, os.CopyFS(filepath.Join(dir.dir, "umbrella/charts/shop"), os.DirFS("testdata/shop")))

		p := must(
			patch.ParsePlacement([]byte("tolerations: pool=010:NoSchedule\n" + pick("", "nodeSelector: pool=010"))),
		)
		if r.IntN(3) == 0 {
			p.NodeAffinity = nodeselector.MustParse("zone=a").Requirements().Affinity()
		}
		dir.write("placement.json", string(must(json.Marshal(p))))

		name := pick("", "", "", "mail", "report", "cache", "migrate")
		flags := " --placement placement.json --release shop --chart " + host.chart + " -i " + host.path
		if name != "" {
			flags += " --name " + name
		}

		want := objectsByName(t, host.build(dir))
		for _, obj := range want {
			if obj.GetName() == name || name == "" && obj.GetName() != "smoke" {
				must(patch.EditObject(obj, patch.Add(p), nil))
			}
		}

		dir.run("tolerate add" + flags)
		added := dir.read(host.path)
		require.Equal(t, want, objectsByName(t, host.build(dir)), added)

		dir.run("tolerate remove" + flags)
		require.Equal(t, host.text, dir.read(host.path), added)
	})
}

func TestChartsThatHideSomething(t *testing.T) {
	const (
		app = application + "    chart: web\n"
		// library is a chart that lets its users' defaultPodOptions hide those of its subchart.
		library = `mkdir -p app/templates app/charts/common
echo '{apiVersion: v2, name: app, version: 1.0.0}' > app/Chart.yaml
echo '{apiVersion: v2, name: common, version: 1.0.0, type: library}' > app/charts/common/Chart.yaml
echo 'defaultPodOptions: {tolerations: []}' > app/charts/common/values.yaml
printf 'apiVersion: v1\nkind: Pod\nspec: {{ (merge (deepCopy .Values) .Values.common).defaultPodOptions | toJson }}' > app/templates/pod.yaml
`
	)
	files := map[string]string{
		"v.yaml":         "",
		"namespace.yaml": app + "    helm: {namespace: own, kubeVersion: 1.29.0, apiVersions: [a.io/v1]}\n",
		"no-schema.yaml": app + "    helm: {skipSchemaValidation: true}\n",
		"flux.yaml":      helmRelease + "  upgrade: {disableSchemaValidation: true}\n",
		"k/kustomization.yaml": "helmCharts:\n- {name: web, releaseName: a}\n" +
			"- {name: web, releaseName: b, valuesMerge: merge}\n",
	}

	for _, c := range []struct {
		name, script string
		status       int
		says         string
	}{
		{"an operator's setting", "tolerate add -t a --chart operator v.yaml", 0, "csi.pluginTolerations (in ConfigMap op)"},
		{"the chart's own CRD", "tolerate add -t a --chart crds v.yaml", 0, "op.tolerations: Cache c"},
		{"an unknown kind", "rm -r crds/crds; tolerate add -t a --chart crds v.yaml", 0, "not known: Cache.x.io"},
		{"an API that it asks about", "tolerate add -t a --chart capabilities v.yaml", 0, "mon.tolerations: Deployment exporter"},
		{"the same in an archive", "helm package capabilities; tolerate add -t a --chart caps-0.1.0.tgz v.yaml", 0, "2 of 2"},
		{"an upgrade that fails", "tolerate add -t a --chart upgrade v.yaml", 0, "give the live password"},
		{"a key that adds a workload", "tolerate add -t a --chart switch v.yaml", 1, "would also add DaemonSet prepull"},
		{"a key that changes a ConfigMap", "tolerate add -t a --chart configmap --name web v.yaml", 0, "also changes ConfigMap workers"},
		{"a library chart", library + "tolerate add -t a --chart app v.yaml", 0, "\n  defaultPodOptions.tolerations: Pod"},
		{"a label that the schema allows", "tolerate add --node-selector pool=a --chart schema v.yaml", 0, "1 of 1"},
		{"a label that it does not", "tolerate add --node-selector zone=a --chart schema v.yaml", 1, "nodeSelector makes the chart fail"},
		{"Argo CD without the schema", "tolerate add --node-selector zone=a --chart schema no-schema.yaml", 0, "1 of 1"},
		{"Flux without the schema", "tolerate add --node-selector zone=a --chart schema flux.yaml", 0, "1 of 1"},
		{"an older Kubernetes", "tolerate add -t a --chart kubeversion v.yaml", 0, "1 of 1"},
		{
			"a release's own settings",
			`echo '{{ fail (print .Release.Namespace .Capabilities.KubeVersion.Version (.Capabilities.APIVersions.Has "a.io/v1")) }}' > web/templates/x.yaml
			tolerate add -t a --chart web namespace.yaml`,
			2, "ownv1.29.0true",
		},
		{"a key that breaks the template", "tolerate add -t a --chart broken-key v.yaml", 1, "agent.tolerations was not written"},
		{"a long name", "tolerate add -t a --chart web long.yaml", 0, "1 of 1"},
		{"a map that is passed through", "tolerate add -t a --chart passthrough v.yaml", 0, "clusterSpec.placement.all.tolerations"},
		{"a null in an object", "tolerate remove --node-selector pool=old --chart web null-app.yaml", 0, "[dropped-null]"},
		{"a targetPath", "tolerate add --node-selector pool=infra --chart web targetpath.yaml", 0, "a targetPath overrides"},
		{"a null that kustomize drops", "tolerate remove --node-selector pool=old --chart web --release a k/kustomization.yaml", 1, "0 of 1"},
		{"inline values that lose", "tolerate add -t a --chart web --release b k/kustomization.yaml", 1, "0 of 1"},
		{"half of a change", "tolerate add -t a --node-selector pool=a --chart capabilities -i v.yaml || test ! -s v.yaml", 0, "none of the change"},
		{"a label of the chart's comes back", "for verb in add remove; do tolerate $verb --node-selector pool=a --chart web -i v.yaml; done; test ! -s v.yaml", 0, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			need(t, "helm")
			need(t, "tolerate")
			f := newFolder(t, files)
			require.NoError(t, os.CopyFS(f.dir, os.DirFS("testdata/charts")))

			_, stderr, status := f.try("", "sh", "-ec", c.script)

			require.Equal(t, c.status, status, stderr)
			require.Contains(t, stderr, c.says)
		})
	}
}
