package patch

import (
	"errors"
	"maps"
	"slices"

	"tolerate.example/tolerate/nodeselector"
)

// Change edits a private copy of the current placement, once for each place
// that holds one. What it adds must be valid; what was invalid before may stay.
// Gt and Lt tolerations count as valid here, though a default cluster refuses
// them: [Placement.Validate] takes a cluster's features.
type Change func(p *Placement) error

// Add returns a change that adds p to a placement:
//
//   - Its tolerations are merged into the list.
//   - Its selector's keys are set, over any other values.
//   - Its required affinity narrows the one that is there, by [nodeselector.And].
//   - Its preferred terms are appended. One that is there already gets p's weight.
//
// Two terms are the same if they have the same requirements, whatever the order of
// those and of their values. What p leaves out is untouched, and a second Add
// changes nothing.
func Add(p Placement) Change {
	p = *p.DeepCopy()

	// A field is assigned only if p has it. RenderFrom prints each field that a change
	// assigns, even if it has that value already.
	return func(current *Placement) error {
		if p.hasAffinity() {
			if err := current.addAffinity(p.NodeAffinity); err != nil {
				return err
			}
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

// Remove returns a change that takes p out of a placement:
//
//   - Its tolerations are dropped, whatever their seconds.
//   - Its selector's keys are dropped where the value is the same.
//   - Its required expressions are dropped from every term. If that empties a term,
//     the pod may run anywhere, so the whole required affinity goes.
//   - Its preferred terms are dropped, whatever their weights.
//
// Terms are compared as for [Add].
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

		if p.hasAffinity() {
			current.removeAffinity(p.NodeAffinity)
		}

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
