package tree

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// FromValue returns the tree of unstructured content.
func FromValue(v any) (*Node, error) {
	switch v := v.(type) {
	case nil:
		return bare("null"), nil
	case string:
		return String(v), nil
	case bool:
		return bare(strconv.FormatBool(v)), nil
	case int64:
		return Int(v), nil
	case float64:
		return bare(formatFloat(v)), nil
	case []any:
		l := NewList()
		for _, item := range v {
			kid, err := FromValue(item)
			if err != nil {
				return nil, err
			}
			l.Kids = append(l.Kids, kid)
		}
		return l, nil
	case map[string]any:
		m := NewMap()
		for _, name := range slices.Sorted(maps.Keys(v)) {
			kid, err := FromValue(v[name])
			if err != nil {
				return nil, err
			}
			m.Kids = append(m.Kids, String(name), kid)
		}
		return m, nil
	}
	// A typed object, or the int or map[string]string of one that was built by hand.
	text, err := json.Marshal(v)
	if err != nil {
		return nil, fmt.Errorf("reading the object: %w", err)
	}
	n, fault := readJSON(string(text), 0)
	if fault != nil {
		return nil, fault.Err
	}
	return n, nil
}

// Value returns n as unstructured content.
func (n *Node) Value() any {
	switch n.Type() {
	case Object:
		m := map[string]any{}
		for key, value := range n.Pairs() {
			m[key.Name()] = value.Value()
		}
		return m
	case Array:
		l := make([]any, len(n.Kids))
		for i, item := range n.Kids {
			l[i] = item.Value()
		}
		return l
	case Boolean:
		return n.Name() == "true"
	case Number:
		if i, ok := n.Int(); ok {
			return i
		}
		if f, err := strconv.ParseFloat(n.Name(), 64); err == nil {
			return f
		}
	case Null:
		return nil
	}
	return n.Text
}

// Detached returns a copy of n that can be written into some other text.
func (n *Node) Detached() *Node {
	switch n.Type() {
	case Array:
		return ListOf(n.Kids, (*Node).Detached)
	case Object:
		m := NewMap()
		for key, value := range n.Entries() {
			m.Add(key.Name(), value.Detached())
		}
		return m
	case Text:
		return String(n.Text)
	}
	return bare(n.Name())
}

// Sorted returns a copy of n in which each map's keys are in order, as FromValue has them.
func (n *Node) Sorted() *Node {
	c := *n
	c.Kids = nil
	c.merges = false
	for _, item := range n.Items() {
		c.Kids = append(c.Kids, item.Sorted())
	}
	fields := n.Fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		key := String(name)
		key.Start = fields[name].Start
		c.Kids = append(c.Kids, key, fields[name].Sorted())
	}
	return &c
}
