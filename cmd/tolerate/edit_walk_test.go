package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// textsBelow returns the files of the working folder.
func textsBelow(t *testing.T) map[string]string {
	texts := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		text, err := os.ReadFile(path)
		texts[path] = string(text)

		return err
	}))

	return texts
}

func fluxObject(group, kind, name, spec string) string {
	const form = "---\napiVersion: %s.toolkit.fluxcd.io/v1\nkind: %s\nmetadata: {name: %s}\nspec:\n  %s\n"

	return fmt.Sprintf(form, group, kind, name, spec)
}

func releaseOfChart(name, spec string) string {
	return fluxObject("helm", "HelmRelease", name, spec)
}

func applicationWith(source string) string {
	return "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n  source: " + source + "\n"
}

func buildOf(source, path string) string {
	return fluxObject("kustomize", "Kustomization", "apps",
		"sourceRef: {kind: GitRepository, name: "+source+"}\n  path: "+path)
}

// inRepository works beside a folder "repo", with a workload and some more files, and a folder "charts".
func inRepository(t *testing.T, more map[string]string) {
	files := map[string]string{
		"charts/app/Chart.yaml":               "name: app\nversion: 1.2.0\ndependencies: [{name: redis, alias: cache}]\n",
		"charts/app/values.yaml":              appChart["app/values.yaml"],
		"charts/app/charts/redis/Chart.yaml":  appChart["app/charts/redis/Chart.yaml"],
		"charts/app/charts/redis/values.yaml": appChart["app/charts/redis/values.yaml"],
		"charts/broken/Chart.yaml":            "name: broken\nversion: 1.0.0\n",
		"repo/apps/web.yaml":                  whole,
		"repo/.git/HEAD":                      "",
	}
	for name, text := range more {
		files["repo/"+name] = text
	}
	inFolder(t, files)
}

func tolerateRepository(line string) result {
	return tolerateWith(func(a *app) {
		a.renderChart = func(path string, values []byte, release helm.Release) ([]byte, error) {
			if strings.HasSuffix(path, "broken") {
				return nil, errors.New("no such template")
			}
			return renderApp(path, values, release)
		}
	}, "", line)
}

func TestEveryReleaseIsPlacedAndFreedInOneRun(t *testing.T) {
	inRepository(t, map[string]string{
		"two.yaml": releaseOfChart("one", "chart: {spec: {chart: app, version: 1.x}}") +
			releaseOfChart("two", "chartRef: {kind: OCIRepository, name: oci}") +
			releaseOfChart("three", "chartRef: {kind: HelmChart, name: packed}"),
		"sources.yaml": fluxObject(
			"source",
			"OCIRepository",
			"oci",
			"url: oci://example.com/app\n  ref: {tag: 1.2.0}",
		) +
			fluxObject("source", "HelmChart", "packed", "chart: app"),

		"far/sources.yaml":     fluxObject("source", "OCIRepository", "far", "url: oci://example.com/broken"),
		"argo.yaml":            applicationWith("\n    chart: app\n    targetRevision: 1.2.0"),
		"k/kustomization.yaml": "helmCharts:\n- name: app\n",
		"umbrella/Chart.yaml":  "name: umbrella\nversion: 0.0.0\n",
		"umbrella/values.yaml": "tolerations:\n- key: own\n",
		"umbrella.yaml":        applicationWith("{path: umbrella}"),
		"library/Chart.yaml":   "name: library\ntype: library\n",
		"local/Chart.yaml":     "name: local\n",
		"local/values.yaml":    "tolerations: []\n",
		"local.yaml": releaseOfChart(
			"local",
			"chart: {spec: {chart: ./local, sourceRef: {kind: GitRepository, name: flux-system}}}",
		),
		"clusters/builder.yaml": buildOf("flux-system", "./apps"),
	})
	before := textsBelow(t)

	got := tolerateRepository("add -t new --charts charts -i -o json repo")
	require.Contains(t, got.stderr, "with those of 7 releases")

	var report struct {
		Changed    []changedWorkload
		PassedOver []remark
	}
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report))
	for _, passed := range report.PassedOver {
		require.Equal(t, "no-key", passed.Code, passed)
	}

	var changed []string
	after := textsBelow(t)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if after[name] != before[name] {
			changed = append(changed, strings.TrimPrefix(name, "repo/"))
			require.True(
				t,
				slices.ContainsFunc(report.Changed, func(c changedWorkload) bool { return c.File == name }),
				name,
			)
		}
	}
	require.Equal(t, []string{
		"apps/web.yaml", "argo.yaml", "k/kustomization.yaml", "local.yaml", "two.yaml", "umbrella/values.yaml",
	}, changed)
	require.Equal(t, 6, strings.Count(after["repo/two.yaml"], `"new"`))

	tolerateRepository("add -t new --charts charts -i repo")
	require.Equal(t, after, textsBelow(t), "a second run")

	tolerateRepository("remove -t new --charts charts -i repo")
	require.Equal(t, before, textsBelow(t))
}

