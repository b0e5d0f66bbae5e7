package helm_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"
)

const helmRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" +
	"metadata: {name: a, namespace: flux}\nspec:\n  interval: 1h\n"

func TestSources(t *testing.T) {
	flux := patch.Target{APIVersion: "helm.toolkit.fluxcd.io/v2", Kind: "HelmRelease", Namespace: "flux", Name: "a"}
	argo := patch.Target{APIVersion: "argoproj.io/v1alpha1", Kind: "Application", Name: "a"}
	inFlux := helm.Release{Name: "a", Namespace: "flux"}
	inArgo := helm.Release{Name: "a", Namespace: "default"}

	for _, c := range []struct {
		name, src string
		want      []helm.Source
	}{
		{name: "nothing"},
		{name: "values", src: "resources: {}"},
		{name: "a kustomize source", src: application + "  source: {path: a, kustomize: {}}"},
		{name: "no source", src: application + "  project: a"},
		{name: "Flux's Kustomization", src: "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {source: {}}}"},
		{
			name: "a Helm repository",
			src:  helmRelease + "  chart: {spec: {chart: shop, version: 1.x, sourceRef: {kind: HelmRepository, name: r}}}",
			want: []helm.Source{{
				Number: 1, Object: flux, Chart: "shop", Version: "1.x", Release: inFlux,
				Ref: patch.Target{Kind: "HelmRepository", Namespace: "flux", Name: "r"},
			}},
		},
		{
			name: "a chart in Git",
			src:  helmRelease + "  chart: {spec: {chart: ./shop, sourceRef: {kind: GitRepository, name: r, namespace: b}}}",
			want: []helm.Source{{
				Number: 1, Object: flux, Path: "./shop", Release: inFlux,
				Ref: patch.Target{Kind: "GitRepository", Namespace: "b", Name: "r"},
			}},
		},
		{
			name: "a long name and no schema",
			src:  helmRelease + "  install: {disableSchemaValidation: true}\n  releaseName: " + strings.Repeat("a", 54),
			want: []helm.Source{{Number: 1, Object: flux, Release: helm.Release{
				Name: strings.Repeat("a", 40) + "-a3f01b693925", Namespace: "flux", SkipSchemaValidation: true,
			}}},
		},
		{
			name: "an Application's sources",
			src: application + "  sources:\n  - {ref: values}\n  - {repoURL: git, path: shop, targetRevision: main}\n" +
				"  - chart: db\n    targetRevision: 1.0.0\n" +
				"    helm: {namespace: own, kubeVersion: 1.30.0, apiVersions: [a/v1, '{{b}}', c/v1], skipSchemaValidation: true}",
			want: []helm.Source{
				{Number: 1, Object: argo, Path: "shop", Repository: "git", ByFiles: true, Release: inArgo},
				{Number: 2, Object: argo, Chart: "db", Version: "1.0.0", Release: helm.Release{
					Name: "a", Namespace: "own", KubeVersion: "1.30.0", APIVersions: "a/v1,c/v1", SkipSchemaValidation: true,
				}},
			},
		},
		{
			name: "a kustomization",
			src:  "namespace: all\nhelmCharts:\n- {name: shop, version: 1.0.0}\n- {name: db, repo: r, version: 2.0.0, releaseName: x, namespace: own}",
			want: []helm.Source{
				{
					Number: 1, Object: patch.Target{Kind: "helmCharts", Namespace: "all", Name: "shop"},
					Chart: "shop", Version: "1.0.0", Path: "charts/shop", Release: helm.Release{Name: "release-name", Namespace: "all"},
				},
				{
					Number: 2, Object: patch.Target{Kind: "helmCharts", Namespace: "own", Name: "x"},
					Chart: "db", Version: "2.0.0", Repository: "r", Path: "charts/db-2.0.0/db", Release: helm.Release{Name: "x", Namespace: "own"},
				},
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := helm.Sources([]byte(c.src))

			require.NoError(t, err)
			require.Equal(t, c.want, got)
		})
	}

	for _, broken := range []string{"a: [", "a: \xff"} {
		_, err := helm.Sources([]byte(broken))
		require.ErrorAs(t, err, new(*toleration.ParseError))
	}
}

