package patch

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
)

// PlacementOf returns a copy of the placement of a pod spec. For a nil spec, it is empty.
func PlacementOf(spec *corev1.PodSpec) Placement {
	if spec == nil {
		return Placement{}
	}

	return Placement(sharedPlacement(spec).Clone())
}

// PodSpec returns a pod spec that has a copy of p and nothing else. You can pass it to
// package match, or convert it through JSON into an apply configuration.
func (p Placement) PodSpec() *corev1.PodSpec {
	spec := &corev1.PodSpec{}
	for _, f := range codec.Fields() {
		copyField(spec, f, codec.Placement(p))
	}

	return spec
}

// EditSpec applies a change to a pod spec in place, and reports whether the spec changed.
// If it returns an error, the spec is unchanged.
func EditSpec(spec *corev1.PodSpec, c Change) (changed bool, err error) {
	if spec == nil {
		return false, errors.New("the pod spec is nil")
	}

	before := sharedPlacement(spec)
	outcome, err := bridge.Change(c).Apply(before)
	if err != nil {
		return false, fmt.Errorf("spec: %w", err)
	}

	for _, f := range outcome.Assigned {
		if !before.Same(f, outcome.After) {
			// The change may have put memory of its own into the result, so that is copied.
			copyField(spec, f, outcome.After)
			changed = true
		}
	}

	return changed, nil
}

// sharedPlacement returns the placement of a pod spec, and shares its memory.
func sharedPlacement(spec *corev1.PodSpec) codec.Placement {
	p := codec.Placement{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector}
	if spec.Affinity != nil {
		p.NodeAffinity = spec.Affinity.NodeAffinity
	}

	return p
}

// copyField gives a pod spec a copy of one field of a placement. An empty list or selector becomes nil.
func copyField(spec *corev1.PodSpec, f site.Field, from codec.Placement) {
	var one codec.Placement
	if f == site.NodeAffinity || from.Has(f) {
		one.Take(f, from)
	}
	one = one.Clone()

	switch f {
	case site.Tolerations:
		spec.Tolerations = one.Tolerations
	case site.NodeSelector:
		spec.NodeSelector = one.NodeSelector
	default:
		spec.Affinity = withNodeAffinity(spec.Affinity, one.NodeAffinity)
	}
}

// withNodeAffinity returns a new Affinity, since other pod specs may share the old
// one. It returns nil for one that would be empty.
func withNodeAffinity(old *corev1.Affinity, nodeAffinity *corev1.NodeAffinity) *corev1.Affinity {
	var affinity corev1.Affinity
	if old != nil {
		affinity = *old
	}
	affinity.NodeAffinity = nodeAffinity

	if affinity == (corev1.Affinity{}) {
		return nil
	}

	return &affinity
}
