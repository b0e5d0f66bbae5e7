package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWith(t *testing.T) {
	for _, c := range []struct {
		name, text, path string
		value            *Node
		want             string
	}{
		{"a field", "{a: 1, b: 2}", "a", Int(3), `{"a":3,"b":2}`},
		{"maps on the way", "{a: 1}", "a.b.c", Int(3), `{"a":{"b":{"c":3}}}`},
		{"a map in place of a list", "[1, 2]", "a", Int(3), `{"a":3}`},
		{"an item", "[1, 2]", "1", Int(3), `[1,3]`},
		{"the last of a repeated key", "{a: 1, a: 2}", "a", Int(3), `{"a":1,"a":3}`},
		{"all of a repeated key go", "{a: 1, b: 2, a: 3}", "a", nil, `{"b":2}`},
		{"a merged field", "{<<: {a: 1, b: 2}}", "a", Int(3), `{"a":3,"b":2}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, set(c.path, c.value)(root(t, c.text)).JSON())
		})
	}
}

func TestAppendStartsAList(t *testing.T) {
	require.Equal(t, "[1]", (*Node)(nil).Append(Int(1)).JSON())
	require.Equal(t, "[1]", NewNull().Append(Int(1)).JSON())
}

func TestOnlyEmptyBracketsAreNoHabit(t *testing.T) {
	require.Equal(t, Block, root(t, "[]").Append(Int(1)).Style)
	require.Equal(t, Flow, root(t, "[0]").Append(Int(1)).Style)
}

// The field "x" is not understood, so it shows which of the nodes that were found survive.
func TestRebase(t *testing.T) {
	for _, c := range []struct{ name, found, before, after, want string }{
		{"no change", "{a: 1, x: 0}", "{a: 1}", "{a: 1}", "{a: 1, x: 0}"},
		{"a changed field", "{a: 1, x: 0}", "{a: 1}", "{a: 2}", "{a: 2, x: 0}"},
		{"a field comes and one goes", "{a: 1, x: 0}", "{a: 1}", "{b: 2}", "{x: 0, b: 2}"},
		{"a default stays unwritten", "{a: 1}", "{a: 1, d: 0}", "{a: 2, d: 0}", "{a: 2}"},
		{"nothing was understood", "{x: 0}", "", "{a: 1}", "{a: 1}"},
		{"nothing was found", "", "[]", "[1]", "[1]"},
		{"a map becomes a list", "{x: 0}", "{}", "[1]", "[1]"},
		{"a list becomes a map", "[1]", "[1]", "{a: 1}", "{a: 1}"},
		{"an item goes", "[{a: 1}, {a: 2, x: 0}]", "[{a: 1}, {a: 2}]", "[{a: 2}]", "[{a: 2, x: 0}]"},
		{"an item comes first", "[{a: 1, x: 0}]", "[{a: 1}]", "[{a: 2}, {a: 1}]", "[{a: 2}, {a: 1, x: 0}]"},
		{"an item with the same key", "[{key: k, x: 0}]", "[{key: k}]", "[{key: k, a: 1}]", "[{key: k, x: 0, a: 1}]"},
		{"an item with another key", "[{key: k, x: 0}]", "[{key: k}]", "[{key: l}]", "[{key: l}]"},
		{"a scalar revises no map", "[{a: 1, x: 0}]", "[{a: 1}]", "[s, {a: 2}]", "[s, {a: 2, x: 0}]"},
		{
			"an item at its index stays itself",
			"[{a: 1, x: 0}, {a: 1, x: 1}]", "[{a: 1}, {a: 1}]", "[{a: 2}, {a: 1}]", "[{a: 2, x: 0}, {a: 1, x: 1}]",
		},
		{
			"a list that shrinks keeps the first of equal items",
			"[{a: 1, x: 0}, {a: 1, x: 1}, s]", "[{a: 1}, {a: 1}, s]", "[t, {a: 1}]", "[t, {a: 1, x: 0}]",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := Rebase(root(t, c.found), root(t, c.before), root(t, c.after))
			require.Equal(t, root(t, c.want).JSON(), got.JSON())
		})
	}
}
