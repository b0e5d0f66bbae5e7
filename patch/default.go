package patch

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// Default returns a change that only fills gaps, as a mutating webhook should:
//
//   - It appends the tolerations that are missing. An existing toleration keeps its seconds.
//   - It sets the node selector's missing keys. An existing key keeps its value.
//   - It sets the required affinity if there is none, and likewise the preferred affinity.
//
// It leaves out a label or an affinity that contradicts what the pod itself asks for.
func Default(p Placement) Change {
	p = *p.DeepCopy()

	return func(current *Placement) error {
		gaps := Placement{
			Tolerations:  p.Tolerations.Without(current.Tolerations),
			NodeSelector: withDefaultLabels(*current, p.NodeSelector),
			NodeAffinity: defaultAffinity(*current, p.NodeAffinity),
		}

		return Add(gaps)(current)
	}
}

// withDefaultLabels returns the current selector, with those of the defaults that fill a gap.
func withDefaultLabels(current Placement, defaults nodeselector.Labels) nodeselector.Labels {
	labels := nodeselector.Labels{}
	maps.Copy(labels, current.NodeSelector)

	// Two labels may each suit the affinity, but not together. Sorting decides which stays.
	for _, key := range slices.Sorted(maps.Keys(defaults)) {
		if _, isSet := labels[key]; isSet {
			continue
		}

		labels[key] = defaults[key]
		if contradict(labels, current.NodeAffinity) {
			delete(labels, key)
		}
	}

	return labels
}

// defaultAffinity returns the parts of the default affinity that fill a gap.
func defaultAffinity(current Placement, defaults *corev1.NodeAffinity) *corev1.NodeAffinity {
	var required *corev1.NodeSelector
	if term.Required(current.NodeAffinity) == nil && !contradict(current.NodeSelector, defaults) {
		required = term.Required(defaults)
	}

	var preferred []corev1.PreferredSchedulingTerm
	if len(term.Preferred(current.NodeAffinity)) == 0 {
		preferred = term.Preferred(defaults)
	}

	return term.Affinity(required, preferred)
}

// contradict reports whether no node can meet both a selector and an affinity.
func contradict(l nodeselector.Labels, a *corev1.NodeAffinity) bool {
	return codec.Placement{NodeSelector: l, NodeAffinity: a}.Unsatisfiable()
}
