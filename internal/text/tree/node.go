package tree

import (
	"iter"
	"maps"
	"slices"
	"strconv"
)

// Kind is the shape of a node.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	Map
	List
)

// Style is how a node is written.
type Style uint8

// The styles of node.
const (
	Plain  Style = iota // a scalar without quotes, or the map without braces in [a: b]
	Quoted              // a scalar in quotes
	Block               // a "|" or ">" scalar, or a collection laid out by indentation
	Flow                // a collection in brackets
)

// Node is a scalar, a map or a list. A nil *Node is an absent value. The methods
// that look into a collection accept it, so a chain of look-ups needs no checks.
type Node struct {
	Text string  // a scalar's text, without quotes or escapes
	Kids []*Node // a list's items, or a map's keys and values in turn

	Start, End int // the offsets in the source; Start includes an anchor or a tag
	body       int // where the content starts, past any anchor and tag

	origin *Node // the node that this one is a revision of

	Kind  Kind
	Style Style

	typed    bool // Text may spell a number, a boolean or null
	json     bool // the node was read from JSON, whose numbers keep their spelling
	alias    bool // the node stands for "*name", and shares the content of "&name"
	anchored bool // the node has an "&name"
	merges   bool // the node is a map with a "<<" key
}

// Is reports whether n is present and of kind k.
func (n *Node) Is(k Kind) bool { return n != nil && n.Kind == k }

// Items returns the items of a list, and nil for anything else.
func (n *Node) Items() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.Kids
}

// Pairs yields a map's keys and values in order, with "<<" merges expanded in
// place. Where a name repeats, the last one counts, as it does for kubectl.
func (n *Node) Pairs() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		kids := n.pairs()
		for i := 0; i < len(kids); i += 2 {
			if !yield(kids[i], kids[i+1]) {
				return
			}
		}
	}
}

// pairs returns what Pairs yields, as keys and values in turn.
func (n *Node) pairs() []*Node {
	if !n.Is(Map) {
		return nil
	}
	if !n.merges {
		return n.Kids
	}
	return n.expandMerges()
}

// Lookup returns the key and the value of a map's field, or nils.
func (n *Node) Lookup(name string) (key, value *Node) {
	kids := n.pairs()
	for i := len(kids) - 2; i >= 0; i -= 2 {
		if kids[i].Name() == name {
			return kids[i], kids[i+1]
		}
	}
	return nil, nil
}

// Fields returns a map's values by name.
func (n *Node) Fields() map[string]*Node {
	fields := map[string]*Node{}
	for key, value := range n.Pairs() {
		fields[key.Name()] = value
	}
	return fields
}

// At follows field names and list indexes, and returns nil where they lead nowhere.
func (n *Node) At(path ...string) *Node {
	for _, step := range path {
		if i, ok := n.index(step); ok {
			n = n.Kids[i]
		} else {
			_, n = n.Lookup(step)
		}
	}
	return n
}

// index reads a step of a path as the index of one of n's items.
func (n *Node) index(step string) (int, bool) {
	if !n.Is(List) {
		return 0, false
	}

	i, err := strconv.Atoi(step)
	if err != nil {
		return 0, false
	}
	return i, 0 <= i && i < len(n.Kids)
}

// TextAt returns the text of the scalar at a path. It is "" if that is absent or null.
func (n *Node) TextAt(path ...string) string {
	n = n.At(path...)
	if n.IsNull() {
		return ""
	}
	return n.Text
}

// Walk calls visit for every field below n, with the path of the map that holds
// it, and descends into the values for which visit returns true. The path is
// reused between calls.
func (n *Node) Walk(visit func(parent []string, key, value *Node) bool) {
	n.walk(make([]string, 0, 16), visit)
}

func (n *Node) walk(path []string, visit func([]string, *Node, *Node) bool) {
	for i, item := range n.Items() {
		if item.Kind != Scalar {
			item.walk(append(path, strconv.Itoa(i)), visit)
		}
	}

	for key, value := range n.Pairs() {
		descend := visit(path, key, value)
		if descend && value.Kind != Scalar {
			value.walk(append(path, key.Text), visit)
		}
	}
}

// Equal reports whether two trees hold the same data, however it is spelt. The
// order of a map's keys does not count. An absent node differs from a null.
func Equal(a, b *Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind:
		return false
	case a.Kind == Scalar:
		return equalScalars(a, b)
	case a.Kind == List, sameKeysInOrder(a, b):
		return slices.EqualFunc(a.Kids, b.Kids, Equal)
	}
	return maps.EqualFunc(a.Fields(), b.Fields(), Equal)
}

func equalScalars(a, b *Node) bool {
	// Resolving a number allocates, and the same spelling needs none of that.
	if a.typed == b.typed && a.Text == b.Text {
		return true
	}

	aType, aText := a.resolve()
	bType, bText := b.resolve()
	return aType == bType && aText == bText
}

// sameKeysInOrder reports whether two maps can be compared entry by entry, which
// is the usual case and needs no index of their fields.
func sameKeysInOrder(a, b *Node) bool {
	if a.merges || b.merges || len(a.Kids) != len(b.Kids) {
		return false
	}

	for i := 0; i < len(a.Kids); i += 2 {
		if a.Kids[i].Text != b.Kids[i].Text {
			return false
		}
	}
	return true
}
