package patch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

func TestTolerateOnly(t *testing.T) {
	const manifests = `kind: DaemonSet
metadata: {name: agent}
spec: {template: {spec: {nodeSelector: {pool: old}}}}
---
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {}}}
`
	whole, err := patch.ParsePlacement([]byte("tolerations: pool=new:NoSchedule\nnodeSelector: pool=new\n"))
	require.NoError(t, err)
	kept := patch.Placement{Tolerations: whole.Tolerations, NodeSelector: map[string]string{"pool": "old"}}
	scope := patch.Scope{TolerateOnly: []string{"daemonset"}}

	out, report, err := scope.EditYAML([]byte(manifests), patch.Add(whole))
	require.NoError(t, err)
	require.Empty(t, report.Findings)

	found, err := patch.Find(out)
	require.NoError(t, err)
	require.Equal(t, []patch.Placement{kept, whole}, []patch.Placement{found[0].Placement, found[1].Placement})

	_, err = scope.Render(patch.HelmValues, whole)
	require.ErrorContains(t, err, "the same for every kind")

	scope.Targets = []patch.Target{{Kind: "DaemonSet"}}
	blind, err := scope.Render(patch.MergePatch, whole)
	require.NoError(t, err)
	require.Contains(t, string(blind), "tolerations")
	require.NotContains(t, string(blind), "nodeSelector")
}
