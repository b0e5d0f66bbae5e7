package helm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"

	sigsyaml "sigs.k8s.io/yaml"
)

// chart has two Deployments, each with a list of its own that falls back on a
// shared one. The conformance module has the tests with Helm itself.
func chart() helm.Chart {
	const defaults = "tolerations: [{key: shared, operator: Exists}]\nweb: {tolerations: []}\napi: {tolerations: []}\n"
	type part struct{ Tolerations toleration.List }
	render := func(values []byte, _ helm.Release) (manifests []byte, _ error) {
		v := struct {
			part
			Web, API part
		}{}
		if err := errors.Join(sigsyaml.Unmarshal([]byte(defaults), &v), sigsyaml.Unmarshal(values, &v)); err != nil {
			return nil, err
		}
		for i, p := range []part{v.Web, v.API} {
			if len(p.Tolerations) == 0 {
				p = v.part
			}
			list, err := toleration.JSON.Format(p.Tolerations)
			if err != nil {
				return nil, err
			}
			manifests = fmt.Appendf(
				manifests,
				"---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {spec: {tolerations: %s}}}}\n",
				[]string{"web", "api"}[i],
				list,
			)
		}
		return manifests, nil
	}
	return helm.Chart{Name: "shop", Defaults: helm.Defaults{Values: []byte(defaults)}, Render: render}
}

var addGPU = patch.Add(patch.Placement{Tolerations: toleration.MustParseList("gpu")})

func only(name string) *helm.Options {
	return &helm.Options{Scope: patch.Scope{Targets: []patch.Target{{Name: name}}}}
}

func TestKeys(t *testing.T) {
	const both = "- key: \"shared\"\n  operator: Exists\n- key: \"gpu\"\n  operator: Exists\n"
	out, report, err := helm.Edit([]byte("# ours\n"), chart(), addGPU, nil)
	require.NoError(t, err)
	require.Equal(t, "# ours\ntolerations:\n"+both, string(out), "one key serves both, and keeps the default")
	require.Equal(t, []int{2, 2, 1}, []int{report.Placed, report.Picked, len(report.Keys)})

	out, _, err = helm.Edit(nil, chart(), addGPU, only("api"))
	require.NoError(t, err)
	require.YAMLEq(
		t,
		"api:\n  tolerations:\n  "+strings.ReplaceAll(both, "\n", "\n  "),
		string(out),
		"its own key keeps the fallback",
	)

	_, report, err = helm.Edit(nil, chart(), patch.Add(patch.Placement{NodeSelector: map[string]string{"a": "b"}}), nil)
	require.NoError(t, err)
	require.Zero(t, report.Placed)
	require.Equal(t, "no-key", report.PassedOver[1].Code)
}

const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n"

func TestEveryOtherByteStays(t *testing.T) {
	const host = "kind: Secret # other\n---\n" + application + `  source:
    chart: shop
    helm:
      values: |- # theirs
           # first

           tolerations:
             - {key: own, operator: Exists}
%s           last:   1
  project: default
`
	for name, save := range law.WaysToSave() {
		out, _, err := helm.Edit([]byte(save(fmt.Sprintf(host, ""))), chart(), addGPU, nil)
		require.NoError(t, err, name)
		require.Equal(
			t,
			save(fmt.Sprintf(host, "             - {key: \"gpu\", operator: Exists}\n")),
			string(out),
			name,
		)
	}
}

func TestHosts(t *testing.T) {
	const release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  interval: 1h\n"
	for _, c := range []struct{ name, src, release, writes, warns, refuses string }{
		{name: "valuesFrom", src: release + "  valuesFrom: [{kind: Secret, name: more}]\n", writes: "  values:\n", warns: "without more"},
		{name: "valueFiles", src: application + "  source:\n    helm: {valueFiles: [prod.yaml]}\n", writes: "valuesObject", warns: "prod.yaml"},
		{name: "parameters", src: application + "  source:\n    helm: {parameters: [{name: a.b}]}\n", writes: "valuesObject", warns: "a.b"},
		{name: "an object beats text", src: application + "  source:\n    helm: {values: 'a: 1', valuesObject: {}}\n", writes: "'a: 1', valuesObject: {tol"},
		{name: "one of several sources", src: application + "  sources:\n  - chart: other\n  - chart: shop\n  - ref: values\n", writes: "shop\n    helm:", warns: "another source"},
		{name: "an ApplicationSet", src: strings.Replace(application, "Application", "ApplicationSet", 1) + "  template:\n    spec:\n      source: {path: '{{path}}'}\n", writes: "'{{path}}', helm"},
		{name: "one of several releases", src: strings.Replace(release, "name: a", "name: b", 1) + "---\n" + release, release: "b", writes: "Exists\n---"},
		{name: "an overlay's patch", src: strings.Replace(release, "interval", "timeout", 1), writes: "values", warns: "patch to another"},
		{name: "another chart", src: application + "  source: {chart: other}\n", writes: "valuesObject", warns: "it uses the chart other"},
		{name: "several releases", src: release + "---\n" + application, refuses: "HelmRelease a or Application a"},
		{name: "a kustomize source", src: application + "  source: {kustomize: {}}\n", refuses: "has no values"},
		{name: "a workload", src: "{apiVersion: v1, kind: Pod, metadata: {}}", refuses: "this is a Pod"},
		{name: "values of the wrong type", src: release + "  values: [1]\n", refuses: "line 6"},
		{name: "broken text", src: application + "  source:\n    helm:\n      values: |\n        a: 1\n        b: c: d\n", refuses: "line 9"},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, report, err := helm.Edit([]byte(c.src), chart(), addGPU, &helm.Options{Release: c.release})
			if c.refuses != "" {
				require.ErrorContains(t, err, c.refuses)
				return
			}
			require.NoError(t, err)
			require.Contains(t, string(out), c.writes)
			require.Equal(t, c.warns == "", len(report.Findings) == 0, report.Findings)
			require.Contains(t, fmt.Sprint(report.Findings), c.warns)
		})
	}
}

func TestAnErrorOfRenderIsKept(t *testing.T) {
	broken := errors.New("its own words")
	_, _, err := helm.Edit(
		nil,
		helm.Chart{Render: func([]byte, helm.Release) ([]byte, error) { return nil, broken }},
		addGPU,
		nil,
	)
	require.ErrorIs(t, err, broken)
}

// No text makes Edit panic, and what it writes needs no second run.
func FuzzEdit(f *testing.F) {
	f.Add("web: {tolerations: [{key: a}]}\n")
	f.Add(application + "  source:\n    helm:\n      values: |\n        api: {tolerations: ''}\n")
	f.Fuzz(func(t *testing.T, src string) {
		out, _, err := helm.Edit([]byte(src), chart(), addGPU, nil)
		if err != nil {
			return
		}
		again, _, err := helm.Edit(out, chart(), addGPU, nil)
		require.NoError(t, err)
		require.Equal(t, string(out), string(again))
	})
}
