package tree

import (
	"cmp"
	"slices"
)

// With returns a revision of n that has value at path, creating the maps on the
// way. A nil value deletes the field. n stays as it is.
func (n *Node) With(path []string, value *Node) *Node {
	d := Draft{Root: n}
	d.Set(path, value)
	return d.Root
}

// Draft is a revision in the making. It copies each collection once, however
// many changes go through it, and leaves the tree that it began with as it is.
type Draft struct {
	Root *Node

	own map[*Node]bool // the copies, which may be changed in place
}

// Set is [Node.With] for the draft.
func (d *Draft) Set(path []string, value *Node) { d.Root = d.set(d.Root, path, value) }

func (d *Draft) set(n *Node, path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	name := path[0]
	value = d.set(n.At(name), path[1:], value)
	if i, ok := n.index(name); ok {
		r := d.copyOf(n)
		r.Kids[i] = value
		return r
	}
	if !n.Is(Map) {
		return NewMap().Add(name, value)
	}
	r := d.copyOf(n)
	for i := len(r.Kids) - 2; i >= 0; i -= 2 {
		switch {
		case r.Kids[i].Name() != name:
		case value == nil:
			r.Kids = slices.Delete(r.Kids, i, i+2)
		default:
			r.Kids[i+1] = value
			return r
		}
	}
	return r.Add(name, value)
}

func (d *Draft) copyOf(n *Node) *Node {
	if d.own[n] {
		return n
	}
	kids := n.Kids
	if n.Kind == Map {
		kids = n.pairs()
	}
	r := n.revised(slices.Clone(kids))
	if d.own == nil {
		d.own = map[*Node]bool{}
	}
	d.own[r] = true
	return r
}

// Append returns a revision of a list, or a new list, with item at its end.
func (n *Node) Append(item *Node) *Node { return n.WithItems(append(slices.Clip(n.Items()), item)) }

// WithItems returns a revision of a list, or a new list, that has these items.
func (n *Node) WithItems(items []*Node) *Node {
	if !n.Is(List) {
		return NewList(items...)
	}
	return n.revised(items)
}

func (n *Node) revised(kids []*Node) *Node {
	r := &Node{Kind: n.Kind, Style: n.Style, Kids: kids, Start: n.Start, origin: cmp.Or(n.origin, n)}
	if len(n.Kids) == 0 {
		r.Style = Block // "[]" and "{}" are the only way to write nothing, and show no habit
	}
	return r
}

// Rebase carries a change over to the tree as it was found. before is the
// encoding of what was understood of found, and after is the encoding of the
// changed value. Whatever the change does not touch keeps its node, and with it
// its spelling, its comments and any fields that were not understood.
func Rebase(found, before, after *Node) *Node {
	switch {
	case Equal(before, after):
		return found
	case after == nil || before == nil || found == nil || found.Kind != after.Kind || after.Kind == Scalar:
		return after
	case after.Kind == Map:
		return rebaseMap(found, before.Fields(), after)
	}
	return rebaseList(found, before.Kids, after.Kids)
}

func rebaseMap(found *Node, before map[string]*Node, after *Node) *Node {
	var kids []*Node
	wanted := after.Fields()
	for key, value := range found.Pairs() {
		value = Rebase(value, before[key.Name()], wanted[key.Name()])
		if value != nil {
			kids = append(kids, key, value)
		}
	}
	present := found.Fields()
	for key, value := range after.Pairs() {
		if name := key.Name(); present[name] == nil && !Equal(before[name], value) {
			kids = append(kids, key, value)
		}
	}
	return found.revised(kids)
}

// rebaseList keeps the items that are unchanged. Between two of those, a new
// item revises an old one if it has the same "key" field, or if neither has one.
func rebaseList(found *Node, before, after []*Node) *Node {
	places := map[string][]int{}
	for i, item := range before {
		text := item.JSON()
		places[text] = append(places[text], i)
	}
	// Where an item stayed at its index it stays itself, even if it now has a twin.
	aligned := len(before) <= len(after)
	var kids, pending []*Node
	next := 0
	settle := func(end int) {
		for _, item := range pending {
			if next < end && item.Kind == Map && item.TextAt("key") == before[next].TextAt("key") {
				item = Rebase(found.Kids[next], before[next], item)
				next++
			}
			kids = append(kids, item)
		}
		pending = nil
	}
	for j, item := range after {
		same := places[item.JSON()]
		k, _ := slices.BinarySearch(same, next)
		if here, ok := slices.BinarySearch(same, j); ok && aligned && j >= next {
			k = here
		}
		if k == len(same) {
			pending = append(pending, item)
			continue
		}
		settle(same[k])
		kids = append(kids, found.Kids[same[k]])
		next = same[k] + 1
	}
	settle(len(before))
	return found.revised(kids)
}
