package chart

import (
	"slices"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
)

// Adding to a key that the user lacks creates it, often with a copy of a default. Taking the same
// away again should leave no trace. No record says which keys were created, so this goes by what is
// left of a key, and deletes it only if a render shows that the workloads do not need it.

// deletion is a way to make the values shorter. It leaves those that it is given as they are.
type deletion func(values *tree.Node) *tree.Node

// tidy returns a plan without what is left over of the keys that it takes something from.
func (s *search) tidy(p plan) plan {
	keys := filter(p.keys, func(k *key) bool {
		return s.Values.At(k.path...) != nil && size(k.field, p.written[k]) <= size(k.field, k.current)
	})

	// Most often all can go at once.
	values := p.values
	for _, k := range keys {
		values = s.deletions(p, k)[0](values)
	}
	if s.servesAsWell(p, values) {
		p.values = values
		return p
	}

	for _, k := range keys {
		tried := p.values
		for _, shorten := range s.deletions(p, k) {
			values := shorten(p.values)
			if tree.Equal(values, tried) {
				continue
			}

			tried = values
			if s.servesAsWell(p, values) {
				p.values = values
				break
			}
		}
	}

	return p
}

// size counts the entries in one field of a value.
func size(f site.Field, v keyValue) int {
	switch f {
	case site.Tolerations:
		return len(v.Tolerations)
	case site.NodeSelector:
		return len(v.NodeSelector)
	}

	count := len(term.Preferred(v.NodeAffinity))
	if required := term.Required(v.NodeAffinity); required != nil {
		for _, t := range required.NodeSelectorTerms {
			count += len(t.MatchExpressions) + len(t.MatchFields)
		}
	}

	return count
}

// servesAsWell reports whether other values do all that those of a plan do, and no harm.
func (s *search) servesAsWell(p plan, values *tree.Node) bool {
	if values == p.values {
		return true
	}

	other := p
	var err error
	other.outcome, err = s.renderPlan(values)
	if err != nil || len(other.outcome.others) != len(p.outcome.others) {
		// The longer values are known to work, so nothing is lost.
		return false
	}

	return isHarmless(s.flawsOf(other)) && !slices.ContainsFunc(s.specs, func(spec *podSpec) bool {
		return !slices.Equal(other.missedFields(spec), p.missedFields(spec))
	})
}

// deletions returns what may go of a key that a plan writes. The one that deletes most comes first.
func (s *search) deletions(p plan, k *key) []deletion {
	defaults := s.Defaults.At(k.path...)
	if k.listPath != nil {
		defaults = nil
	}

	left := p.values.At(k.path...)
	rest := k.withoutDefaults(s.Values.At(k.path...), left, defaults, nil)
	trim := func(values *tree.Node) *tree.Node {
		if rest == left {
			return values
		}
		return values.With(k.path, rest)
	}
	prune := func(values *tree.Node) *tree.Node { return withoutKey(values, k.path) }

	var all []deletion
	if k.listPath != nil && s.isCopiedList(p, k) {
		all = append(all, func(values *tree.Node) *tree.Node { return withoutKey(values, k.listPath) })
	}

	// What is in our own spelling may be the copy of a fallback, which only a render can tell.
	if rest == nil || isBlank(defaults) && k.hasOurSpelling(rest, k.encode(p.written[k])) {
		all = append(all, prune)
	}

	return append(all, trim)
}

// withoutDefaults returns what a key needs to hold, or nil. A part of it that has changed from old to
// left goes if it is now empty, or is our copy of the default. path leads from the key to that part.
func (k *key) withoutDefaults(old, left, defaults *tree.Node, path []string) *tree.Node {
	switch {
	case left == old:
		return left
	case isBlank(left) && isBlank(defaults):
		return nil
	case left.Is(tree.Map):
		rest := left
		for name, value := range left.Pairs() {
			field := name.Name()
			kept := k.withoutDefaults(old.At(field), value, defaults.At(field), below(path, field))
			if kept != value {
				rest = rest.With([]string{field}, kept)
			}
		}
		if rest.IsEmpty() {
			return nil
		}

		return rest
	case k.isOurCopy(left, defaults, path):
		return nil
	default:
		return left
	}
}

// isBlank reports whether a value is absent, or says nothing.
func isBlank(n *tree.Node) bool {
	return n.IsEmpty() || n.Type() == tree.Text && tree.IsBlank(n.Text)
}

// isOurCopy reports whether a part of a key's value is the default, as it is written for a user who lacks it.
// A user's own copy of the default stays, and its spelling tells it apart.
func (k *key) isOurCopy(left, defaults *tree.Node, path []string) bool {
	// Only a whole value can be decoded, so the part gets the maps around it back.
	whole := defaults
	for _, name := range slices.Backward(path) {
		whole = tree.NewMap().Add(name, whole)
	}

	theirs := key{path: k.path, field: k.field, fieldPath: k.fieldPath}
	if err := theirs.read(whole); err != nil {
		return false // a default that cannot be read was never copied
	}

	return k.hasOurSpelling(left, theirs.encode(theirs.current).At(path...))
}

// hasOurSpelling reports whether a node is written as an encoded value would be for a user who lacks the key.
func (k *key) hasOurSpelling(n, ours *tree.Node) bool {
	if k.asText {
		return n.TextAt() == asText(ours).Text
	}

	return tree.Equal(n, ours) && isSpeltLike(n, ours)
}

// isSpeltLike reports whether n has quotes around each value that an equal node of ours has them around.
func isSpeltLike(n, ours *tree.Node) bool {
	if ours.Is(tree.Scalar) {
		return ours.Style != tree.Quoted || n.Style == tree.Quoted
	}

	for i, item := range ours.Items() {
		if !isSpeltLike(n.Items()[i], item) {
			return false
		}
	}
	for name, value := range ours.Pairs() {
		if !isSpeltLike(n.At(name.Name()), value) {
			return false
		}
	}

	return true
}

// isCopiedList reports whether the list that a key is in is our copy of the defaults' list,
// but for the keys that a plan writes.
func (s *search) isCopiedList(p plan, k *key) bool {
	ours := s.Defaults.At(k.listPath...)
	if ours == nil {
		return false
	}

	draft := tree.Draft{Root: p.values}
	for _, other := range p.keys {
		if !slices.Equal(other.listPath, k.listPath) {
			continue
		}

		// The maps on the way to a key may have been created with it.
		path := other.path
		for s.Defaults.At(path[:len(path)-1]...) == nil {
			path = path[:len(path)-1]
		}
		if tree.IsIndex(path[len(path)-1]) {
			return false
		}
		draft.Set(path, s.Defaults.At(path...))
	}
	list := draft.Root.At(k.listPath...)

	return tree.Equal(list, ours) && isSpeltLike(list, ours.Detached())
}

// withoutKey deletes a key, and the maps that this leaves empty. An item of a list stays.
func withoutKey(values *tree.Node, path []string) *tree.Node {
	for values.At(path...) != nil && values.At(path[:len(path)-1]...).Is(tree.Map) {
		values = values.With(path, nil)

		path = path[:len(path)-1]
		if len(path) == 0 || !values.At(path...).IsEmpty() {
			break
		}
	}

	return values
}
