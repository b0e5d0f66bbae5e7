package patch

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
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
		if codec.Placement(p).Has(site.NodeAffinity) {
			required, err := nodeselector.And(term.Required(current.NodeAffinity), term.Required(p.NodeAffinity))
			if err != nil {
				return err
			}
			current.setAffinity(required, mergePreferred(term.Preferred(current.NodeAffinity), term.Preferred(p.NodeAffinity)))
		}
		if len(p.Tolerations) > 0 {
			current.Tolerations = current.Tolerations.Merge(p.Tolerations)
		}
		if len(p.NodeSelector) > 0 {
			merged := nodeselector.Labels{}
			maps.Copy(merged, current.NodeSelector)
			maps.Copy(merged, p.NodeSelector)
			current.NodeSelector = merged
		}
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
		if !codec.Placement(p).Has(site.NodeAffinity) {
			return nil
		}
		unwanted := indexPreferred(term.Preferred(p.NodeAffinity))
		preferred := slices.DeleteFunc(slices.Clone(term.Preferred(current.NodeAffinity)), func(t corev1.PreferredSchedulingTerm) bool {
			_, ok := unwanted[term.Key(t.Preference)]
			return ok
		})
		current.setAffinity(withoutRequired(term.Required(current.NodeAffinity), term.Required(p.NodeAffinity)), preferred)
		return nil
	}
}

// Chain returns a change that makes several in turn, and stops at the first error.
func Chain(cs ...Change) Change {
	cs = slices.Clone(cs)
	return func(current *Placement) error {
		for _, c := range cs {
			if c == nil {
				return errors.New("a change in the chain is nil")
			}
			if current.NodeSelector == nil {
				current.NodeSelector = nodeselector.Labels{} // so that a change can set a key
			}
			if err := c(current); err != nil {
				return err
			}
		}
		return nil
	}
}

// setAffinity leaves an affinity that was empty as it is, and drops one that
// has become so.
func (p *Placement) setAffinity(required *corev1.NodeSelector, preferred []corev1.PreferredSchedulingTerm) {
	if affinity := term.Affinity(required, preferred); affinity != nil || codec.Placement(*p).Has(site.NodeAffinity) {
		p.NodeAffinity = affinity
	}
}

func indexPreferred(terms []corev1.PreferredSchedulingTerm) map[string]int {
	first := map[string]int{}
	for i, t := range slices.Backward(terms) {
		first[term.Key(t.Preference)] = i
	}
	return first
}

func mergePreferred(have, add []corev1.PreferredSchedulingTerm) []corev1.PreferredSchedulingTerm {
	out := slices.Clone(have)
	places := indexPreferred(have)
	own := indexPreferred(add)
	for j, t := range add {
		key := term.Key(t.Preference)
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
		switch key := term.Key(rest); {
		case key == term.Key(t):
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
