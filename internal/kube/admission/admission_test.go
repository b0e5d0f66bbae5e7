package admission_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func placement(tolerations, selector string) codec.Placement {
	return codec.Placement{
		Tolerations:  toleration.MustParseList(tolerations),
		NodeSelector: nodeselector.MustParse(selector),
	}
}

func class(tolerations, selector string) *admission.RuntimeClass {
	scheduling := placement(tolerations, selector)

	return &admission.RuntimeClass{Name: "kata", Scheduling: &scheduling}
}

func withDefaults(tolerations, selector string) *admission.Namespace {
	return &admission.Namespace{Name: "shop", Defaults: placement(tolerations, selector)}
}

// allowingA returns a Namespace that allows the key a, and the default tolerations.
func allowingA() *admission.Namespace {
	return &admission.Namespace{Name: "shop", Allowed: toleration.MustParseList("*:NoExecute,a")}
}

func TestAdmit(t *testing.T) {
	// A pod with the first of these gets no tolerations of 300 seconds, which would make the rows long.
	const (
		stays    = "*:NoExecute"
		pressure = "node.kubernetes.io/memory-pressure:NoSchedule"
	)

	restricting := &admission.Namespace{Restricts: true}

	for _, c := range []struct {
		name    string
		request admission.Request
		want    codec.Placement
	}{
		{"nothing is merged without a reason", admission.Request{Placement: placement(stays+",a=x,a", "")}, placement(stays+",a=x,a", "")},
		{
			"a Namespace's defaults", admission.Request{Placement: placement(stays+",a=x", "own=1"), Namespace: withDefaults("a", "pool=a")},
			placement(stays+",a", "own=1,pool=a"),
		},
		{"a pod with requests", admission.Request{Placement: placement(stays, ""), Namespace: restricting}, placement(stays+","+pressure, "")},
		{"one without", admission.Request{Placement: placement(stays, ""), Namespace: restricting, BestEffort: true}, placement(stays, "")},
		{
			"extended resources", admission.Request{Placement: placement(stays, ""), ExtendedResources: []string{"nvidia.com/gpu"}},
			placement(stays+",nvidia.com/gpu:NoSchedule", ""),
		},
		{
			"a RuntimeClass", admission.Request{Placement: placement(stays, "own=1"), RuntimeClass: class("b", "kata=yes")},
			placement(stays+",b", "own=1,kata=yes"),
		},
		{"one without tolerations still merges", admission.Request{Placement: placement(stays+",a=x,a", ""), RuntimeClass: class("", "")}, placement(stays+",a", "")},
		{
			"one without scheduling does not", admission.Request{Placement: placement(stays+",a=x,a", ""), RuntimeClass: &admission.RuntimeClass{}},
			placement(stays+",a=x,a", ""),
		},
		{"a toleration that is allowed", admission.Request{Placement: placement(stays+",a=x", ""), Namespace: allowingA()}, placement(stays+",a=x", "")},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := c.request.Admit()
			require.NoError(t, err)
			require.Empty(t, cmp.Diff(c.want, got, cmpopts.EquateEmpty()))
		})
	}

	got, err := admission.Request{}.Admit()
	require.NoError(t, err)
	require.Equal(t, match.WithPodDefaults(nil), got.Tolerations)
}

func TestAdmitRefuses(t *testing.T) {
	for _, c := range []struct {
		name    string
		request admission.Request
		says    string
	}{
		{"a bad annotation", admission.Request{Namespace: &admission.Namespace{Name: "shop", Broken: "why"}}, "the Namespace shop has a bad annotation: why"},
		{"the Namespace's selector", admission.Request{Placement: placement("", "a=x"), Namespace: withDefaults("", "a=z")}, "selector of the Namespace shop"},
		{"the RuntimeClass's", admission.Request{Namespace: withDefaults("", "a=z"), RuntimeClass: class("", "a=x")}, "selector of the RuntimeClass kata"},
		{"the whitelist", admission.Request{Placement: placement("b", ""), Namespace: allowingA()}, "does not allow the toleration b"},
		{
			"it holds for the default tolerations too",
			admission.Request{Namespace: &admission.Namespace{Allowed: toleration.MustParseList("a")}}, "node.kubernetes.io/not-ready",
		},
		{
			"it is checked after a RuntimeClass has added its tolerations",
			admission.Request{Namespace: allowingA(), RuntimeClass: class("b", "")}, "does not allow the toleration b",
		},
		{
			"and after ExtendedResourceToleration has",
			admission.Request{Namespace: allowingA(), ExtendedResources: []string{"nvidia.com/gpu"}}, "nvidia.com/gpu",
		},
		{
			"and before a RuntimeClass swallows the pod's own",
			admission.Request{Placement: placement("b=x", ""), Namespace: allowingA(), RuntimeClass: class("b", "")}, "toleration b=x",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := c.request.Admit()
			require.ErrorContains(t, err, c.says)
		})
	}
}

func TestAddedSelector(t *testing.T) {
	both := admission.Request{
		Placement:    placement("", "own=1"),
		Namespace:    withDefaults("", "a=x"),
		RuntimeClass: class("", "b=z"),
	}

	require.Equal(t, nodeselector.Labels{"a": "x", "b": "z"}, both.AddedSelector())
	require.Empty(t, admission.Request{}.AddedSelector())
	require.Empty(t, admission.Request{RuntimeClass: &admission.RuntimeClass{}}.AddedSelector())
}
