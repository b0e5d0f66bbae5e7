package workload

import (
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
)

// InForce returns the placement that pods get from the place: its own, and what it inherits.
func (r *Reading) InForce() codec.Placement {
	inForce := r.Own
	for _, f := range codec.Fields() {
		if outer := r.Source(f); outer != nil {
			inForce.Take(f, new(codec.Decoder).Field(outer, f))
		}
	}

	for _, outer := range r.Outers {
		added := new(codec.Decoder).Placement(outer)
		if slices.Contains(r.Adds, site.Tolerations) {
			inForce.Tolerations = slices.Concat(added.Tolerations, inForce.Tolerations)
		}

		if slices.Contains(r.Adds, site.NodeSelector) && added.Has(site.NodeSelector) {
			maps.Copy(added.NodeSelector, inForce.NodeSelector)
			inForce.NodeSelector = added.NodeSelector
		}
	}

	return inForce
}
