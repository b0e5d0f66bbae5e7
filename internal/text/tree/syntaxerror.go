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

// noBreakSpace is what a web page often has in place of indentation.
const noBreakSpace = "\u00a0"

// ErrTemplate marks text that has to be rendered before it is YAML. Package patch exports it.
var ErrTemplate = errors.New("a template")

// templateError is the error for the action that opens at an offset.
func templateError(text string, at int) *source.Error {
	opening := text[at : at+2]
	language := "Jinja"
	if opening == "{{" {
		language = "Go-template"
	}

	err := source.Tagged(ErrTemplate, "this is %s text, not YAML; render the template first", language)
	return &source.Error{At: at, Token: opening, Err: err}
}

func noBreakSpaceError(at int) *source.Error {
	return source.Errorf(at, noBreakSpace, "a no-break space (U+00A0) stands where YAML needs an ordinary space")
}

// checkWrapping refuses a snippet that was copied together with what surrounded it.
func checkWrapping(text string, start int) *source.Error {
	at := SkipGap(text, start)
	firstLine := strings.TrimSpace(text[at:source.LineEnd(text, at)])
	if !lex.IsWrapping(firstLine) {
		return nil
	}
	return source.Errorf(at, text[at:at+2], `a Markdown fence or a "//" comment is neither YAML nor JSON; delete it`)
}

// checkNoBreakSpace refuses a plain scalar that holds a line's indentation. Such
// text parses, but the no-break spaces become part of a key or a value.
func (r *yamlReader) checkNoBreakSpace(n *Node) *source.Error {
	if !strings.Contains(n.Text, noBreakSpace) {
		return nil
	}

	written := lex.Word{Text: r.text[n.body:n.End], At: n.body}
	for line := range written.Split(lex.Breaks) {
		if hasNoBreakIndent(line) && startsLine(r.text, line.At) {
			return noBreakSpaceError(line.At)
		}
	}
	return nil
}

func hasNoBreakIndent(line lex.Word) bool {
	return strings.HasPrefix(strings.TrimPrefix(line.Text, "-"), noBreakSpace)
}

// explain names the usual causes of a syntax error, which the library reports
// by their symptoms.
func (r *yamlReader) explain(err error) *source.Error {
	var failure *yaml.LoadError
	if !errors.As(err, &failure) {
		return source.Errorf(r.start, "", "invalid YAML")
	}

	at := r.offsetOf(failure)
	if errors.Is(err, errTooDeep) {
		return TooDeep(at)
	}
	if action, found := findTemplateAction(r.text, r.start); found {
		return templateError(r.text, action)
	}
	for line := range r.suspectLines(failure, at).Split(lex.Breaks) {
		if cause := r.explainLine(line, at); cause != nil {
			return cause
		}
	}

	// The composer is the stage that looks up anchors. An alias that it refuses has none.
	if failure.Stage == yaml.ComposerStage && strings.HasPrefix(r.text[at:], "*") {
		return source.Errorf(at, "*", `an alias refers to no anchor; a value that starts with "*" needs quotes`)
	}

	_, size := utf8.DecodeRuneInString(r.text[at:])
	return source.Errorf(at, r.text[at:at+size], "invalid YAML or JSON: %s", failure.Message)
}

// offsetOf returns where the library gave up.
func (r *yamlReader) offsetOf(failure *yaml.LoadError) int {
	if failure.Mark.Line > 0 {
		return r.locator.offset(failure.Mark.Line, failure.Mark.Column)
	}

	// It refuses a forbidden character before it counts lines, and so gives no place.
	return r.start + max(0, strings.IndexFunc(r.text[r.start:], isControl))
}

// suspectLines returns the lines in which to look for the cause of a failure at an
// offset. They start one line above the construct that the library was reading,
// since it often notices a fault only on the line after it.
func (r *yamlReader) suspectLines(failure *yaml.LoadError, at int) lex.Word {
	// Without a context this is the end of the text, and so changes nothing.
	context := r.locator.offset(failure.ContextMark.Line, failure.ContextMark.Column)
	firstLine := source.LineStart(r.text, min(at, context))

	inLineAbove := max(0, firstLine-len("\r\n"))
	from := max(r.start, source.LineStart(r.text, inLineAbove))
	return lex.Word{Text: r.text[from:source.LineEnd(r.text, at)], At: from}
}

// explainLine returns the cause of a failure at an offset, if a line shows one.
func (r *yamlReader) explainLine(line lex.Word, at int) *source.Error {
	if hasNoBreakIndent(line) {
		return noBreakSpaceError(line.At)
	}
	if colon := strings.Index(line.Text, ":"+noBreakSpace); colon >= 0 {
		return noBreakSpaceError(line.At + colon + 1)
	}

	// The other causes stop the library on their own line, and may be harmless above it.
	if line.End() < at {
		return nil
	}
	if action, found := findQuotedAction(line); found {
		return templateError(r.text, action)
	}

	start := source.LineStart(r.text, line.At)
	if tab := strings.IndexByte(r.text[start:line.At], '\t'); tab >= 0 {
		return source.Errorf(start+tab, "\t", "a tab is used as indentation, where YAML needs spaces")
	}
	return nil
}
