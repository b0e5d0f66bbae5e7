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

func TestAPlaceGetsAllOfAChangeOrNone(t *testing.T) {
	// The template cannot lose the toleration that it inherits, so it keeps its selector too.
	const workflow = `kind: Workflow
spec:
  tolerations: [{key: new, operator: Exists}]
  templates: [{name: a, nodeSelector: {pool: new}}]
`
	scope := patch.Scope{Targets: []patch.Target{{Kind: "Workflow", Path: []string{"spec", "templates", "0"}}}}

	out, report, err := scope.EditYAML([]byte(workflow), patch.Remove(newPool(t)))

	require.NoError(t, err)
	require.Equal(t, workflow, string(out))
	require.Len(t, report.PassedOver, 1)
	require.Contains(t, report.PassedOver[0].Message, "none of the change")
}
