package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/patch/helm"
)

func inNamespace(namespace, object string) string {
	return strings.Replace(object, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
}

func TestWhichChartAReferenceLeadsTo(t *testing.T) {
	type files = map[string]string
	const ambiguous, missing = "there is more than one", "not among the files"

	byOCI := releaseOfChart("r", "chartRef: {kind: OCIRepository, name: s}")
	byChart := releaseOfChart("r", "chartRef: {kind: HelmChart, name: s}")
	oci := func(name, ref string) string {
		return fluxObject("source", "OCIRepository", "s", "url: oci://example.com/"+name+"\n  ref: {"+ref+"}")
	}
	packed := func(chart, kind string) string {
		spec := "chart: " + chart + "\n  sourceRef: {kind: " + kind + ", name: flux-system}"
		return fluxObject("source", "HelmChart", "s", spec)
	}
	app, db := oci("app", ""), oci("db", "")

	for _, c := range []struct {
		name  string
		files files
		want  string // "" if the release is placed
	}{
		{"the nearer comes first", files{"a/r.yaml": byOCI, "a/s.yaml": app, "z/s.yaml": db}, ""},
		{"the nearer comes last", files{"z/r.yaml": byOCI, "z/s.yaml": app, "a/s.yaml": db}, ""},
		{"two that agree", files{"r.yaml": byOCI + app + app}, ""},
		{"two charts", files{"r.yaml": byOCI + app + db}, ambiguous},
		{"two versions", files{"r.yaml": byOCI + app + oci("app", "tag: 1.2.0")}, ambiguous},
		{"two paths", files{"r.yaml": byChart + packed("a", "Bucket") + packed("b", "Bucket")}, ambiguous},
		{"the same namespace", files{"r.yaml": inNamespace("a", byOCI) + inNamespace("a", app)}, ""},
		{"another namespace", files{"r.yaml": inNamespace("a", byOCI) + inNamespace("b", app)}, missing},
		{"a source without a namespace", files{"r.yaml": inNamespace("a", byOCI) + app}, ""},
		{"a release without a namespace", files{"r.yaml": byOCI + inNamespace("b", app)}, ""},
		{"another group", files{"r.yaml": byOCI + strings.Replace(app, "toolkit.fluxcd", "example", 1)}, missing},
		{"a digest alone", files{"r.yaml": byOCI + oci("app", "digest: 'sha256:0'")}, "by a digest alone"},
		{"the latest tag", files{"r.yaml": byOCI + oci("app", "tag: latest")}, ""},
		{"a tag with a digest", files{"r.yaml": byOCI + oci("app", "tag: '1.2.0@sha256:0'")}, ""},
		{"a range before a tag", files{"r.yaml": byOCI + oci("app", "tag: 1.2.0, semver: 2.x")}, "has only 1.2.0"},
		{"a path in a bucket", files{"r.yaml": byChart + packed("./x/app", "Bucket")}, ""},
		{
			"a path in this repository",
			files{"r.yaml": byChart + packed("./own", "GitRepository"), "own/Chart.yaml": "name: own\n"},
			"",
		},
		{
			"a bucket is not this repository",
			files{"r.yaml": byChart + packed("./own", "Bucket"), "own/Chart.yaml": "name: own\n"},
			"own was not given",
		},
		{"a folder that is no chart", files{"r.yaml": byChart + packed("apps", "GitRepository")}, "apps was not given"},
		{
			"an Application with values for a chart here",
			files{"r.yaml": applicationWith("{path: own, helm: {releaseName: a}}"), "own/Chart.yaml": "name: own\n"},
			"",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRepository(t, c.files)

			got := tolerateRepository("add -t new --charts charts --check repo")

			require.Contains(t, got.stderr, c.want)
			require.Equal(t, c.want == "", strings.Contains(got.stdout, "r.yaml: Deployment web would change"), got)
		})
	}
}

