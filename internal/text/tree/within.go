package tree

import (
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/source"
)

// Within turns an offset in a scalar's own text into one in the text that the
// scalar was read from. Folding and indentation change only white space, so it
// counts the other characters on both sides.
func (n *Node) Within(text string, offset int) int {
	if n.alias || n.End > len(text) {
		return n.Start
	}
	before := 0
	for _, r := range n.Text[:min(offset, len(n.Text))] {
		if r >= utf8.RuneSelf || !source.IsSpace(byte(r)) {
			before++
		}
	}
	at := n.body
	var quote byte
	switch n.Style {
	case Quoted:
		quote = text[at]
		at++
	case Block:
		at = source.NextLine(text, at)
	}
	for at < n.End {
		size, blank := spelling(text[at:n.End], quote)
		if !blank && before == 0 {
			return at
		}
		if !blank {
			before--
		}
		at += size
	}
	return n.Start
}

// spelling measures the first character of s as it is written inside a quote.
func spelling(s string, quote byte) (size int, blank bool) {
	if quote == '\'' && strings.HasPrefix(s, "''") {
		return 2, false
	}
	if quote != '"' || s[0] != '\\' || len(s) == 1 {
		_, size = utf8.DecodeRuneInString(s)
		return size, source.IsSpace(s[0])
	}
	switch s[1] {
	case 'x':
		return len(`\x00`), false
	case 'u':
		return len(`\u0000`), false
	case 'U':
		return len(`\U00000000`), false
	}
	return 2, source.IsSpace(s[1]) || strings.IndexByte("nrt", s[1]) >= 0
}
