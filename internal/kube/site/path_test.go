package site

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// path reads a dotted path as a user would give it.
func path(dotted string) Path {
	if dotted == TopLevel {
		return ParsePath([]string{TopLevel})
	}

	return ParsePath(strings.Split(dotted, "."))
}

func TestParsePath(t *testing.T) {
	want := Path{{Kind: Key, Name: "spec"}, {Kind: Every}, {Kind: Index, Name: "3"}}
	require.Equal(t, want, ParsePath([]string{"spec", "*", "3"}))
	require.Equal(t, []string{"spec", "*", "3"}, want.Names())
	require.Equal(t, Path{}, ParsePath([]string{"."}))
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct {
		name              string
		steps, spelt      []string
		dotted, described string
	}{
		{name: "no steps", spelt: []string{"."}, dotted: ".", described: "the top level"},
		{name: "an index", steps: []string{"a", "0"}, spelt: []string{"a", "0"}, dotted: "a.0", described: "a[0]"},
		{name: "a dot in a key", steps: []string{"a.b"}, spelt: []string{"a.b"}, dotted: `a\.b`, described: "a.b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.spelt, Spell(c.steps))
			require.Equal(t, c.dotted, Dotted(c.steps))
			require.Equal(t, c.described, Describe(c.steps))
			require.Equal(t, c.described, Describe(c.spelt))
		})
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		name, pattern, given string
		want                 bool
	}{
		{"the same keys", "a.b", "a.b", true},
		{"another key", "a.b", "a.c", false},
		{"a shorter path", "a.b", "a", false},
		{"an item of a list", "a.*", "a.0", true},
		{"every item of a list", "a.*", "a.*", true},
		{"a list has no keys", "a.*", "a.b", false},
		{"a free key", "a.**", "a.b", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, tablePath(c.pattern).Covers(path(c.given)))
		})
	}
}

func TestFixed(t *testing.T) {
	for dotted, want := range map[string]int{"a.b": 0, "a.0.b": 2, "*.a.*.b": 3} {
		require.Equal(t, want, path(dotted).Fixed(), dotted)
	}
}
