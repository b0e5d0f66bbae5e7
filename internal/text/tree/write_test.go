package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestYAML(t *testing.T) {
	field := func(value *Node) *Node { return NewMap().Add("a", value) }

	for _, c := range []struct {
		name string
		node *Node
		want string
	}{
		{"a string", String("a"), "\"a\"\n"},
		{"a keyword", Keyword("Az.io/v1-z"), "Az.io/v1-z\n"},
		{"a keyword that is a boolean", Keyword("no"), "\"no\"\n"},
		{"an empty keyword", Keyword(""), "\"\"\n"},
		{"a keyword that starts with a dash", Keyword("-a"), "\"-a\"\n"},
		{"a keyword with a space", Keyword("a b"), "\"a b\"\n"},
		{"a keyword with a brace", Keyword("a{"), "\"a{\"\n"},
		{"a keyword with a bracket", Keyword("a["), "\"a[\"\n"},
		{"a numeral", Numeral("1.50"), "1.5\n"},
		{"a numeral that is no number", Numeral("true"), "\"true\"\n"},
		{"a number of JSON", JSONLiteral("1.50"), "1.50\n"},
		{"keys", NewMap().Add("aB", True()).Add("a.b", NewNull()).Add("c", nil), "aB: true\n\"a.b\": null\n"},
		{"empty collections", field(NewList(NewMap(), NewList())), "a:\n- {}\n- []\n"},
		{"nesting", field(field(NewList(field(Int(1)).Add("b", Int(2))))), "a:\n  a:\n  - a: 1\n    b: 2\n"},
		{"lines", field(Literal("b\nc\n")), "a: |\n  b\n  c\n"},
		{"lines without a final break", field(Literal("b\nc")), "a: \"b\\nc\"\n"},
		{"lines with a tab", field(Literal("b\tc\n")), "a: \"b\\u0009c\\n\"\n"},
		{"a string with a final break", field(String("b\n")), "a: \"b\\n\"\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, c.node.YAML())
			require.True(t, Equal(c.node, root(t, c.want)))
		})
	}
}

func TestQuote(t *testing.T) {
	require.Equal(t, `"é\"\\\n\u0000\u00a0😀`+"\U000e0001\"", Quote("é\"\\\n\x00\u00a0😀\U000e0001"))
}
