package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/internal/testkit/law"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch/helm"
)

// appChart has a Deployment, and under the alias "cache" a subchart with another.
var appChart = map[string]string{
	"app/Chart.yaml":               "name: app\ndependencies: [{name: redis, alias: cache}]\n",
	"app/values.yaml":              "tolerations: []\n",
	"app/charts/redis/Chart.yaml":  "name: redis\n",
	"app/charts/redis/values.yaml": "pod: {tolerations: []}\n",
}

// renderApp does what Helm would with the templates of appChart.
func renderApp(_ string, text []byte, _ helm.Release) ([]byte, error) {
	type pod struct{ Tolerations json.RawMessage }
	var values struct {
		Tolerations json.RawMessage
		Cache       struct{ Pod pod }
		Job         bool // adds a workload that reads no value
		Off         bool // renders nothing
	}
	if err := yaml.Unmarshal(text, &values); err != nil || values.Off {
		return nil, err
	}

	var out []byte
	deploy := func(name string, tolerations json.RawMessage) {
		head := strings.Replace(whole, "name: app", "name: "+name, 1)
		out = fmt.Appendf(out, "---\n%s      tolerations: %s\n", head, tolerations)
	}
	deploy("web", values.Tolerations)
	deploy("cache", values.Cache.Pod.Tolerations)
	if values.Job {
		deploy("job", nil)
	}
	return out, nil
}

// amongCharts works in a folder with appChart, both unpacked and as app.tgz, and with some more files.
func amongCharts(t *testing.T, more map[string]string) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	for name, text := range appChart {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))}))
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(w.Close(), zipped.Close()))

	files := maps.Clone(appChart)
	files["app.tgz"] = archive.String()
	maps.Copy(files, more)
	inFolder(t, files)
}

func tolerateChart(line string) result {
	return tolerateWith(func(a *app) { a.renderChart = renderApp }, "", line)
}

const (
	tolerateA  = "tolerations:\n- key: \"a\"\n  operator: Exists\n"
	bothPlaced = "2 of 2 workloads placed"
)

func TestChart(t *testing.T) {
	amongCharts(t, map[string]string{
		"empty.yaml":            "",
		"placed.yaml":           tolerateA,
		"job.yaml":              "job: true\n",
		"off.yaml":              "\"off\": true\n",
		"tab.yaml":              "a:\n\tb: c\n",
		"utf16.yaml":            law.WaysToSave()["UTF-16BE"]("a: 1\n"),
		"one/release.yaml":      helmRelease,
		"two.yaml":              helmRelease + "---\n" + otherRelease,
		"odd/Chart.yaml":        "name: odd\n",
		"odd/values.yaml":       "tolerations: []\n",
		"odd/requirements.yaml": "a: [\n",
	})

	for _, c := range []struct {
		name, line string
		want       result
	}{
		{"a folder", "add -t a --chart app empty.yaml", result{0, tolerateA, bothPlaced}},
		{"an archive", "add -t a --chart app.tgz empty.yaml", result{0, tolerateA, bothPlaced}},
		{"an alias", "add -t a --chart app --name cache empty.yaml", result{0, "cache:\n  pod:\n    tolerations:\n", "1 of 1 workloads placed\n  cache.pod.tolerations: Deployment cache\n"}},
		{"standard input", "add -t a --chart app", result{0, tolerateA, bothPlaced}},
		{"remove", "remove -t a --chart app --diff placed.yaml", result{0, "-- key: \"a\"\n", "2 of 2 workloads are now without the placement"}},
		{"nothing to remove", "remove -t b --chart app placed.yaml", result{0, tolerateA, "nothing was removed"}},
		{"--check with a change", "add -t a --chart app --check empty.yaml", result{1, "empty.yaml: Deployment web would change", bothPlaced}},
		{"--check without", "add -t a --chart app --name web --check placed.yaml", result{0, "", "1 of 1 workloads placed"}},
		{"a workload that no key reaches", "add -t a --chart app job.yaml", result{1, tolerateA, "2 of 3 workloads placed"}},
		{"a release in a folder", "add -t a --chart app one", result{0, "  values:\n", bothPlaced}},
		{"a release by --release", "add -t a --chart app --release other two.yaml", result{0, "  values:\n", bothPlaced}},
		{"a release by --name", "add -t a --chart app --name other two.yaml", result{0, "  values:\n", "--name picks the release"}},
		{"broken metadata", "add -t a --chart odd --name web empty.yaml", result{0, tolerateA, "odd/requirements.yaml:2:1: invalid YAML"}},

		{"several releases", "add -t a --chart app two.yaml", result{2, "", "(--release)"}},
		{"a --name that is no release's", "add -t a --chart app --name web two.yaml", result{2, "", "(--release)"}},
		{"a folder without a release", "add -t a --chart app app", result{2, "", "app: the folder has no HelmRelease"}},
		{"two files", "add -t a --chart app empty.yaml job.yaml", result{2, "", "--chart takes one file"}},
		{"--release alone", "add -t a --release app empty.yaml", result{2, "", "--release needs --chart"}},
		{"a missing chart", "add -t a --chart repo/app empty.yaml", result{2, "", `from "helm pull"`}},
		{"a folder that is no chart", "add -t a --chart one empty.yaml", result{2, "", "one: this is not a chart"}},
		{"a file that is no chart", "add -t a --chart job.yaml empty.yaml", result{2, "", "job.yaml: this is not a chart's archive"}},
		{"missing values", "add -t a --chart app gone.yaml", result{2, "", "gone.yaml: no such file"}},
		{"broken values", "add -t a --chart app tab.yaml", result{2, "", "tab.yaml:2:1"}},
		{"a bad target", "add -t a --chart app --path a..b empty.yaml", result{2, "", "empty step"}},
		{"a target that matches nothing", "add -t a --chart app --name typo empty.yaml", result{2, "", "no workload matches"}},
		{"nothing rendered", "add -t a --chart app off.yaml", result{2, "", "the chart renders no workload"}},
		{"no diff to be had", "add -t a --chart app --diff utf16.yaml", result{2, "", "UTF-16"}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerateChart(c.line).require(t, c.want) })
	}
}

func TestChartInPlace(t *testing.T) {
	amongCharts(t, map[string]string{"values.yaml": "# ours\n"})

	tolerateChart("add -t a --chart app --name web -i values.yaml").require(t, result{0, "", "1 of 1"})

	require.Equal(t, "# ours\n"+tolerateA, read(t, "values.yaml"))
}

func TestTheValuesAreNotBlamedForHelm(t *testing.T) {
	amongCharts(t, map[string]string{"values.yaml": ""})
	t.Setenv("PATH", t.TempDir())

	got := tolerate("", "add -t a --chart app values.yaml")

	got.require(t, result{2, "", "--chart needs Helm"})
	require.NotContains(t, got.stderr, "values.yaml")
}
