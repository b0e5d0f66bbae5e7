package source

import "strings"

// IsSpace reports whether b is a blank or a line break.
func IsSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

// LineStart returns the offset at which the line holding at starts.
func LineStart(text string, at int) int {
	for at > 0 && text[at-1] != '\n' && text[at-1] != '\r' {
		at--
	}
	return at
}

// LineEnd returns the offset of the break that ends the line holding at.
func LineEnd(text string, at int) int {
	for at < len(text) && text[at] != '\n' && text[at] != '\r' {
		at++
	}
	return at
}

// NextLine returns the offset at which the line after the one holding at starts.
func NextLine(text string, at int) int {
	at = LineEnd(text, at)
	if strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}
