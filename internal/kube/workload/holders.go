package workload

import (
	"slices"

	"tolerate.example/tolerate/internal/kube/site"
)

// LabelHolders returns, by key, the path of the other place that a label of [Reading.InForce] comes from.
// It has only the labels that an edit of this place cannot take away, and is nil if there are none.
func (r *Reading) LabelHolders() map[string][]string {
	var holders map[string][]string

	for _, foreign := range r.foreign {
		if !foreign.isShared && !slices.Contains(r.Adds, site.NodeSelector) {
			continue // an edit starts from a copy of this field, and then replaces it
		}

		for key := range foreign.value.NodeSelector {
			_, isOwn := r.Own.NodeSelector[key]
			if isHidden := isOwn || holders[key] != nil; isHidden && !foreign.isShared {
				continue
			}

			if holders == nil {
				holders = map[string][]string{}
			}
			holders[key] = site.Spell(foreign.from.Steps)
		}
	}

	return holders
}
