package helm_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"
)

func TestReport(t *testing.T) {
	api := patch.Target{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}

	_, report, err := helm.Edit(nil, chart(), addGPU, only("api"))
	require.NoError(t, err)

	require.Equal(t, helm.Report{
		Report: patch.Report{Picked: 1, Changed: []patch.Target{api}, TargetErrors: []error{nil}},
		Placed: 1,
		Keys:   []helm.Key{{Path: []string{"api", "tolerations"}, Workloads: []patch.Target{api}}},
	}, report)
}

func TestARefusedUpgradeIsAWarning(t *testing.T) {
	installOnly := chart()
	installOnly.Render = func(values []byte, r helm.Release) ([]byte, error) {
		if r.Upgrade {
			return nil, errors.New("give the password")
		}
		return chart().Render(values, r)
	}

	want, _, err := helm.Edit(nil, chart(), addGPU, nil)
	require.NoError(t, err)
	out, report, err := helm.Edit(nil, installOnly, addGPU, nil)
	require.NoError(t, err)

	require.Equal(t, want, out)
	require.Equal(t, report.Picked, report.Placed)
	require.Len(t, report.Findings, 1)
	require.Equal(t, patch.SeverityWarning, report.Findings[0].Severity)
	require.Equal(t, finding.UnseenValues, report.Findings[0].Code)
	require.Contains(t, report.Findings[0].Message, "give the password")
}

// A default that has the release's name or namespace may be copied only if that is known.
func TestRelease(t *testing.T) {
	name := func(r helm.Release) string { return r.Name }
	namespace := func(r helm.Release) string { return r.Namespace }

	for _, c := range []struct {
		name, release string
		fallback      func(helm.Release) string
		want          helm.Release
		placed        int
	}{
		{"the name is not known", "", name, helm.Release{Name: "release-name", Namespace: "default"}, 0},
		{"the name is known", "shop", name, helm.Release{Name: "shop", Namespace: "default"}, 1},
		{"the namespace is not known", "shop", namespace, helm.Release{Name: "shop", Namespace: "default"}, 0},
		{"the namespace is known to be the default", "default/shop", namespace, helm.Release{Name: "shop", Namespace: "default"}, 1},
		{"another namespace", "prod/shop", namespace, helm.Release{Name: "shop", Namespace: "prod"}, 1},
		{"a word that merely starts with default", "", func(helm.Release) string { return "default-pool" }, helm.Release{Name: "release-name", Namespace: "default"}, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			var last helm.Release
			render := func(values []byte, r helm.Release) ([]byte, error) {
				last = r
				spec := string(values)
				if spec == "{}" {
					spec = "{tolerations: [{key: " + c.fallback(r) + "}]}"
				}
				return fmt.Appendf(nil, "apiVersion: v1\nkind: Pod\nspec: %s\n", spec), nil
			}

			_, report, err := helm.Edit(nil, helm.Chart{Render: render}, addGPU, &helm.Options{Release: c.release})
			require.NoError(t, err)
			require.Equal(t, c.want, last)
			require.Equal(t, c.placed, report.Placed)
		})
	}
}

func TestASubchartsDefaultsGiveKeys(t *testing.T) {
	ch := chart()
	ch.Defaults = helm.Defaults{
		Values:    []byte("tolerations: [{key: shared, operator: Exists}]\n"),
		Subcharts: map[string]helm.Defaults{"api": {Values: []byte("tolerations: []\n")}},
	}

	_, report, err := helm.Edit(nil, ch, addGPU, only("api"))
	require.NoError(t, err)
	require.Len(t, report.Keys, 1)
	require.Equal(t, []string{"api", "tolerations"}, report.Keys[0].Path)
}

func TestEditRefuses(t *testing.T) {
	withDefaults := func(d helm.Defaults) helm.Chart { return helm.Chart{Defaults: d, Render: chart().Render} }
	broken := helm.Defaults{Values: []byte("- a")}
	endless := helm.Defaults{Subcharts: map[string]helm.Defaults{}}
	endless.Subcharts["self"] = endless

	for _, c := range []struct {
		name, src  string
		chart      helm.Chart
		change     patch.Change
		options    *helm.Options
		want       string
		inTheInput bool
	}{
		{name: "no Render", change: addGPU, want: "Render function or the change is nil"},
		{name: "no change", chart: chart(), want: "Render function or the change is nil"},
		{name: "broken defaults", chart: withDefaults(broken), change: addGPU, want: "the chart's values.yaml: column 1: values are a map"},
		{
			name:   "broken defaults of a subchart",
			chart:  withDefaults(helm.Defaults{Subcharts: map[string]helm.Defaults{"db": broken}}),
			change: addGPU,
			want:   "subchart db: the chart's values.yaml",
		},
		{name: "a chart that contains itself", chart: withDefaults(endless), change: addGPU, want: "200"},
		{
			name:    "an invalid target",
			chart:   chart(),
			change:  addGPU,
			options: &helm.Options{Scope: patch.Scope{Targets: []patch.Target{{LabelSelector: "a in"}}}},
			want:    "invalid label selector",
		},
		{
			name:       "an anchor that would carry the edit elsewhere",
			src:        "tolerations: &all [{key: a}]\nother: *all\n",
			chart:      chart(),
			change:     addGPU,
			want:       "shared through a YAML anchor",
			inTheInput: true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, _, err := helm.Edit([]byte(c.src), c.chart, c.change, c.options)

			require.ErrorContains(t, err, c.want)
			require.Equal(t, c.inTheInput, errors.As(err, new(*toleration.ParseError)))
			require.Nil(t, out)
		})
	}
}
