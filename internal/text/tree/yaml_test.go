package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// In each text, « and » stand around the node at the path.
func TestNodesKnowTheirText(t *testing.T) {
	for _, c := range []struct{ name, path, text string }{
		{"a plain scalar", "a", "a: «b c» # note\n"},
		{"a plain scalar of two lines", "a", "a: «b\n \t c»\nd: 1\n"},
		{"after wide characters", "ü", "{é: 😀, ü: «b»}"},
		{"after CRLF", "b", "a: 1\r\nb: «2»\r\n"},
		{"after a Unicode break", "b", "a: 'x\u2028 y'\nb: «2»\n"},
		{"double quotes", "a", `a: «"b\"''c"» # "`},
		{"single quotes", "a", `a: «'b''c\'» # '`},
		{"empty quotes", "a", `a: «""»`},
		{"a literal", "a", "a: «| # note\n  b\n\n  c»\n\nd: 1\n"},
		{"a literal that starts as its source does", "a", "a: «|+»\n\n\nd: 1\n"},
		{"an empty literal", "a", "a: «|»\nd: 1\n"},
		{"an anchor and a tag", "a", "a: «&x !!str 'b'»\n"},
		{"a tag and an anchor", "a", "a: «!!str &x b»\n"},
		{"an alias", "b", "a: &name [1]\nb: «*name» # note\n"},
		{"no value", "a", "a :«» # note\nb: 1\n"},
		{"no item", "1", "- a\n-«»\n- b\n"},
		{"no value and no colon", "a", "{a«», b}"},
		{"no value at the very end", "a", "? a«»"},
		{"only an anchor", "a", "a: «&x»\nb: 1\n"},
		{"only an anchor, at the very end", "a", "a: «&x»"},
		{"only a tag", "a", "a: «!!null»\nb: 1\n"},
		{"a block map", "a", "a:\n  «b: 1\n  c: 2» # note\nd: 1\n"},
		{"a block list", "a", "a:\n«- 1\n- 2»\n"},
		{"a list in brackets", "a", "a: «[1, # ]\n ]» # ]\n"},
		{"a map in braces", "a", "a: «{b: [1] , }»\n"},
		{"empty brackets", "a", "a: «&x [ ]»\n"},
		{"braces with the empty tag", "a", "a: «! {b: 1}»\n"},
		{"a pair without braces", "0", "[«a: b» ]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, rest, _ := strings.Cut(c.text, "«")
			inside, after, _ := strings.Cut(rest, "»")

			n := root(t, before+inside+after).At(c.path)
			require.Equal(t, len(before), n.Start)
			require.Equal(t, len(before+inside), n.End)
		})
	}
}

func TestReadYAMLFromAnOffset(t *testing.T) {
	d, err := ReadYAML("skipped\na: &x 1\nb: &y 2\n", 8)
	require.Nil(t, err)
	require.Equal(t, 8, d.Root.Start)
	require.Equal(t, []string{"x", "y"}, d.Anchors)
}

func TestAnEmptyRootStandsAtTheStart(t *testing.T) {
	require.Equal(t, 0, root(t, "---\n").Start)
}

func TestLocator(t *testing.T) {
	l := newLocator("éb\r\ncd", 0)

	// The rows share the locator, which goes forwards and back.
	for _, c := range []struct{ line, column, want int }{
		{1, 2, 2},
		{1, 1, 0},
		{2, 2, 6},
		{2, 9, 7},
		{3, 1, 7},
		{0, 0, 7},
	} {
		require.Equal(t, c.want, l.offset(c.line, c.column), "%+v", c)
	}
}

func TestIsControl(t *testing.T) {
	for _, c := range "\x00\x1f\x7f\u009f\ufffe\uffff" {
		require.True(t, isControl(c), "%q", c)
	}
	for _, c := range "\t\n ~\u0085\u00a0\ufffd" {
		require.False(t, isControl(c), "%q", c)
	}
}
