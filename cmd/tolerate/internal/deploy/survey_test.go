package deploy

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/patch"
)

func TestWhatFilesAreTakenFor(t *testing.T) {
	const (
		chartFile = "-- repo/Chart.yaml --\nname: c\n"
		root      = "-- repo/kustomization.yaml --\n"
		helmfile  = "UNVERIFIED it is a helmfile"
	)

	for _, c := range []struct{ name, archive, want string }{
		{"a release that inherits", "-- repo/a.yaml --\nreleases: [{inherit: []}]", helmfile},
		{"a list of helmfiles", "-- repo/a.yaml --\nhelmfiles: []", helmfile},
		{"other releases", "-- repo/a.yaml --\nreleases: [{name: a}]", ""},
		{"an object with releases", "-- repo/a.yaml --\n{POD {name: a}, releases: [{chart: a}]}", "a.yaml: Pod a"},
		{"broken JSON of another tool", "-- repo/a.json --\n{", ""},
		{"broken JSON with a kind", "-- repo/a.json --\n{\"kind\"", "a.json: UNVERIFIED"},
		{"broken YAML", "-- repo/a.yaml --\n[", "a.yaml: UNVERIFIED"},
		{"a broken release", "-- repo/a.yaml --\n[argoproj.io", "a.yaml: UNVERIFIED"},
		{"values without a chart", "-- repo/values.yaml --\n{POD {name: a}}", "values.yaml: Pod a"},
		{"JSON beside a chart", chartFile + "-- repo/values-a.json --\n{POD {name: a}}", "values-a.json: Pod a"},
		{"values that are no map", chartFile + "-- repo/values-a.yaml --\n[]", "UNVERIFIED values-a.yaml: error"},
		{
			"values of a chart that lacks a dependency",
			chartFile + "dependencies: [{name: b}]\n-- repo/values-a.yaml --\na: 1",
			"values-a.yaml: UNVERIFIED the chart b was not given",
		},
		{"a library", chartFile + "type: library", ""},
		{"a template that is no YAML", chartFile + "-- repo/templates/a --\n[", "of what helm printed"},
		{"a CRD that is no YAML", chartFile + "-- repo/crds/a --\n[", "of what helm printed"},
		{"a kustomization that is null", root + "null", ""},
		{"a component that only patches", root + "{kind: Component, namePrefix: a}", ""},
		{"a component with resources", root + "{kind: Component, resources: [a]}", "cannot load a"},
		{"a folder without a kustomization", root + "resources: [a]\n-- repo/a/b.txt --", "cannot load a"},
		{"a kustomization that is a folder", root + "resources: [a]\n-- repo/a/Kustomization/b --", "not a regular"},
		{
			"a folder without a kustomization, beside charts",
			root + "{resources: [a], helmCharts: [{name: b}]}\n-- repo/a/b.txt --",
			"a: the folder has no kustomization",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := describe(build(t, c.archive, nil))

			if c.want == "" {
				require.Empty(t, got)
			}
			require.Contains(t, got, c.want)
		})
	}
}

func TestTheValuesOfAPackedChart(t *testing.T) {
	const (
		byFlux = "{RELEASE {name: r}, spec: {chart: {spec: {chart: db, valuesFiles: [FILE]}}}}"
		byArgo = "{APP {name: r}, spec: {source: {chart: db, helm: {valueFiles: [FILE]}}}}"
		unpack = "its values are in the chart's b.yaml; give the chart as a folder"
	)

	catalog, err := chart.ReadCatalog([]string{packedChart(t)})
	require.NoError(t, err)

	for _, c := range []struct{ name, release, file, gap string }{
		{"Flux, the defaults", byFlux, "./values.yaml", ""},
		{"Flux, another file", byFlux, "b.yaml", unpack},
		{"Argo CD, the defaults", byArgo, "./values.yaml", ""},
		{"Argo CD, another file", byArgo, "b.yaml", unpack},
	} {
		t.Run(c.name, func(t *testing.T) {
			archive := "-- repo/r.yaml --\n" + strings.Replace(c.release, "FILE", c.file, 1)

			result := build(t, archive, func(r *Request) { r.Charts = catalog })

			if c.gap == "" {
				require.Empty(t, result.Gaps)
				require.Contains(t, describe(result), "Ran r")
			} else {
				require.Contains(t, describe(result), c.gap)
			}
		})
	}

	t.Run("in the repository", func(t *testing.T) {
		result := build(t, "-- repo/a.yaml --", func(r *Request) { r.Paths = []string{packedChart(t)} })

		require.Equal(t, "Ran", result.Outputs[0].Objects[0].Kind)
	})
}

// packedChart returns the path of an archive of the chart db.
func packedChart(t *testing.T) string {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	require.NoError(t, w.AddFS(fstest.MapFS{"db/Chart.yaml": {Data: []byte("{name: db, version: 1.0.0}")}}))
	require.NoError(t, w.Close())
	require.NoError(t, zipped.Close())

	path := filepath.Join(t.TempDir(), "db-1.0.0.tgz")
	require.NoError(t, os.WriteFile(path, archive.Bytes(), 0o644))

	return path
}

