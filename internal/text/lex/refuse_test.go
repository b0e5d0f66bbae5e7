package lex

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/source"
)

func TestRefuse(t *testing.T) {
	const placeholder = "<Key> is a placeholder; put the real text in its place, without the angle brackets"
	accepts := func(text string) bool { return !strings.Contains(text, "bad") }
	wrong := func(at int, token string) *source.Error { return source.Errorf(at, token, "wrong") }

	for _, c := range []struct {
		name, text string
		err        *source.Error
		want       string
	}{
		{"no suggestion", "bad bad", wrong(0, "bad"), "wrong"},
		{"past the end", "a", wrong(9, ""), "wrong"},
		{"a word that mends the text", "a=bad", wrong(2, "bad").Suggest("b"), `wrong; did you mean "b"?`},
		{"a word that is not enough", "bad=bad", wrong(0, "bad").Suggest("b"), `wrong; the nearest is "b"`},
		{"a token that is not in the text", "a=c", wrong(2, "d").Suggest("b"), `wrong; the nearest is "b"`},
		{"entries that parse", "bad bad", wrong(0, "bad").SuggestWhole("a=b"), `wrong; did you mean "a=b"?`},
		{"entries that do not", "a b", wrong(0, "a").SuggestWhole("bad"), "wrong"},
		{"the text itself", " a=b ", wrong(1, "a").SuggestWhole("a=b"), "wrong"},

		{"a word that loses a removal", "a:x-", wrong(2, "x-").Suggest("y"), "wrong"},
		{"a word that keeps a removal", "a:x-", wrong(2, "x-").Suggest("y-"), `wrong; did you mean "y-"?`},
		{"a word before a removal", "a:x-", wrong(2, "x").Suggest("y"), `wrong; did you mean "y"?`},
		{"entries that lose a removal", "a:x-, b", wrong(0, "a").SuggestWhole("a=x"), "wrong"},

		{"a placeholder in the item", "a\nb=<Key>", wrong(2, "b"), placeholder},
		{"a placeholder in another item", "a, <Key>", wrong(0, "a"), "wrong"},
		{"what kubectl and Go print", "<none> <nil>", wrong(0, "<"), "wrong"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, clean(t, c.text).Refuse(c.err, accepts).Message())
		})
	}
}

func TestAround(t *testing.T) {
	long := strings.Repeat("x", MaxSuggestion+1)

	for _, c := range []struct {
		name, text string
		at         int
		want       Word
	}{
		{"all of a short text", " a\nb ", 1, Word{Text: "a\nb", At: 1}},
		{"a line of a long text", "a\n b\n" + long, 3, Word{Text: "b", At: 3}},
		{"nothing of a long line", long, 9999, Word{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Input{Text: c.text}.Around(c.at))
		})
	}
}
