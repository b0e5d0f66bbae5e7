package tree

import (
	"iter"
	"math"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// These functions guess at YAML that has not been parsed, or does not parse.

// OpensDocument reports whether a line can only be the start of YAML or JSON.
func OpensDocument(line string) bool {
	switch {
	case opensBracket(line, 0), strings.HasPrefix(line, "%YAML"):
		return true
	case strings.HasPrefix(line, `"`):
		return strings.Contains(line, `":`)
	}
	return isMarker(line, 0, "-") || isMarker(line, 0, startMarker)
}

// CutKey splits a line of the form "key: rest", where key is a name or is quoted.
// As in YAML, white space or the end of the line must follow the colon, so
// "gpu:NoSchedule" has no key.
func CutKey(line lex.Word) (key, rest lex.Word, ok bool) {
	key, separator, rest := line.Cut(":")
	if separator == 0 || key.Text == "" {
		return key, rest, false
	}

	touchesColon := rest.Text != "" && line.Text[rest.At-line.At-1] == ':'
	hasOperator := strings.ContainsAny(key.Text, "=<>,;*")
	return key, rest, !touchesColon && !hasOperator
}

// structureLines yields the lines of text[start:], trimmed. It leaves out empty
// lines, comments and the content of "|" and ">" scalars.
func structureLines(text string, start int) iter.Seq[lex.Word] {
	return func(yield func(lex.Word) bool) {
		// A line that is indented further than this is part of a scalar.
		const noScalar = math.MaxInt
		scalarIndent := noScalar

		for at := start; at < len(text); at = source.NextLine(text, at) {
			line := lex.Word{Text: text}.Slice(at, source.LineEnd(text, at))
			indent := line.At - at
			if line.Text == "" || line.Text[0] == '#' || indent > scalarIndent {
				continue
			}

			scalarIndent = noScalar
			if opensBlockScalar(line.Text) {
				scalarIndent = indent
			}
			if !yield(line) {
				return
			}
		}
	}
}

// opensBlockScalar reports whether a line ends in a header such as "|" or ">2-".
func opensBlockScalar(line string) bool {
	line, _, _ = strings.Cut(line, " #")
	line = strings.TrimRight(line, " +-123456789")
	return strings.HasSuffix(line, " |") || strings.HasSuffix(line, " >")
}

// findTemplateAction returns where a Go or Jinja template's action stands in place
// of YAML. One inside quotes or a comment may be mere text, and does not count.
func findTemplateAction(text string, start int) (at int, found bool) {
	for line := range structureLines(text, start) {
		for _, opening := range []string{"{{", "{%", "{#"} {
			before, _, opens := strings.Cut(line.Text, opening)
			if opens && !strings.ContainsAny(before, `"'#`) {
				return line.At + len(before), true
			}
		}
	}
	return 0, false
}

// findQuotedAction returns where a line has an action in quotes that has quotes
// of its own, as in: name: "{{ include "app" . }}".
func findQuotedAction(line lex.Word) (at int, found bool) {
	before, inside, _ := strings.Cut(line.Text, "{{")
	hasInnerQuotes := strings.Count(line.Text, `"`) > 2
	return line.At + len(before), hasInnerQuotes && strings.Contains(inside, "}}")
}