func TestAPipedReleaseBuildsTheWorkingFolder(t *testing.T) {
	result := build(t, "-- repo/apps/a.yaml --\n{POD {name: a}}", func(r *Request) {
		r.Paths = []string{"-"}
		r.Stdin = []byte(abbreviations.Replace("{FLUX {name: r}, spec: {OWN, path: apps}}"))
	})

	require.Equal(t, "apps Kustomization r: Pod a\n", describe(result))
}

func TestABadTimeLimitEndsTheBuild(t *testing.T) {
	t.Setenv(program.TimeLimitVariable, "soon")

	_, err := Build(Request{})

	require.ErrorContains(t, err, "is not a time")
}

func TestTheLimitOnReleases(t *testing.T) {
	for releases, want := range map[int]error{maxReleases - 1: nil, maxReleases: errTooMany} {
		b := builder{nodes: releases}
		release := Object{Target: patch.Target{Name: "r"}}

		n := b.addRelease(&node{tree: &tree{}}, Origin{}, release, func(*node, Object) error { return nil })

		require.Equal(t, want, n.build())
	}
}

func TestAFileThatIsTooLarge(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	require.NoError(t, os.Truncate(path, maxFileBytes+1))

	_, err := readFile(path)

	require.ErrorIs(t, err, errFileTooLarge)
}

func TestLabelsAndNamespacesAreAdded(t *testing.T) {
	for _, c := range []struct {
		name, doc, namespace string
		labels               map[string]string
		want                 string
	}{
		{"nothing", "kind: A", "", nil, "kind: A"},
		{"no kind", "a: 1", "b", nil, "a: 1"},
		{"both", "kind: A", "b", map[string]string{"c": "d"}, "{kind: A, metadata: {namespace: b, labels: {c: d}}}"},
		{
			"it has its own", "{kind: A, metadata: {namespace: a, labels: {a: b}}}", "b", map[string]string{"c": "d"},
			"{kind: A, metadata: {namespace: a, labels: {a: b, c: d}}}",
		},
	} {
		docs, err := parse([]byte(c.doc))
		require.NoError(t, err)
		want, err := parse([]byte(c.want))
		require.NoError(t, err)

		docs.defaultNamespace(c.namespace)
		docs.addLabels(c.labels)

		require.Equal(t, want, docs, c.name)
	}
}

func TestWhatAPostRendererSees(t *testing.T) {
	const templates = `
-- given/db/crds/a --
{POD {name: crd}}
-- given/db/templates/a --
{POD {name: plain}}
---
{POD {name: hook, annotations: {helm.sh/hook: 'test, pre-install'}}}
---
{POD {name: test, annotations: {helm.sh/hook: test}}}`

	for _, c := range []struct {
		name, version, spec string
		want                []string
		isNoted             bool
	}{
		{"by default", "v2", "", []string{"plain r hook"}, true},
		{"with tests", "v2", "test: {enable: true}", []string{"plain r hook test"}, true},
		{"a beta", "v2beta2", "", []string{"plain r"}, false},
		{"a beta that says how", "v2beta2", "postRenderStrategy: combined", []string{"plain r hook"}, false},
		{"no hooks", "v2", "postRenderStrategy: nohooks", []string{"plain r"}, false},
		{"separately", "v2", "postRenderStrategy: separate", []string{"plain r", "hook"}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			var seen []string
			//nolint:unparam // it stands in for a program, whose signature it must have
			kustomize := func(folder string, _ bool) ([]byte, error) {
				docs, err := readDocuments(filepath.Join(folder, "rendered.yaml"))

				var names []string
				for _, doc := range docs {
					names = append(names, doc.GetName())
				}
				seen = append(seen, strings.Join(names, " "))

				return nil, err
			}
			release := "{apiVersion: helm.toolkit.fluxcd.io/" + c.version + ", kind: HelmRelease, " +
				"metadata: {name: r}, spec: {chart: {spec: {chart: db}}, postRenderers: [{}], " + c.spec + "}}"

			result := build(t, surroundings+release+templates, func(r *Request) { r.Programs.Kustomize = kustomize })

			require.Empty(t, result.Gaps)
			require.Equal(t, c.want, seen)
			require.Equal(t, c.isNoted, len(result.Notes) > 0)
		})
	}
}

func TestAPostRendererThatFails(t *testing.T) {
	const release = "{RELEASE {name: r}, spec: {chart: {spec: {chart: db}}, postRenderers: [{}]}}"

	result := build(t, surroundings+release, func(r *Request) {
		r.Programs.Kustomize = func(string, bool) ([]byte, error) { return nil, errors.New("refused") }
	})

	require.Contains(t, describe(result), "HelmRelease r: UNVERIFIED postRenderers: refused")
}
