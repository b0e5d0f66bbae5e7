// Package spell recognises the words of a small vocabulary, guesses at typos, and
// lists words for a message.
package spell

import "strings"

// Find returns the word that s spells, ignoring letter case and underscores
// within it. So "NO_SCHEDULE" spells "NoSchedule".
func Find[W ~string](s string, words []W) (W, bool) {
	for _, word := range words {
		if mayMatch(s, string(word)) && spells(s, string(word)) {
			return word, true
		}
	}
	return "", false
}

// mayMatch rules out most words at a glance, since parsers call Find for every key.
func mayMatch(s, word string) bool {
	const caseBit = 'a' - 'A'
	return word != "" && len(s) >= len(word) && s[0]|caseBit == word[0]|caseBit
}

// spells is the comparison of Find. It allocates nothing.
func spells(s, word string) bool {
	if s == word {
		return true
	}

	matched := 0
	for i := range len(s) {
		if matched == len(word) {
			return false
		}
		if s[i] == '_' && matched > 0 {
			continue
		}
		if lower(s[i]) != lower(word[matched]) {
			return false
		}
		matched++
	}
	return matched == len(word)
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// Nearest returns the word that s is most likely a typo of, or "". Of words that
// are equally near, it returns the first.
func Nearest[W ~string](s string, words []W) W {
	if word, ok := Find(s, words); ok {
		return word
	}

	var nearest W
	mostSlips := 2
	for _, word := range words {
		// One slip is plausible in a word of three letters, and two in one of six.
		allowed := min(len(word)/3, mostSlips)

		// Each slip changes the length by one at most, so a long s is never compared.
		lengthGap := max(len(s)-len(word), len(word)-len(s))
		if lengthGap > allowed {
			continue
		}

		slips := distance(strings.ToLower(s), strings.ToLower(string(word)))
		if slips <= allowed {
			nearest = word
			mostSlips = slips - 1
		}
	}
	return nearest
}

// distance counts the insertions, deletions, replacements and swaps of neighbours
// that turn a into b.
func distance(a, b string) int {
	// row[j] is the distance from what has been read of a to b[:j]. The other two
	// are that row as it was one byte of a ago, and two bytes ago.
	row := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	beforePrevious := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}

	for i := range len(a) {
		beforePrevious, previous, row = previous, row, beforePrevious
		row[0] = i + 1

		for j := range len(b) {
			if a[i] == b[j] {
				row[j+1] = previous[j]
				continue
			}

			row[j+1] = 1 + min(previous[j], previous[j+1], row[j])
			if isSwap(a[:i+1], b[:j+1]) {
				row[j+1] = min(row[j+1], 1+beforePrevious[j-1])
			}
		}
	}
	return row[len(b)]
}

// isSwap reports whether a and b end in the same two bytes, in opposite order.
func isSwap(a, b string) bool {
	if len(a) < 2 || len(b) < 2 {
		return false
	}
	return a[len(a)-1] == b[len(b)-2] && a[len(a)-2] == b[len(b)-1]
}
