package tree

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// These methods let an error point at a node, or into one.

// Word returns a scalar's own text, whatever its type, with its position.
func (n *Node) Word() lex.Word {
	if n.Style == Quoted && !n.alias {
		return lex.Word{Text: n.Text, At: n.body + 1}
	}
	return lex.Word{Text: n.Text, At: n.Start}
}

// Token returns a little text that marks n in an error, without its content.
func (n *Node) Token() string {
	switch {
	case n.Kind == Map && len(n.Kids) > 0:
		return n.Kids[0].Text
	case n.Kind == Map:
		return "{}"
	case n.Kind == List:
		return "["
	}

	firstLine, _, _ := lex.Word{Text: cmp.Or(n.Text, "null")}.Cut(lex.Breaks)
	return firstLine.String()
}

// Within turns an offset in a scalar's own text into one in the text that the
// scalar was read from. Folding and indentation change only white space, so it
// counts the other characters on both sides. Where no character matches, it
// returns the start of the scalar, which is less exact but still true.
func (n *Node) Within(text string, offset int) int {
	if n.alias || n.End > len(text) {
		return n.Start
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

	toPass := countVisible(n.Text[:min(offset, len(n.Text))])
	for at < n.End {
		size, isSpace := firstCharacter(text[at:n.End], quote)
		if !isSpace {
			if toPass == 0 {
				return at
			}
			toPass--
		}
		at += size
	}
	return n.Start
}

// countVisible counts the characters of s that are not blanks or line breaks.
func countVisible(s string) int {
	count := 0
	for _, c := range s {
		if !strings.ContainsRune(lex.Blanks+lex.Breaks, c) {
			count++
		}
	}
	return count
}

// firstCharacter measures the first character of s, which may be an escape, and
// reports whether it stands for white space. quote is the quote around s, or zero.
func firstCharacter(s string, quote byte) (size int, isSpace bool) {
	if quote == '\'' && strings.HasPrefix(s, "''") {
		return 2, false
	}

	isEscape := quote == '"' && s[0] == '\\' && len(s) > 1
	if !isEscape {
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
	case 'n', 'r', 't':
		return 2, true
	}
	return 2, source.IsSpace(s[1])
}
