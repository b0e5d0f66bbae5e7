// Package spell recognises the words of a small vocabulary, and guesses at typos.
package spell

import (
	"slices"
	"strconv"
	"strings"
)

// Find returns the word that s spells, ignoring letter case and underscores.
func Find[W ~string](s string, words []W) (W, bool) {
	for _, w := range words {
		if len(s) >= len(w) && len(w) > 0 && s[0]|0x20 == w[0]|0x20 && (s == string(w) || same(s, string(w))) {
			return w, true
		}
	}
	return "", false
}

// same compares without allocating, since parsers ask it of every key.
func same(s, word string) bool {
	j := 0
	for i := range len(s) {
		if s[i] == '_' && j > 0 && j < len(word) {
			continue
		}
		if j == len(word) || lower(s[i]) != lower(word[j]) {
			return false
		}
		j++
	}
	return j == len(word)
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// Nearest returns the word that s is most likely a typo of, or "".
func Nearest[W ~string](s string, words []W) W {
	if w, ok := Find(s, words); ok {
		return w
	}
	var best W
	least := 3
	for _, w := range words {
		// One slip is plausible in a short word, and two in a long one.
		most := min(len(w)/3, 2, least-1)
		if len(s) > len(w)+most || len(w) > len(s)+most {
			continue
		}
		if d := distance(strings.ToLower(s), strings.ToLower(string(w))); d <= most {
			best = w
			least = d
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b string) int {
	older := make([]int, len(b)+1)
	old := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			d := old[j]
			if a[i] != b[j] {
				d = 1 + min(old[j], old[j+1], row[j])
				if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
					d = min(d, older[j-1]+1)
				}
			}
			row[j+1] = d
		}
	}
	return row[len(b)]
}

// Or lists words for a message: "a, b or c".
func Or[W ~string](words []W) string {
	var b strings.Builder
	for i, w := range words {
		switch {
		case i == 0:
		case i == len(words)-1:
			b.WriteString(" or ")
		default:
			b.WriteString(", ")
		}
		b.WriteString(string(w))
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
