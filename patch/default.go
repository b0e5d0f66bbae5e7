package patch

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// Default returns a change that only fills gaps, as a webhook should. It appends
// the tolerations that are missing, so existing seconds win. It sets the
// selector's missing keys, and a required or a preferred affinity where there is
// none, but leaves out whatever contradicts what the pod asks for itself.
func Default(p Placement) Change {
	p = *p.DeepCopy()
	return func(current *Placement) error {
		gaps := Placement{Tolerations: p.Tolerations.Without(current.Tolerations), NodeSelector: p.labelsFor(*current)}
		required := term.Required(p.NodeAffinity)
		if term.Required(current.NodeAffinity) != nil || contradict(current.NodeSelector, p.NodeAffinity) {
			required = nil
		}
		preferred := term.Preferred(p.NodeAffinity)
		if len(term.Preferred(current.NodeAffinity)) > 0 {
			preferred = nil
		}
		gaps.setAffinity(required, preferred)
		return Add(gaps)(current)
	}
}

// labelsFor returns the current selector, with those of p's labels that fill a gap.
func (p Placement) labelsFor(current Placement) nodeselector.Labels {
	labels := nodeselector.Labels{}
	maps.Copy(labels, current.NodeSelector)
	for _, key := range slices.Sorted(maps.Keys(p.NodeSelector)) {
		if _, isSet := labels[key]; isSet {
			continue
		}
		labels[key] = p.NodeSelector[key]
		if contradict(labels, current.NodeAffinity) {
			delete(labels, key)
		}
	}
	return labels
}

func contradict(l nodeselector.Labels, a *corev1.NodeAffinity) bool {
	return codec.Placement{NodeSelector: l, NodeAffinity: a}.Unsatisfiable()
}
