package tree

import (
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/source"
)

// These functions find the ends of nodes in text that has already parsed.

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

func skipBlanks(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') {
		at++
	}
	return at
}

// skipProperties returns the end of a node's anchor and tag, and the start of
// what follows them.
func skipProperties(text string, at int) (end, next int) {
	end = at
	for n := 0; n < 2 && at < len(text) && (text[at] == '&' || text[at] == '!'); n++ {
		for end = at; end < len(text) && !strings.ContainsRune(" \t\r\n,[]{}", rune(text[end])); {
			end++
		}
		at = SkipGap(text, end)
	}
	return end, at
}

// pastIndicator returns the offset after the ":" or "-" that comes next, if one does.
func pastIndicator(text string, at int) int {
	if next := SkipGap(text, at); next < len(text) && (text[next] == ':' || text[next] == '-') {
		return next + 1
	}
	return at
}

// textEnd returns the end of a plain or block scalar. Those have no escapes, so
// the value and the source differ only in white space.
func textEnd(text string, at int, value string) int {
	if value != "" && !source.IsSpace(value[len(value)-1]) && strings.HasPrefix(text[at:], value) {
		return at + len(value)
	}
	for _, want := range value {
		for found := isWhite(want); !found && at < len(text); {
			c, size := utf8.DecodeRuneInString(text[at:])
			at = at + size
			found = !isWhite(c)
		}
	}
	return at
}

func isWhite(c rune) bool { return c == ' ' || c == '\t' || isBreak(c) }

// quotedEnd returns the offset after the quote that closes the one at text[at].
func quotedEnd(text string, at int) int {
	for i := at + 1; i < len(text); i++ {
		switch {
		case text[at] == '"' && text[i] == '\\', text[at] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[at]:
			return i + 1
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
