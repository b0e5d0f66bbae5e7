package nodeselector

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// maxTerms limits the result of And, since the numbers of terms multiply.
const maxTerms = 1000

// And returns a selector for the nodes that both a and b select. A nil selector selects
// every node.
//
// The result has a term for each pair of a term of a and a term of b. A term of a that
// already has the requirements of b is kept as it is, so calling And again with the same b
// changes nothing. And returns an error if the result would have more than 1,000 terms.
func And(a, b *corev1.NodeSelector) (*corev1.NodeSelector, error) {
	if a == nil {
		return b.DeepCopy(), nil
	}
	if b == nil {
		return a.DeepCopy(), nil
	}

	alternatives := alternativesOf(b)

	var terms []corev1.NodeSelectorTerm
	for _, t := range a.NodeSelectorTerms {
		terms = append(terms, narrow(t, alternatives)...)
		if len(terms) > maxTerms {
			return nil, errors.New("the combined node affinity has more than 1,000 terms, which is the limit")
		}
	}

	// The API server wants a term, even for selecting nothing.
	if len(terms) == 0 && len(a.NodeSelectorTerms) > 0 {
		terms = []corev1.NodeSelectorTerm{{}}
	}
	return &corev1.NodeSelector{NodeSelectorTerms: terms}, nil
}

// alternative is a term, with its requirements as a set.
type alternative struct {
	term         corev1.NodeSelectorTerm
	requirements term.Set
}

// alternativesOf returns the terms of a selector, less the empty ones, which select nothing.
func alternativesOf(selector *corev1.NodeSelector) []alternative {
	var alternatives []alternative
	for _, t := range selector.NodeSelectorTerms {
		if !term.IsEmpty(t) {
			alternatives = append(alternatives, alternative{term: t, requirements: term.SetOf(t)})
		}
	}
	return alternatives
}

// narrow returns the terms for the nodes that t and one of the alternatives select.
// It stops once there are more than maxTerms, which And refuses.
func narrow(t corev1.NodeSelectorTerm, alternatives []alternative) []corev1.NodeSelectorTerm {
	has := term.SetOf(t)
	isImplied := func(other alternative) bool { return has.Contains(other.requirements) }

	// An empty term selects nothing, so adding to it would widen.
	if term.IsEmpty(t) || slices.ContainsFunc(alternatives, isImplied) {
		return []corev1.NodeSelectorTerm{*t.DeepCopy()}
	}

	var narrowed []corev1.NodeSelectorTerm
	for _, other := range alternatives[:min(len(alternatives), maxTerms+1)] {
		missing := term.Without(other.term, has)

		both := t.DeepCopy()
		both.MatchExpressions = append(both.MatchExpressions, missing.MatchExpressions...)
		both.MatchFields = append(both.MatchFields, missing.MatchFields...)
		narrowed = append(narrowed, *both)
	}
	return narrowed
}
