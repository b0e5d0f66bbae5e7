package tree

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse(text)
	require.Nil(t, err)
	return d
}

func set(dotted string, value *Node) func(*Node) *Node {
	return func(root *Node) *Node { return root.With(strings.Split(dotted, "."), value) }
}

func appendToA(item *Node) func(*Node) *Node {
	return func(root *Node) *Node { return root.With([]string{"a"}, root.At("a").Append(item)) }
}

func dropFromA(i int) func(*Node) *Node {
	return func(root *Node) *Node {
		list := root.At("a")
		return root.With([]string{"a"}, list.WithItems(slices.Delete(slices.Clone(list.Kids), i, i+1)))
	}
}

func TestRewrite(t *testing.T) {
	for _, c := range []struct {
		name, before string
		revise       func(*Node) *Node
		want         string
	}{
		{"a value keeps its comment", "a: 1 # one\nb: 2\n", set("a", Int(3)), "a: 3 # one\nb: 2\n"},
		{"a new key goes last", "a:\n    b: 1\n", set("c.d", String("x")), "a:\n    b: 1\nc:\n    d: \"x\"\n"},
		{"a key goes with its lines", "a:\n  b: 1\n# about c\nc: 2\nd: 3\n", set("c", nil), "a:\n  b: 1\n# about c\nd: 3\n"},
		{"an item follows the last", "a:\n  -   b: 1\n", appendToA(NewMap().Add("c", Int(2)).Add("d", Int(3))), "a:\n  -   b: 1\n  -   c: 2\n      d: 3\n"},
		{"an item goes", "a:\n- 1\n- 2\n- 3\n", dropFromA(1), "a:\n- 1\n- 3\n"},
		{"no final newline", "a:\n- 1", appendToA(Int(2)), "a:\n- 1\n- 2"},
		{"CRLF", "a:\r\n- 1\r\n", appendToA(Int(2)), "a:\r\n- 1\r\n- 2\r\n"},
		{"brackets gain an item", "a: [1]\n", appendToA(Int(2)), "a: [1, 2]\n"},
		{"brackets lose the first", "a: [1, 2]\n", dropFromA(0), "a: [2]\n"},
		{"brackets lose the last", "a: [1, 2]\n", dropFromA(1), "a: [1]\n"},
		{"tight JSON", `{"a":[1]}`, set("b", String("x")), `{"a":[1],"b":"x"}`},
		{"indented JSON", "{\n\t\"a\": 1\n}", set("b.c", True()), "{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": true\n\t}\n}"},
		{"a word that YAML would retype", "a: 1\n", set("on", Keyword("no")), "a: 1\n\"on\": \"no\"\n"},
		{"kept text stays last", "a: |+\n  x\n\n", set("b", Int(1)), "b: 1\na: |+\n  x\n\n"},
		{"a deleted key's comment", "a: # owner\n- 1 # one\nb: 2\n", set("a", nil), "# owner\n# one\nb: 2\n"},
		{"a deleted item's comments", "a:\n  - 1\n  - b: 2 # two\n    c: '# text' # three\n", dropFromA(1), "a:\n  - 1\n  # two\n  # three\n"},
		{"a comment in brackets that go", "b: 2\na: [ # none\n  1 # one\n]\n", dropFromA(0), "b: 2\n# none\n# one\na: []\n"},
		{"a comment on a header that goes", "b: 2\na: >- # folded\n  x # text\n", set("a", Int(1)), "b: 2\n# folded\na: 1\n"},
		{"text in an empty list at the very end", "a: []", appendToA(NewMap().Add("b", Literal("x\n"))), "a:\n- b: |\n    x\n"},
		{"lines of text", "a: 1\n", set("b", Literal("x\ny\n")), "a: 1\nb: |\n  x\n  y\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, c.before)
			original := d.Root.JSON()
			got, err := d.Rewrite(c.revise(d.Root))
			require.Nil(t, err)
			require.Equal(t, c.want, got)
			require.Equal(t, original, d.Root.JSON(), "revising leaves the original alone")
		})
	}
}

func TestRewriteRefusesWhatIsShared(t *testing.T) {
	for name, text := range map[string]string{
		"an anchor": "a: &x {b: 1}\nc: *x\n", "an alias": "c: &x {b: 1}\na: *x\n", "a merge key": "c: &x {b: 1}\na:\n  <<: *x\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, text)
			_, err := d.Rewrite(set("a.b", Int(2))(d.Root))
			require.ErrorIs(t, err.Err, errors.ErrUnsupported)
		})
	}
}

// Verification parses only an excerpt, and must still catch a splice that goes wrong.
func TestVerificationCatchesWrongText(t *testing.T) {
	const text = "top:\n  a:\n  - x\n  # below\n  b: 1\nend: 2\n"
	d := parse(t, text)
	next := d.Root.With([]string{"top", "a"}, d.Root.At("top", "a").Append(String("y")))
	at := strings.Index(text, "x") + 1
	for inserted, right := range map[string]bool{
		"\n  - \"y\"": true, "\n  - y": false, "\n    - \"y\"": false, "\n- \"y\"": false, "\n  - \"y": false,
		"\n  - \"y\"\n  c: 3": false, "\n  - \"y\"\nc:": false, "\n  - \"y\"\n---": false, "\n  - \"y\"\n...": false,
	} {
		t.Run(inserted, func(t *testing.T) {
			edits := []edit{{from: at, to: at, text: inserted}}
			e, ok := d.editedEntry(next, edits)
			require.True(t, ok)
			require.Equal(t, "  a:\n  - x\n  # below\n", text[e.from:e.to])
			require.Equal(t, right, d.readsAs(text[:at]+inserted+text[at:], next, edits))
		})
	}
}

func TestDraftCopiesOnce(t *testing.T) {
	root := parse(t, "a: [1, 2]\n").Root
	d := Draft{Root: root}
	d.Set([]string{"a", "0"}, Int(3))
	list := d.Root.At("a")
	d.Set([]string{"a", "1"}, Int(4))
	require.Same(t, list, d.Root.At("a"))
	require.Equal(t, `{"a":[3,5]}`, d.Root.With([]string{"a", "1"}, Int(5)).JSON())
	require.Equal(t, `{"a":[3,4]}`, d.Root.JSON())
	require.Equal(t, `{"a":[1,2]}`, root.JSON())
}

// The reader cannot tell exactly where these items end. A rewrite may refuse them, but is never wrong.
func TestRewriteOfOddItems(t *testing.T) {
	for name, text := range map[string]string{
		"a key without a value": "a:\n- - ? b\n  - c\n",
		"a Unicode line break":  "a:\n- - b\u2028 # note\n  - c\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, text)
			list := d.Root.At("a", "0")

			got, err := d.Rewrite(set("a.0", list.WithItems(list.Kids[1:]))(d.Root))
			if err != nil {
				require.ErrorIs(t, err.Err, errors.ErrUnsupported)
				return
			}
			require.Equal(t, `{"a":[["c"]]}`, parse(t, got).Root.JSON())
		})
	}
}
