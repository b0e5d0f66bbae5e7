package patch

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/term"
	"tolerate.example/tolerate/nodeselector"
)

// Change edits a private copy of the current placement, once for each place
// that holds one. What it adds must be valid; what was invalid before may stay.
// Gt and Lt tolerations count as valid here, though a default cluster refuses
// them: [Placement.Validate] takes a cluster's features.
type Change func(p *Placement) error

// Add returns a change that merges p's tolerations, sets its selector's keys
// over any other values, narrows the required affinity by its own with [nodeselector.And], and merges
// its preferred terms. What p leaves out is untouched, and a second Add changes
// nothing.
func Add(p Placement) Change {
	p = *p.DeepCopy()
	return func(current *Placement) error {
		required, err := nodeselector.And(term.Required(current.NodeAffinity), term.Required(p.NodeAffinity))
		if err != nil {
			return err
		}
		if len(p.Tolerations) > 0 {
			current.Tolerations = current.Tolerations.Merge(p.Tolerations)
		}
		if current.NodeSelector == nil && len(p.NodeSelector) > 0 {
			current.NodeSelector = nodeselector.Labels{}
		}
		maps.Copy(current.NodeSelector, p.NodeSelector)
		current.setAffinity(required, mergePreferred(term.Preferred(current.NodeAffinity), term.Preferred(p.NodeAffinity)))
		return nil
	}
}

// Remove returns a change that drops p's tolerations, seconds aside; its
// selector's keys, where the value is the same; its required expressions, from
// every term; and its preferred terms, weights aside.
func Remove(p Placement) Change {
	p = *p.DeepCopy()
	return func(current *Placement) error {
		if len(p.Tolerations) > 0 {
			current.Tolerations = current.Tolerations.Without(p.Tolerations)
		}
		maps.DeleteFunc(current.NodeSelector, func(key, value string) bool {
			unwanted, ok := p.NodeSelector[key]
			return ok && unwanted == value
		})
		unwanted := indexPreferred(term.Preferred(p.NodeAffinity))
		preferred := slices.DeleteFunc(slices.Clone(term.Preferred(current.NodeAffinity)), func(t corev1.PreferredSchedulingTerm) bool {
			_, ok := unwanted[termKey(t.Preference)]
			return ok
		})
		current.setAffinity(withoutRequired(term.Required(current.NodeAffinity), term.Required(p.NodeAffinity)), preferred)
		return nil
	}
}

// setAffinity leaves an affinity that was empty as it is, and drops one that
// has become so.
func (p *Placement) setAffinity(required *corev1.NodeSelector, preferred []corev1.PreferredSchedulingTerm) {
	switch {
	case required != nil || len(preferred) > 0:
		p.NodeAffinity = &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution:  required,
			PreferredDuringSchedulingIgnoredDuringExecution: preferred,
		}
	case hasAffinity(p.NodeAffinity):
		p.NodeAffinity = nil
	}
}

func hasAffinity(a *corev1.NodeAffinity) bool {
	return term.Required(a) != nil || len(term.Preferred(a)) > 0
}

func termKey(t corev1.NodeSelectorTerm) string { return shape.Term(t).JSON() }

func indexPreferred(terms []corev1.PreferredSchedulingTerm) map[string]int {
	first := map[string]int{}
	for i, t := range slices.Backward(terms) {
		first[termKey(t.Preference)] = i
	}
	return first
}

func mergePreferred(have, add []corev1.PreferredSchedulingTerm) []corev1.PreferredSchedulingTerm {
	out := slices.Clone(have)
	places := indexPreferred(have)
	own := indexPreferred(add)
	for j, t := range add {
		key := termKey(t.Preference)
		switch i, ok := places[key]; {
		case own[key] != j:
		case ok:
			out[i].Weight = t.Weight
		default:
			out = append(out, *t.DeepCopy())
		}
	}
	return out
}

func withoutRequired(have, drop *corev1.NodeSelector) *corev1.NodeSelector {
	if have == nil || drop == nil {
		return have
	}
	unwanted := term.SetOf(drop.NodeSelectorTerms...)
	var out corev1.NodeSelector
	narrowed := map[string]bool{}
	for _, t := range have.NodeSelectorTerms {
		rest := term.Without(t, unwanted)
		switch key := termKey(rest); {
		case key == termKey(t):
		case term.IsEmpty(rest):
			// This alternative now admits every node, which an empty term cannot say.
			return nil
		case narrowed[key]:
			continue // And made several terms out of one
		default:
			narrowed[key] = true
		}
		out.NodeSelectorTerms = append(out.NodeSelectorTerms, rest)
	}
	return &out
}

// apply runs c on a copy of before. It refuses what c makes invalid, since a
// custom resource would store it, and fail much later.
func (c Change) apply(before Placement) (Placement, error) {
	if c == nil {
		return before, errors.New("the change is nil")
	}
	after := before.DeepCopy()
	if err := c(after); err != nil {
		return before, err
	}
	errs := after.Validate(nil, everyFeature)
	if len(errs) == 0 {
		return *after, nil
	}
	fault := func(e *field.Error) string { return fmt.Sprintf("%s %q %s", e.Type, e.BadValue, e.Detail) }
	old := map[string]bool{}
	for _, e := range before.Validate(nil, everyFeature) {
		old[fault(e)] = true
	}
	for _, e := range errs {
		if !old[fault(e)] {
			return before, e
		}
	}
	return *after, nil
}
