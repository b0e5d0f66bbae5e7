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
	// Text is what parsers read, and what their errors point into. It matches
	// the original rune for rune, after the skipped ones, so positions survive.
	Text string

	original source.Piece
	skipped  int
}

// Clean decodes typed or pasted text, and forgives what has only one reading.
func Clean(raw string) (Input, *source.Located) {
	if len(raw) > MaxText {
		return Input{}, source.TooLong("1 MiB")
	}
	f, err := source.Decode(raw)
	if err != nil {
		return Input{}, err
	}
	text, skipped := unquote(strings.Map(plainSpace, f.Text))
	return Input{blankMargins(text), f.Piece, skipped}, nil
}

// Locate gives an error in Text its position in the original.
func (in Input) Locate(e *source.Error) *source.Located {
	moved := *e
	moved.At = 0
	for range in.skipped + utf8.RuneCountInString(in.Text[:min(e.At, len(in.Text))]) {
		_, size := utf8.DecodeRuneInString(in.original.Text[moved.At:])
		moved.At += size
	}
	return in.original.Locate(&moved)
}

func plainSpace(r rune) rune {
	if r >= utf8.RuneSelf && (unicode.Is(unicode.Zs, r) || r == '\ufeff') {
		return ' '
	}
	return r
}

// unquote drops one pair of quotes around the whole text.
func unquote(s string) (text string, skipped int) {
	w := Word{Text: s}.Trim()
	if len(w.Text) < 2 {
		return s, 0
	}
	quote := w.Text[:1]
	inner := w.Text[1 : len(w.Text)-1]
	if quote != `"` && quote != `'` || !strings.HasSuffix(w.Text, quote) {
		return s, 0
	}
	// `"key": "a"` starts and ends with a quote too, but not with one pair.
	if strings.Contains(inner, quote) && !strings.ContainsAny(inner[:1], "[{") {
		return s, 0
	}
	if parts := strings.Split(inner, `\"`); quote == `"` && len(parts)-1 == strings.Count(inner, `"`) {
		// JSON inside double quotes: each backslash becomes a space outside its string.
		var b strings.Builder
		for i, part := range parts[:len(parts)-1] {
			b.WriteString(part + [2]string{` "`, `" `}[i%2])
		}
		inner = b.String() + parts[len(parts)-1]
	}
	return inner, w.At + 1
}

// IsWrapping reports whether a line is a Markdown fence or a "//" comment.
func IsWrapping(line string) bool {
	language, fence := strings.CutPrefix(line, "```")
	return fence && strings.TrimFunc(language, unicode.IsLetter) == "" || strings.HasPrefix(line, "// ")
}

// blankMargins blanks the wrapping of a snippet, "..." lines, which mark a cut,
// and a margin of tabs that all lines share.
func blankMargins(s string) string {
	isNoise := func(line Word) bool { return line.Text == "..." || IsWrapping(line.Text) }
	margin := len(s)
	for line := range (Word{Text: s}).Split(Breaks) {
		if !isNoise(line) {
			margin = min(margin, line.At-source.LineStart(s, line.At))
		}
	}
	var b strings.Builder
	copied := 0
	for line := range (Word{Text: s}).Split(Breaks) {
		start := source.LineStart(s, line.At)
		end := start + margin
		if isNoise(line) {
			end = line.End()
		}
		b.WriteString(s[copied:start] + strings.Repeat(" ", utf8.RuneCountInString(s[start:end])))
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
	in.Text = strings.Map(func(r rune) rune {
		inComment = r != '\n' && r != '\r' && (inComment || r == '#' && unicode.IsSpace(previous))
		previous = r
		if inComment {
			return ' '
		}
		return r
	}, in.Text)
}