func TestAChartThatFailsKeepsEveryFileAsItWas(t *testing.T) {
	inRepository(t, map[string]string{
		"a.yaml": releaseOfChart("a", "chart: {spec: {chart: broken}}"),
		"b.yaml": releaseOfChart("b", "chart: {spec: {chart: app}}") +
			releaseOfChart("c", "chart: {spec: {chart: broken}}"),
	})
	before := textsBelow(t)

	got := tolerateRepository("add -t new --charts charts -i repo")

	got.require(t, result{2, "", "repo/a.yaml: HelmRelease a: "})
	require.Contains(t, got.stderr, "likewise c in repo/b.yaml")
	require.Equal(t, before, textsBelow(t))
}

func TestWhatAWalkNames(t *testing.T) {
	const charts = "--charts charts "
	remote := "[remote \"origin\"]\n\turl = git@example.com:us/fleet.git\n"
	gitAt := func(url string) string { return fluxObject("source", "GitRepository", "git", "url: "+url) }
	type files = map[string]string

	for _, c := range []struct {
		name  string
		files files
		flags string
		want  string // "" if nothing is named
	}{
		{"a build of this repository", files{"k.yaml": buildOf("flux-system", "./apps")}, "", ""},
		{"a build of its top", files{"k.yaml": buildOf("flux-system", "./")}, "", ""},
		{"a path that is not here", files{"k.yaml": buildOf("flux-system", "./other")}, "", "Kustomization apps"},
		{"a remote", files{".git/config": remote, "k.yaml": buildOf("git", "apps") + gitAt("https://example.com/us/fleet")}, "", ""},
		{
			"the same path in another repository",
			files{".git/config": remote, "k.yaml": buildOf("git", "apps") + gitAt("https://example.com/them/podinfo")},
			"", "Kustomization apps",
		},
		{"the top of an unknown repository", files{"k.yaml": buildOf("git", ".")}, "", "Kustomization apps"},
		{"an Application of this repository", files{"a.yaml": applicationWith("{path: apps}")}, "", ""},
		{"a plugin", files{"a.yaml": applicationWith("{path: apps, plugin: {}}")}, charts, "Application shop"},
		{"an Application of another", files{"a.yaml": applicationWith("{path: other}")}, charts, "Application shop"},
		{"an Application with a chart", files{"a.yaml": applicationWith("{chart: app}")}, "", "Application shop"},
		{
			"an ApplicationSet of these folders",
			files{"a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nspec:\n" +
				"  generators: [{git: {directories: [{path: apps/*}]}}]\n  template: {spec: {source: {path: '{{path}}'}}}\n"},
			"", "",
		},
		{"a chart that was not given", files{"r.yaml": releaseOfChart("r", "chart: {spec: {chart: db}}")}, charts, "db was not given"},
		{"another version", files{"r.yaml": releaseOfChart("r", "chart: {spec: {chart: app, version: 2.x}}")}, charts, "has only 1.2.0"},
		{"no source", files{"r.yaml": releaseOfChart("r", "chartRef: {kind: OCIRepository, name: x}")}, charts, "not among the files"},
		{"no chart at all", files{"r.yaml": releaseOfChart("r", "values: {}")}, charts, "names no chart"},
		{"a kind of release left out", files{"r.yaml": releaseOfChart("r", "values: {}")}, charts + "--exclude-kind HelmRelease ", ""},
		{"an umbrella", files{"u/Chart.yaml": "name: u\n"}, "", "u/Chart.yaml: warning: is a chart"},
		{"a dependency that was not given", files{"u/Chart.yaml": "name: u\ndependencies: [{name: db}]\n"}, charts, "db was not given"},
		{"a given chart in the walk", files{"c/u/Chart.yaml": "name: u\n"}, "--charts repo/c ", "no release here uses it"},
		{"a remote base", files{"kustomization.yaml": "resources: [github.com/a/b?ref=v1]\n"}, charts, "resources[0]: is remote"},
		{"a generator", files{"kustomization.yaml": "generators: [g.yaml]\n"}, "", "may make workloads"},
		{"a Job as text", files{"c.yaml": "apiVersion: v1\nkind: ConfigMap\ndata: {j: 'containers: [{image: i}]'}\n"}, "", "[embedded]"},
		{"an installer", files{"f.yaml": "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\n"}, charts, "its operator installs"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRepository(t, c.files)

			got := tolerateRepository("add -t new -i " + c.flags + "repo")

			require.Zero(t, got.status, got)
			require.Contains(t, got.stderr, c.want)
			require.Equal(t, c.want != "", strings.Contains(got.stderr, "warning"), got.stderr)
		})
	}
}

