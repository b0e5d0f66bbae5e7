package shell

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns s with Go's escapes in place of what a terminal would act
// on, such as a line break or an escape sequence in an object's name. A byte
// that is not UTF-8 becomes U+FFFD.
func Printable(s string) string {
	if !strings.ContainsFunc(s, isHidden) && utf8.ValidString(s) {
		return s
	}

	var b strings.Builder
	for _, r := range s {
		if isHidden(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// isHidden reports whether r has no mark or space of its own on a screen.
func isHidden(r rune) bool { return !unicode.IsGraphic(r) }
