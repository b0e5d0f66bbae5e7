package release

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

const (
	helmRelease   = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n"
	kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
	application   = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
	appSet        = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n"
)

func read(t *testing.T, text string) ([]Release, *manifest.Document, error) {
	t.Helper()
	file, err := workload.Open([]byte(text))
	require.NoError(t, err)
	return All(file)
}

// only returns a release named "a", whose spec starts on line 4.
func only(t *testing.T, header, spec string) Release {
	t.Helper()
	all, _, err := read(t, header+"metadata: {name: a}\nspec: "+spec+"\n")
	require.NoError(t, err)
	require.Len(t, all, 1)
	return all[0]
}

func TestAll(t *testing.T) {
	const k3s = "apiVersion: helm.cattle.io/v1\nkind: HelmChart\n"
	documents := []string{"kind: Pod\n", helmRelease, k3s, kustomization, application}
	all, first, err := read(t, strings.Join(documents, "---\n"))
	require.NoError(t, err)
	require.Equal(t, "Pod", first.Root.TextAt("kind"))

	type seen struct {
		kind                           string
		isHelmRelease, isKustomization bool
	}
	var got []seen
	for _, r := range all {
		got = append(got, seen{r.Kind, r.IsHelmRelease(), r.IsKustomization()})
	}
	want := []seen{{"HelmRelease", true, false}, {"Kustomization", false, true}, {"Application", false, false}}
	require.Equal(t, want, got)

	_, _, err = read(t, helmRelease+"---\na: [")
	require.ErrorAs(t, err, new(*toleration.ParseError))
}

func TestPick(t *testing.T) {
	var all []Release
	for _, id := range []manifest.ID{
		{Kind: "HelmRelease", Namespace: "shop", Name: "web"},
		{Kind: "Kustomization", Namespace: "flux", Name: "web"},
		{Kind: "HelmRelease", Namespace: "shop", Name: "db"},
	} {
		all = append(all, Release{Object: manifest.Object{ID: id}})
	}

	for _, c := range []struct {
		name  string
		among []Release
		pick  string
		want  Release
		err   error
		text  string
	}{
		{name: "the only one", among: all[:1], want: all[0]},
		{name: "a name", among: all, pick: "db", want: all[2]},
		{name: "a namespace", among: all, pick: "flux/web", want: all[1]},
		{name: "a kind in any case", among: all, pick: "helmrelease/web", want: all[0]},
		{name: "a name of two", among: all, pick: "web", err: toleration.ErrAmbiguous, text: "name one: HelmRelease shop/web or Kustomization flux/web"},
		{name: "a name of none", among: all[:1], pick: "x", err: workload.ErrNoMatch, text: `no release is named "x"; there is HelmRelease shop/web`},
		{name: "no release", pick: "x", err: workload.ErrNoMatch, text: "there is no release"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Pick(c.among, c.pick)
			require.Equal(t, c.want, got)
			require.ErrorIs(t, err, c.err)
			if c.err != nil {
				require.ErrorContains(t, err, c.text)
			}
		})
	}
}

func TestExpect(t *testing.T) {
	for name, c := range map[string]struct{ spec, want string }{
		"of the type":          {"{a: {b: []}}", ""},
		"absent":               {"{}", ""},
		"null":                 {"{a: {b: null}}", ""},
		"of another type":      {"{a: {b: {}}}", "spec.a.b: must be a list, but is a map"},
		"a scalar on the way":  {"{a: x}", "spec.a: must be a map"},
		"a field that repeats": {"{a: {b: [], b: []}}", "is given twice"},
	} {
		t.Run(name, func(t *testing.T) {
			err := only(t, helmRelease, c.spec).Expect([]string{"spec", "a", "b"}, tree.Array)
			if c.want == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.want)
			}
		})
	}
}

func TestDoubts(t *testing.T) {
	for name, c := range map[string]struct {
		header, spec string
		want         []string
	}{
		"only values":                {helmRelease, "{values: {}}", []string{finding.Fragment}},
		"an interval":                {helmRelease, "{interval: 1h}", nil},
		"a chart's reference":        {helmRelease, "{chartRef: {}}", nil},
		"a chart":                    {helmRelease, "{chart: {spec: {chart: a}}}", nil},
		"an Application":             {application, "{}", nil},
		"a template patch":           {appSet, "{templatePatch: a}", []string{finding.OtherPatch}},
		"a generator's source":       {appSet, "{generators: [{list: {template: {spec: {source: {}}}}}]}", []string{finding.OtherPatch}},
		"a nested generator's":       {appSet, "{generators: [{matrix: {generators: [{git: {template: {spec: {sources: []}}}}]}}]}", []string{finding.OtherPatch}},
		"a template without sources": {appSet, "{generators: [{list: {template: {spec: {project: a}}}}]}", nil},
		"a source in no template":    {appSet, "{generators: [{list: {values: {spec: {source: {}}}}}]}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			var codes []string
			for _, warning := range only(t, c.header, c.spec).Doubts() {
				codes = append(codes, warning.Code)
			}
			require.Equal(t, c.want, codes)
		})
	}
}