func TestWhatAnEditSays(t *testing.T) {
	const ceph = "---\napiVersion: ceph.rook.io/v1\nkind: CephCluster\nspec: {}\n"
	const kafka = "---\napiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaBridge\nspec: {}\n"
	const crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {}\n"
	inFolder(t, map[string]string{
		"web.yaml":            whole,
		"gpu.yaml":            whole + "      nodeSelector: {pool: gpu}\n",
		"seconds.yaml":        whole + "      tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]\n",
		"kinds/a.yaml":        ceph + kafka,
		"kinds/b.yaml":        ceph + "---\n" + whole,
		"crds/crd.yaml":       crd,
		"crds/.more/crd.yaml": crd,
		"mention.yaml":        "kind: ConfigMap\ndata: {a: CustomResourceDefinition}\n",
	})
	require.NoError(t, os.Symlink("../kinds", "crds/linked"))
	const both = "--tolerate-only CephCluster --tolerate-only KafkaBridge"

	for _, c := range []struct {
		name, line string
		want       result
	}{
		{"nothing to remove", "remove -t a -i web.yaml", result{0, "", "nothing was removed"}},
		{"nothing to remove is the answer", "remove -t a --check web.yaml", result{0, "", ""}},
		{"every kind without a selector", "add -t a --node-selector a=b kinds", result{2, "", "add " + both + ";"}},
		{"the way past them", "add -t a --node-selector a=b --check kinds " + both, result{1, "KafkaBridge", "handled 2 files"}},
		{"another value", "add --node-selector pool=infra gpu.yaml", result{0, "infra", "had pool=gpu, and now has pool=infra"}},
		{"the same value", "add --node-selector pool=gpu -t a gpu.yaml", result{0, "gpu", ""}},
		{"other seconds", "add -t a:NoExecute:9 seconds.yaml", result{0, "9", "[overwritten]"}},
		{"hidden CRDs", "add -t a --crds crds web.yaml", result{0, "app", "crds/.more is hidden"}},
		{"linked CRDs", "add -t a --crds crds web.yaml", result{0, "app", "crds/linked is a link"}},
		{"the mere word", "add -t a --crds mention.yaml web.yaml", result{2, "", "no CustomResourceDefinition"}},
		{"JSON with --check", "add -t a --check -o json web.yaml", result{1, `"file": "web.yaml"`, ""}},
		{"JSON of nothing", "remove -t a --check -o json web.yaml", result{0, `"changed": []`, ""}},
		{"JSON and a diff", "add -t a --diff -o json web.yaml", result{2, "", "give one of them"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tolerate("", c.line).require(t, c.want)
		})
	}
}

func TestTheSummaryIsShortAndTheJSONIsWhole(t *testing.T) {
	files := map[string]string{"web.yaml": whole}
	for i := range 100 {
		files[fmt.Sprintf("r%03d.yaml", i)] = releaseOfChart("same", "chart: {}")
	}
	inFolder(t, files)

	got := tolerate("", "add -t a -o json .")

	require.Less(t, len(got.stderr), 500)
	require.Contains(t, got.stderr, "likewise HelmRelease same in r001.yaml, HelmRelease same in r002.yaml")
	require.Contains(t, got.stderr, "more, which -o json lists")

	var report struct{ PassedOver []remark }
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report))
	require.Len(t, report.PassedOver, 100)
	require.Equal(t, patch.Target{APIVersion: "helm.toolkit.fluxcd.io/v1", Kind: "HelmRelease", Name: "same"},
		*report.PassedOver[99].Object)
	require.Equal(t, files, textsBelow(t))
}
