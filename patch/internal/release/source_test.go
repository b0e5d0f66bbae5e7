package release

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/toleration"
)

func TestSourceFor(t *testing.T) {
	for _, c := range []struct {
		name, header, spec, tool, chart string
		want                            string
		others                          []string
	}{
		{"one source", application, "{source: {path: a}}", "kustomize", "", "spec.source", nil},
		{"in a template", appSet, "{template: {spec: {source: {chart: a}}}}", "helm", "", "spec.template.spec.source", nil},
		{"sources hide the source", application, "{source: {path: a}, sources: [{path: b}]}", "helm", "", "spec.sources.0", nil},
		{"one that lends its files", application, "{sources: [{ref: a}, {chart: b}]}", "helm", "", "spec.sources.1", nil},
		{"a folder that is referred to", application, "{sources: [{ref: a, path: b}]}", "helm", "", "spec.sources.0", nil},
		{"a chart that is referred to", application, "{sources: [{ref: a, chart: b}]}", "helm", "", "spec.sources.0", nil},
		{"one that names no folder", application, "{sources: [{repoURL: a}]}", "helm", "", "spec.sources.0", nil},
		{"another tool's is out", application, "{sources: [{chart: a}, {path: b}]}", "kustomize", "", "spec.sources.1", []string{"spec.sources[0]"}},
		{"the tool decides", application, "{sources: [{path: a}, {kustomize: {}}]}", "kustomize", "", "spec.sources.1", []string{"spec.sources[0]"}},
		{"the chart decides", application, "{sources: [{chart: a}, {chart: b}]}", "helm", "b", "spec.sources.1", []string{"spec.sources[0]"}},
		{"the chart's folder beats the tool", application, "{sources: [{path: charts/b}, {chart: a}]}", "helm", "b", "spec.sources.0", []string{"spec.sources[1]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := only(t, c.header, c.spec)
			got, warnings, err := r.SourceFor(c.tool, c.chart)
			require.NoError(t, err)
			require.Equal(t, c.want, strings.Join(got.Steps, "."))
			require.Same(t, r.Root.At(got.Steps...), got.Node)

			var others []string
			for _, warning := range warnings {
				others = append(others, warning.Field)
			}
			require.Equal(t, c.others, others)
		})
	}
}

func TestSourceForRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		spec, tool, want string
		cause            error
	}{
		"no source":            {"{}", "helm", "Application a: it has no source", nil},
		"a scalar":             {"{source: a}", "helm", "it has no source", nil},
		"a hydrator":           {"{sourceHydrator: {}, source: {}}", "helm", "source hydrator", errors.ErrUnsupported},
		"patches for a chart":  {"{source: {chart: a}}", "kustomize", "is a Helm chart", errors.ErrUnsupported},
		"values for kustomize": {"{source: {kustomize: {}}}", "helm", "is a kustomization", errors.ErrUnsupported},
		"a directory":          {"{source: {directory: {}}}", "helm", "is a plain directory", errors.ErrUnsupported},
		"a plugin":             {"{source: {plugin: {}}}", "helm", "a plugin makes", errors.ErrUnsupported},
		"two that would do":    {"{sources: [{path: a}, {path: b}]}", "helm", "several of its sources", toleration.ErrAmbiguous},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := only(t, application, c.spec).SourceFor(c.tool, "")
			require.ErrorContains(t, err, c.want)
			if c.cause != nil {
				require.ErrorIs(t, err, c.cause)
			}

			var located *toleration.ParseError
			require.ErrorAs(t, err, &located)
			require.Equal(t, 4, located.Line)
		})
	}
}
