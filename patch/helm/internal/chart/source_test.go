package chart

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/workload"
)

func TestWhereAChartIs(t *testing.T) {
	type where struct{ Chart, Path, Ref string }
	from := func(kind string) string {
		return helmRelease + "  chart: {spec: {chart: shop, sourceRef: {kind: " + kind + "}}}"
	}

	for src, want := range map[string]where{
		from("HelmRepository"):                            {Chart: "shop", Ref: "HelmRepository"},
		from("GitRepository"):                             {Path: "shop", Ref: "GitRepository"},
		from("Bucket"):                                    {Path: "shop", Ref: "Bucket"},
		"helmCharts: [{name: shop, repo: r}]":             {Chart: "shop", Path: "charts/shop"},
		"helmCharts: [{name: shop, repo: r, version: 1}]": {Chart: "shop", Path: "charts/shop-1/shop"},
	} {
		sources, err := Sources([]byte(src))
		require.NoError(t, err)
		require.Len(t, sources, 1)

		require.Equal(t, want, where{Chart: sources[0].Chart, Path: sources[0].Path, Ref: sources[0].Ref.Kind}, src)
	}
}

func TestOpeningASourceByItsNumber(t *testing.T) {
	const src = application + "  sources:\n  - chart: a\n" +
		"  - {chart: b, helm: {apiVersions: ['{{a}}', b/v1], values: 'c: 1'}}\n"

	h, err := OpenHost([]byte(src), Choice{Source: 2})
	require.NoError(t, err)
	require.Equal(t, "b/v1", h.Release.APIVersions)
	require.True(t, h.KnowsAPIs())
	require.Equal(t, "c: 1", h.Text())

	for _, number := range []int{-1, 3} {
		_, err := OpenHost([]byte(src), Choice{Source: number})
		require.ErrorIs(t, err, workload.ErrNoMatch)
	}
}

func TestWithDefaults(t *testing.T) {
	h, err := OpenHost(
		[]byte(helmRelease+"  targetNamespace: ${env}\n  upgrade: {disableSchemaValidation: true}"),
		Choice{},
	)
	require.NoError(t, err)

	release, placeholders := h.Release.WithDefaults()

	require.Equal(t, Release{Name: "release-name", Namespace: "default", SkipSchemaValidation: true}, release)
	require.Equal(t, []string{"release-name", `"default"`}, placeholders)
}
