package tree

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRewriteSaysWhyItRefuses(t *testing.T) {
	const (
		shared    = "this value is shared through a YAML anchor"
		noNewline = "add a final newline first"
		unsafe    = "this YAML cannot be edited safely in place"
	)

	for _, c := range []rewriteCase{
		{"an anchor changes", "a: ‸&x [1]\nb: *x\n", items("a", "0z"), shared},
		{"an anchor goes", "c: 1\na: ‸&x 1\nb: *x\n", set("a", nil), shared},
		{"an alias changes", "a: &x [1]\nb: ‸*x\n", items("b", "0z"), shared},
		{"a merged field changes", "b: 1\n‸<<: {a: 1}\n", set("a", Int(2)), shared},
		{"an item after text that ends the file", "- |\n  x‸", items("", "0z"), noNewline},
		{"an item after kept lines", "a:\n‸- |+\n  x\n\n", items("a", "0z"), unsafe},
		{"an explicit key, beside a merge", "<<: {b: 1}\nc:\n  ‸? a\n  : 1", set("c.d", Int(2)), unsafe},
	} {
		t.Run(c.name, func(t *testing.T) {
			text, at := marked(c.before)
			d := parse(t, text)

			_, err := d.Rewrite(c.revise(d.Root))
			require.NotNil(t, err)
			require.ErrorIs(t, err.Err, errors.ErrUnsupported)
			require.Contains(t, err.Message(), c.want)
			require.Equal(t, at, err.At)
		})
	}
}

func TestBegin(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"nothing", "", "p: 1\n"},
		{"a comment", "# note\r\n", "# note\r\np: 1\r\n"},
		{"no final newline", "# note", "# note\np: 1\n"},
		{"null is in the way", "null\n", ""},
		{"a key is in the way", "a:\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := WriteFirst(c.text, pair())
			require.Equal(t, c.want, got)
			require.Equal(t, c.want == "", err != nil)
		})
	}

	_, err := WriteFirst("", NewNull())
	require.NotNil(t, err, "null is no document")
}

func TestReadsAsChecksJSON(t *testing.T) {
	d := parse(t, `{"p": 0}`)
	require.True(t, d.readsAs(`{"p": 1}`, pair(), nil))
	require.False(t, d.readsAs(`{"p": 2}`, pair(), nil))
	require.False(t, d.readsAs(`{"p": 1,}`, pair(), nil))
}

// In each text, the mark is where the one edit is made.
func TestEditedEntry(t *testing.T) {
	for _, c := range []rewriteCase{
		{"the innermost entry", "a:\n  b: 1\n  c: ‸2\nd: 3\n", set("a.c", Int(0)), "  c: 2\n"},
		{"up to the end of the text", "a: 1\nb: ‸2", set("b", Int(0)), "b: 2"},
		{"through a list", "a:\n- b: 1\n  c: ‸2\n", set("a.0.c", Int(0)), "  c: 2\n"},
		{"not a key after a dash", "a:\n- b: ‸1\nc: 2\n", set("a.0.b", Int(0)), "a:\n- b: 1\n"},
		{"not inside brackets", "a: {\n  b: ‸1\n}\nc: 2\n", set("a.b", Int(0)), "a: {\n  b: 1\n}\n"},
		{"not with two changes", "a: ‸1\nb: 2\n", both(set("a", Int(0)), set("b", Int(0))), ""},
		{"not with a new key", "a: ‸1\n", becomes(pair()), ""},
		{"not with a renamed key", "a: ‸1\n", func(n *Node) *Node { return NewMap().Add("b", n.At("a")) }, ""},
		{"not with an edit above", "a: ‸1\nb: 2\n", set("b", Int(0)), ""},
		{"not with an edit below", "a: 1\nb: ‸2\n", set("a", Int(0)), ""},
		{"not with anchors", "a: ‸1\nb: &x 2\n", set("a", Int(0)), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			text, at := marked(c.before)
			d := parse(t, text)

			part, ok := d.editedEntry(c.revise(d.Root), []edit{{from: at, to: at + 1, text: "0"}})
			require.Equal(t, c.want != "", ok)
			require.Equal(t, c.want, text[part.from:part.to])
		})
	}
}

func TestExcerptReadsAs(t *testing.T) {
	d := parse(t, "a: 1\nb: 2\n")
	edits := []edit{{from: 3, to: 4, text: "10"}}
	require.True(t, d.excerptReadsAs("a: 10\nb: 2\n", set("a", Int(10))(d.Root), edits))
}
