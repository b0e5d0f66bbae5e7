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

// Reading is what a parser made of a text, as far as [Suggestion] cares.
type Reading struct {
	Keys  []string // that are tolerated, tainted or selected; "" is every key
	Added int      // how many of them are not removals
}

// Suggestion checks law 10 for one parser and one text: if the parser refuses the
// text with a suggestion, then following that gives a text that parses, names no
// new key, and does not turn a removal into an addition.
func Suggestion(t *testing.T, text string, parse func(string) (Reading, error)) {
	t.Helper()

	_, err := parse(text)
	var refusal *toleration.ParseError
	if !errors.As(err, &refusal) || refusal.Suggestion == "" {
		return
	}

	// The parsers read the cleaned text, so that is what a suggestion mends.
	in, fault := lex.Clean(text)
	require.Nil(t, fault, "%q cannot be decoded, and yet has a suggestion", text)
	require.NotEqual(t, strings.TrimSpace(in.Text), refusal.Suggestion)

	isRemoval := strings.HasSuffix(in.Text, "-") && !strings.ContainsAny(in.Text, lex.Items+lex.Blanks)
	isNewKey := func(key string) bool { return !mayName(in.Text, key) }
	keepsTheMeaning := func(mended string) bool {
		got, err := parse(mended)
		if err != nil || slices.ContainsFunc(got.Keys, isNewKey) {
			return false
		}
		return !isRemoval || got.Added == 0
	}
	require.True(t, slices.ContainsFunc(mendedTexts(in, refusal), keepsTheMeaning), "%q: %v", text, err)
}

// mendedTexts returns the ways to follow a suggestion. It stands alone or in place
// of the token, and the error does not say which.
func mendedTexts(in lex.Input, refusal *toleration.ParseError) []string {
	texts := []string{refusal.Suggestion}

	// The error's offset is in the original bytes, so the token must be found in the cleaned text.
	for at := range in.Text {
		rest, hasToken := strings.CutPrefix(in.Text[at:], refusal.Token)
		if hasToken && in.Locate(&source.Error{At: at}).Offset == refusal.Offset {
			texts = append(texts, in.Text[:at]+refusal.Suggestion+rest)
		}
	}
	return texts
}

// mayName reports whether a text may name a key, where "" is the wildcard.
func mayName(text, key string) bool {
	if key == "" {
		return strings.Contains(text, "*")
	}

	// Escapes, numbers and Go's constants name keys in other letters.
	mayBeRespelt := strings.Contains(text, `\`) || lex.IsDigits(key[:1]) || strings.Contains(text, "TaintNode")
	return mayBeRespelt || strings.Contains(text, key)
}

// Slips returns the texts that have one character lost, one separator typed in
// place of another, or a "-" at the end.
func Slips(text string) []string {
	const separators = "=:,; -"

	var slips []string
	for i := range len(text) {
		before, after := text[:i], text[i+1:]
		slips = append(slips, before+after)

		if strings.IndexByte(separators, text[i]) >= 0 {
			for _, other := range separators {
				slips = append(slips, before+string(other)+after)
			}
		}
	}
	return append(slips, text+"-")
}
