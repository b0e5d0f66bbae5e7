package lex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/source"
)

// Limits on the text that is given to a parser.
const (
	MaxText    = 1 << 20
	MaxEntries = 10_000
)

// TooMany is the error for the entry that passes MaxEntries.
func TooMany(w Word) *source.Error {
	return w.Errorf("more than 10,000 entries, which is the limit")
}

// Input is text that is ready for a parser.
type Input struct {
	// Text is what parsers read, and what their errors point into. Cleaning puts
	// a space in place of each rune that it drops, so Text matches the original
	// rune for rune, and positions survive.
	Text string

	original source.Piece
	skipped  int // how many runes of the original come before Text, up to an opening quote
}

// Clean decodes typed or pasted text, and forgives what has only one reading:
// Unicode's spaces, quotes around the whole, a Markdown fence and a shared margin.
func Clean(raw string) (Input, *source.Located) {
	if len(raw) > MaxText {
		return Input{}, source.TooLong("1 MiB")
	}

	file, err := source.Decode(raw)
	if err != nil {
		return Input{}, err
	}

	text, skipped := unquoteWhole(strings.Map(plainSpace, file.Text))
	return Input{Text: blankMargins(text), original: file.Piece, skipped: skipped}, nil
}

// Locate gives an error in Text its position in the original.
func (in Input) Locate(e *source.Error) *source.Located {
	runesBefore := in.skipped + utf8.RuneCountInString(in.Text[:min(e.At, len(in.Text))])

	moved := *e
	moved.At = 0
	for range runesBefore {
		_, size := utf8.DecodeRuneInString(in.original.Text[moved.At:])
		moved.At += size
	}
	return in.original.Locate(&moved)
}

// plainSpace turns a space of Unicode, or a stray byte-order mark, into an ordinary space.
func plainSpace(c rune) rune {
	if c < utf8.RuneSelf {
		return c
	}
	if unicode.Is(unicode.Zs, c) || c == '\ufeff' {
		return ' '
	}
	return c
}

// unquoteWhole drops one pair of quotes around the whole text, such as a shell
// would have removed. skipped is the offset of what was inside them.
func unquoteWhole(s string) (text string, skipped int) {
	whole := Word{Text: s}.Trim()
	if !isQuoted(whole.Text) {
		return s, 0
	}

	quote := whole.Text[:1]
	inner := whole.Text[1 : len(whole.Text)-1]

	// `"key": "a"` starts and ends with a quote too, but not with one pair.
	if strings.Contains(inner, quote) && !strings.ContainsAny(inner[:1], "[{") {
		return s, 0
	}

	if quote == `"` {
		inner = unescapeQuotes(inner)
	}
	return inner, whole.At + 1
}

// unescapeQuotes undoes the escaping of JSON that stood inside double quotes, if
// every quote is escaped. To keep the length, each backslash becomes a space,
// which goes outside the string: [\"a\"] becomes [ "a" ].
func unescapeQuotes(s string) string {
	parts := strings.Split(s, `\"`)
	if len(parts)-1 != strings.Count(s, `"`) {
		return s
	}

	var b strings.Builder
	b.WriteString(parts[0])
	for i, part := range parts[1:] {
		if i%2 == 0 {
			b.WriteString(` "`)
		} else {
			b.WriteString(`" `)
		}
		b.WriteString(part)
	}
	return b.String()
}

// IsWrapping reports whether a line is a Markdown fence or a "//" comment.
func IsWrapping(line string) bool {
	if language, isFence := strings.CutPrefix(line, "```"); isFence {
		return strings.TrimFunc(language, unicode.IsLetter) == ""
	}
	return strings.HasPrefix(line, "// ")
}

// isNoise reports whether a line is the wrapping of a snippet, or the "..." that marks a cut in one.
func isNoise(line Word) bool { return line.Text == "..." || IsWrapping(line.Text) }

// blankMargins turns into spaces the lines that are noise, and the margin that all
// other lines share. A margin of tabs would not be valid YAML.
func blankMargins(s string) string {
	whole := Word{Text: s}

	margin := len(s)
	for line := range whole.Split(Breaks) {
		if !isNoise(line) {
			margin = min(margin, line.At-source.LineStart(s, line.At))
		}
	}

	var b strings.Builder
	copied := 0
	for line := range whole.Split(Breaks) {
		start := source.LineStart(s, line.At)
		end := start + margin
		if isNoise(line) {
			end = line.End()
		}

		b.WriteString(s[copied:start])
		b.WriteString(strings.Repeat(" ", utf8.RuneCountInString(s[start:end])))
		copied = end
	}
	return b.String() + s[copied:]
}

// BlankComments blanks what follows a "#" that starts a line or follows a
// space. It is for the notations that have no quotes.
func (in *Input) BlankComments() {
	if !strings.Contains(in.Text, "#") {
		return
	}

	previous := '\n'
	inComment := false
	in.Text = strings.Map(func(c rune) rune {
		switch {
		case c == '\n' || c == '\r':
			inComment = false
		case c == '#' && unicode.IsSpace(previous):
			inComment = true
		}
		previous = c

		if inComment {
			return ' '
		}
		return c
	}, in.Text)
}