func TestWhichApplicationsAWalkAccountsFor(t *testing.T) {
	const charts, fromGit = "--charts charts ", "{git: {directories: [{path: apps/*}]}}"

	set := func(generators, path string) string {
		return "generators: [" + generators + "], template: {spec: {source: {path: '" + path + "'}}}"
	}

	for _, c := range []struct {
		name, kind, spec, flags string
		isNamed                 bool
	}{
		{"several sources here", "Application", "sources: [{path: apps}, {path: apps}]", "", false},
		{"one source elsewhere", "Application", "sources: [{path: apps}, {path: gone}]", "", true},
		{"a source that only lends files", "Application", "sources: [{path: apps}, {ref: v}]", "", false},
		{"a lender with a path", "Application", "sources: [{ref: v, path: gone}]", "", true},
		{"a lender with a chart", "Application", "sources: [{ref: v, chart: app}]", "", true},
		{"a source that says nothing", "Application", "sources: [{path: apps}, {name: a}]", "", true},
		{"settings for Helm", "Application", "source: {path: apps, helm: {}}", "", true},
		{"a hydrator", "Application", "source: {path: apps}, sourceHydrator: {drySource: {path: a}}", "", true},
		{"no source", "Application", "project: a", "", true},
		{"a folder outside the walk", "Application", "source: {path: outside}", charts, true},
		{"a chart outside the walk", "Application", "source: {path: chart}", "", true},
		{"that chart with --charts", "Application", "source: {path: chart}", charts, false},
		{"a chart with a kustomization", "Application", "source: {path: both}", charts, true},
		{"a Go template of the path", "ApplicationSet", set(fromGit, "{{ .path.path }}"), "", false},
		{"another parameter", "ApplicationSet", set(fromGit, "{{name}}"), "", true},
		{"another generator too", "ApplicationSet", set(fromGit+", {list: {}}", "{{path}}"), "", true},
		{"no generator", "ApplicationSet", set("", "{{path}}"), "", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRepository(t, map[string]string{
				"apps/a.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: " + c.kind +
					", metadata: {name: shop}, spec: {" + c.spec + "}}\n",
				"outside/web.yaml":        whole,
				"chart/Chart.yaml":        "name: chart\n",
				"both/Chart.yaml":         "name: both\n",
				"both/kustomization.yaml": "",
			})

			got := tolerateRepository("add -t new --check " + c.flags + "repo/apps")

			require.Equal(t, 1, got.status, got)
			require.Equal(t, c.isNamed, strings.Contains(got.stderr, "[release]"), got.stderr)
		})
	}
}

