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
	Plain  Style = iota // a scalar without quotes
	Quoted              // a scalar in quotes
	Block               // a "|" or ">" scalar, or a collection laid out by indentation
	Flow                // a collection in brackets
)

// Node is a scalar, a map or a list. A nil *Node is an absent value, and the
// methods that read accept it.
type Node struct {
	Text string  // of a scalar
	Kids []*Node // a list's items, or a map's keys and values in turn

	Start, End int // in the source; Start includes an anchor or a tag
	body       int // where the content starts, past those

	origin *Node // the node that this one revises

	Kind  Kind
	Style Style

	typed    bool // Text may spell a number, a boolean or null
	json     bool // read from JSON, where numbers are taken literally
	alias    bool // a copy of an anchored node, standing at the alias
	anchored bool
	merges   bool // a map with a "<<" key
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

// Pairs yields a map's keys and values in order, with "<<" merges expanded.
// Where a name repeats the last one counts.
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

func (n *Node) pairs() []*Node {
	if !n.Is(Map) {
		return nil
	}
	if !n.merges {
		return n.Kids
	}
	var kids []*Node
	for i := 0; i < len(n.Kids); i += 2 {
		key := n.Kids[i]
		value := n.Kids[i+1]
		if !key.isMerge() {
			kids = append(kids, key, value)
			continue
		}
		kids = append(kids, value.pairs()...)
		for _, m := range slices.Backward(value.Items()) {
			kids = append(kids, m.pairs()...)
		}
	}
	return kids
}

// Merges reports whether n is a map with a "<<" key.
func (n *Node) Merges() bool { return n.merges }

func (n *Node) isMerge() bool { return n.typed && n.Text == "<<" }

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

func (n *Node) index(step string) (int, bool) {
	if !n.Is(List) {
		return 0, false
	}
	i, err := strconv.Atoi(step)
	return i, err == nil && i >= 0 && i < len(n.Kids)
}

// TextAt returns the text of the scalar at a path, or "".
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
		if visit(path, key, value) && value.Kind != Scalar {
			value.walk(append(path, key.Text), visit)
		}
	}
}

// Equal reports whether two trees hold the same data, however it is spelt.
func Equal(a, b *Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind:
		return false
	case a.Kind == List:
		return slices.EqualFunc(a.Kids, b.Kids, Equal)
	case a.Kind == Scalar:
		if a.typed == b.typed && a.Text == b.Text {
			return true
		}
		aType, aText := a.resolve()
		bType, bText := b.resolve()
		return aType == bType && aText == bText
	}
	x := a.pairs()
	y := b.pairs()
	inOrder := len(x) == len(y)
	for i := 0; inOrder && i < len(x); i += 2 {
		inOrder = x[i].Text == y[i].Text
	}
	if inOrder && !a.merges && !b.merges {
		return slices.EqualFunc(x, y, Equal)
	}
	return maps.EqualFunc(a.Fields(), b.Fields(), Equal)
}

// Fields returns a map's values by name.
func (n *Node) Fields() map[string]*Node {
	fields := map[string]*Node{}
	for key, value := range n.Pairs() {
		fields[key.Name()] = value
	}
	return fields
}
