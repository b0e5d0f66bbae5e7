package room

import (
	"iter"
	"math/bits"
)

// NodeSet is some of a snapshot's nodes, with one bit for each index.
type NodeSet []uint64

// NewNodeSet returns an empty set that can hold this many nodes.
func NewNodeSet(nodes int) NodeSet {
	return make(NodeSet, (nodes+63)/64)
}

// Add puts a node into the set.
func (s NodeSet) Add(node int) {
	s[node/64] |= 1 << (node % 64)
}

// Has reports whether a node is in the set.
func (s NodeSet) Has(node int) bool {
	return s[node/64]&(1<<(node%64)) != 0
}

// All yields the nodes in order.
func (s NodeSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (s NodeSet) isWithin(other NodeSet) bool {
	for i, word := range s {
		if word&^other[i] != 0 {
			return false
		}
	}

	return true
}
