package match

import "math/bits"

// bitset has a bit for every node.
type bitset []uint64

// posting is a set of nodes that keeps only its non-zero words, in order, so
// that a label on one node costs one word and not a whole bitset.
type posting []block

type block struct {
	at   int
	bits uint64
}

// with adds a node that is not before any node in p.
func (p posting) with(node int) posting {
	if len(p) == 0 || p[len(p)-1].at != node/64 {
		p = append(p, block{at: node / 64})
	}
	p[len(p)-1].bits |= 1 << (node % 64)
	return p
}

func (s bitset) has(node int) bool { return s[node/64]&(1<<(node%64)) != 0 }

// fill adds the nodes from start up to end.
func (s bitset) fill(start, end int) {
	for start < end {
		n := min(end-start, 64-start%64)
		s[start/64] |= ^uint64(0) >> (64 - n) << (start % 64)
		start += n
	}
}

// addWithin adds the nodes that are in both p and within.
func (s bitset) addWithin(p posting, within bitset) {
	for _, b := range p {
		s[b.at] |= b.bits & within[b.at]
	}
}

func (s bitset) remove(p posting) {
	for _, b := range p {
		s[b.at] &^= b.bits
	}
}

// retain keeps the nodes in p, and reports whether any is left.
func (s bitset) retain(p posting) bool {
	var left uint64
	next := 0
	for _, b := range p {
		if next < b.at {
			clear(s[next:b.at])
		}
		s[b.at] &= b.bits
		left = left | s[b.at]
		next = b.at + 1
	}
	clear(s[next:])
	return left != 0
}

func (s bitset) count() (n int) {
	for _, w := range s {
		n += bits.OnesCount64(w)
	}
	return n
}