func TestWhatAWalkSaysOfChartsAndBuilds(t *testing.T) {
	type files = map[string]string
	const charts, own = "--charts charts repo", "name: u\n"
	const ownPlaced, patches = "u/values.yaml: Deployment web would change", "patches: [{path: p.yaml}]\n"

	build := buildOf("flux-system", "apps")
	fleet := fluxObject("source", "GitRepository", "flux-system", "url: https://example.com/us/fleet")
	git := func(name string) string {
		return buildOf("git", "apps") + fluxObject("source", "GitRepository", "git", "url: https://example.com/"+name)
	}

	for _, c := range []struct {
		name          string
		files         files
		line          string
		says, isQuiet string // what the output has, and what it lacks
	}{
		{"a library", files{"u/Chart.yaml": own + "type: library\n"}, "repo", "", "is a chart"},
		{"a list as its name", files{"u/Chart.yaml": "name: [u]\n"}, "repo", "is a chart", ""},
		{"a subchart", files{"u/Chart.yaml": own, "u/charts/s/Chart.yaml": "name: s\n"}, "repo", "is a chart", "s/s/"},
		{"a folder of charts", files{"charts/u/Chart.yaml": own}, "repo", "u/Chart.yaml: warning: is a chart", ""},
		{"a chart deep in another", files{"u/Chart.yaml": own, "u/x/s/Chart.yaml": "name: s\n"}, "repo", "x/s/", ""},
		{"values that are yet to be made", files{"u/Chart.yaml": own}, charts, ownPlaced, ""},
		{"the walk is among the charts", files{"u/Chart.yaml": own}, "--charts repo repo", ownPlaced, "no release"},
		{
			"a given chart that is pointed at",
			files{"c/u/Chart.yaml": own, "a.yaml": applicationWith("{path: c/u}")},
			"--charts repo/c repo", ownPlaced, "a.yaml",
		},
		{
			"values that are left out",
			files{"u/Chart.yaml": own, "u/values.yaml": ""},
			"--exclude u/values.yaml " + charts, "its values.yaml was left out", ownPlaced,
		},
		{
			"the templates of a rendered chart",
			files{"u/Chart.yaml": own, "u/templates/a.yaml": "{{ if .a }}\na: b\n{{ end }}\n"},
			charts, ownPlaced, "template",
		},
		{
			"a template outside it",
			files{"u/Chart.yaml": own, "t.yaml": "{{ if .a }}\na: b\n{{ end }}\n"},
			charts, "1 template", "",
		},
		{
			"a dependency is placed through its user",
			files{
				"u/Chart.yaml": own + "dependencies: [{name: d, version: 1.0.0, repository: 'file://../d'}]\n",
				"d/Chart.yaml": "name: d\nversion: 1.0.0\n",
			},
			charts, ownPlaced, "d/values.yaml",
		},
		{"a bad archive", files{"c/a.tgz": "text"}, "--charts repo/c " + charts, "it is not among the charts", ""},
		{"no such folder", nil, "--charts absent repo", "absent", "would change"},
		{"helmCharts alone", files{"kustomization.yaml": "helmCharts: [{name: app}]"}, "repo", "[release]", ""},
		{
			"helmCharts with a header",
			files{"kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n" +
				"helmCharts:\n- name: app\n"},
			charts, "kustomization.yaml: Deployment web", "[release]",
		},
		{
			"helmCharts beside their chart",
			files{"kustomization.yaml": "helmCharts:\n- name: u\n", "charts/u/Chart.yaml": own},
			charts, "kustomization.yaml: Deployment web", "not given",
		},
		{
			"a patch to other values",
			files{"kustomization.yaml": patches, "p.yaml": releaseOfChart("r", "values: {a: b}")},
			charts, "", "names no chart",
		},
		{
			"a patch to the placement",
			files{"kustomization.yaml": patches, "p.yaml": releaseOfChart("r", "values: {tolerations: []}")},
			charts, "names no chart", "",
		},
		{"a build outside the walk", files{"k.yaml": build}, "repo/k.yaml", "[release]", ""},
		{
			"a build of a bucket",
			files{"k.yaml": strings.Replace(build, "GitRepository", "Bucket", 1)},
			"repo", "[release]", "",
		},
		{"the URL that Flux came from", files{"k.yaml": git("us/fleet") + fleet}, "repo", "", "[release]"},
		{"another URL than Flux's", files{"k.yaml": git("them/other") + fleet}, "repo", "[release]", ""},
		{"a twin elsewhere", files{"a.yaml": buildOf("git", "gone"), "z.yaml": build}, "repo", "a.yaml", "z.yaml"},
		{
			"a twin in another namespace",
			files{"k.yaml": inNamespace("one", buildOf("git", "gone")) + inNamespace("two", build)},
			"repo", "one/apps", "two/apps",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRepository(t, c.files)

			got := tolerateRepository("add -t new --check " + c.line)

			require.NotZero(t, got.status, got)
			require.Contains(t, got.stdout+got.stderr, c.says)
			if c.isQuiet != "" {
				require.NotContains(t, got.stdout+got.stderr, c.isQuiet)
			}
		})
	}
}

