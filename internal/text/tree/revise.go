package tree

import (
	"cmp"
	"slices"
)

// With returns a revision of n that has value at path, creating the maps on the
// way. A nil value deletes a map's field; to drop a list's item, use WithItems.
// n stays as it is.
func (n *Node) With(path []string, value *Node) *Node {
	draft := Draft{Root: n}
	draft.Set(path, value)
	return draft.Root
}

// Append returns a revision of a list, or a new list, with item at its end.
func (n *Node) Append(item *Node) *Node {
	return n.WithItems(append(slices.Clip(n.Items()), item))
}

// WithItems returns a revision of a list, or a new list, that has these items.
func (n *Node) WithItems(items []*Node) *Node {
	if !n.Is(List) {
		return NewList(items...)
	}
	return n.revised(items)
}

// revised returns a revision of a collection with other kids. Its origin is the
// node that was read, however many revisions lie between.
func (n *Node) revised(kids []*Node) *Node {
	revision := &Node{Kind: n.Kind, Style: n.Style, Kids: kids, Start: n.Start, origin: cmp.Or(n.origin, n)}

	// "[]" and "{}" are the only way to write nothing, so they show no liking for brackets.
	if len(n.Kids) == 0 {
		revision.Style = Block
	}
	return revision
}

// Draft is a revision in the making. It copies each collection once, however
// many changes go through it, and leaves the tree that it began with as it is.
type Draft struct {
	Root *Node

	copies map[*Node]bool // the nodes that the draft made, and so may change in place
}

// Set is [Node.With] for the draft.
func (d *Draft) Set(path []string, value *Node) { d.Root = d.set(d.Root, path, value) }

// set returns n, or a copy of it, with value at path.
func (d *Draft) set(n *Node, path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}

	step := path[0]
	kid := d.set(n.At(step), path[1:], value)

	if i, ok := n.index(step); ok {
		list := d.editable(n)
		list.Kids[i] = kid
		return list
	}
	if !n.Is(Map) {
		return NewMap().Add(step, kid)
	}

	object := d.editable(n)
	object.setField(step, kid)
	return object
}

// editable returns the draft's own copy of a collection.
func (d *Draft) editable(n *Node) *Node {
	if d.copies[n] {
		return n
	}

	kids := n.Kids
	if n.Kind == Map {
		kids = n.pairs()
	}
	revision := n.revised(slices.Clone(kids))

	if d.copies == nil {
		d.copies = map[*Node]bool{}
	}
	d.copies[revision] = true
	return revision
}

// setField changes a map in place. Where a name repeats, a value replaces the last,
// which is the one that counts. Nil deletes them all, or an earlier one would show.
func (n *Node) setField(name string, value *Node) {
	for i := len(n.Kids) - 2; i >= 0; i -= 2 {
		if n.Kids[i].Name() != name {
			continue
		}
		if value != nil {
			n.Kids[i+1] = value
			return
		}
		n.Kids = slices.Delete(n.Kids, i, i+2)
	}

	n.Add(name, value)
}
