package tree

import (
	"strconv"
	"strings"
)

// Keyword returns a scalar of a fixed vocabulary, such as a kind or an effect. It
// is quoted only if it has to be.
func Keyword(s string) *Node { return word(s, "0123456789./-") }

// word leaves s unquoted if it is a letter followed by letters and extras.
func word(s, extras string) *Node {
	for i, c := range s {
		if (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || !strings.ContainsRune(extras, c)) {
			return String(s)
		}
	}
	if bare(s).Type() != Text {
		return String(s)
	}
	return &Node{Text: s}
}

// String returns a scalar of users' text, which is always quoted.
func String(s string) *Node { return &Node{Text: s, Style: Quoted} }

// Literal returns lines of text, written as a "|" scalar where that is possible.
func Literal(s string) *Node { return &Node{Text: s, Style: Block} }

// Int returns a number.
func Int(n int64) *Node { return bare(strconv.FormatInt(n, 10)) }

// True returns the boolean.
func True() *Node { return bare("true") }

// NewNull returns a null.
func NewNull() *Node { return bare("null") }

func bare(s string) *Node { return &Node{Text: s, typed: true} }

// Spelt returns the number, the boolean or the null that s spells in JSON.
func Spelt(s string) *Node { return &Node{Text: s, typed: true, json: true} }

// Numeral returns a number that may have a fraction or an exponent, or a string if s is no number.
func Numeral(s string) *Node {
	if n := bare(s); n.Type() == Number {
		return n
	}
	return &Node{Text: s}
}

// Between says where another reader found n, quotes included, and returns n.
func (n *Node) Between(start, end int) *Node {
	n.Start = start
	n.body = start
	n.End = end
	return n
}

// NewMap returns an empty map.
func NewMap() *Node { return &Node{Kind: Map, Style: Block} }

// NewList returns a list of items.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Style: Block, Kids: items} }

// ListOf returns a list with a node for each item.
func ListOf[T any](items []T, node func(T) *Node) *Node {
	l := NewList()
	for _, item := range items {
		l.Kids = append(l.Kids, node(item))
	}
	return l
}

// Add appends a field to a map under construction, unless value is nil.
func (n *Node) Add(name string, value *Node) *Node {
	if value != nil {
		n.Kids = append(n.Kids, word(name, "_"), value)
	}
	return n
}
