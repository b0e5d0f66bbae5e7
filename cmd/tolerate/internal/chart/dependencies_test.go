package chart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

func TestWhereDependenciesAreFound(t *testing.T) {
	top := walk.RealPath(tree{
		"given/b/Chart.yaml": "{name: b, version: 1.0.0}",
		"b/Chart.yaml":       "{name: b, version: 1.0.0}",
		"a/Chart.yaml":       "name: a",
	}.folder(t))
	folder, local, given := filepath.Join(top, "a"), filepath.Join(top, "b"), filepath.Join(top, "given", "b")

	catalog, err := ReadCatalog([]string{filepath.Join(top, "given")})
	require.NoError(t, err)

	for _, c := range []struct {
		name, dependency string
		want             []string
	}{
		{"a relative path", "{name: b, repository: 'file://../b'}", []string{local}},
		{"an absolute path", "{name: b, repository: 'file://" + local + "'}", []string{local}},
		{"a path that has no chart", "{name: b, repository: 'file://../absent'}", []string{given}},
		{"a repository that only looks like a path", "{name: b, repository: '" + local + "'}", []string{given}},
		{"listed twice", "{name: b}, {name: b, alias: c}", []string{given}},
		{"without a name", "{alias: b}", nil},
		{"nowhere", "{name: c}", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := "{name: a, dependencies: [" + c.dependency + "]}"
			require.NoError(t, os.WriteFile(filepath.Join(folder, "Chart.yaml"), []byte(text), 0o644))
			chart, err := Open(folder)
			require.NoError(t, err)

			require.Equal(t, c.want, catalog.Dependencies(folder, chart))
			require.ElementsMatch(t, c.want, catalog.Parts(folder))
		})
	}
}

func TestAConditionOutlastsLaterTemplates(t *testing.T) {
	for template, want := range map[string]Conditions{
		"{{ .Release.IsInstall }}":  {Upgrade: true},
		"{{ .Release.Revision }}":   {Upgrade: true},
		"{{ .Values.IsUpgraded }}":  {},
		`{{ lookup "v1" "Pod" }}`:   {Lookup: true},
		"# a lookup table":          {},
		`apiVersions.has "a.io/v1"`: {APIVersions: []string{"a.io/v1"}},
		`apiVersion: "a.io/v1"`:     {},
	} {
		var got Conditions
		got.add([]byte(template))
		got.add([]byte("a: 1"))

		require.Equal(t, want, got, template)
	}
}
