package hcl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// scanner is a position in a text. It keeps its first error, which also moves it
// to the end, so that the loops above it stop without asking. The methods whose
// names start with "sees" only look.
type scanner struct {
	text string
	at   int
	err  *source.Error
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) done() bool { return s.at == len(s.text) }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scanner) seesBreak() bool { return s.sees("\n") || s.sees("\r") }

func (s *scanner) seesName() bool {
	c, _ := utf8.DecodeRuneInString(s.rest())
	return startsName(c)
}

// hasMoreBefore reports whether neither a closing bracket nor the end of the text comes next.
func (s *scanner) hasMoreBefore(bracket string) bool { return !s.done() && !s.sees(bracket) }

// take passes prefix if it comes next, and reports whether it did.
func (s *scanner) take(prefix string) bool {
	if !s.sees(prefix) {
		return false
	}

	s.at += len(prefix)
	return true
}

// expect passes prefix, which must come next. expected is how the error words it.
func (s *scanner) expect(prefix, expected string) {
	if !s.take(prefix) {
		s.unexpected(expected)
	}
}

// name reads a name, which is empty if none comes next.
func (s *scanner) name() string {
	start := s.at
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), continuesName))
	return s.text[start:s.at]
}

func startsName(c rune) bool { return c == '_' || unicode.IsLetter(c) }

func continuesName(c rune) bool { return startsName(c) || c == '-' || unicode.IsDigit(c) }

func (s *scanner) nextLine() { s.at = source.NextLine(s.text, s.at) }

// skip passes white space and comments.
func (s *scanner) skip() {
	s.skipInLine()
	for s.seesBreak() {
		s.nextLine()
		s.skipInLine()
	}
}

// skipInLine passes blanks and comments, up to a line break.
func (s *scanner) skipInLine() {
	for {
		switch {
		case s.sees(" "), s.sees("\t"):
			s.at++
		case s.sees("#"), s.sees("//"):
			s.at = source.LineEnd(s.text, s.at)
		case s.sees("/*"):
			s.skipInlineComment()
		default:
			return
		}
	}
}

func (s *scanner) skipInlineComment() {
	_, after, closed := strings.Cut(s.text[s.at+len("/*"):], "*/")
	if !closed {
		s.fail(source.Errorf(s.at, "/*", "this comment is never closed"))
		return
	}
	s.at = len(s.text) - len(after)
}

// fail ends the reading. An error after the first is only its echo, and is dropped.
func (s *scanner) fail(err *source.Error) {
	if s.err == nil {
		s.err = err
	}
	s.at = len(s.text)
}

// unexpected fails on what comes next.
func (s *scanner) unexpected(expected string) {
	token, _, _ := lex.Word{Text: s.rest(), At: s.at}.Cut(lex.Blanks + lex.Breaks)

	switch {
	case token.Text == "":
		s.fail(source.Errorf(s.at, "", "expected %s in this HCL, but the line ends", expected))
	case strings.ContainsAny(token.Text[:1], "+-*%?&|!<>"):
		s.notLiteral(s.at, token.Text, "an operator")
	default:
		s.fail(token.Errorf("expected %s in this HCL, but found %q", expected, token))
	}
}

// notLiteral fails on valid HCL that would have to be evaluated.
func (s *scanner) notLiteral(at int, token, what string) {
	const format = `%s is %s, and only literals can be read; give what "terraform console" prints for it`
	s.fail(source.Errorf(at, token, format, source.Clip(token), what))
}
