package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type rewriteCase struct {
	name, before string
	revise       func(*Node) *Node
	want         string
}

func checkRewrites(t *testing.T, cases []rewriteCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, c.before)
			got, err := d.Rewrite(c.revise(d.Root))
			require.Nil(t, err)
			require.Equal(t, c.want, c.before[:d.Start]+got)
		})
	}
}

// items revises the list at a path. In the recipe, a digit is the old item with
// that index, and a letter is a new item.
func items(dotted, recipe string) func(*Node) *Node {
	path := strings.FieldsFunc(dotted, func(c rune) bool { return c == '.' })

	return func(root *Node) *Node {
		list := root.At(path...)

		var kids []*Node
		for _, step := range strings.Split(recipe, "") {
			if IsIndex(step) {
				kids = append(kids, list.At(step))
			} else {
				kids = append(kids, Keyword(step))
			}
		}
		return root.With(path, list.WithItems(kids))
	}
}

func both(first, second func(*Node) *Node) func(*Node) *Node {
	return func(root *Node) *Node { return second(first(root)) }
}

func becomes(next *Node) func(*Node) *Node {
	return func(*Node) *Node { return next }
}

// pair returns the map {p: 1}.
func pair() *Node { return NewMap().Add("p", Int(1)) }

func TestRewriteBlockEntries(t *testing.T) {
	checkRewrites(t, []rewriteCase{
		{"no change", "a:   1\n", func(n *Node) *Node { return n }, "a:   1\n"},
		{"an item comes first", "a:\n  # note\n  - 1\n", items("a", "x0"), "a:\n  # note\n  - x\n  - 1\n"},
		{"an item comes first in the document", "- 1\n", items("", "x0"), "- x\n- 1\n"},
		{"an item comes first after a dash", "\n- - 1\n", items("0", "x0"), "\n- - x\n  - 1\n"},
		{"an item comes between", "- 1\n- 2\n", items("", "0x1"), "- 1\n- x\n- 2\n"},
		{"items change places", "- 1\n- 2 # two\n", items("", "10"), "- 2 # two\n- 1\n"},
		{
			"an item goes below the comments of the last",
			"- a: 1\n\n  # in\n# out\n",
			items("", "0x"),
			"- a: 1\n\n  # in\n- x\n# out\n",
		},
		{"all items go", "a:\n- 1\nb: 2\n", items("a", ""), "a: []\nb: 2\n"},
		{
			"an item is emptied",
			"- 0\n- a: 1\n  # note\n  b: 2\n",
			both(set("1.a", nil), set("1.b", nil)),
			"- 0\n- {}\n  # note\n",
		},
		{"an empty item is filled", "- {}\n- 0\n", set("0.p", Int(1)), "- p: 1\n- 0\n"},
		{"the only item is replaced", "a:\n- 1\n", items("a", "x"), "a:\n- x\n"},
		{"the document's only item is replaced", "- 1\n", items("", "x"), "- x\n\n"},

		{"the first key goes", "a: 1\nb: 2\n", set("a", nil), "b: 2\n"},
		{"the second key moves up to the dash", "- a: 1\n  b: 2\n", set("0.a", nil), "- b: 2\n"},
		{"a comment keeps the second key down", "- a: 1\n  # note\n  b: 2\n", set("0.a", nil), "-\n  # note\n  b: 2\n"},
		{"two keys go after a dash", "- a: 1\n  b: 2\n  c: 3\n", both(set("0.a", nil), set("0.b", nil)), "-\n  c: 3\n"},
		{
			"a new key keeps the second down",
			"- a: 1\n  b: |\n    x",
			both(set("0.a", nil), set("0.c", Int(3))),
			"-\n  c: 3\n  b: |\n    x",
		},
		{
			"a key replaces the only one after a dash",
			"- a: 1\n",
			both(set("0.b", Int(2)), set("0.a", nil)),
			"-\n  b: 2\n",
		},
		{
			"a key follows the last that stays",
			"a: 1\n# note\nb: 2\n",
			both(set("b", nil), set("c", Int(3))),
			"a: 1\nc: 3\n# note\n",
		},
		{"a key beside a merge", "<<: {a: 1}\n", set("b", Int(2)), "<<: {a: 1}\nb: 2\n"},
		{
			"an anchor and its alias change alike",
			"a: &x [1]\nb: *x\n",
			both(items("a", "0z"), items("b", "0z")),
			"a: &x [1, z]\nb: *x\n",
		},
		{"a list with an anchor", "a: &x\n- 1\n", items("a", "0z"), "a: &x\n- 1\n- z\n"},
		{"a map with a tag", "a: !t\n  b: 1\n", set("c", pair()), "a: !t\n  b: 1\nc:\n  p: 1\n"},
		{"mixed line breaks", "a: 1\nb: 2\r\n", set("c", Int(3)), "a: 1\nb: 2\r\nc: 3\r\n"},
		{"CRLF without a final break", "a: 1\r\nb: 2", both(set("b", nil), set("c", Int(3))), "a: 1\r\nc: 3"},

		{"a new block root", "  a: 1\r\n", becomes(pair().Add("q", Int(2))), "  p: 1\r\n  q: 2\r\n"},
		{"a new root in brackets", "{a: 1}\n", becomes(pair()), "{p: 1}\n"},
	})
}

