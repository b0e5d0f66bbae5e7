package spell

import (
	"slices"
	"strconv"
	"strings"
)

// Or lists words for a message: "a, b or c".
func Or[W ~string](words []W) string {
	var b strings.Builder
	for i, word := range words {
		switch i {
		case 0:
		case len(words) - 1:
			b.WriteString(" or ")
		default:
			b.WriteString(", ")
		}
		b.WriteString(string(word))
	}
	return b.String()
}

// Few shortens a list for a message. Past the first few names it has one last
// item that counts the rest, such as "3 more". It leaves names alone.
func Few(names []string, few int) []string {
	if len(names) <= few {
		return names
	}

	rest := strconv.Itoa(len(names)-few) + " more"

	return append(slices.Clone(names[:few]), rest)
}
