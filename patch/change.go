package patch

import (
	"errors"
	"maps"
	"slices"

	"tolerate.example/tolerate/nodeselector"
)

// Change is a function that edits a placement. [Add], [Remove] and [Default] return the usual
// ones, and you can write your own. A Change is called once for each pod spec, with a private
// copy of the current placement.
//
// What a Change adds must be valid, but entries that were already invalid may stay. Gt and Lt
// tolerations count as valid here, although a cluster refuses them by default. To check a
// placement against your cluster's features, call [Placement.Validate].
type Change func(p *Placement) error

// Add returns a change that adds p to the current placement:
//
//   - The tolerations of p are merged into the list, as by toleration.List's Merge.
//   - Each label of p's node selector is set, even if the key had another value.
//   - The required affinity of p narrows the current one, as by [nodeselector.And].
//   - The preferred terms of p are appended. A term that is there already gets p's weight.
//
// Two terms are the same if they have the same requirements. The order of the requirements,
// and of their values, does not matter.
//
// A field that p leaves empty is not changed. Applying the change a second time changes nothing.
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

// Remove returns a change that takes p out of the current placement:
//
//   - The tolerations of p are dropped, whatever their seconds.
//   - A label of p's node selector is dropped if its value is the same.
//   - The required expressions of p are dropped from every term. If that empties a term, the
//     term no longer rules out any node, so the whole required affinity is dropped.
//   - The preferred terms of p are dropped, whatever their weights.
//
// Terms are compared as in [Add].
//
// Remove is not an exact undo of Add. It also drops an entry that was there before the Add,
// and it does not bring back a value that Add overwrote. An [Owner] keeps track of both.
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

// Chain returns a change that applies several changes in order, and stops at the first error.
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
