package chart

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch/helm"
)

func TestTemplateHeedsTheRelease(t *testing.T) {
	withHelm(t, "echo")
	folder := tree{"Chart.yaml": "name: a", "values.yaml": "old: 1"}.folder(t)
	release := helm.Release{
		KubeVersion:          "1.30.0",
		APIVersions:          "a/v1,b/v1",
		IncludeCRDs:          true,
		SkipSchemaValidation: true,
	}

	out, err := new(Renderer).Template(folder, []byte("new: 1"), release)
	require.NoError(t, err)
	require.Contains(t, string(out),
		"--include-crds --skip-schema-validation --kube-version=1.30.0 --api-versions=a/v1 --api-versions=b/v1")

	out, err = new(Renderer).Template(folder, []byte("new: 1"), helm.Release{OwnValues: true})
	require.NoError(t, err)
	require.NotContains(t, string(out), "new: 1", "the values are in the chart, and not on top of it")
	require.NotContains(t, string(out), folder)

	words := strings.Fields(string(out))
	require.NoFileExists(t, filepath.Join(words[len(words)-1], "values.yaml"))
}

func TestKubeVersionIn(t *testing.T) {
	for versions, want := range map[string]string{
		"":                 "",
		"nonsense":         "",
		">=2":              "",
		"<1.31.0-0":        "1.30.0",
		">=1.40.0-0":       "1.40.0",
		">=1.28.3 <1.29.0": "1.28.3",
	} {
		require.Equal(t, want, kubeVersionIn(versions), versions)
	}
}

func TestTheAPIsThatTemplatesAskAbout(t *testing.T) {
	files := tree{
		"Chart.yaml":                  "name: a",
		"README.md":                   `.Capabilities.APIVersions.Has "prose.io/v1"`,
		"templates/a.yaml":            `.Capabilities.APIVersions.Has "b.io/v1" .Capabilities.APIVersions.Has "policy/v1"`,
		"templates/deep/b.yaml":       `has "a.io/v1/Kind" $.Capabilities.APIVersions APIVersions.Has "node.k8s.io/v1"`,
		"charts/sub/Chart.yaml":       "name: sub",
		"charts/sub/templates/c.yaml": `APIVersions.Has "c.io/v1" APIVersions.Has "b.io/v1"`,
	}
	want := []string{"a.io/v1/Kind", "b.io/v1", "c.io/v1"}

	chart, err := ReadFolder(files.folder(t))
	require.NoError(t, err)
	require.Equal(t, want, chart.APIVersions)

	chart, err = ReadArchive(strings.NewReader(files.archive(t, "a/")))
	require.NoError(t, err)
	require.Equal(t, want, chart.APIVersions)
}

func TestWithoutChatter(t *testing.T) {
	const link = "level=INFO msg=\"found symbolic link in path\"\n"

	require.Equal(t, "Error: no", withoutChatter(link+"Error: no\n\nUse --debug flag to render out invalid YAML"))
	require.Equal(t, link, withoutChatter(link))
}
