package tree

import (
	"iter"
	"math"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// These functions guess at YAML that has not been parsed, or does not parse.

// maxValues bounds the memory of one document, since a value takes hundreds of
// bytes however short its text is.
const maxValues = 1_000_000

func tooManyValues(at int) *source.Error {
	return source.Errorf(at, "", "one document has more than 1,000,000 values, which is the limit")
}

// structureLines yields the lines of text[start:], less comments and the content
// of "|" and ">" scalars.
func structureLines(text string, start int) iter.Seq[lex.Word] {
	return func(yield func(lex.Word) bool) {
		const outside = math.MaxInt
		parent := outside // the indentation of the line that opened a scalar
		for at := start; at < len(text); at = source.NextLine(text, at) {
			line := lex.Word{Text: text}.Slice(at, source.LineEnd(text, at))
			indent := line.At - at
			if line.Text == "" || indent > parent || line.Text[0] == '#' {
				continue
			}
			parent = outside
			if opensBlockScalar(line.Text) {
				parent = indent
			}
			if !yield(line) {
				return
			}
		}
	}
}

func opensBlockScalar(line string) bool {
	line, _, _ = strings.Cut(line, " #")
	line = strings.TrimRight(line, " +-123456789")
	return strings.HasSuffix(line, " |") || strings.HasSuffix(line, " >")
}

// hasTooManyValues counts what may come before a value, since the YAML library
// would have taken the memory before it could be stopped.
func hasTooManyValues(text string, start int) bool {
	if len(text)-start <= maxValues {
		return false
	}
	values := 0
	for line := range structureLines(text, start) {
		values++
		for _, mark := range []string{",", "[", "{", ": ", "- "} {
			values += strings.Count(line.Text, mark)
		}
	}
	return values > maxValues
}

// templateAction returns where a Go or Jinja template's action stands in place
// of YAML, or -1. One inside quotes or a comment may be mere text.
func templateAction(text string, start int) int {
	for line := range structureLines(text, start) {
		for _, opening := range []string{"{{", "{%", "{#"} {
			if i := strings.Index(line.Text, opening); i >= 0 && !strings.ContainsAny(line.Text[:i], `"'#`) {
				return line.At + i
			}
		}
	}
	return -1
}
