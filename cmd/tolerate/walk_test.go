package main

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
)

const bad = whole + "      tolerations: [{key: a, value: b, effect: Never}]\n"

func TestCheckSurvivesARepository(t *testing.T) {
	inFolder(t, map[string]string{
		"r/a/broken.yaml":            "note: '{{ text }}'\nlist: [\n",
		"r/chart/templates/go.yaml":  "{{- if .Values.on }}\nkind: Pod\n{{- end }}\n",
		"r/chart/templates/in.yaml":  "kind: Pod\nmetadata:\n  name: \"{{ include \"name\" . }}\"\n",
		"r/chart/templates/ok.yaml":  "kind: Pod\nspec:\n  nodeSelector: {pool: \"{{ .Values.pool }}\"}\n",
		"r/roles/jinja.yml":          "kind: Pod\n{% if on %}\nspec: {}\n{% endif %}\n",
		"r/test/fixtures/wrong.yaml": bad,
		"r/z.yaml":                   bad,
	})
	got := tolerate("", "check --exclude test/** r")
	require.Equal(t, 2, got.status)
	require.Regexp(t, `^r/z.yaml:8:\d+: error: .*\n$`, got.stdout)
	require.Regexp(t, `^tolerate: r/a/broken.yaml:\d+:\d+: invalid YAML.*\n`+
		`tolerate: handled 1 file and 1 workload; not handled: 1 excluded path, 4 templates, 1 unreadable file\n$`, got.stderr)

	require.Equal(t, 1, tolerate("", "check --exclude **/broken.yaml r").status)
	tolerate("", "check r/chart/templates/go.yaml r/z.yaml").require(t, result{2, "r/z.yaml:", "Go-template"})
	tolerate("", "check --exclude broken.yaml r/chart").require(t, result{0, "", "matches no path"})
	tolerate("", "add -t a -i r").require(t, result{2, "", "broken.yaml"})
	require.Equal(t, bad, read(t, "r/z.yaml"))
}

func TestPatchFilesAreLeftToTheirBase(t *testing.T) {
	const head = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec:\n"
	fragments := map[string]string{
		"r/overlay/replicas.yaml":   head + "  replicas: 3\n",
		"r/overlay/resources.yaml":  head + "  template: {spec: {containers: [{name: c, resources: {}}]}}\n",
		"r/overlay/image.yaml":      whole,
		"r/overlay/prometheus.yaml": "apiVersion: monitoring.coreos.com/v1\nkind: Prometheus\nmetadata: {name: p}\nspec: {replicas: 2}\n",
	}
	files := map[string]string{
		"r/base/app.yaml":              whole,
		"r/overlay/kustomization.yaml": "resources: [../base]\npatches: [{path: image.yaml}]\npatchesStrategicMerge: [prometheus.yaml]\n",
		"r/overlay/own.yaml":           head + "  template: {spec: {tolerations: [{key: own}]}}\n",
	}
	maps.Copy(files, fragments)
	inFolder(t, files)

	got := tolerate("", "add -t a -i r")
	got.require(t, result{0, "", "r/overlay/image.yaml:6:5: warning: Deployment app: looks like a kustomize patch"})
	require.Contains(t, got.stderr, "not handled: 4 patch files")
	for name, text := range fragments {
		require.Equal(t, text, read(t, name))
	}
	require.Contains(t, read(t, "r/base/app.yaml"), `"a"`)
	require.Contains(t, read(t, "r/overlay/own.yaml"), `[{key: own}, {key: "a"`)

	require.Zero(t, tolerate("", "remove -t a,own= -i r").status)
	require.Contains(t, read(t, "r/overlay/own.yaml"), "tolerations: []",
		"deleting it would let the base's list back in")

	require.Equal(t, result{}, tolerate("", "add -t a -i r/overlay/replicas.yaml"))
	require.Contains(t, read(t, "r/overlay/replicas.yaml"), `"a"`)
}

func TestAWalkCreatesNoPath(t *testing.T) {
	inFolder(t, map[string]string{"r/Chart.yaml": "name: a\n", "r/values.yaml": "tolerations: []\n"})
	tolerate("", "add -t a --path . --check r").require(t, result{1, "r/values.yaml", "1 workload"})
	tolerate("", "add -t a --path controller --check r").require(t, result{2, "", "no workload matches"})
	tolerate("", "add -t a --check r").require(t, result{2, "", "give the path . (--path)"})
}
