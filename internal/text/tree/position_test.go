package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/lex"
)

func TestWord(t *testing.T) {
	n := root(t, `[a, &x "b", *x]`)
	require.Equal(t, lex.Word{Text: "a", At: 1}, n.At("0").Word())
	require.Equal(t, lex.Word{Text: "b", At: 8}, n.At("1").Word())
	require.Equal(t, lex.Word{Text: "b", At: 12}, n.At("2").Word())
}

func TestToken(t *testing.T) {
	for written, want := range map[string]string{
		"{b: secret}": "b",
		"{}":          "{}",
		"[secret]":    "[",
		`"one\ntwo"`:  "one",
		"":            "null",
	} {
		require.Equal(t, want, root(t, "a: "+written).At("a").Token(), written)
	}
}

// Each row looks for the "X" in the value of a.
func TestWithin(t *testing.T) {
	for name, c := range map[string]string{
		"plain":                        "a: é ‸X",
		"folded":                       "a: b\n   c ‸X",
		"a literal":                    "a: | # note\n  b\n  ‸X\n",
		"a doubled quote":              "a: 'b''c\\n‸X'",
		"two quotes that are no quote": `a: "b''‸X"`,
		"escapes":                      `a: "\x41\u0042\U00000043\"\n\t\ ‸X"`,
		"an escaped line break":        "a: \"b\\\n  ‸X\"",
		"an alias":                     "b: &name c X\na: ‸*name",
	} {
		t.Run(name, func(t *testing.T) {
			text, want := marked(c)
			n := root(t, text).At("a")
			require.Equal(t, want, n.Within(text, strings.Index(n.Text, "X")))
		})
	}
}

func TestWithinFallsBackToTheStart(t *testing.T) {
	const text = "a: bcd"
	n := root(t, text).At("a")
	require.Equal(t, 3, n.Within(text, 99), "past the end")
	require.Equal(t, 3, n.Within("a: b", 1), "in some other text")
	require.NotPanics(t, func() { root(t, `"a"`).Within(`"a\`, 9) }, "in other text that ends in a backslash")
}
