package chart

import (
	"cmp"

	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Parse returns the map in a values file, or nil if it has none.
func Parse(text []byte) (*tree.Node, error) {
	file, err := workload.Open(text)
	if err != nil {
		return nil, err
	}
	var all *tree.Node
	for d, err := range tree.Documents(file.Text) {
		if err == nil && !d.Root.Is(tree.Map) {
			err = notAMap(d.Root)
		}
		if err != nil {
			return nil, (*toleration.ParseError)(file.Locate(err))
		}
		all = Merge(all, d.Root)
	}
	return all, nil
}

func notAMap(n *tree.Node) *source.Error {
	return source.Errorf(n.Start, "", "values are a map, but this is %s", n.Type())
}

// Merge returns values on top of defaults, as Helm merges them: maps by their
// keys, while anything else replaces, null too.
func Merge(defaults, values *tree.Node) *tree.Node {
	if !defaults.Is(tree.Map) || !values.Is(tree.Map) {
		return cmp.Or(values, defaults)
	}
	given := values.Fields()
	merged := tree.NewMap()
	for key, value := range defaults.Pairs() {
		merged.Kids = append(merged.Kids, key, Merge(value, given[key.Name()]))
	}
	known := defaults.Fields()
	for key, value := range values.Pairs() {
		if known[key.Name()] == nil {
			merged.Kids = append(merged.Kids, key, value)
		}
	}
	return merged
}

// Override returns a revision of the user's value with which the merged value,
// whose encoding is before, reads as after. It repeats no part of a map that
// the defaults have already.
func Override(users, defaults, before, after *tree.Node) *tree.Node {
	switch {
	case tree.Equal(before, after):
		return users
	case after == nil && before.Is(tree.List):
		return tree.NewList()
	case after == nil && defaults.IsNull():
		return nil
	case after == nil:
		return tree.NewNull() // which is how Helm is told to drop a default
	case !after.Is(tree.Map) && users.IsNull():
		return after
	case !after.Is(tree.Map):
		return tree.Rebase(users, before, after)
	}
	draft := tree.Draft{Root: users}
	override := func(name string) {
		next := Override(users.At(name), defaults.At(name), before.At(name), after.At(name))
		if next != users.At(name) {
			draft.Set([]string{name}, next)
		}
	}
	// A null had dropped all of the defaults, and a map in its place lets them back.
	if users != nil && users.IsNull() {
		before = defaults
	}
	for key := range after.Pairs() {
		override(key.Name())
	}
	for key := range before.Pairs() {
		if after.At(key.Name()) == nil {
			override(key.Name())
		}
	}
	return draft.Root
}
