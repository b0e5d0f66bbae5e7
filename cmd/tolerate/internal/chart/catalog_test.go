package chart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func chartYAML(name, version string) string {
	return "{name: " + name + ", version: " + version + "}"
}

func TestCatalog(t *testing.T) {
	t.Chdir(tree{
		"a/Chart.yaml":            chartYAML("db", "1.2.0"),
		"a/charts/sub/Chart.yaml": chartYAML("sub", "1.0.0"),
		"b/deep/any.tgz":          tree{"Chart.yaml": chartYAML("db", "1.10.0")}.archive(t, "db/"),
		"c/Chart.yaml":            chartYAML("db", "2.0.0-rc.1"),
		"d/Chart.yaml":            chartYAML("db", "1.2.0"),
		"e.tar.gz":                tree{"Chart.yaml": chartYAML("db", "v0.9.0+up")}.archive(t, "db/"),
		"f/Chart.yaml":            chartYAML("db", "nightly"),
		"broken.tgz":              "text",
		"nameless/Chart.yaml":     "version: 1.0.0",
		"README.md":               "",
		".git/Chart.yaml":         chartYAML("git", "1.0.0"),
	}.folder(t))
	require.NoError(t, os.Symlink("..", "b/loop"))

	c, err := ReadCatalog([]string{"."})
	require.NoError(t, err)
	require.Len(t, c.Unread, 2)

	for version, want := range map[string]string{
		"1.2.0": "a", "v1.2.0": "a", "~1.2": "a", "": "b/deep/any.tgz", "1.x": "b/deep/any.tgz", ">=1 <1.5": "a",
		">=2.0.0-0": "c", "v0.9.0_up": "e.tar.gz", "nightly": "f",
	} {
		entry, err := c.Find("db", version)
		require.NoError(t, err, version)
		require.Equal(t, want, entry.Path, version)
	}

	for _, version := range []string{"3.0.0", "no range"} {
		_, err = c.Find("db", version)
		require.ErrorIs(t, err, ErrNotGiven)
		require.ErrorContains(t, err, "--charts has only 1.2.0, 1.10.0")
	}
	for _, name := range []string{"sub", "git"} {
		_, err = c.Find(name, "")
		require.EqualError(
			t,
			err,
			"the chart "+name+` was not given; "helm pull" it into a folder, and give that with --charts`,
		)
	}

	c, err = ReadCatalog([]string{"e.tar.gz"})
	require.NoError(t, err)
	_, err = c.Find("db", "0.9.0")
	require.NoError(t, err)

	_, err = ReadCatalog([]string{"absent"})
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestComplete(t *testing.T) {
	top := tree{
		"app/Chart.yaml": "{name: app, dependencies: [{name: db, version: 1.x}, {name: db, version: 1.x, alias: b}, " +
			"{name: lib, repository: 'file://../lib'}, {name: own}]}",
		"app/values.yaml":           "of: app",
		"app/charts/own/Chart.yaml": "name: own",
		"lib/Chart.yaml":            "{name: lib, type: library, dependencies: [{name: db}]}",
		"given/db.tgz": tree{
			"Chart.yaml":  chartYAML("db", "1.2.0"),
			"values.yaml": "of: db",
		}.archive(t, "db/"),
		"loop/Chart.yaml": "{name: loop, dependencies: [{name: loop, repository: 'file://.'}]}",
	}.folder(t)
	t.Chdir(top)
	c, err := ReadCatalog([]string{"given"})
	require.NoError(t, err)

	path, remove, err := c.Complete("app")
	require.NoError(t, err)
	got, err := Open(path)
	require.NoError(t, err)

	require.Empty(t, got.Lacking)
	require.Len(t, got.Defaults.Subcharts, 4)
	require.Equal(t, "of: app", string(got.Defaults.Values))
	require.Equal(t, "of: db", string(got.Defaults.Subcharts["lib"].Subcharts["db"].Values))
	require.Len(t, c.Parts("app"), 2)

	remove()
	require.NoDirExists(t, path)
	require.FileExists(t, filepath.Join(top, "app/charts/own/Chart.yaml"))

	path, _, err = c.Complete("app/charts/own")
	require.NoError(t, err)
	require.Equal(t, "app/charts/own", path)

	_, _, err = new(Catalog).Complete("app")
	require.ErrorContains(t, err, "the chart db 1.x was not given")
	require.ErrorContains(t, err, "the chart db was not given")

	_, _, err = c.Complete("loop")
	require.Equal(t, errTooDeep, err)
	require.Empty(t, c.Parts("loop"))

	_, _, err = c.Complete("absent")
	require.ErrorIs(t, err, os.ErrNotExist)
	_, err = Open(os.DevNull)
	require.ErrorContains(t, err, "neither a folder nor a regular file")
}

func TestRemoteSchemas(t *testing.T) {
	for schema, want := range map[string]bool{
		`{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/a", "b": 1e999}`: false,
		`{"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "https://a"}`:   false,
		`{"properties": {"$ref": {"type": "string"}}}`:                                      false,
		`{"a": [{"$ref": "https://schemas.example/a.json"}]}`:                               true,
		`{"\u0024ref": "other.json"}`:                                                       true,
		`{"$schema": "https://schemas.example/meta"}`:                                       true,
	} {
		got, err := ReadFolder(tree{
			"Chart.yaml":   "name: a",
			"values.yaml":  `{"$ref": "is no schema"}`,
			"charts/b.tgz": tree{"Chart.yaml": "name: b", "values.schema.json": schema}.archive(t, "b/"),
		}.folder(t))

		require.NoError(t, err)
		require.Equal(t, want, got.HasRemoteSchema, schema)
	}
}

func TestConditions(t *testing.T) {
	for template, want := range map[string]Conditions{
		`apiVersion: "apps/v1" # a lookup table of .Issues`: {},
		`{{ if .Release.IsInstall }}`:                       {Upgrade: true},
		`{{ .Release.Revision }}`:                           {Upgrade: true},
		`{{ lookup "v1" "Secret" "a" "b" }}`:                {Lookup: true},
		`{{ .Capabilities.APIVersions.Has "b.io/v1/B" }} {{ has "a.io/v1" .Capabilities.APIVersions }} "a.io/v1"`: {
			APIVersions: []string{"a.io/v1", "b.io/v1/B"},
		},
		`{{ include "apiVersions.has" (dict "version" "a.io/v1") }}`: {APIVersions: []string{"a.io/v1"}},
	} {
		got, err := ReadFolder(tree{
			"Chart.yaml":                     "name: a",
			"templates/NOTES.txt":            "{{ .Release.IsUpgrade }}",
			"charts/b/templates/deep/a.yaml": template,
			"charts/b/templates/z.yaml":      "",
		}.folder(t))

		require.NoError(t, err)
		require.Equal(t, want, got.Conditions, template)
	}
}

func TestRender(t *testing.T) {
	withHelm(t, "echo")
	folder := tree{"Chart.yaml": "name: a", "values.schema.json": `{"$ref": "a.json"}`}.folder(t)
	request := Request{
		Path:       folder,
		Name:       "r",
		Namespace:  "n",
		ValueFiles: []string{"/a,b.yaml"},
		Values:     []byte("a: 1"),
		Parameters: []Parameter{
			{Flag: "set", Assignment: "a=2"},
		},
		IncludeCRDs: true,
		KubeVersion: "1.30",
		APIVersions: []string{"a/v1"},
	}
	var r Renderer

	out, err := r.Render(request)
	require.NoError(t, err)
	require.Equal(t, `template --include-crds --skip-schema-validation --kube-version=1.30 --api-versions=a/v1 `+
		`--values="/a,b.yaml" --values=- --set=a=2 --namespace=n -- r `+folder+"\na: 1", string(out))

	// An equal request needs no Helm.
	t.Setenv("PATH", t.TempDir())
	again, err := r.Render(request)
	require.NoError(t, err)
	require.Equal(t, out, again)

	request.Values = []byte("a: 3")
	_, err = r.Render(request)
	require.ErrorAs(t, err, new(HelmError))
}
