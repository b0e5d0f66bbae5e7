package chart

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
)

// Each of these has four lines, and ends in the spec of a release.
const (
	helmRelease    = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: flux}\nspec:\n"
	application    = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a, namespace: argocd}\nspec:\n"
	applicationSet = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec:\n"
)

func TestOpenHost(t *testing.T) {
	type opened struct {
		Name, Namespace, Values string
		Warnings                []string // each as its line and its code
	}
	const flux = helmRelease + "  interval: 1h\n"

	for _, c := range []struct {
		name, src, release, chart string
		want                      opened
	}{
		{name: "an empty file", want: opened{Values: "{}"}},
		{name: "values with a name", src: "a: 1", release: "shop", want: opened{Name: "shop", Values: `{"a":1}`}},
		{name: "values with a namespace too", src: "a: 1", release: "prod/shop", want: opened{Name: "shop", Namespace: "prod", Values: `{"a":1}`}},
		{name: "values that have a type", src: "{apiVersion: v1, kind: Job}", want: opened{Values: `{"apiVersion":"v1","kind":"Job"}`}},
		{name: "values that have a kind and resources", src: "{kind: Job, resources: {}}", want: opened{Values: `{"kind":"Job","resources":{}}`}},
		{name: "values that have a version and resources", src: "{apiVersion: v1, resources: {}}", want: opened{Values: `{"apiVersion":"v1","resources":{}}`}},

		{name: "a HelmRelease", src: flux + "  values: {a: 1}", want: opened{Name: "a", Namespace: "flux", Values: `{"a":1}`}},
		{name: "null values", src: flux + "  values:", want: opened{Name: "a", Namespace: "flux"}},
		{name: "a target namespace", src: flux + "  targetNamespace: prod", want: opened{Name: "prod-a", Namespace: "prod"}},
		{name: "a release name", src: flux + "  releaseName: shop", want: opened{Name: "shop", Namespace: "flux"}},
		{name: "a variable in the namespace", src: flux + "  targetNamespace: ${env}"},
		{name: "valuesFrom", src: flux + "  valuesFrom: [{name: more}]", want: opened{Name: "a", Namespace: "flux", Warnings: []string{"6 unseen-values"}}},
		{name: "valuesFiles", src: flux + "  chart: {spec: {valuesFiles: [a.yaml]}}", want: opened{Name: "a", Namespace: "flux", Warnings: []string{"6 unseen-values"}}},
		{name: "a post-renderer that places", src: flux + "  postRenderers: [{patch: tolerations}]", want: opened{Name: "a", Namespace: "flux", Warnings: []string{"6 other-patch"}}},
		{name: "a post-renderer that does not", src: flux + "  postRenderers: [{patch: replicas}]", want: opened{Name: "a", Namespace: "flux"}},
		{name: "another chart", src: flux + "  chart: {spec: {chart: other}}", chart: "shop", want: opened{Name: "a", Namespace: "flux", Warnings: []string{"6 other-chart"}}},
		{name: "the chart by its path", src: flux + "  chart: {spec: {chart: charts/shop}}", chart: "shop", want: opened{Name: "a", Namespace: "flux"}},
		{name: "the chart by a variable", src: flux + "  chart: {spec: {chart: '${chart}'}}", chart: "shop", want: opened{Name: "a", Namespace: "flux"}},
		{name: "a release that names no chart", src: flux, chart: "shop", want: opened{Name: "a", Namespace: "flux"}},
		{name: "a chart without a name", src: flux + "  chart: {spec: {chart: other}}", want: opened{Name: "a", Namespace: "flux"}},

		{name: "an Application", src: application + "  destination: {namespace: prod}\n  source: {chart: shop}", want: opened{Name: "a", Namespace: "prod"}},
		{name: "its release name", src: application + "  source: {helm: {releaseName: shop}}", want: opened{Name: "shop"}},
		{name: "values as text", src: application + "  source: {helm: {values: 'a: 1'}}", want: opened{Name: "a", Values: `{"a":1}`}},
		{name: "an object beats text", src: application + "  source: {helm: {values: 'a: 1', valuesObject: {b: 2}}}", want: opened{Name: "a", Values: `{"b":2}`}},
		{
			name: "all that it has elsewhere",
			src:  application + "  source:\n    helm:\n      apiVersions: [a]\n      valueFiles: [b]\n      parameters: [{name: c}]\n      fileParameters: [{name: d}]",
			want: opened{Name: "a", Warnings: []string{"8 unseen-values", "9 unseen-values", "10 unseen-values"}},
		},
		{
			name: "an ApplicationSet",
			src:  applicationSet + "  template:\n    metadata: {name: each}\n    spec: {destination: {namespace: prod}, source: {chart: shop}}",
			want: opened{Name: "each", Namespace: "prod"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, err := OpenHost([]byte(c.src), Choice{Release: c.release, Chart: c.chart})
			require.NoError(t, err)

			got := opened{Name: settled(h.Release.Name), Namespace: settled(h.Release.Namespace), Values: jsonOf(h.Values)}
			for _, w := range h.Warnings(nil) {
				got.Warnings = append(got.Warnings, fmt.Sprint(w.Line, " ", w.Code))
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestOpenHostRefuses(t *testing.T) {
	const text = application + "  source:\n    helm:\n      values: "

	for _, c := range []struct{ name, src, release, want string }{
		{name: "no text", src: "a: \xff", want: "not UTF-8"},
		{name: "broken YAML", src: "a: 1\nb: c: d", want: "line 2"},
		{name: "a list", src: "- a", want: "values are a map, but this is a list"},
		{name: "two documents", src: "a: 1\n---\nb: 2", want: "document"},
		{name: "a workload", src: "{apiVersion: v1, kind: Pod, metadata: {}}", want: "this is a Pod"},
		{name: "Flux's Kustomization", src: "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}}", want: "this is a Kustomization"},
		{name: "a release that is not there", src: helmRelease, release: "b", want: `no release is named "b"`},
		{name: "values that are no map", src: helmRelease + "  values: [1]", want: "must be a map"},
		{name: "no source", src: application + "  project: default", want: "it has no source"},
		{name: "text that is no string", src: text + "{a: 1}", want: "must be a string"},
		{name: "text that is no map", src: text + "|\n        - a\n", want: "line 8, column 9"},
		{name: "text that is no YAML", src: text + "|\n        a: 1\n        b: c: d\n", want: "line 9"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := OpenHost([]byte(c.src), Choice{Release: c.release})
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestWrite(t *testing.T) {
	const helm = application + "  source:\n    helm:\n"

	for _, c := range []struct{ name, src, want string }{
		{"an empty file", "", "b: 2\n"},
		{"a values file", "a:   1 # why\n", "a:   1 # why\nb: 2\n"},
		{"a HelmRelease without values", helmRelease + "  interval: 1h\n", helmRelease + "  interval: 1h\n  values:\n    b: 2\n"},
		{"an Application without values", helm + "      version: v3\n", helm + "      version: v3\n      valuesObject:\n        b: 2\n"},
		{"text", helm + "      values: |\n        a: 1\n", helm + "      values: |\n        a: 1\n        b: 2\n"},
		{"empty text", helm + "      values: ''\n", helm + "      values: |\n        b: 2\n"},
		{"text of comments", helm + "      values: |\n        # none\n", helm + "      values: |\n        # none\n        b: 2\n"},
		{"text of comments with no line break", helm + "      values: |-\n        # none\n", helm + "      values: |-\n        # none\n        b: 2\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, err := OpenHost([]byte(c.src), Choice{})
			require.NoError(t, err)

			same, err := h.Write(h.Values)
			require.NoError(t, err)
			require.Equal(t, c.src, string(same))

			out, err := h.Write(h.Values.With([]string{"b"}, tree.Int(2)))
			require.NoError(t, err)
			require.Equal(t, c.want, string(out))
		})
	}
}

func TestWriteRefusesToChangeAnAliasInText(t *testing.T) {
	h, err := OpenHost(
		[]byte(application+"  source:\n    helm:\n      values: |\n        a: &x {k: 1}\n        b: *x\n"),
		Choice{},
	)
	require.NoError(t, err)

	_, err = h.Write(h.Values.With([]string{"a", "k"}, tree.Int(2)))
	require.ErrorContains(t, err, "line 8")
}
