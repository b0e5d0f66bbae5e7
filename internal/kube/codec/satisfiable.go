package codec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// Unsatisfiable reports whether no node can satisfy a valid required affinity
// together with the nodeSelector.
func (p Placement) Unsatisfiable() bool {
	required := term.Required(p.NodeAffinity)
	if required == nil || len(nodeselector.ValidateAffinity(&corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}, nil)) > 0 {
		return false
	}
	return !slices.ContainsFunc(required.NodeSelectorTerms, func(t corev1.NodeSelectorTerm) bool {
		reqs := nodeselector.Requirements(slices.Clone(t.MatchExpressions))
		for _, req := range t.MatchExpressions {
			if value, ok := p.NodeSelector[req.Key]; ok && len(validation.IsValidLabelValue(value)) == 0 {
				reqs = append(reqs, nodeselector.Labels{req.Key: value}.Requirements()...)
			}
		}
		return !term.IsEmpty(t) && reqs.Satisfiable() && namesSatisfiable(t.MatchFields)
	})
}

// namesSatisfiable is for valid fields, each of which is about one node's name.
func namesSatisfiable(fields []corev1.NodeSelectorRequirement) bool {
	i := slices.IndexFunc(fields, func(r corev1.NodeSelectorRequirement) bool { return r.Operator == corev1.NodeSelectorOpIn })
	return i < 0 || !slices.ContainsFunc(fields, func(r corev1.NodeSelectorRequirement) bool {
		return (r.Values[0] == fields[i].Values[0]) != (r.Operator == corev1.NodeSelectorOpIn)
	})
}
