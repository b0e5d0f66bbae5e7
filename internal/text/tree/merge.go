package tree

import (
	"iter"
	"slices"
)

// A "<<" key brings the fields of other maps into a map. Readers disagree on one
// that the map also has itself. For YAML's specification the map's own field
// always wins. For kubectl the later one wins, so a "<<" overrides what stands
// above it. Entries gives the first reading, and Pairs the second.

// Merges reports whether n is a map with a "<<" key.
func (n *Node) Merges() bool { return n.merges }

// isMerge reports whether n is the key "<<". In quotes, that is an ordinary key.
func (n *Node) isMerge() bool { return n.typed && n.Text == "<<" }

// expandMerges returns a map's keys and values in turn, with the fields that each
// "<<" brings in at its place.
func (n *Node) expandMerges() []*Node {
	var kids []*Node
	for i := 0; i < len(n.Kids); i += 2 {
		key, value := n.Kids[i], n.Kids[i+1]
		if !key.isMerge() {
			kids = append(kids, key, value)
			continue
		}

		// The value is one map or a list of them. The first of a list wins, so it goes last.
		kids = append(kids, value.pairs()...)
		for _, merged := range slices.Backward(value.Items()) {
			kids = append(kids, merged.pairs()...)
		}
	}
	return kids
}

// Entries is Pairs as the author of the YAML meant it: a map's own field
// overrides one that "<<" brings in, wherever it stands.
func (n *Node) Entries() iter.Seq2[*Node, *Node] {
	if n == nil || !n.merges {
		return n.Pairs()
	}

	meant := &Node{Kind: Map}
	for i := 0; i < len(n.Kids); i += 2 {
		if !n.Kids[i].isMerge() {
			meant.Kids = append(meant.Kids, n.Kids[i], n.Kids[i+1])
		}
	}

	// Among merged fields of one name the last counts, so they are taken from the end.
	seen := meant.Fields()
	all := n.pairs()
	for i := len(all) - 2; i >= 0; i -= 2 {
		key, value := all[i], all[i+1]
		if seen[key.Name()] == nil {
			seen[key.Name()] = value
			meant.Kids = append(meant.Kids, key, value)
		}
	}
	return meant.Pairs()
}