func TestWhatComesOfARenderThatFails(t *testing.T) {
	type files = map[string]string
	release := files{"r.yaml": releaseOfChart("r", "chart: {spec: {chart: app}}")}

	for _, c := range []struct {
		name       string
		files      files
		err        error
		says       string
		isExcluded bool // the error advises --exclude
	}{
		{"Helm is missing", release, fmt.Errorf("no Helm: %w", program.ErrMissing), "no Helm", false},
		{"a release", release, errors.New("one\ntwo"), "one; two", true},
		{"a chart's own values", files{"u/Chart.yaml": "name: u\n"}, errors.New("odd"), "repo/u/values.yaml: ", true},
		{
			"two charts with one cause",
			files{"u/Chart.yaml": "name: u\n", "v/Chart.yaml": "name: u\n"},
			errors.New("odd"), "likewise repo/v/values.yaml", true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRepository(t, c.files)
			//nolint:unparam // it stands in for a program, whose signature it must have
			render := func(string, []byte, helm.Release) ([]byte, error) { return nil, c.err }

			got := tolerateWith(func(a *app) { a.renderChart = render }, "", "add -t a --charts charts -i repo")

			got.require(t, result{2, "", c.says})
			require.Equal(t, c.isExcluded, strings.Contains(got.stderr, "with --exclude"), got.stderr)
		})
	}
}

func TestAWorkloadThatNoKeyReachesInAWalk(t *testing.T) {
	for _, c := range []struct {
		name, release string
		advisesPatch  bool
	}{
		{"a HelmRelease", releaseOfChart("r", "chart: {spec: {chart: app}}\n  values: {job: true}"), true},
		{"an Application", applicationWith("{chart: app, helm: {valuesObject: {job: true}}}"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			whollyPlaced := releaseOfChart("z", "chart: {spec: {chart: app}}")
			inRepository(t, map[string]string{"r.yaml": c.release, "z.yaml": whollyPlaced})

			got := tolerateRepository("add -t new --charts charts -i repo")

			got.require(t, result{1, "", "[no-key]"})
			require.Equal(t, c.advisesPatch, strings.Contains(got.stderr, "(patch --into)"), got.stderr)
			require.Contains(t, read(t, "repo/r.yaml"), "new")
		})
	}
}

func TestAChartThatHelmRefuses(t *testing.T) {
	const notes, own = "u/templates/NOTES.txt", "name: u\n"
	type files = map[string]string

	for _, c := range []struct {
		name  string
		files files
		want  result
	}{
		{"it may need values", files{"u/Chart.yaml": own, notes: ""}, result{0, "", "these values alone"}},
		{"an umbrella", files{"u/Chart.yaml": own}, result{2, "", "nothing was changed"}},
		{"a release", files{"r.yaml": releaseOfChart("r", "chart: {spec: {chart: app}}")}, result{2, "", "Release r"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRepository(t, c.files)
			bin := t.TempDir()
			script := []byte("#!/bin/sh\necho no >&2; exit 1")
			require.NoError(t, os.WriteFile(filepath.Join(bin, "helm"), script, 0o755))
			t.Setenv("PATH", bin)

			tolerate("", "add -t a --charts charts -i repo").require(t, c.want)
		})
	}
}

func TestAnEntryIsHeldAgainstItsWorkloadAsTheRunLeavesIt(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  tolerations: "
	const both = "[{key: own, operator: Exists}, {key: gone, operator: Exists}]"
	entry := "patches:\n- target: {kind: Pod, name: web}\n  patch: |\n" +
		"    {apiVersion: v1, kind: Pod, metadata: {name: tolerate-placement}, spec: {tolerations: " + both + "}}\n"

	for _, c := range []struct {
		name, paths string
		stays       bool
	}{
		{"the workload is edited too", "k", false},
		{"the workload keeps the toleration", "k/kustomization.yaml", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{
				"k/kustomization.yaml": "resources: [pod.yaml]\n" + entry,
				"k/pod.yaml":           pod + both + "\n",
			})

			got := tolerate("", "remove -t gone -i "+c.paths)

			require.Zero(t, got.status, got)
			require.NotContains(t, read(t, "k/kustomization.yaml"), "gone")
			require.Equal(t, c.stays, strings.Contains(read(t, "k/kustomization.yaml"), "tolerate-placement"))
		})
	}
}
