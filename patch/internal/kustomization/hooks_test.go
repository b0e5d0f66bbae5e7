package kustomization

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/workload"
)

func TestHooksThatMayNotBePatchedAreNamed(t *testing.T) {
	hook := pod("name: migrate, annotations: {helm.sh/hook: pre-upgrade}", "")

	for _, c := range []struct {
		name, host, manifests string
		isNamed               bool
	}{
		{"no strategy", helmRelease(""), pod("name: web", "") + hook, true},
		{"no hook", helmRelease(""), pod("name: web", ""), false},
		{"a strategy that patches hooks", helmRelease("postRenderStrategy: combined\n"), hook, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass, err := workload.NewPass(workload.Scope{})
			require.NoError(t, err)
			file, err := workload.Open([]byte(c.manifests))
			require.NoError(t, err)

			_, err = Merged(Host{Text: []byte(c.host)}, pass, file, tolerate("a"))
			require.NoError(t, err)

			findings := pass.Report().Findings
			require.Equal(t, c.isNamed, len(findings) > 0, findings)
			if c.isNamed {
				require.Contains(t, fmt.Sprint(findings), "hooks, such as Pod migrate;")
			}
		})
	}
}
