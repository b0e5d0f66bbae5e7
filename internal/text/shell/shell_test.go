package shell

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQuote(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"safe", "a.io/b=c:D,e-f_1", "a.io/b=c:D,e-f_1"},
		{"empty", "", "''"},
		{"a space", "a b", "'a b'"},
		{"a variable", "$a", "'$a'"},
		{"a quote", "a'b", `'a'\''b'`},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Quote(c.text))
		})
	}
}

func TestPrintable(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"ordinary text", `é "a" \n`, `é "a" \n`},
		{"a line break", "é\nb", `é\nb`},
		{"an escape sequence", "\x1b[2J", `\x1b[2J`},
		{"a change of direction", "a\u202eb", `a\u202eb`},
		{"not UTF-8", "a\x9b", "a\ufffd"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Printable(c.text))
		})
	}

	require.Zero(t, testing.AllocsPerRun(1, func() { Printable("ordinary") }))
}
