package source

import "strings"

// A line ends in "\n", "\r\n" or a lone "\r". The last line may have no break.

// IsSpace reports whether b is a blank or a line break.
func IsSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

// LineStart returns the offset at which the line holding at starts.
func LineStart(text string, at int) int {
	for at > 0 && text[at-1] != '\n' && text[at-1] != '\r' {
		at--
	}
	return at
}

// LineEnd returns the offset of the break that ends the line holding at, or else
// the end of the text.
func LineEnd(text string, at int) int {
	for at < len(text) && text[at] != '\n' && text[at] != '\r' {
		at++
	}
	return at
}

// NextLine returns the offset at which the line after the one holding at starts.
// After the last line, that is the end of the text.
func NextLine(text string, at int) int {
	at = LineEnd(text, at)
	if strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}