func TestRewriteBlockValues(t *testing.T) {
	lines := Literal("x\n")

	checkRewrites(t, []rewriteCase{
		{"an aligned scalar", "a:    1\n", set("a", Int(2)), "a:    2\n"},
		{"a scalar below its key", "a:\n  1\n", set("a", Int(2)), "a:\n  2\n"},
		{"no value", "a:\nb: 1\n", set("a", Int(2)), "a: 2\nb: 1\n"},
		{"a scalar for brackets", "a:   [1] # note\n", set("a", Int(2)), "a: 2 # note\n"},
		{"a scalar for a map", "a: # note\n  b: 1\n", set("a", Int(2)), "a: 2 # note\n"},
		{"a map for a scalar", "a: 1 # note\n", set("a", pair()), "a: # note\n  p: 1\n"},
		{"a map for a list", "a: # note\n- 1\n", set("a", pair()), "a: # note\n  p: 1\n"},
		{"lines for a scalar", "a:   1\n", set("a", lines), "a: |\n  x\n"},
		{"lines for a scalar below its key", "a:\n  1\n", set("a", lines), "a: |\n  x\n"},
		{"lines for a scalar below a comment", "a: # note\n  1\n", set("a", lines), "# note\na: |\n  x\n"},
		{"an anchor stays", "a: &x 1\n", set("a", Int(2)), "a: &x 2\n"},
		{"a tag goes", "a: &x !!str 1\n", set("a", Int(2)), "a: 2\n"},
		{"an alias is replaced", "a: &x [1]\nb: *x\n", set("b", Int(2)), "a: &x [1]\nb: 2\n"},

		{"a key after lines", "a: |\n  x\n", set("b", Int(1)), "a: |\n  x\nb: 1\n"},
		{"a key before lines that end the file", "a: 1\nb: |\n  x", set("c", Int(1)), "a: 1\nc: 1\nb: |\n  x"},
		{"a key before lines without words", "a: 1\nb: |+\n\n", set("c", Int(1)), "a: 1\nc: 1\nb: |+\n\n"},
		{
			"a key after an alias of lines",
			"a: &x |+\n  x\n\nb: *x\n",
			set("c", Int(1)),
			"a: &x |+\n  x\n\nb: *x\nc: 1\n",
		},
		{"old lines still end the file", "a: 1\nb: |\n  x\n ", set("a", Int(2)), "a: 2\nb: |\n  x\n "},
		{"lines in brackets need no final break", "{a: 1}", becomes(NewMap().Add("a", lines)), `{a: "x\n"}`},
		{"nor do lines in inner brackets", "a: [1]", appendToA(lines), `a: [1, "x\n"]`},
	})
}

