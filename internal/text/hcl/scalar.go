package hcl

import (
	"math/big"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// numeral matches a number. Its group is the digits of the exponent.
var numeral = lazyPattern(`^-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?([0-9]+))?`)

// longestNumber is far above a label's 63 characters, and keeps 1e999999999 cheap.
const longestNumber = 100

func (s *scanner) seesNumber() bool { return numeral().MatchString(s.rest()) }

// number gives the text that Terraform makes of a number, so 1.10 is "1.1" and 010 is "10".
func (s *scanner) number() *tree.Node {
	start := s.at
	match := numeral().FindStringSubmatch(s.rest())
	written, exponent := match[0], match[1]
	s.at += len(written)

	if isTooLong(written, exponent) {
		s.fail(source.Errorf(start, written, "this number has more than %d digits, which is the limit", longestNumber))
		return tree.NewNull()
	}

	return tree.JSONLiteral(decimal(written)).Between(start, s.at)
}

// decimal returns a number without an exponent, and without needless zeros.
func decimal(written string) string {
	// SetString takes all that the patterns match, and a decimal has a finite number of places.
	exact, _ := new(big.Rat).SetString(written)
	places, _ := exact.FloatPrec()
	text := exact.FloatString(places)

	// A Rat has no negative zero, but Terraform does.
	if exact.Sign() == 0 && written[0] == '-' {
		text = "-0"
	}
	return text
}

// isTooLong reports whether a number, or the digits of its exponent if it has one, pass longestNumber.
func isTooLong(written, exponent string) bool {
	if len(written) > longestNumber {
		return true
	}
	if exponent == "" {
		return false
	}

	value, err := strconv.Atoi(exponent)
	return err != nil || value > longestNumber
}

// quoted reads a string in double quotes.
func (s *scanner) quoted() *tree.Node {
	start := s.at
	s.take(`"`)

	var b strings.Builder
	for !s.sees(`"`) {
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

	s.take(`"`)
	return tree.String(b.String()).Between(start, s.at)
}

// escape reads a backslash and what follows it.
func (s *scanner) escape() rune {
	// Go has HCL's escapes, and more.
	c, _, after, err := strconv.UnquoteChar(s.rest(), '"')
	if err != nil || strings.IndexByte(`nrt"\uU`, s.text[s.at+1]) < 0 {
		s.fail(source.Errorf(s.at, `\`, `HCL has no such escape; it has \n, \r, \t, \", \\ and \u`))
		return 0
	}

	s.at = len(s.text) - len(after)
	return c
}

// templateText copies one byte of a string. Every string of HCL is a template, in
// which "${" and "%{" open something to compute, unless their first sign is doubled.
func (s *scanner) templateText(b *strings.Builder) {
	switch {
	case s.sees("$${"), s.sees("%%{"):
		b.WriteString(s.text[s.at+1 : s.at+3])
		s.at += 3
	case s.sees("${"), s.sees("%{"):
		token := s.text[s.at:source.LineEnd(s.text, s.at)]
		if brace := strings.IndexByte(token, '}'); brace >= 0 {
			token = token[:brace+1]
		}
		s.notLiteral(s.at, token, "an interpolation")
	default:
		b.WriteByte(s.text[s.at])
		s.at++
	}
}

// heredoc reads the lines between "<<NAME" and "NAME". It keeps the margin that
// "<<-" would drop, which every parser forgives.
func (s *scanner) heredoc() *tree.Node {
	start := s.at
	s.take("<<")
	s.take("-")

	marker := s.name()
	if marker == "" || !s.seesBreak() {
		s.unexpected(`a name and a new line after "<<"`)
	}

	var b strings.Builder
	for s.nextLine(); !s.done(); s.nextLine() {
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
