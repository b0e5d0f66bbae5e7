package kustomization

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHostsThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ text, release, want string }{
		"no text":                   {text: "\xff\xfea", want: "UTF-16"},
		"no YAML":                   {text: "a: [", want: "invalid YAML"},
		"two documents":             {text: "resources: []\n---\nresources: []\n", want: "document"},
		"a list":                    {text: "[a]", want: "this is not a Kustomization, a HelmRelease or an Application"},
		"another kind":              {text: "kind: Pod", want: "this is not a Kustomization, a HelmRelease"},
		"Flux's without its group":  {text: "kind: Kustomization\nspec: {}", want: "has no spec"},
		"values":                    {text: "replicaCount: 1", want: "it may be a chart's values"},
		"a list that is none":       {text: "resources: a", want: "resources: must be a list"},
		"patches twice":             {text: "patches: []\npatches: []", want: "is given twice"},
		"a release that is missing": {text: "resources: []", release: "a", want: "there is no release"},
		"a release's patches":       {text: flux("patches: a\n"), want: "spec.patches: must be a list"},
		"post-renderers":            {text: helmRelease("postRenderers: {a: b}\n"), want: "spec.postRenderers: must be a list"},
		"a post-renderer":           {text: helmRelease("postRenderers: [{kustomize: a}]\n"), want: "must be a map"},
		"a chart":                   {text: application("chart: a"), want: "is a Helm chart"},
	} {
		t.Run(name, func(t *testing.T) {
			got := blind(t, Host{Text: []byte(c.text), Release: c.release}, tolerating("a"), target{Kind: "Pod"})
			require.ErrorContains(t, got.err, c.want)
		})
	}

	t.Run("but a Kustomization may have a new field", func(t *testing.T) {
		require.NoError(
			t,
			blind(t, Host{Text: []byte("kind: Kustomization\nfuture: a\n")}, tolerating("a"), target{Kind: "Pod"}).err,
		)
	})
}

func TestPatchFiles(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"each list":         {"patchesStrategicMerge: [a.yaml, '{}']\npatches: [{path: b.yaml}, {patch: '{}'}]\npatchesJson6902: [{path: c.yaml}]\n", []string{"a.yaml", "b.yaml", "c.yaml"}},
		"a release":         {flux("patches: [{path: a.yaml}]\n"), nil},
		"some other file":   {"kind: Pod\npatches: [{path: a.yaml}]\n", nil},
		"a patch of no use": {"patches: [{target: {}, patch: ''}, {patch: 'metadata: {name: tolerate-placement}'}]\n", nil},
	} {
		require.Equal(t, c.want, PatchFiles(Host{Text: []byte(c.text)}), name)
	}
}