func TestRewriteFollowsTheLayout(t *testing.T) {
	nestedList := NewMap().Add("l", NewList(pair()))

	checkRewrites(t, []rewriteCase{
		{
			"the first map sets the indentation",
			"s: 1\na:\n   b:\n    c: 1\n", set("z", pair()), "s: 1\na:\n   b:\n    c: 1\nz:\n   p: 1\n",
		},
		{
			"the first list sets the dashes",
			"a:\n -  1\nb:\n- 2\nc:\n    d: 1\n",
			set("z", nestedList),
			"a:\n -  1\nb:\n- 2\nc:\n    d: 1\nz:\n    l:\n     -  p: 1\n",
		},
		{"brackets show no indentation", "a: {b: 1}\n", set("z", pair()), "a: {b: 1}\nz:\n  p: 1\n"},
		{
			"a list after a map",
			"a:\n  b: 1\nc:\n  - 1\n",
			set("z", NewList(Int(1))),
			"a:\n  b: 1\nc:\n  - 1\nz:\n  - 1\n",
		},
		{"an anchor is not the indentation", "a: &x\n  b: 1\n", set("z", pair()), "a: &x\n  b: 1\nz:\n  p: 1\n"},
		{"an empty item shows no dash width", "a:\n-\n", appendToA(Int(1)), "a:\n-\n- 1\n"},
		{"an item below its dash shows no dash width", "a:\n-\n  b: 1\n", appendToA(Int(1)), "a:\n-\n  b: 1\n- 1\n"},
		{"items in braces", "a:\n- {b: 1}\n", appendToA(pair()), "a:\n- {b: 1}\n- {p: 1}\n"},
		{"an alias of braces is no habit", "b: &x {}\na:\n- *x\n", appendToA(pair()), "b: &x {}\na:\n- *x\n- p: 1\n"},
		{"a value in braces is no habit of lists", "a: {}\n", set("z", NewList(pair())), "a: {}\nz:\n- p: 1\n"},
	})
}

func TestRewriteKeepsComments(t *testing.T) {
	checkRewrites(t, []rewriteCase{
		{"on the first line", "a: 1 # one\nb: 2\n", set("a", nil), "# one\nb: 2\n"},
		{"on the first line after a marker", "---\na: 1 # one\nb: 2\n", set("a", nil), "---\n# one\nb: 2\n"},
		{
			"in two places",
			"a:\n  b: 1 # stays\n  c: 2 # two\nd: 3\ne: 4 # four\n", both(set("a.c", nil), set("e", nil)),
			"a:\n  b: 1 # stays\n  # two\nd: 3\n# four\n",
		},
		{"at the indentation of the run", "a: 1\nb:\n  c: 2 # two\n", set("b", nil), "a: 1\n# two\n"},
		{"after what is inserted", "- 1\n- 2 # two\n", items("", "0x"), "- 1\n- x\n# two\n"},
		{"not from text", "a: 1\nb: 'x # text'\n", set("b", nil), "a: 1\n"},
		{"beside an alias", "a: &x |\n  t\nb: 1\nc: [*x, '#'] # note\n", set("c", nil), "a: &x |\n  t\nb: 1\n# note\n"},
	})
}

func TestRewriteLines(t *testing.T) {
	for _, c := range []struct{ name, before, text, want string }{
		{"a line changes", "a: | # note\n    x\n    y\n    z\n", "x\nw\nz\n", "a: | # note\n    x\n    w\n    z\n"},
		{"lines are added", "a: |-\n   x", "x\n\ny", "a: |-\n   x\n\n   y"},
		{"a repeated line goes", "a: |\n  x\n  x\n", "x\n", "a: |\n  x\n"},
		{"lines that stay keep their blanks", "a: |\n  x\n  \n  y\n  \n  z\n", "x\n\nw\n\nz\n", "a: |\n  x\n  \n  w\n  \n  z\n"},
		{"folded text is written anew", "a: >\n    x\n", "y\n", "a: |\n  y\n"},
		{"a string is written anew", "a: x\n", "y\n", "a: |\n  y\n"},
		{"no lines to go by", "a: |\n", "y\n", "a: |\n  y\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, c.before)
			got, err := d.Rewrite(set("a", d.Root.At("a").WithText(c.text, c.before))(d.Root))
			require.Nil(t, err)
			require.Equal(t, c.want, got)
		})
	}
}
