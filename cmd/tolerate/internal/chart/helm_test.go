package chart

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch/helm"
)

// actAs, in the environment, makes the test binary act as Helm.
const actAs = "TEST_HELM"

func TestMain(m *testing.M) {
	switch os.Getenv(actAs) {
	case "":
		os.Exit(m.Run())
	case "echo":
		fmt.Println(strings.Join(os.Args[1:], " "))
		if _, err := io.Copy(os.Stdout, os.Stdin); err != nil {
			panic(err)
		}
	case "complain":
		fmt.Fprintln(os.Stderr, "Error: no such value")
		os.Exit(1)
	case "die":
		os.Exit(3)
	}
}

// withHelm makes the test binary the only helm on PATH.
func withHelm(t *testing.T, behaviour string) {
	self, err := os.Executable()
	require.NoError(t, err)

	bin := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "helm")))
	t.Setenv("PATH", bin)
	t.Setenv(actAs, behaviour)
}

func TestTemplate(t *testing.T) {
	withHelm(t, "echo")
	t.Chdir(tree{"repo/app/Chart.yaml": "name: a"}.folder(t))
	here, err := os.Getwd()
	require.NoError(t, err)

	for _, c := range []struct {
		name    string
		release helm.Release
		want    string
	}{
		{"an install", helm.Release{Name: "-r", Namespace: "shop"}, "template --values=- --namespace=shop -- -r "},
		{"an upgrade", helm.Release{Name: "r", Namespace: "shop", Upgrade: true}, "template --is-upgrade --values=- --namespace=shop -- r "},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, err := new(Renderer).Template("repo/app", []byte("a: 1"), c.release)

			require.NoError(t, err)
			require.Equal(t, c.want+filepath.Join(here, "repo/app")+"\na: 1", string(out))
		})
	}
}

func TestTemplateErrors(t *testing.T) {
	for _, c := range []struct {
		name    string
		prepare func(*testing.T)
		want    string
	}{
		{"Helm says why", func(t *testing.T) { withHelm(t, "complain") }, "helm template: Error: no such value"},
		{"Helm says nothing", func(t *testing.T) { withHelm(t, "die") }, "helm template: exit status 3"},
		{"no Helm", func(t *testing.T) { t.Setenv("PATH", t.TempDir()) }, `--chart needs Helm: exec: "helm": executable file not found in $PATH`},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.prepare(t)

			_, err := new(Renderer).Template(tree{"Chart.yaml": "name: a"}.folder(t), nil, helm.Release{})

			require.ErrorAs(t, err, new(HelmError))
			require.EqualError(t, err, c.want)
		})
	}
}
