package tree

import (
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// These functions move through text by offsets. Those that find the end of a
// node trust the text, since it has already parsed.

// IsBlank reports whether text is only white space.
func IsBlank(text string) bool { return skipSpace(text, 0) == len(text) }

// SkipGap skips white space and comments.
func SkipGap(text string, at int) int {
	for at < len(text) {
		switch {
		case source.IsSpace(text[at]):
			at++
		case text[at] == '#':
			at = source.LineEnd(text, at)
		default:
			return at
		}
	}
	return at
}

// skipSpace skips blanks and line breaks.
func skipSpace(text string, at int) int {
	return len(text) - len(strings.TrimLeft(text[at:], lex.Blanks+lex.Breaks))
}

// skipBlanks skips spaces and tabs.
func skipBlanks(text string, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// indentAt returns the blanks at the start of the line that holds an offset.
func indentAt(text string, at int) string {
	start := source.LineStart(text, at)
	return text[start:skipBlanks(text, start)]
}

// startsLine reports whether nothing but blanks precede an offset on its line.
func startsLine(text string, at int) bool {
	for at > 0 && isBlank(text[at-1]) {
		at--
	}
	return at == 0 || source.IsSpace(text[at-1])
}

// endsLine reports whether nothing but blanks and a comment follow an offset on its line.
func endsLine(text string, at int) bool {
	at = skipBlanks(text, at)
	return at == len(text) || text[at] == '#' || source.IsSpace(text[at])
}

// commentFollows reports whether a comment comes next on the line.
func commentFollows(text string, at int) bool {
	return strings.HasPrefix(text[skipBlanks(text, at):], "#")
}

// skipProperties passes a node's properties, which are an anchor and a tag in
// either order. It returns their end, and the start of what follows them.
func skipProperties(text string, at int) (end, next int) {
	end = at
	for range 2 {
		if !opensProperty(text, at) {
			break
		}

		end = len(text)
		if length := strings.IndexAny(text[at:], " \t\r\n,[]{}"); length >= 0 {
			end = at + length
		}
		at = SkipGap(text, end)
	}
	return end, at
}

func opensProperty(text string, at int) bool {
	return at < len(text) && (text[at] == '&' || text[at] == '!')
}

// pastIndicator returns the offset after the ":" or "-" that comes next, if one does.
func pastIndicator(text string, at int) int {
	next := SkipGap(text, at)
	if next < len(text) && (text[next] == ':' || text[next] == '-') {
		return next + 1
	}
	return at
}

// textEnd returns the offset after the last visible character of a plain or block
// scalar. Those have no escapes, so the value and the source differ only in
// white space, and it is enough to count the other characters.
func textEnd(text string, at int, value string) int {
	// Most scalars are written exactly as their value.
	endsVisibly := value != "" && !source.IsSpace(value[len(value)-1])
	if endsVisibly && strings.HasPrefix(text[at:], value) {
		return at + len(value)
	}

	for _, c := range value {
		if !isWhite(c) {
			at = pastVisible(text, at)
		}
	}
	return at
}

// pastVisible returns the offset after the next character that is not white space.
func pastVisible(text string, at int) int {
	for {
		// At the end of the text this is an error rune of no size, which is not white.
		c, size := utf8.DecodeRuneInString(text[at:])
		at += size
		if !isWhite(c) {
			return at
		}
	}
}

// quotedEnd returns the offset after the quote that closes the one at start.
func quotedEnd(text string, start int) int {
	if strings.HasPrefix(text[start:], `"`) {
		return stringEnd(text, start)
	}

	// The only escape in single quotes is a doubled quote.
	for at := start + 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], "''") {
			at++
		} else if text[at] == text[start] {
			return at + 1
		}
	}
	return len(text)
}

// flowEnd returns the offset after the bracket that follows a last entry.
func flowEnd(text string, at int) int {
	for at = SkipGap(text, at); at < len(text); at = SkipGap(text, at+1) {
		if text[at] == ']' || text[at] == '}' {
			return at + 1
		}
	}
	return at
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// isBreak reports whether c ends a line in YAML 1.1, which has three breaks beyond ASCII.
func isBreak(c rune) bool {
	switch c {
	case '\n', '\r', '\u0085', '\u2028', '\u2029':
		return true
	}
	return false
}

func isWhite(c rune) bool { return c == ' ' || c == '\t' || isBreak(c) }

// isControl reports whether YAML forbids c, unless it is written as an escape.
func isControl(c rune) bool {
	switch {
	case isWhite(c):
		return false
	case c < ' ', 0x7f <= c && c < 0xa0:
		return true
	}
	return c == 0xfffe || c == 0xffff
}
