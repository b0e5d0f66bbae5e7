package chart

import (
	"fmt"
	"strings"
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

const twoCharts = "helmCharts:\n- {name: shop, releaseName: a}\n- {name: db, releaseName: b}\n"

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

		{name: "a targetPath", src: flux + "  valuesFrom: [{name: a}, {name: b, targetPath: c}]", want: opened{Name: "a", Namespace: "flux", Warnings: []string{"6 unseen-values", "6 unseen-values"}}},
		{name: "the longest name", src: flux + "  releaseName: " + strings.Repeat("a", 53), want: opened{Name: strings.Repeat("a", 53), Namespace: "flux"}},
		{name: "a long name with a variable", src: flux + "  releaseName: " + strings.Repeat("a", 53) + "${b}", want: opened{Namespace: "flux"}},

		{name: "helmCharts", src: "helmCharts: [{name: shop, valuesInline: {a: 1}}]", want: opened{Values: `{"a":1}`}},
		{name: "an entry by its chart", src: twoCharts, chart: "db", want: opened{Name: "b"}},
		{name: "an entry by its name", src: twoCharts, release: "a", chart: "db", want: opened{Name: "a", Warnings: []string{"2 other-chart"}}},
		{name: "an entry's files", src: "helmCharts:\n- valuesFile: a\n  additionalValuesFiles: [b]", want: opened{Warnings: []string{"3 unseen-values", "2 unseen-values"}}},
		{name: "a file that wins", src: "helmCharts: [{valuesFile: a, valuesMerge: merge}]", want: opened{Warnings: []string{"1 unseen-values"}}},
		{name: "a file that is replaced", src: "helmCharts: [{valuesFile: a, valuesMerge: replace, valuesInline: {a: 1}}]", want: opened{Values: `{"a":1}`}},
		{name: "a patch that places", src: "helmCharts: [{}]\npatches: [{patch: tolerations}]\npatchesJson6902: [{patch: a}]", want: opened{Warnings: []string{"2 other-patch"}}},
		{name: "values with a list of resources", src: "resources: [{cpu: 1}]", want: opened{Values: `{"resources":[{"cpu":1}]}`}},
		{name: "values with more than a kustomization has", src: "{resources: [a], a: 1}", want: opened{Values: `{"resources":["a"],"a":1}`}},
		{name: "values with more than a helmfile has", src: "{releases: [a], a: 1}", want: opened{Values: `{"releases":["a"],"a":1}`}},
		{name: "values with more than a lock has", src: "{dependencies: [{repository: a}], a: 1}", want: opened{Values: `{"dependencies":[{"repository":"a"}],"a":1}`}},
		{name: "values with a name", src: "{apiVersion: v1, name: a}", want: opened{Values: `{"apiVersion":"v1","name":"a"}`}},
		{name: "values with a version", src: "{apiVersion: v1, version: a}", want: opened{Values: `{"apiVersion":"v1","version":"a"}`}},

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

			got := opened{
				Name:      settled(h.Release.Name),
				Namespace: settled(h.Release.Namespace),
				Values:    jsonOf(h.Values),
			}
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
		{name: "a Chart.yaml", src: "{apiVersion: v2, name: a, version: 1.0.0}", want: "describes a chart"},
		{name: "a Chart.lock", src: "{dependencies: [{repository: a}], digest: b}", want: "describes a chart"},
		{name: "a helmfile", src: "releases: [{chart: a}]", want: "this is a helmfile"},
		{name: "a kustomization of files", src: "resources: [a.yaml]", want: "without helmCharts"},
		{name: "a kustomization of patches", src: "patches: [{path: a}]", want: "without helmCharts"},
		{name: "an empty kustomization", src: "apiVersion: kustomize.config.k8s.io/v1beta1", want: "without helmCharts"},
		{name: "several entries", src: twoCharts, want: "name one: helmCharts a or helmCharts b"},
		{name: "an entry that is not there", src: twoCharts, release: "c", want: `no release is named "c"`},
		{name: "a file that would be dropped", src: "helmCharts: [{valuesFile: a, valuesMerge: replace}]", want: "would override its whole valuesFile"},
		{name: "an entry that is no map", src: "helmCharts: [a]", want: "must be a map"},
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

func TestForHelm(t *testing.T) {
	for src, want := range map[string]string{
		helmRelease:                          `{"a":null,"b":2,"c":2}`,
		"helmCharts: [{}]":                   `{"b":2,"c":2}`,
		"helmCharts: [{valuesMerge: merge}]": `{"a":1,"b":1,"c":2}`,
	} {
		h, err := OpenHost([]byte(src), Choice{})
		require.NoError(t, err)

		got := h.ForHelm(parse(t, "{a: null, b: 2, c: 2}"), parse(t, "{a: 1, b: 1}"))
		require.Equal(t, want, string(got), src)
	}
}

func TestANewNullInAnObjectIsAWarning(t *testing.T) {
	for src, want := range map[string]int{
		helmRelease + "  interval: 1h":                                   1,
		application + "  source: {helm: {valuesObject: {a: {b: 1}}}}":    1,
		application + "  source: {helm: {valuesObject: {a: {b: null}}}}": 0,
		application + "  source: {helm: {values: 'a: 1'}}":               0,
		"helmCharts: [{}]": 0,
		"":                 0,
	} {
		h, err := OpenHost([]byte(src), Choice{})
		require.NoError(t, err)

		require.Len(t, h.Warnings(parse(t, "{a: {b: null}, c: [{d: null}]}")), want, src)
	}
}
