package kustomization

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/site"
)

func TestEntryIsKnownWhateverItsSiteIsCalled(t *testing.T) {
	for name, to := range map[string]target{
		"a pod spec":                     {Kind: "Pod"},
		"a kind whose site is affinity":  {APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster"},
		"a site below affinity":          {Kind: "Fleet", Path: []string{"spec", "affinity", "web"}},
		"a site that ends in affinity":   {Kind: "Fleet", Path: []string{"spec", "workerAffinity"}},
		"a site that is called a field":  {Kind: "Fleet", Path: []string{"spec", "nodeSelector"}},
		"a site at the top of an object": {Kind: "Fleet", Path: []string{site.TopLevel}},
	} {
		t.Run(name, func(t *testing.T) {
			first := blind(t, Host{}, tolerating("a"), to)
			second := blind(t, Host{Text: []byte(first.text)}, tolerating("b"), to)
			require.Len(t, second.patches(t), 1)
			require.Equal(t, blind(t, Host{}, tolerating("b"), to).text, second.text)
		})
	}
}

func TestEachSiteKeepsItsOwnEntry(t *testing.T) {
	outer := target{Kind: "Fleet", Path: []string{"spec"}}
	inner := target{Kind: "Fleet", Path: []string{"spec", "affinity"}}

	first := blind(t, Host{}, tolerating("a"), outer)
	second := blind(t, Host{Text: []byte(first.text)}, tolerating("b"), inner)
	require.Len(t, second.patches(t), 2)
}

func TestEntryKeepsItsSpelling(t *testing.T) {
	text := "patches:\n" + ours("name: web", "tolerations: [{key: a}]")
	got := merged(t, Host{Text: []byte(text)}, pod("name: web", ""), tolerate("a"))
	got.requireWarnings(t)
	require.Equal(t, text, got.text)
}

func TestContains(t *testing.T) {
	const whole = "{a: {b: 1, c: 2}, list: [x, z]}"
	for part, want := range map[string]bool{
		whole:            true,
		"{a: {b: 1}}":    true,
		"{list: [z]}":    true,
		"{a: {b: 2}}":    false,
		"{d: 1}":         false,
		"{list: [x, w]}": false,
	} {
		require.Equal(t, want, contains(parse(t, whole), parse(t, part)), part)
	}
}
