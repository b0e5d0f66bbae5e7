package chart

import (
	"cmp"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// keyValue is a value for a key. Of its placement, only the key's own field counts.
type keyValue struct {
	codec.Placement

	podAffinities *tree.Node // what a key such as "affinity" holds beside the node affinity
}

// withFallback returns v together with a fallback that it hides. Where the two
// cannot both hold, v wins.
func (v keyValue) withFallback(fallback keyValue) keyValue {
	selector := nodeselector.Labels{}
	maps.Copy(selector, fallback.NodeSelector)
	maps.Copy(selector, v.NodeSelector)

	required := cmp.Or(term.Required(v.NodeAffinity), term.Required(fallback.NodeAffinity))
	preferred := slices.Concat(term.Preferred(v.NodeAffinity), term.Preferred(fallback.NodeAffinity))

	return keyValue{
		Placement: codec.Placement{
			Tolerations:  slices.Concat(v.Tolerations, fallback.Tolerations),
			NodeSelector: selector,
			NodeAffinity: term.Affinity(required, preferred),
		},
		podAffinities: Merge(fallback.podAffinities, v.podAffinities),
	}
}

// read takes the key's current value from a node of the values. It is an error if
// that is not the key's field, as in "affinity: soft".
func (k *key) read(value *tree.Node) error {
	k.unset = value.IsNull()
	k.asText = value.Type() == tree.Text

	if k.asText {
		d, fault := tree.Parse(value.Text)
		if fault != nil {
			return fault.Err
		}
		if d == nil {
			return nil
		}
		value = d.Root
	}

	// Charts have "{}" for an empty list and "[]" for an empty map, which are alike to a template.
	if value.IsEmpty() {
		return nil
	}

	return k.decode(withoutNulls(value))
}

// decode is read for a value that is neither empty nor text.
func (k *key) decode(value *tree.Node) error {
	// The decoder reads a field of a map, so the value gets one around it.
	name := k.path[len(k.path)-1]
	place := site.Place{
		Site: site.Site{Fields: site.Fields{k.field: append([]string{name}, k.fieldPath...)}},
		Node: tree.NewMap().Add(name, value),
	}

	var decoder codec.Decoder
	k.current.Placement = decoder.Field(&place, k.field)
	for _, fault := range decoder.Faults {
		// A plain warning is about spelling that was understood, and that is written back as it is.
		if !fault.Warning || fault.Fatal {
			return fault.AsError().Err
		}
	}

	if len(k.fieldPath) > 0 {
		k.current.podAffinities = value.With(k.fieldPath, nil)
	}

	return nil
}

// withoutNulls drops the fields that are null, since that is how values delete a default.
func withoutNulls(n *tree.Node) *tree.Node {
	if !n.Is(tree.Map) {
		return n
	}

	kept := tree.NewMap()
	for name, value := range n.Pairs() {
		if !value.IsNull() {
			kept.Kids = append(kept.Kids, name, withoutNulls(value))
		}
	}

	return kept
}

// encode returns a value in the key's shape, or nil if it is empty.
func (k *key) encode(v keyValue) *tree.Node {
	field := v.Encode(k.field)
	if len(k.fieldPath) == 0 {
		return field
	}
	if field == nil && v.podAffinities.IsEmpty() {
		return nil
	}

	return v.podAffinities.With(k.fieldPath, field)
}

// encodesAlike reports whether two values are the same as far as the key holds them.
func (k *key) encodesAlike(a, b keyValue) bool {
	return tree.Equal(k.encode(a), k.encode(b))
}

// setKey gives a key a value in a draft of the user's values.
func (s *search) setKey(draft *tree.Draft, k *key, v keyValue) {
	defaults := s.Defaults.At(k.path...)
	if k.listPath != nil {
		// Helm replaces a list whole, so the user's values need all of it, and no default shows through.
		if draft.Root.At(k.listPath...) == nil {
			draft.Set(k.listPath, s.Defaults.At(k.listPath...).Detached())
		}
		defaults = nil
	}

	after := k.encode(v)
	if k.asText {
		draft.Set(k.path, s.revisedText(k, after))
		return
	}

	// A template may fail on a map that is null, so an emptied one loses its entries one by one.
	if after == nil && k.field != site.Tolerations {
		after = tree.NewMap()
	}
	draft.Set(k.path, override(draft.Root.At(k.path...), defaults, k.encode(k.current), after))
}

// revisedText returns the string that a key should hold for a value, which may be nil.
// The user's own string keeps its comments and its spelling.
func (s *search) revisedText(k *key, after *tree.Node) *tree.Node {
	users := s.Values.At(k.path...)
	if users.Type() != tree.Text || after == nil {
		return asText(after)
	}

	d, fault := tree.Parse(users.Text)
	if fault != nil || d == nil || d.Root.IsEmpty() {
		return asText(after)
	}

	text, fault := d.Rewrite(tree.Rebase(d.Root, k.encode(k.current), after))
	if fault != nil {
		// The splicer does not know this layout, and a fresh text means the same.
		return asText(after)
	}
	text = users.Text[:d.Start] + text + users.Text[d.End:]

	if users.Style == tree.Quoted {
		return tree.String(text)
	}

	return users.WithText(text, s.Text)
}

// asText returns a value, which may be nil, as YAML in a string.
func asText(value *tree.Node) *tree.Node {
	if value == nil {
		return tree.String("")
	}

	return tree.Literal(value.YAML())
}
