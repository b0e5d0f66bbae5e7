package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch/helm"
)

func TestWhatTheFilesAroundAHostSay(t *testing.T) {
	application := func(sources string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  sources: [" + sources + "]\n"
	}
	amongCharts(t, map[string]string{
		".git/HEAD":               "",
		"kustomization.yaml":      "namePrefix: a\n",
		"both/Chart.yaml":         "name: both\n",
		"both/values.yaml":        "",
		"both/prod.yaml":          "",
		"both/kustomization.yaml": "helmCharts: [{name: app}]\n",
		"plain/pod.yaml":          "",
		"helmfile.yaml":           "",
		"argo/chart.yaml":         application("{path: app}"),
		"argo/both.yaml":          application("{path: both}"),
		"argo/says-helm.yaml":     application("{path: both, helm: {}}"),
		"argo/plain.yaml":         application("{path: plain}"),
		"argo/root.yaml":          application("{path: .}"),
		"argo/elsewhere.yaml":     application("{path: gone}"),
		"argo/two.yaml":           application("{path: plain}, {path: gone/app}"),
		"argo/second.yaml":        helmRelease + "---\n" + application("{path: plain}"),
	})

	for _, c := range []struct {
		file string
		want result
	}{
		{"both/kustomization.yaml", result{0, "valuesInline", bothPlaced}},
		{"both/prod.yaml", result{0, tolerateA, bothPlaced}},
		{"argo/chart.yaml", result{0, "valuesObject", bothPlaced}},
		{"argo/says-helm.yaml", result{0, "valuesObject", bothPlaced}},
		{"argo/elsewhere.yaml", result{0, "valuesObject", "path gone was not found"}},
		{"argo/two.yaml", result{0, "valuesObject", "path gone/app was not found"}},

		{"kustomization.yaml", result{2, "", "without helmCharts"}},
		{"both/Chart.yaml", result{2, "", "describes a chart"}},
		{"helmfile.yaml", result{2, "", "this is a helmfile"}},
		{"both/values.yaml", result{2, "", "give its folder, as in --chart both"}},
		{"argo/both.yaml", result{2, "", "both is a kustomization"}},
		{"argo/root.yaml", result{2, "", ". is a kustomization"}},
		{"argo/plain.yaml", result{2, "", "plain has no Chart.yaml"}},
		{"argo/second.yaml --release Application/a", result{2, "", "plain has no Chart.yaml"}},
	} {
		t.Run(c.file, func(t *testing.T) { tolerateChart("add -t a --chart app "+c.file).require(t, c.want) })
	}
}

func TestAChartsOwnValuesAreToldByTheirPath(t *testing.T) {
	amongCharts(t, map[string]string{"values.yaml": appChart["app/values.yaml"]})

	for file, want := range map[string]bool{"./app/values.yaml": true, "values.yaml": false} {
		render := func(path string, values []byte, release helm.Release) ([]byte, error) {
			require.Equal(t, want, release.OwnValues, file)
			return renderApp(path, values, release)
		}

		got := tolerateWith(func(a *app) { a.renderChart = render }, "", "add -t a --chart app "+file)

		got.require(t, result{0, tolerateA, bothPlaced})
	}
}

func TestHowFarAPathIsLookedForAbove(t *testing.T) {
	inFolder(t, map[string]string{
		"out/a": "", "repo/.git/HEAD": "", "repo/in/a": "", "repo/x/in/a": "", "repo/file": "",
	})

	for _, c := range []struct{ name, from, path, want string }{
		{"the nearest", "repo/x", "in", "repo/x/in"},
		{"further up", "repo/x", "x", "repo/x"},
		{"the root", "repo/x", ".", "repo"},
		{"above the root", "repo/x", "out", ""},
		{"a file", "repo/x", "file", ""},
		{"no repository", "out", ".", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			found, ok := findAbove(c.from, c.path)

			require.Equal(t, c.want, found)
			require.Equal(t, c.want != "", ok)
		})
	}
}

func TestWhatAnEditOfValuesSays(t *testing.T) {
	amongCharts(t, map[string]string{"job.yaml": "job: true\n", "empty.yaml": ""})

	for _, c := range []struct{ name, line, want string }{
		{"a selector is added", "add --node-selector a=b --chart app empty.yaml", "0 of 2 workloads placed"},
		{"an affinity is added", "add --node-affinity a=b --chart app empty.yaml", "0 of 2 workloads placed"},
		{"a selector is removed", "remove --node-selector a=b --chart app job.yaml", "nothing was removed"},
	} {
		t.Run(c.name, func(t *testing.T) { require.Contains(t, tolerateChart(c.line).stderr, c.want) })
	}
}
