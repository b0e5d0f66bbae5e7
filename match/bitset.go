package match

import (
	"iter"
	"math/bits"
)

// wordBits is the number of nodes that one word of a set stands for.
const wordBits = 64

// bitset is a set of nodes, with a bit for every node of an index. A query
// narrows one of these down.
type bitset []uint64

// sparseSet is a set of nodes that keeps only its non-zero words, in order. An
// index stores these, so that a label on one node costs one word and not a whole bitset.
type sparseSet []sparseWord

type sparseWord struct {
	at   int // the index that the word would have in a bitset
	bits uint64
}

// with adds a node in place, as append does. Nodes must be added in ascending order.
func (s sparseSet) with(node int) sparseSet {
	at := node / wordBits
	if len(s) == 0 || s[len(s)-1].at != at {
		s = append(s, sparseWord{at: at})
	}

	s[len(s)-1].bits |= 1 << (node % wordBits)
	return s
}

func (s bitset) add(node int) {
	s[node/wordBits] |= 1 << (node % wordBits)
}

// all yields the nodes in order.
func (s bitset) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(at*wordBits + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (s bitset) count() int {
	total := 0
	for _, word := range s {
		total += bits.OnesCount64(word)
	}
	return total
}

// addRange adds the nodes from start up to, but not including, end.
func (s bitset) addRange(start, end int) {
	for start < end {
		offset := start % wordBits
		length := min(end-start, wordBits-offset)
		ones := ^uint64(0) >> (wordBits - length)

		s[start/wordBits] |= ones << offset
		start += length
	}
}

// addAll adds the nodes of other.
func (s bitset) addAll(other bitset) {
	for i, word := range other {
		s[i] |= word
	}
}

// addCommon adds the nodes that are in both a and b.
func (s bitset) addCommon(a sparseSet, b bitset) {
	for _, word := range a {
		s[word.at] |= word.bits & b[word.at]
	}
}

// removeAll removes the nodes of other.
func (s bitset) removeAll(other bitset) {
	for i, word := range other {
		s[i] &^= word
	}
}

// remove is removeAll for a sparse set.
func (s bitset) remove(other sparseSet) {
	for _, word := range other {
		s[word.at] &^= word.bits
	}
}

// retain keeps only the nodes that are in other too, and reports whether any is left.
func (s bitset) retain(other sparseSet) bool {
	var left uint64
	next := 0 // the first word that is not done yet
	for _, word := range other {
		// Most sets have no gaps, and the test costs less than clearing nothing.
		if next < word.at {
			clear(s[next:word.at])
		}

		s[word.at] &= word.bits
		left |= s[word.at]
		next = word.at + 1
	}

	clear(s[next:])
	return left != 0
}
