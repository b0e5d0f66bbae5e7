package kustomization

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
)

func TestSelects(t *testing.T) {
	root := parse(t, "metadata: {labels: {app: shop}, annotations: {team: a}}")
	known := resource{
		original: manifest.ID{APIVersion: "apps/v1", Kind: "Deployment", Name: "a.b"},
		current:  manifest.ID{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "prod", Name: "prod-web"},
	}

	for target, want := range map[string]bool{
		"{}":                           true,
		`{name: 'a\.b'}`:               true,
		"{name: prod-web}":             true,
		"{name: prod-.*}":              true,
		"{name: web}":                  false,
		"{name: web|prod}":             false,
		"{name: (}":                    false,
		"{kind: Job}":                  false,
		"{namespace: default}":         true,
		"{namespace: prod}":            true,
		"{namespace: shop}":            false,
		"{group: apps, version: v1}":   true,
		"{group: batch}":               false,
		"{version: v2}":                false,
		"{labelSelector: app=shop}":    true,
		"{labelSelector: team}":        false,
		"{labelSelector: app in}":      false,
		"{annotationSelector: team=a}": true,
		"{annotationSelector: app}":    false,
	} {
		require.Equal(t, want, newSelector(parse(t, target)).selects(&known, root), target)
	}

	t.Run("what is not known matches", func(t *testing.T) {
		require.True(
			t,
			newSelector(parse(t, "{namespace: shop, group: batch}")).selects(&resource{guessed: true}, root),
		)
	})

	t.Run("a target without labels copies none", func(t *testing.T) {
		s := newSelector(parse(t, "{name: prod-web}"))
		require.Zero(t, testing.AllocsPerRun(1, func() { s.selects(&known, root) }))
	})
}

func TestAnswersTo(t *testing.T) {
	r := resource{
		original: manifest.ID{Kind: "Pod", Name: "web"},
		current:  manifest.ID{Kind: "Pod", Namespace: "prod", Name: "prod-web"},
	}
	elsewhere := manifest.ID{Kind: "Pod", Namespace: "shop", Name: "web"}

	for id, want := range map[manifest.ID]bool{
		r.original: true,
		r.current:  true,
		{Kind: "Pod", Namespace: "default", Name: "web"}: true,
		{Kind: "Job", Name: "web"}:                       false,
		{Kind: "Pod", Name: "api"}:                       false,
		elsewhere:                                        false,
	} {
		require.Equal(t, want, r.answersTo(id), id)
	}

	r.guessed = true
	require.True(t, r.answersTo(elsewhere))
}
