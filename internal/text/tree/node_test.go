package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// root returns the root of a document, even if that is null.
func root(t *testing.T, text string) *Node {
	t.Helper()
	d, err := ReadYAML(text, 0)
	require.Nil(t, err)
	return d.Root
}

func TestTextAt(t *testing.T) {
	n := root(t, "a: {b: [x, z]}\ntwice: 1\ntwice: 2\nyes: key\n0: zero\nnone: ~\n")

	for _, c := range []struct{ name, path, want string }{
		{"fields and an index", "a.b.1", "z"},
		{"an index past the end", "a.b.2", ""},
		{"a negative index", "a.b.-1", ""},
		{"a name in a list", "a.b.x", ""},
		{"a number in a map", "0", "zero"},
		{"the last of a repeated key", "twice", "2"},
		{"a key as JSON has it", "true", "key"},
		{"null", "none", ""},
		{"below what is absent", "b.c", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, n.TextAt(strings.Split(c.path, ".")...))
		})
	}
}

func TestMerges(t *testing.T) {
	for _, c := range []struct {
		name, text       string
		merges           bool
		kubectl, authors string // the value of "a" by Pairs, and by Entries
	}{
		{"none", "{a: own}", false, "own", "own"},
		{"a merged field", "{<<: {a: merged}}", true, "merged", "merged"},
		{"an own field below", "{<<: {a: merged}, a: own}", true, "own", "own"},
		{"an own field above", "{a: own, <<: {a: merged}}", true, "merged", "own"},
		{"the first of a list", "{<<: [{a: first}, {a: second}]}", true, "first", "first"},
		{"a tagged key", `{!!merge "<<": {a: merged}}`, true, "merged", "merged"},
		{"a quoted key", `{"<<": {a: merged}}`, false, "", ""},
		{"a value", "{a: <<}", false, "<<", "<<"},
		{"an item", "[<<, a]", false, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := root(t, c.text)
			require.Equal(t, c.merges, n.Merges())
			require.Equal(t, c.kubectl, n.TextAt("a"))

			meant := NewMap()
			for key, value := range n.Entries() {
				meant.Add(key.Text, value)
			}
			require.Equal(t, c.authors, meant.TextAt("a"))
			require.Equal(t, c.text[1] == '"', meant.At("<<") != nil)
		})
	}

	for range (*Node)(nil).Entries() {
		t.Fatal("an absent node has no entries")
	}
	for range root(t, "{a: 1, b: 2}").Pairs() {
		break
	}
}

func TestWalk(t *testing.T) {
	var visited []string
	root(t, "a: [1, {b: 2}]\nskip: {c: 3}\nd: {e: 4}\n").Walk(func(parent []string, key, _ *Node) bool {
		visited = append(visited, PathString(append(parent, key.Text)))
		return key.Text != "skip"
	})
	require.Equal(t, []string{"a", "a[1].b", "skip", "d", "d.e"}, visited)
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       bool
	}{
		{"quotes", "a", "'a'", true},
		{"two spellings of a number", "0x10", "16", true},
		{"other text", "a", "b", false},
		{"a number and a string", "1", "'1'", false},
		{"a list and a map", "[]", "{}", false},
		{"the same items", "[1, a]", "[1, 'a']", true},
		{"items in another order", "[1, 2]", "[2, 1]", false},
		{"keys in another order", "{a: 1, b: 2}", "{b: 2, a: 1}", true},
		{"another value", "{a: 1}", "{a: 2}", false},
		{"a key more", "{a: 1}", "{a: 1, b: 2}", false},
		{"a repeated key", "{a: 1}", "{a: 1, a: 1}", true},
		{"a merge", "{<<: {a: 1}}", "{a: 1}", true},
		{"two spellings of a merge", "{<<: {a: 1}}", "{<<: [{a: 1}]}", true},
		{"a merge and an ordinary key", "{<<: {a: 1}}", "{'<<': {a: 1}}", false},
		{"null and absent", "~", "", false},
		{"both absent", "", "", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := root(t, c.a), root(t, c.b)
			require.Equal(t, c.want, Equal(a, b))
			require.Equal(t, c.want, Equal(b, a))
		})
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	const text = "{a: 1000.5, b: [x, z], c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10}"
	a, b := root(t, text), root(t, text)

	require.Zero(t, testing.AllocsPerRun(1, func() { Equal(a, b) }))
	require.Zero(t, testing.AllocsPerRun(1, func() { a.TextAt("b", "1") }))
}
