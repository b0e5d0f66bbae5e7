package patch_test

import (
	"slices"
	"strings"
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

// Whichever kind comes first, a format gives the selector to the Deployment alone, or it refuses.
func TestTolerateOnlyInEveryFormat(t *testing.T) {
	whole, err := patch.ParsePlacement([]byte("tolerations: gpu:NoSchedule\nnodeSelector: pool=new\n"))
	require.NoError(t, err)

	agent := patch.Target{Kind: "DaemonSet", Namespace: "shop", Name: "agent"}
	web := patch.Target{Kind: "Deployment", Namespace: "shop", Name: "web"}
	namesKinds := []patch.Format{
		patch.ServerSideApply, patch.Kustomize, patch.KustomizeAppend, patch.TerraformKustomize,
	}

	for _, format := range patch.Formats() {
		for _, targets := range [][]patch.Target{{agent, web}, {web, agent}} {
			t.Run(string(format)+"/"+targets[0].Kind, func(t *testing.T) {
				scope := patch.Scope{Targets: targets, TolerateOnly: []string{"DaemonSet"}}
				out, err := scope.Render(format, whole)
				if !slices.Contains(namesKinds, format) {
					require.Error(t, err, "%s", out)
					return
				}

				require.NoError(t, err)
				before, after, _ := strings.Cut(string(out), "nodeSelector")
				require.Greater(t, strings.LastIndex(before, "Deployment"), strings.LastIndex(before, "DaemonSet"))
				require.NotEmpty(t, after)
				require.NotContains(t, after, "nodeSelector")
			})
		}
	}

	web.Path, agent.Path = []string{"web"}, []string{"agent"}
	scope := patch.Scope{Targets: []patch.Target{agent, web}, TolerateOnly: []string{"DaemonSet"}}
	values, err := scope.Render(patch.HelmValues, whole)
	require.NoError(t, err, "each kind has keys of its own")
	require.Equal(t, 1, strings.Count(string(values), "nodeSelector"))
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
