package hcl

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

var numeral = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?`)

// longestNumber is far above a label's 63 characters, and keeps 1e999999999 cheap.
const longestNumber = 100

func (s *scanner) seesNumber() bool { return numeral.MatchString(s.rest()) }

// number gives the text that Terraform makes of a number, so 1.10 is "1.1" and 010 is "10".
func (s *scanner) number() *tree.Node {
	start := s.at
	parts := numeral.FindStringSubmatch(s.rest())
	s.at += len(parts[0])
	exponent, _ := strconv.Atoi(strings.TrimLeft(parts[2], "eE+-"))
	if len(parts[0]) > longestNumber || exponent > longestNumber {
		s.fail(source.Errorf(start, parts[0], "this number has more than %d digits, which is the limit", longestNumber))
		return tree.NewNull()
	}
	exact, _ := new(big.Rat).SetString(parts[0])
	decimals, _ := exact.FloatPrec()
	text := exact.FloatString(decimals)
	if exact.Sign() == 0 && parts[0][0] == '-' {
		text = "-0"
	}
	return tree.Spelt(text).Between(start, s.at)
}

func (s *scanner) quoted() *tree.Node {
	start := s.at
	s.at++
	var b strings.Builder
	for !s.take(`"`) {
		switch {
		case s.done() || s.seesBreak():
			s.fail(source.Errorf(start, `"`, "this string is not closed on its line"))
			return tree.NewNull()
		case s.sees(`\`):
			b.WriteRune(s.escape())
		default:
			s.templateText(&b)
		}
	}
	return tree.String(b.String()).Between(start, s.at)
}

func (s *scanner) escape() rune {
	r, _, after, err := strconv.UnquoteChar(s.rest(), '"')
	// Go's escapes are HCL's, and more.
	if err != nil || !strings.Contains(`nrt"\uU`, s.text[s.at+1:s.at+2]) {
		s.fail(source.Errorf(s.at, `\`, `HCL has no such escape; it has \n, \r, \t, \", \\ and \u`))
		return 0
	}
	s.at = len(s.text) - len(after)
	return r
}

// templateText copies one byte of a string, or an escaped marker.
func (s *scanner) templateText(b *strings.Builder) {
	switch {
	case s.take("$${"):
		b.WriteString("${")
	case s.take("%%{"):
		b.WriteString("%{")
	case s.sees("${"), s.sees("%{"):
		line := s.text[s.at:source.LineEnd(s.text, s.at)]
		inside, _, _ := strings.Cut(line, "}")
		s.notLiteral(s.at, line[:min(len(inside)+1, len(line))], "an interpolation")
	default:
		b.WriteByte(s.text[s.at])
		s.at++
	}
}

// heredoc keeps the margin that "<<-" would drop, which every parser forgives.
func (s *scanner) heredoc() *tree.Node {
	start := s.at
	s.take("<<")
	s.take("-")
	marker := s.name()
	if marker == "" || !s.seesBreak() {
		s.unexpected(`a name and a new line after "<<"`)
	}
	var b strings.Builder
	for s.at = source.NextLine(s.text, s.at); !s.done(); s.at = source.NextLine(s.text, s.at) {
		end := source.LineEnd(s.text, s.at)
		if strings.Trim(s.text[s.at:end], lex.Blanks) == marker {
			s.at = end
			return tree.Literal(b.String()).Between(start, end)
		}
		for s.at < end {
			s.templateText(&b)
		}
		b.WriteByte('\n')
	}
	s.fail(source.Errorf(start, "<<", "this heredoc has no line with %s to end it", source.Clip(marker)))
	return tree.NewNull()
}
