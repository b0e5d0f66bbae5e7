package tree

import (
	"strconv"
	"strings"
)

// String returns a scalar of users' text, which is always quoted.
func String(s string) *Node { return &Node{Text: s, Style: Quoted} }

// Keyword returns a scalar of a fixed vocabulary, such as a kind or an effect. It
// is quoted only if it has to be.
func Keyword(s string) *Node { return plainIfSafe(s, keywordExtras) }

// The characters besides letters that need no quotes. Only HCL takes up those of
// keys, for names such as toleration_seconds. YAML is written by those of keywords.
const (
	keywordExtras = "0123456789./-"
	keyExtras     = "_"
)

func plainIfSafe(s, extras string) *Node {
	if !needsNoQuotes(s, extras) {
		return String(s)
	}
	return &Node{Text: s}
}

// needsNoQuotes reports whether s is a letter followed by letters and extras, and
// is not a word such as "no" or "null", which YAML would not read as a string.
func needsNoQuotes(s, extras string) bool {
	for i, c := range s {
		if isASCIILetter(c) {
			continue
		}
		if i == 0 || !strings.ContainsRune(extras, c) {
			return false
		}
	}
	return unquoted(s).Type() == Text
}

func isASCIILetter(c rune) bool {
	isLower := 'a' <= c && c <= 'z'
	isUpper := 'A' <= c && c <= 'Z'
	return isLower || isUpper
}

// Literal returns lines of text, written as a "|" scalar where that is possible.
func Literal(s string) *Node { return &Node{Text: s, Style: Block} }

// Int returns a number.
func Int(n int64) *Node { return unquoted(strconv.FormatInt(n, 10)) }

// True returns the boolean.
func True() *Node { return unquoted("true") }

// NewNull returns a null.
func NewNull() *Node { return unquoted("null") }

// unquoted returns what YAML makes of s without quotes.
func unquoted(s string) *Node { return &Node{Text: s, typed: true} }

// JSONLiteral returns the number, the boolean or the null that s spells in JSON.
func JSONLiteral(s string) *Node { return &Node{Text: s, typed: true, json: true} }

// Numeral returns a number that may have a fraction or an exponent, or a string if s is no number.
func Numeral(s string) *Node {
	if n := unquoted(s); n.Type() == Number {
		return n
	}
	return &Node{Text: s}
}

// Between says where a reader found n, quotes included, and returns n.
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
	list := NewList()
	for _, item := range items {
		list.Kids = append(list.Kids, node(item))
	}
	return list
}

// Add appends a field to a map under construction, unless value is nil. Unlike
// With, it changes n itself, and returns it.
func (n *Node) Add(name string, value *Node) *Node {
	if value != nil {
		n.Kids = append(n.Kids, plainIfSafe(name, keyExtras), value)
	}
	return n
}
