package admission_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

func object(t *testing.T, text string) manifest.Object {
	t.Helper()

	document, err := tree.ReadYAML(text, 0)
	require.Nil(t, err)

	return manifest.ObjectOf(document.Root)
}

func TestReadNamespace(t *testing.T) {
	const (
		selector  = "scheduler.alpha.kubernetes.io/node-selector"
		defaults  = "scheduler.alpha.kubernetes.io/defaultTolerations"
		whitelist = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
		project   = "openshift.io/node-selector"
		anyA      = `'[{"key": "a", "operator": "Exists"}]'`
	)

	for _, c := range []struct {
		name, annotations string
		want              admission.Namespace // with only the annotation's name as Broken
	}{
		{"none", "", admission.Namespace{}},
		{"a selector", selector + ": a=x", admission.Namespace{Defaults: placement("", "a=x")}},
		{"default tolerations", defaults + ": " + anyA, admission.Namespace{Defaults: placement("a", ""), Restricts: true}},
		{"a whitelist", whitelist + ": " + anyA, admission.Namespace{Allowed: toleration.MustParseList("a"), Restricts: true}},
		{"a whitelist that is not JSON", whitelist + ": a", admission.Namespace{Restricts: true, Broken: whitelist}},
		{"a selector that is no text", selector + ": [a]", admission.Namespace{Broken: selector}},
		{
			"an invalid default", defaults + `: '[{"key": "a b", "operator": "Exists"}]'`,
			admission.Namespace{Defaults: codec.Placement{Tolerations: toleration.List{{Key: "a b", Operator: toleration.Exists}}}, Restricts: true, Broken: defaults},
		},
		{"a selector that is filled in later", selector + ": 'a=${A}'", admission.Namespace{}},
		{"a project's selector", project + ": a=x", admission.Namespace{Defaults: placement("", "a=x")}},
		{"an empty one", project + ": ''", admission.Namespace{}},
		{"a bad one", project + ": a", admission.Namespace{Broken: project}},
		{"one that is filled in later", project + ": 'a=${A}'", admission.Namespace{}},
		{"it gives way to Kubernetes' own", project + ": a=x, " + selector + ": b=z", admission.Namespace{Defaults: placement("", "b=z")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := admission.ReadNamespace(object(t, "{kind: Namespace, metadata: {annotations: {"+c.annotations+"}}}"))

			_, got.Broken, _ = strings.Cut(got.Broken, "[")
			got.Broken, _, _ = strings.Cut(got.Broken, "]")
			require.Empty(t, cmp.Diff(c.want, *got, cmpopts.EquateEmpty()))
		})
	}
}

func TestReadRuntimeClass(t *testing.T) {
	for _, c := range []struct {
		name, scheduling string
		want             *admission.RuntimeClass
		isFaulty         bool
	}{
		{"none", "null", &admission.RuntimeClass{Name: "kata"}, false},
		{"an empty one", "{}", class("", ""), false},
		{"both fields", "{nodeSelector: {a: x}, tolerations: [{key: b, operator: Exists}]}", class("b", "a=x"), false},
		{"no map", "5", &admission.RuntimeClass{Name: "kata"}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var d codec.Decoder
			got := admission.ReadRuntimeClass(
				&d,
				object(t, "{kind: RuntimeClass, metadata: {name: kata}, scheduling: "+c.scheduling+"}"),
			)
			require.Empty(t, cmp.Diff(c.want, got, cmpopts.EquateEmpty()))
			require.Equal(t, c.isFaulty, len(d.Faults) > 0)
		})
	}
}
