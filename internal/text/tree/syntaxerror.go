package tree

import (
	"errors"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// No message here quotes the document, which may be a Secret.

const noBreakSpace = "\u00a0"

// TooDeep is the error for what passes MaxDepth.
func TooDeep(at int) *source.Error {
	return source.Errorf(at, "", "nested more than %d deep, which is the limit", MaxDepth)
}

// ErrTemplate is patch.ErrTemplate.
var ErrTemplate = errors.New("a template")

func template(text string, at int) *source.Error {
	language := "Go-template"
	if !strings.HasPrefix(text[at:], "{{") {
		language = "Jinja"
	}
	return &source.Error{At: at, Token: text[at : at+2], Err: source.Tagged(ErrTemplate, "this is %s text, not YAML; render the template first", language)}
}

func noBreakIndent(at int) *source.Error {
	return source.Errorf(at, noBreakSpace, "a no-break space (U+00A0) stands where YAML needs an ordinary space")
}

// checkNoBreakSpace catches pasted indentation, which parses, but as other keys.
func (r *yamlReader) checkNoBreakSpace(n *Node) *source.Error {
	if !strings.Contains(n.Text, noBreakSpace) {
		return nil
	}
	for line := range (lex.Word{Text: r.text[n.body:n.End], At: n.body}).Split(lex.Breaks) {
		if strings.HasPrefix(strings.TrimPrefix(line.Text, "-"), noBreakSpace) && startsLine(r.text, line.At) {
			return noBreakIndent(line.At)
		}
	}
	return nil
}

// explain names the usual causes of a syntax error, which the library reports
// by their symptoms.
func (r *yamlReader) explain(err error) *source.Error {
	var e *yaml.LoadError
	if !errors.As(err, &e) {
		return source.Errorf(r.start, "", "invalid YAML")
	}
	at := r.offset(e.Mark.Line, e.Mark.Column)
	if e.Mark.Line == 0 {
		at = r.start + max(0, strings.IndexFunc(r.text[r.start:], isControl))
	}
	if strings.Contains(e.Message, "depth") {
		return TooDeep(at)
	}
	if action := templateAction(r.text, r.start); action >= 0 {
		return template(r.text, action)
	}
	from := at
	if e.ContextMark.Line > 0 {
		from = min(from, r.offset(e.ContextMark.Line, e.ContextMark.Column))
	}
	// The library often notices a fault on the line after it.
	from = max(r.start, source.LineStart(r.text, max(0, source.LineStart(r.text, from)-2)))
	for line := range (lex.Word{Text: r.text[from:source.LineEnd(r.text, at)], At: from}).Split(lex.Breaks) {
		start := source.LineStart(r.text, line.At)
		braces := strings.Index(line.Text, "{{")
		switch {
		case strings.HasPrefix(strings.TrimPrefix(line.Text, "-"), noBreakSpace):
			return noBreakIndent(line.At)
		case strings.Contains(line.Text, ":"+noBreakSpace):
			return noBreakIndent(line.At + strings.Index(line.Text, ":"+noBreakSpace) + 1)
		case line.End() >= at && braces >= 0 && strings.Count(line.Text, `"`) > 2 && strings.Contains(line.Text[braces:], "}}"):
			// An action inside quotes, with quotes of its own.
			return template(r.text, line.At+braces)
		case line.End() >= at && strings.Contains(r.text[start:line.At], "\t"):
			return source.Errorf(start+strings.IndexByte(r.text[start:], '\t'), "\t", "a tab is used as indentation, where YAML needs spaces")
		}
	}
	if strings.Contains(e.Message, "unknown anchor") {
		return source.Errorf(at, "*", `an alias refers to no anchor; a value that starts with "*" needs quotes`)
	}
	_, size := utf8.DecodeRuneInString(r.text[at:])
	return source.Errorf(at, r.text[at:at+size], "invalid YAML or JSON: %s", e.Message)
}

func isControl(c rune) bool {
	return !isWhite(c) && (c < ' ' || 0x7f <= c && c < 0xa0 || c == 0xfffe || c == 0xffff)
}
