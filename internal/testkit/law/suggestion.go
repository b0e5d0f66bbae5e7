package law

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// Reading is what a parser made of a text, as far as law 10 cares.
type Reading struct {
	Keys  []string // that are tolerated, tainted or selected; "" is every key
	Added int      // how many of them are not removals
}

// Suggestion checks law 10 for one parser and one text. A suggestion stands in
// place of the token, or alone.
func Suggestion(t *testing.T, text string, parse func(string) (Reading, error)) {
	t.Helper()
	_, err := parse(text)
	var e *toleration.ParseError
	if !errors.As(err, &e) || e.Suggestion == "" {
		return
	}
	// The parsers read what is left after this, so that is what a suggestion mends.
	in, _ := lex.Clean(text)
	require.NotEqual(t, strings.TrimSpace(in.Text), e.Suggestion)
	candidates := []string{e.Suggestion}
	for at := range in.Text {
		if strings.HasPrefix(in.Text[at:], e.Token) && in.Locate(&source.Error{At: at}).Offset == e.Offset {
			candidates = append(candidates, in.Text[:at]+e.Suggestion+in.Text[at+len(e.Token):])
		}
	}
	isRemoval := strings.HasSuffix(in.Text, "-") && !strings.ContainsAny(in.Text, lex.Items+lex.Blanks)
	isUnnamed := func(key string) bool {
		if key == "" {
			return !strings.Contains(in.Text, "*")
		}
		// Escapes, numbers and Go's constants name keys in other letters.
		isRespelt := strings.Contains(in.Text, `\`) || lex.IsDigits(key[:1]) || strings.Contains(in.Text, "TaintNode")
		return !isRespelt && !strings.Contains(in.Text, key)
	}
	require.True(t, slices.ContainsFunc(candidates, func(candidate string) bool {
		got, err := parse(candidate)
		return err == nil && !slices.ContainsFunc(got.Keys, isUnnamed) && (!isRemoval || got.Added == 0)
	}), "%q: %v", text, err)
}

// Slips returns texts with one separator typed in place of another, or one letter lost.
func Slips(text string) (slips []string) {
	const separators = "=:,; -"
	for i := range len(text) {
		slips = append(slips, text[:i]+text[i+1:])
		for _, other := range separators {
			if strings.IndexByte(separators, text[i]) >= 0 {
				slips = append(slips, text[:i]+string(other)+text[i+1:])
			}
		}
	}
	return append(slips, text+"-")
}
