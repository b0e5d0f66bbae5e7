package tree

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// FromValue returns the tree of unstructured content, or of anything else that
// encodes as JSON. The keys of a Go map come out sorted.
func FromValue(value any) (*Node, error) {
	switch value := value.(type) {
	case nil:
		return NewNull(), nil
	case string:
		return String(value), nil
	case bool:
		return unquoted(strconv.FormatBool(value)), nil
	case int64:
		return Int(value), nil
	case float64:
		return unquoted(formatFloat(value)), nil
	case []any:
		return fromSlice(value)
	case map[string]any:
		return fromMap(value)
	}

	// This is a typed object, or the int or map[string]string of one that was built by hand.
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("reading the object: %w", err)
	}

	n, fault := readJSON(string(text), 0)
	if fault != nil {
		return nil, fault.Err
	}
	return n, nil
}

func fromSlice(items []any) (*Node, error) {
	list := NewList()
	for _, item := range items {
		kid, err := FromValue(item)
		if err != nil {
			return nil, err
		}
		list.Kids = append(list.Kids, kid)
	}
	return list, nil
}

func fromMap(fields map[string]any) (*Node, error) {
	object := NewMap()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		kid, err := FromValue(fields[name])
		if err != nil {
			return nil, err
		}
		object.Kids = append(object.Kids, String(name), kid)
	}
	return object, nil
}

// Value returns n as unstructured content.
func (n *Node) Value() any {
	switch n.Type() {
	case Object:
		fields := map[string]any{}
		for key, value := range n.Pairs() {
			fields[key.Name()] = value.Value()
		}
		return fields
	case Array:
		items := make([]any, len(n.Kids))
		for i, item := range n.Kids {
			items[i] = item.Value()
		}
		return items
	case Boolean:
		return n.Name() == "true"
	case Number:
		return n.numberValue()
	case Null:
		return nil
	}
	return n.Text
}

// numberValue returns an int64 or a float64. A number that unstructured content
// cannot hold, such as .inf or 1e999, is kept as its text.
func (n *Node) numberValue() any {
	if whole, ok := n.Int(); ok {
		return whole
	}
	if float, err := strconv.ParseFloat(n.Name(), 64); err == nil {
		return float
	}
	return n.Text
}

// Detached returns a copy of n that can be written into some other text. It has
// no positions, aliases or merges, and none of the style of its source.
func (n *Node) Detached() *Node {
	switch n.Type() {
	case Array:
		return ListOf(n.Kids, (*Node).Detached)
	case Object:
		object := NewMap()
		for key, value := range n.Entries() {
			object.Add(key.Name(), value.Detached())
		}
		return object
	case Text:
		return String(n.Text)
	}
	return unquoted(n.Name())
}

// Sorted returns a copy of n in which each map's keys are in order, as FromValue has them.
func (n *Node) Sorted() *Node {
	sorted := *n
	sorted.Kids = nil
	sorted.merges = false

	for _, item := range n.Items() {
		sorted.Kids = append(sorted.Kids, item.Sorted())
	}

	fields := n.Fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		// An error about the new key points at its value, which is the nearest place that is known.
		key := String(name)
		key.Start = fields[name].Start
		sorted.Kids = append(sorted.Kids, key, fields[name].Sorted())
	}
	return &sorted
}
