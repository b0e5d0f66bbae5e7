package source

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMessage(t *testing.T) {
	unknown := func() *Error { return Errorf(0, "a", "unknown %q", "a") }

	for _, c := range []struct {
		name  string
		err   *Error
		want  string
		whole bool
	}{
		{"no cause", &Error{}, "invalid input", false},
		{"a cause", unknown(), `unknown "a"`, false},
		{"a word", unknown().SuggestWhole("x").Suggest("b"), `unknown "a"; did you mean "b"?`, false},
		{"whole entries", unknown().SuggestWhole("b=c"), `unknown "a"; did you mean "b=c"?`, true},
		{"advice", unknown().Suggest("b").Advise("try %s", "c"), `unknown "a"; try c`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, c.err.Message())
			require.Equal(t, c.want, Piece{}.Locate(c.err).Message())
			require.Equal(t, c.whole, c.err.Whole)
		})
	}
}

func TestUnsupported(t *testing.T) {
	err := Unsupported("no %s", "way")
	require.EqualError(t, err, "no way")
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestClip(t *testing.T) {
	letters := func(n int) string { return strings.Repeat("a", n) }

	for _, c := range []struct{ name, text, want string }{
		{"at the limit", letters(100), letters(100)},
		{"past the limit", letters(101), letters(100) + "…"},
		{"a character across the limit", letters(99) + "é", letters(99) + "…"},
		{"no character at all", strings.Repeat("\x80", 101), "…"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Clip(c.text))
		})
	}
}
