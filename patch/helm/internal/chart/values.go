package chart

import (
	"cmp"

	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Parse returns the map in a values file, or nil if it has none. Several documents are merged in order.
func Parse(text []byte) (*tree.Node, error) {
	file, err := workload.Open(text)
	if err != nil {
		return nil, err
	}

	var all *tree.Node
	for d, fault := range tree.Documents(file.Text) {
		if fault == nil {
			fault = checkIsMap(d.Root)
		}
		if fault != nil {
			return nil, (*toleration.ParseError)(file.Locate(fault))
		}

		all = Merge(all, d.Root)
	}

	return all, nil
}

// checkIsMap refuses a node that cannot be a chart's values.
func checkIsMap(n *tree.Node) *source.Error {
	if n.Is(tree.Map) {
		return nil
	}

	return source.Errorf(n.Start, "", "values are a map, but this is %s", n.Type())
}

// Merge returns values on top of defaults, as Helm merges them: maps by their
// keys, while anything else replaces, null too. Either may be nil.
func Merge(defaults, values *tree.Node) *tree.Node {
	if !defaults.Is(tree.Map) || !values.Is(tree.Map) {
		return cmp.Or(values, defaults)
	}

	merged := tree.NewMap()

	given := values.Fields()
	for name, value := range defaults.Pairs() {
		merged.Kids = append(merged.Kids, name, Merge(value, given[name.Name()]))
	}

	known := defaults.Fields()
	for name, value := range values.Pairs() {
		if known[name.Name()] == nil {
			merged.Kids = append(merged.Kids, name, value)
		}
	}

	return merged
}

// override returns what the user's value of a key must become, so that the merged
// value changes from before to after. It repeats no part of a map that the defaults
// have already. A nil node is an absent value, among the arguments and as the result.
//
// With the defaults {os: linux} and no value of the user's:
//
//	after                      result
//	{os: linux, pool: batch}   {pool: batch}
//	{pool: batch}              {pool: batch, os: null}
func override(users, defaults, before, after *tree.Node) *tree.Node {
	switch {
	case tree.Equal(before, after):
		return users
	case after == nil:
		return removal(defaults, before)
	case after.Is(tree.Map):
		return overrideMap(users, defaults, before, after)
	case users.IsNull():
		return after
	default:
		// What the change leaves alone keeps the user's spelling and comments.
		return tree.Rebase(users, before, after)
	}
}

// removal returns the user's value that takes before away.
func removal(defaults, before *tree.Node) *tree.Node {
	switch {
	case before.Is(tree.List):
		return tree.NewList()
	case defaults.IsNull():
		return nil
	default:
		return tree.NewNull() // which is how Helm is told to drop a default
	}
}

// overrideMap is override for a map, which Helm merges entry by entry.
func overrideMap(users, defaults, before, after *tree.Node) *tree.Node {
	// A null had dropped all of the defaults, and a map in its place lets them back.
	if users != nil && users.IsNull() {
		before = defaults
	}

	var names []string
	for name := range after.Pairs() {
		names = append(names, name.Name())
	}
	for name := range before.Pairs() {
		if after.At(name.Name()) == nil {
			names = append(names, name.Name())
		}
	}

	draft := tree.Draft{Root: users}
	for _, name := range names {
		next := override(users.At(name), defaults.At(name), before.At(name), after.At(name))
		if next != users.At(name) {
			draft.Set([]string{name}, next)
		}
	}

	return draft.Root
}
