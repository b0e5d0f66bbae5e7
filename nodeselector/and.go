package nodeselector

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

const maxTerms = 1000

// And returns the selector for the nodes that both a and b select. A nil
// selector selects every node.
//
// Each term of a gains the requirements of b, once for each of b's terms. A
// term that already has them is kept as it is, so repeating And changes nothing.
// It is an error if the result would have more than 1,000 terms.
func And(a, b *corev1.NodeSelector) (*corev1.NodeSelector, error) {
	if a == nil {
		return b.DeepCopy(), nil
	}
	if b == nil {
		return a.DeepCopy(), nil
	}
	alternatives := slices.DeleteFunc(slices.Clone(b.NodeSelectorTerms), term.IsEmpty)
	sets := make([]term.Set, len(alternatives))
	for i, t := range alternatives {
		sets[i] = term.SetOf(t)
	}
	var terms []corev1.NodeSelectorTerm
	for _, t := range a.NodeSelectorTerms {
		has := term.SetOf(t)
		// An empty term selects nothing, so adding to it would widen.
		if term.IsEmpty(t) || slices.ContainsFunc(sets, has.Contains) {
			terms = append(terms, *t.DeepCopy())
		} else {
			for _, other := range alternatives[:min(len(alternatives), maxTerms+1)] {
				both := t.DeepCopy()
				extra := term.Without(other, has)
				both.MatchExpressions = append(both.MatchExpressions, extra.MatchExpressions...)
				both.MatchFields = append(both.MatchFields, extra.MatchFields...)
				terms = append(terms, *both)
			}
		}
		if len(terms) > maxTerms {
			return nil, errors.New("the combined node affinity has more than 1,000 terms, which is the limit")
		}
	}
	if len(terms) == 0 && len(a.NodeSelectorTerms) > 0 {
		// The API server wants a term, even for selecting nothing.
		terms = []corev1.NodeSelectorTerm{{}}
	}
	return &corev1.NodeSelector{NodeSelectorTerms: terms}, nil
}
