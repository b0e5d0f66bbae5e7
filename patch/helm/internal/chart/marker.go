package chart

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// markerPrefix starts the name of each marker. Nobody can own a domain that ends
// in ".invalid", so no real taint or label has such a name.
const markerPrefix = "tolerate.invalid/probe-"

// withMarker returns a copy of v with a marker added to each field. In an affinity
// that is a preferred term, which leaves the required ones as they are.
func (v keyValue) withMarker(marker string) keyValue {
	label := nodeselector.Labels{marker: "marked"}
	preference := corev1.PreferredSchedulingTerm{
		Weight:     1,
		Preference: corev1.NodeSelectorTerm{MatchExpressions: label.Requirements()},
	}

	return v.withFallback(keyValue{Placement: codec.Placement{
		Tolerations:  toleration.List{{Key: marker, Operator: toleration.Exists, Effect: toleration.NoSchedule}},
		NodeSelector: label,
		NodeAffinity: term.Affinity(nil, []corev1.PreferredSchedulingTerm{preference}),
	}})
}

// namesIn returns the names in a field that may be markers.
func namesIn(f site.Field, p codec.Placement) []string {
	var names []string

	switch f {
	case site.Tolerations:
		for _, t := range p.Tolerations {
			names = append(names, t.Key)
		}
	case site.NodeSelector:
		names = slices.Collect(maps.Keys(p.NodeSelector))
	default:
		for _, t := range term.Preferred(p.NodeAffinity) {
			for _, requirement := range t.Preference.MatchExpressions {
				names = append(names, requirement.Key)
			}
		}
	}

	return names
}

// lostIn returns what the pod spec had, and lacks in a render with markers. A marker
// takes nothing away, so that is the fallback which a marked key hides.
func (spec *podSpec) lostIn(now *renderedSpec) keyValue {
	selector := maps.Clone(spec.placement.NodeSelector)
	for name := range now.placement.NodeSelector {
		delete(selector, name)
	}

	podAffinities := tree.NewMap()
	for _, name := range codec.PodAffinities() {
		had := spec.fields.At("affinity", name)
		if !had.IsEmpty() && now.fields.At("affinity", name).IsEmpty() {
			podAffinities.Add(name, had.Detached())
		}
	}

	return keyValue{
		Placement: codec.Placement{
			Tolerations:  spec.placement.Tolerations.Without(now.placement.Tolerations),
			NodeSelector: selector,
			NodeAffinity: lostAffinity(spec.placement.NodeAffinity, now.placement.NodeAffinity),
		},
		podAffinities: podAffinities,
	}
}

// lostAffinity returns the parts of one node affinity that another lacks.
func lostAffinity(had, has *corev1.NodeAffinity) *corev1.NodeAffinity {
	var required *corev1.NodeSelector
	if term.Required(has) == nil {
		required = term.Required(had)
	}

	kept := map[string]bool{}
	for _, t := range term.Preferred(has) {
		kept[term.Key(t.Preference)] = true
	}
	preferred := filter(term.Preferred(had), func(t corev1.PreferredSchedulingTerm) bool {
		return !kept[term.Key(t.Preference)]
	})

	return term.Affinity(required, preferred)
}
