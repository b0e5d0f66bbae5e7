package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
)

func TestAdviceForReleases(t *testing.T) {
	const (
		helmCharts    = "helmCharts: [{name: a}]\n"
		madeElsewhere = "made from a chart or from other files"
	)
	object := func(apiVersion, kind, spec string) string {
		return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: app}\nspec: %s\n", apiVersion, kind, spec)
	}

	for _, c := range []struct{ name, file, text, wantEnd string }{
		{"a HelmRelease", "a.yaml", helmRelease, madeElsewhere + "; use add --chart, or patch --into"},
		{"an Application", "a.yaml", object("argoproj.io/v1alpha1", "Application", "{source: {path: x}}"), madeElsewhere + "; use add --chart, or patch --into"},
		{"Flux's Kustomization", "a.yaml", object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "{path: x}"), madeElsewhere + "; edit the files that it builds, or use patch --into"},
		{"a HelmChart of k3s", "a.yaml", object("helm.cattle.io/v1", "HelmChart", "{chart: a}"), "set the chart's values in spec.valuesContent"},
		{"a kustomization by its name", "kustomization.yaml", helmCharts, madeElsewhere + "; use patch --into"},
		{"a kustomization by its kind", "a.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n" + helmCharts, madeElsewhere + "; use patch --into"},
		{"something else with helmCharts", "a.yaml", object("example.com/v1", "Bundle", "{}") + helmCharts, madeElsewhere},
	} {
		t.Run(c.name, func(t *testing.T) {
			amongCharts(t, map[string]string{c.file: c.text, "web.yaml": web})

			got := tolerate("", "add -t a --check web.yaml "+c.file)
			require.Contains(t, got.stderr, c.wantEnd+" [release]\n")

			into := tolerate("", "patch -t a --kind Deployment --into "+c.file)
			require.Equal(t, strings.Contains(c.wantEnd, "--into"), into.status == 0,
				"it is advised just if it works: %v", into)
		})
	}
}

func TestAPostRendererIsAdvisedWhereIntoCanWriteOne(t *testing.T) {
	amongCharts(t, map[string]string{
		"values.yaml":  "job: true\n",
		"release.yaml": helmRelease + "  values: {job: true}\n",
		"argo.yaml":    "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\nspec:\n  source:\n    chart: app\n    helm:\n      valuesObject: {job: true}\n",
	})

	for file, want := range map[string]string{
		"values.yaml":  "can place it [no-key]",
		"argo.yaml":    "can place it [no-key]",
		"release.yaml": "can place it (patch --into) [no-key]",
	} {
		require.Contains(t, tolerateChart("add -t a --chart app "+file).stderr, want)
	}

	others := []patch.Finding{{Code: finding.UnknownKind}}
	advisePostRenderer(others)
	require.Empty(t, others[0].Message)
}

func TestEveryCommandTakesAFoundPatchForOne(t *testing.T) {
	inFolder(t, map[string]string{
		"r/web.yaml":           web + "      containers: [{name: c, image: i}]\n",
		"r/bare.yaml":          "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: bare}\nspec: {replicas: 2, template: {spec: {}}}\n",
		"r/listed.yaml":        strings.Replace(whole, "name: app", "name: listed", 1),
		"r/kustomization.yaml": "resources: [web.yaml]\npatches: [{path: listed.yaml}]\n",
	})

	for _, c := range []struct{ command, wantAdvice string }{
		{"add -t a --check", "to edit the file anyway, give it as an argument"},
		{"explain --assume a=b;x:NoSchedule", "to judge the file anyway, give it as an argument"},
		{"impact --assume a=b --pool a=b --taint x:NoSchedule", "to judge the file anyway, give it as an argument"},
	} {
		t.Run(c.command, func(t *testing.T) {
			got := tolerate("", c.command+" r")
			got.require(t, result{1, "Deployment shop/web", c.wantAdvice})
			require.Contains(t, got.stderr, "not handled: 2 patch files")
			require.NotRegexp(t, "bare|listed", got.stdout)

			require.Contains(t, tolerate("", c.command+" r/bare.yaml").stdout, "Deployment bare", "the advice works")
		})
	}

	require.Empty(t, new(app).adviceForPatch(patch.Target{Kind: "HelmRelease"}))
}

func TestTheNamespaceIsAskedForOnlyIfItIsNotGiven(t *testing.T) {
	const namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"

	tolerate("", "patch --format namespace -t a -n shop").require(t, result{0, "shop", "give it with -f"})

	given := tolerate(namespace, "patch --format namespace -t a -f -")
	given.require(t, result{0, "shop", "and PodNodeSelector\n"})
	require.NotContains(t, given.stderr, "-f")
	require.NotContains(t, given.stderr, "DaemonSets")

	tolerate(namespace, "patch --format namespace --node-selector a=b -f -").
		require(t, result{0, "shop", "the pods of DaemonSets"})
}
