package hcl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// scanner is a position in a text. An error moves it to the end, so that the
// loops above it stop without asking.
type scanner struct {
	text string
	at   int
	err  *source.Error
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) done() bool { return s.at == len(s.text) }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scanner) seesBreak() bool { return s.sees("\n") || s.sees("\r") }

func (s *scanner) take(prefix string) bool {
	if !s.sees(prefix) {
		return false
	}
	s.at += len(prefix)
	return true
}

func (s *scanner) expect(prefix, expected string) {
	if !s.take(prefix) {
		s.unexpected(expected)
	}
}

// skipInLine passes blanks and comments, up to a line break.
func (s *scanner) skipInLine() {
	for {
		switch start := s.at; {
		case s.take(" "), s.take("\t"):
		case s.sees("#"), s.sees("//"):
			s.at = source.LineEnd(s.text, s.at)
		case s.take("/*"):
			_, after, closed := strings.Cut(s.rest(), "*/")
			s.at = len(s.text) - len(after)
			if !closed {
				s.fail(source.Errorf(start, "/*", "this comment is never closed"))
			}
		default:
			return
		}
	}
}

func (s *scanner) skip() {
	for s.skipInLine(); s.seesBreak(); s.skipInLine() {
		s.at++
	}
}

func (s *scanner) seesName() bool {
	r, _ := utf8.DecodeRuneInString(s.rest())
	return r == '_' || unicode.IsLetter(r)
}

func (s *scanner) name() string {
	start := s.at
	after := strings.TrimLeftFunc(s.rest(), func(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	s.at = len(s.text) - len(after)
	return s.text[start:s.at]
}

func (s *scanner) fail(err *source.Error) {
	if s.err == nil {
		s.err = err
	}
	s.at = len(s.text)
}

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

func (s *scanner) notLiteral(at int, token, what string) {
	s.fail(source.Errorf(at, token, `%s is %s, and only literals can be read; give what "terraform console" prints for it`, source.Clip(token), what))
}
