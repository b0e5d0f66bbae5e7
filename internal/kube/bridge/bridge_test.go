package bridge_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The same target, on both sides.
var (
	exportedTarget = patch.Target{
		APIVersion:    "apps/v1",
		Kind:          "Deployment",
		Namespace:     "shop",
		Name:          "web",
		LabelSelector: "a=b",
		Path:          []string{"spec"},
	}
	innerTarget = workload.Target{
		APIVersion:    "apps/v1",
		Kind:          "Deployment",
		Namespace:     "shop",
		Name:          "web",
		LabelSelector: "a=b",
		Path:          []string{"spec"},
	}
)

func knows(c *site.Catalog, kind string) bool {
	_, known := c.Lookup("", kind)
	return known
}

func TestScope(t *testing.T) {
	got := bridge.Scope(patch.Scope{
		Targets:      []patch.Target{exportedTarget},
		ExcludeKinds: []string{"Job"},
		Origin:       patch.FoundFile,
	})

	require.Equal(t, workload.Scope{
		Catalog:      new(site.Catalog),
		Targets:      []workload.Target{innerTarget},
		ExcludeKinds: []string{"Job"},
		Origin:       workload.FoundFile,
	}, got)
}

func TestOriginsHaveTheSameNumbers(t *testing.T) {
	for _, c := range []struct {
		name     string
		exported patch.Origin
		want     workload.Origin
	}{
		{"AnyOrigin", patch.AnyOrigin, workload.AnyOrigin},
		{"NamedFile", patch.NamedFile, workload.NamedFile},
		{"FoundFile", patch.FoundFile, workload.FoundFile},
		{"PatchFile", patch.PatchFile, workload.PatchFile},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, bridge.Scope(patch.Scope{Origin: c.exported}).Origin)
		})
	}
}

func TestCatalog(t *testing.T) {
	require.True(t, knows(bridge.Catalog((*patch.Catalog)(nil)), "Deployment"))

	var exported patch.Catalog
	require.NoError(t, exported.Define(patch.Target{Kind: "Fleet", Path: []string{"spec"}}))
	require.True(t, knows(bridge.Catalog(&exported), "Fleet"))

	ofScope := bridge.Scope(patch.Scope{Catalog: &exported}).Catalog
	require.True(t, knows(ofScope, "Fleet"))

	require.NoError(t, ofScope.Define("", "Flock", site.ParsePath([]string{"spec"})))
	require.False(
		t,
		knows(bridge.Catalog(&exported), "Flock"),
		"what a pass learns must not reach the caller's catalog",
	)
}

func TestChange(t *testing.T) {
	require.Nil(t, bridge.Change(patch.Change(nil)))

	failure := errors.New("failure")
	change := patch.Change(func(p *patch.Placement) error {
		p.NodeSelector = nodeselector.Labels{"saw": p.Tolerations[0].Key}
		return failure
	})

	inner := codec.Placement{Tolerations: toleration.List{{Key: "gpu"}}}
	require.ErrorIs(t, bridge.Change(change)(&inner), failure)
	require.Equal(
		t,
		codec.Placement{Tolerations: toleration.List{{Key: "gpu"}}, NodeSelector: nodeselector.Labels{"saw": "gpu"}},
		inner,
	)
}

func TestReport(t *testing.T) {
	require.Equal(t, patch.Report{}, bridge.Report[patch.Report](workload.Report{}), "what is empty stays nil")

	got := bridge.Report[patch.Report](workload.Report{
		Picked:  2,
		Changed: []workload.Target{innerTarget},
		Findings: []workload.Finding{
			{
				Fault: manifest.Fault{
					Field:      "spec.kee",
					Code:       finding.UnknownField,
					Message:    "unknown field",
					Suggestion: "key",
				},
				Position: source.Position{Line: 3, Column: 7},
				Target:   innerTarget,
			},
		},
		PassedOver: []workload.Finding{
			{Fault: manifest.Fault{Code: finding.NoKey, Message: "is not placed", Warning: true}},
		},
		TargetErrors: []error{nil, patch.ErrNoMatch},
	})

	require.Equal(t, patch.Report{
		Picked:  2,
		Changed: []patch.Target{exportedTarget},
		Findings: []patch.Finding{{
			Target:   exportedTarget,
			Line:     3,
			Column:   7,
			Severity: patch.SeverityError,
			Code:     finding.UnknownField,
			Field:    "spec.kee",
			Message:  `unknown field; did you mean "key"?`,
		}},
		PassedOver:   []patch.Finding{{Severity: patch.SeverityWarning, Code: finding.NoKey, Message: "is not placed"}},
		TargetErrors: []error{nil, patch.ErrNoMatch},
	}, got)
}
