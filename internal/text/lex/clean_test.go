package lex

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/source"
)

func clean(t *testing.T, raw string) Input {
	t.Helper()
	in, err := Clean(raw)
	require.Nil(t, err)
	return in
}

func TestClean(t *testing.T) {
	for _, c := range []struct{ name, raw, want string }{
		{"nothing to do", "é=b\n", "é=b\n"},
		{"spaces of Unicode", "a\u00a0b\u3000c\ufeff", "a b c "},
		{"quotes around the whole", ` 'a, b' `, "a, b"},
		{"empty quotes", `""`, ""},
		{"quotes that are two pairs", `"a": "b"`, `"a": "b"`},
		{"JSON in double quotes", `"["a"]"`, `["a"]`},
		{"escaped JSON in double quotes", `"{\"a\":1}"`, `{ "a" :1}`},
		{"JSON with an escape of its own", `"["a\"b"]"`, `["a\"b"]`},
		{"escapes in single quotes", `'[\"a\"]'`, `[\"a\"]`},
		{"a fence", "```yaml\na\n```", "       \na\n   "},
		{"a fence with content", "```a=b```", "```a=b```"},
		{"a comment and a cut", "// é\na\n...", "    \na\n   "},
		{"slashes without a space", "//a", "//a"},
		{"a shared margin", "```\n\ta:\n\t\tb", "   \n a:\n \tb"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, clean(t, c.raw).Text)
		})
	}
}

func TestCleanRefuses(t *testing.T) {
	for want, raw := range map[string]string{
		"the input is longer than 1 MiB, which is the limit": strings.Repeat("a", MaxText+1),
		"the text is not UTF-8; save it as UTF-8":            "\xff",
	} {
		_, err := Clean(raw)
		require.NotNil(t, err)
		require.Equal(t, want, err.Message())
	}
}

func TestLocateFindsTheOriginal(t *testing.T) {
	in := clean(t, "\u3000'é\u00a0x'")
	require.Equal(t, "é x", in.Text)
	require.Equal(t, &source.Located{Offset: 8, Line: 1, Column: 5}, in.Locate(&source.Error{At: 3}))
}

func TestBlankComments(t *testing.T) {
	for _, c := range []struct{ name, raw, want string }{
		{"a whole line", "# é\na", "   \na"},
		{"after a space", "a #b\rc d", "a   \rc d"},
		{"none", "a b", "a b"},
		{"inside a word", "a#b", "a#b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := clean(t, c.raw)
			in.BlankComments()
			require.Equal(t, c.want, in.Text)
		})
	}
}
