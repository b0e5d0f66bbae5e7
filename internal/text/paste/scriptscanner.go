package paste

import (
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// quotes are the characters that open a string of a script.
const quotes = "\"'`"

// scriptScanner is a position in a script. A method that passes a token also passes the space and comments after it.
type scriptScanner struct {
	text string
	at   int

	isMarked bool          // the text has something that YAML lacks
	isBroken bool          // the text does not fit the grammar
	fault    *source.Error // the first thing that fits the grammar, but has no value that can be read
}

func (s *scriptScanner) rest() string { return s.text[s.at:] }

func (s *scriptScanner) done() bool { return s.at == len(s.text) }

func (s *scriptScanner) sees(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scriptScanner) seesOneOf(characters string) bool {
	return !s.done() && strings.IndexByte(characters, s.text[s.at]) >= 0
}

func (s *scriptScanner) endsValue() bool { return s.done() || s.seesOneOf(",;]}") }

// giveUp moves to the end, so that every loop stops.
func (s *scriptScanner) giveUp() {
	s.isBroken = true
	s.at = len(s.text)
}

// refuse keeps the first fault. Reading goes on, since a later mark may show that the text is a script.
func (s *scriptScanner) refuse(fault *source.Error) {
	if s.fault == nil {
		s.fault = fault
	}
}

func (s *scriptScanner) take(prefix string) bool {
	if !s.sees(prefix) {
		return false
	}

	s.at += len(prefix)
	s.skip()
	return true
}

func (s *scriptScanner) expect(prefix string) {
	if !s.take(prefix) {
		s.giveUp()
	}
}

// takeWord is take for a whole word, so that "as" does not pass the start of "assert".
func (s *scriptScanner) takeWord(word string) bool {
	return s.nextPath() == word && s.take(word)
}

// nextPath returns the name, the number or the names with dots that come next.
func (s *scriptScanner) nextPath() string {
	rest := s.rest()
	return rest[:len(rest)-len(strings.TrimLeftFunc(rest, continuesPath))]
}

func continuesPath(c rune) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || strings.ContainsRune("_$.-", c)
}

func (s *scriptScanner) path() string {
	path := s.nextPath()
	s.take(path)
	return path
}

// skip passes white space and comments.
func (s *scriptScanner) skip() {
	for !s.done() {
		switch {
		case source.IsSpace(s.text[s.at]):
			s.at++
		case s.sees("#"):
			s.at = source.LineEnd(s.text, s.at)
		case s.sees("//"):
			s.isMarked = true
			s.at = source.LineEnd(s.text, s.at)
		case s.sees("/*"):
			s.isMarked = true
			_, after, isClosed := strings.Cut(s.rest()[len("/*"):], "*/")
			s.isBroken = s.isBroken || !isClosed
			s.at = len(s.text) - len(after)
		default:
			return
		}
	}
}

// skipType passes a type of TypeScript, such as k8s.Toleration[] or Record<string, string>.
func (s *scriptScanner) skipType() {
	s.takeWord("readonly")
	if s.path() == "" {
		s.giveUp()
	}

	for open := 0; s.sees("<") || s.sees("[]") || open > 0; {
		switch {
		case s.take("<"):
			open++
		case s.take(">"):
			open--
		case s.take("[]"), s.take(","):
		case s.path() == "":
			s.giveUp()
			return
		}
	}
}

// skipExpression refuses the value that began at start, and passes the rest of it.
func (s *scriptScanner) skipExpression(start int) {
	for open := 0; !s.done() && (open > 0 || !s.endsValue()); {
		switch {
		case s.seesOneOf(quotes):
			s.quoted()
			continue
		case s.seesOneOf("([{"):
			open++
		case s.seesOneOf(")]}"):
			open--
		case s.sees(":") && open == 0:
			// This is the next line of some YAML, or a compact item.
			s.giveUp()
			return
		}
		s.at++
	}

	if s.at == start {
		s.giveUp()
	}
	s.notLiteral(start, s.at)
}

// quoted reads a string. Only one in backquotes may have line breaks.
func (s *scriptScanner) quoted() *tree.Node {
	start := s.at
	quote := s.text[start : start+1]
	isTemplate := quote == "`"
	s.isMarked = s.isMarked || isTemplate
	s.at++

	var b strings.Builder
	for !s.sees(quote) {
		switch {
		case s.done(), s.seesOneOf("\r\n") && !isTemplate:
			s.giveUp()
			return tree.NewNull()
		case s.sees(`\`):
			b.WriteRune(s.escape())
		case s.sees("${") && isTemplate:
			s.notLiteral(s.at, s.at+len("${"))
			fallthrough
		default:
			b.WriteByte(s.text[s.at])
			s.at++
		}
	}

	n := tree.String(b.String()).Between(start, s.at+1)
	s.take(quote)
	return n
}

// escape reads a backslash and what follows it, if both languages read that alike.
func (s *scriptScanner) escape() rune {
	rest := s.rest()
	if len(rest) > 1 && strings.IndexByte(quotes+`\/`, rest[1]) >= 0 {
		s.at += 2
		return rune(rest[1])
	}

	c, _, after, err := strconv.UnquoteChar(rest, 0)
	if err != nil || strings.IndexByte("bfnrtu", rest[1]) < 0 {
		s.giveUp()
		return 0
	}

	s.at = len(s.text) - len(after)
	return c
}

// bare reads a keyword, a number or an effect of the AWS CDK. For anything else it returns nil.
func (s *scriptScanner) bare() *tree.Node {
	start := s.at
	word := s.path()
	end := start + len(word)

	if word == "true" || word == "false" || word == "null" {
		return tree.JSONLiteral(word).Between(start, end)
	}
	if digits := strings.ReplaceAll(word, "_", ""); isPlainNumber(digits) && word[0] != '_' {
		return tree.JSONLiteral(digits).Between(start, end)
	}

	_, effect, _ := strings.Cut(word, "TaintEffect.")
	if effect == "NO_SCHEDULE" || effect == "PREFER_NO_SCHEDULE" || effect == "NO_EXECUTE" {
		s.isMarked = true
		n := &tree.Node{Text: effect}
		return n.Between(end-len(effect), end)
	}
	return nil
}

// isPlainNumber reports whether a number is written as it is printed. The notations disagree about 010 and 1.10.
func isPlainNumber(word string) bool {
	if strings.Trim(word, "0123456789.-") != "" {
		return false
	}

	number, err := strconv.ParseFloat(word, 64)
	return err == nil && strconv.FormatFloat(number, 'f', -1, 64) == word
}
