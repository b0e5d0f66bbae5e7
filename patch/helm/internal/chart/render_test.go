package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// jobs returns an object for each name in a text.
func jobs(names string) []manifest.Object {
	var objects []manifest.Object
	for name := range strings.FieldsSeq(names) {
		objects = append(objects, manifest.Object{ID: manifest.ID{Kind: "Job", Name: name}})
	}

	return objects
}

func TestOnlyIn(t *testing.T) {
	for _, c := range []struct{ name, these, others, want string }{
		{"the same", "a b", "b a", ""},
		{"one more, before its like", "b a", "a", "b"},
		{"a random name", "hook-1", "hook-2", ""},
		{"two random names for one", "hook-1 hook-2", "hook-3", "hook-2"},
		{"a name of another length", "upgrade", "init", "upgrade"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, jobs(c.want), onlyIn(jobs(c.these), jobs(c.others)))
		})
	}
}

func TestIsTest(t *testing.T) {
	for _, c := range []struct {
		name, hooks string
		want        bool
	}{
		{"no hook", "", false},
		{"a test", "test", true},
		{"the older names", "test-success, test-failure", true},
		{"a test that an install runs too", "test,post-install", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := parse(t, "metadata: {annotations: {helm.sh/hook: '"+c.hooks+"'}}")
			require.Equal(t, c.want, isTest(manifest.Object{Root: root}))
		})
	}
}

func TestPairUpUsesEachPodSpecOnce(t *testing.T) {
	var specs []*podSpec
	for _, o := range jobs("web hook-1 gone") {
		specs = append(specs, &podSpec{renderedSpec: renderedSpec{object: o}})
	}

	var rendered []*renderedSpec
	for _, o := range jobs("web hook-2") {
		rendered = append(rendered, &renderedSpec{object: o})
	}

	got := map[string]string{}
	for spec, now := range pairUp(specs, rendered) {
		got[spec.object.Name] = now.object.Name
	}
	require.Equal(t, map[string]string{"web": "web", "hook-1": "hook-2"}, got)
}
