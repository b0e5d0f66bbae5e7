package lex

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCut(t *testing.T) {
	for _, c := range []struct {
		name, text    string
		before, after Word
		separator     byte
	}{
		{"at the first separator", " a : b=c ", Word{Text: "a", At: 11}, Word{Text: "b=c", At: 15}, ':'},
		{"no separator", " a ", Word{Text: "a", At: 11}, Word{At: 13}, 0},
		{"only blanks around it", " = ", Word{At: 11}, Word{At: 13}, '='},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, separator, after := Word{Text: c.text, At: 10}.Cut("=:")
			require.Equal(t, c.before, before)
			require.Equal(t, c.separator, separator)
			require.Equal(t, c.after, after)
		})
	}
}

func TestSplit(t *testing.T) {
	items := Word{Text: "a,, b;\nc d,"}.Split(Items)
	require.Equal(t, []Word{{Text: "a"}, {Text: "b", At: 4}, {Text: "c d", At: 7}}, slices.Collect(items))

	for range items {
		break
	}
}

func TestUnquote(t *testing.T) {
	for text, want := range map[string]string{
		`"a"`:   "a",
		`'a'`:   "a",
		`""`:    "",
		`"`:     `"`,
		`"a'`:   `"a'`,
		`aba`:   "aba",
		`"a b"`: `"a b"`,
	} {
		require.Equal(t, want, Word{Text: text}.Unquote().Text, text)
	}
}

func TestWords(t *testing.T) {
	require.Equal(t,
		[]Joined{{Text: "a"}, {Joint: "=", Text: "b"}, {Text: "c"}, {Joint: ":|", Text: "d"}},
		Word{Text: "a = b c:|d"}.Words())
	require.Equal(t, []Joined{{Text: "a"}, {Joint: ","}}, Word{Text: "a,"}.Words())
}

func TestIsDigits(t *testing.T) {
	for text, want := range map[string]bool{"09": true, "": false, "-1": false, "1a": false} {
		require.Equal(t, want, IsDigits(text), text)
	}
}