func TestASourceIsPickedByItsNumber(t *testing.T) {
	const src = application + "  sources:\n  - chart: shop\n  - chart: shop\n"

	out, report, err := helm.Edit([]byte(src), chart(), addGPU, &helm.Options{Source: 2})
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(string(out), src+"    helm:\n"), string(out))
	require.Empty(t, report.Findings)

	for _, number := range []int{-1, 3} {
		_, _, err = helm.Edit([]byte(src), chart(), addGPU, &helm.Options{Source: number})
		require.ErrorIs(t, err, patch.ErrNoMatch)
	}
}

// Law 16, for each sort of host.
func TestRemoveUndoesAdd(t *testing.T) {
	removeGPU := patch.Remove(patch.Placement{Tolerations: toleration.MustParseList("gpu")})
	const text = application + "  source:\n    chart: shop\n    helm:\n      values: "

	for _, src := range []string{
		"",
		"# ours\n",
		"# ours",
		"---\n",
		"replicas: 1",
		"{replicas: 1}\n",
		"web:\n  replicas: 1 # why\n",
		"tolerations: [{key: own}]\n",
		"tolerations:\n- {key: shared, operator: Exists}\n",
		helmRelease,
		helmRelease + "  values:\n    replicas: 1\n",
		application + "  source:\n    chart: shop\n",
		application + "  source: {chart: shop, helm: {releaseName: b}}\n",
		text + "|\n        replicas: 1\n",
		text + "|-\n        # none\n",
		"helmCharts:\n- name: shop\n",
		"helmCharts:\n- {name: other}\n- {name: shop, valuesInline: {replicas: 1}}\n",
	} {
		for way, save := range law.WaysToSave() {
			for _, options := range []*helm.Options{nil, only("web")} {
				if options != nil && save(src) != src {
					continue
				}

				added, report, err := helm.Edit([]byte(save(src)), chart(), addGPU, options)
				require.NoError(t, err, src)
				require.NotEmpty(t, report.Changed, src)

				removed, _, err := helm.Edit(added, chart(), removeGPU, options)
				require.NoError(t, err, src)
				require.Equal(t, save(src), string(removed), "%s:\n%s", way, added)
			}
		}
	}
}

func TestOwnValuesAreNoDefaults(t *testing.T) {
	const placed = "tolerations: [{key: gpu, operator: Exists}]\n"
	umbrella := helm.Chart{
		Defaults:    helm.Defaults{Values: []byte(placed)},
		APIVersions: []string{"a.io/v1"},
		Render: func(values []byte, r helm.Release) ([]byte, error) {
			require.True(t, r.OwnValues)
			return append([]byte("apiVersion: v1\nkind: Pod\nspec: "), values...), nil
		},
	}
	removeGPU := patch.Remove(patch.Placement{Tolerations: toleration.MustParseList("gpu")})

	out, _, err := helm.Edit([]byte(placed), umbrella, removeGPU, &helm.Options{OwnValues: true})

	require.NoError(t, err)
	require.Empty(t, string(out))
}

func TestAPIsAreTriedUnlessTheHostSettlesThem(t *testing.T) {
	for src, want := range map[string]bool{
		helmRelease:                  true,
		"helmCharts: [{name: shop}]": false,
		application + "  source: {helm: {apiVersions: [b.io/v1]}}": false,
	} {
		tried := false
		ch := chart()
		ch.APIVersions = []string{"a.io/v1"}
		ch.Render = func(values []byte, r helm.Release) ([]byte, error) {
			tried = tried || r.APIVersions == "a.io/v1"
			return chart().Render(values, r)
		}

		_, _, err := helm.Edit([]byte(src), ch, addGPU, nil)

		require.NoError(t, err)
		require.Equal(t, want, tried, src)
	}
}

func TestAKustomizationWithoutAKindMayHaveAnyOfItsFields(t *testing.T) {
	sources, err := helm.Sources([]byte("helmCharts: [{name: web}]\nimageTags: [{name: web, newTag: v2}]\n"))

	require.NoError(t, err)
	require.Len(t, sources, 1)
}
