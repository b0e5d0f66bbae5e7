//go:build unix

package chart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// withScript makes a shell script the only helm on PATH.
func withScript(t *testing.T, script string) {
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "helm"), []byte("#!/bin/sh\n"+script), 0o755))
	t.Setenv("PATH", bin)
}

func TestAChartForAnotherVersionOfKubernetes(t *testing.T) {
	for _, c := range []struct{ name, allowed, asked, complaint, want string }{
		{"an allowed version is tried", "<1.31.0", "", "requires kubeVersion", "rendered"},
		{"the release names a version", "<1.31.0", "1.35.0", "requires kubeVersion", "requires kubeVersion"},
		{"no version is allowed", ">=2", "", "requires kubeVersion", "requires kubeVersion"},
		{"another failure", "<1.31.0", "", "no such value", "no such value"},
	} {
		t.Run(c.name, func(t *testing.T) {
			withScript(t, `[ "$2" = --kube-version=1.30.0 ] && echo rendered && exit; echo `+c.complaint+` >&2; exit 1`)
			folder := tree{"Chart.yaml": "{name: a, kubeVersion: '" + c.allowed + "'}"}.folder(t)

			out, err := new(Renderer).Render(Request{Path: folder, KubeVersion: c.asked})

			if c.want == "rendered" {
				require.NoError(t, err)
				require.Equal(t, "rendered\n", string(out))
			} else {
				require.EqualError(t, err, "helm template: "+c.want)
			}
		})
	}
}

func TestOutputIsKeptUpToALimit(t *testing.T) {
	withScript(t, "printf a")
	folder := tree{"Chart.yaml": "name: a"}.folder(t)

	for keptBytes, want := range map[int]int{maxKeptBytes - 1: 1, maxKeptBytes: 0} {
		r := Renderer{keptBytes: keptBytes}

		_, err := r.Render(Request{Path: folder})

		require.NoError(t, err)
		require.Len(t, r.renders, want)
	}
}

func TestWhatIsNoChartIsNotRendered(t *testing.T) {
	withScript(t, "")
	folder := t.TempDir()

	_, err := new(Renderer).Render(Request{Path: folder})
	require.ErrorContains(t, err, "no Chart.yaml")

	_, _, err = new(Catalog).Complete(folder)
	require.ErrorContains(t, err, "no Chart.yaml")

	require.Empty(t, new(Catalog).Parts(folder))

	_, err = renderAsOwnValues(Request{Path: filepath.Join(folder, "absent")})
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestWithoutAScratchFolder(t *testing.T) {
	folder := tree{"Chart.yaml": "{name: a, dependencies: [{name: b}]}"}.folder(t)
	t.Setenv("TMPDIR", filepath.Join(folder, "absent"))

	_, _, err := new(Catalog).Complete(folder)
	require.ErrorIs(t, err, os.ErrNotExist)

	_, err = renderAsOwnValues(Request{Path: folder})
	require.ErrorIs(t, err, os.ErrNotExist)
}
