package codec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// Unsatisfiable reports whether no node at all can satisfy the required affinity together with the node selector.
// It is false for an invalid affinity, which is for validation to report.
func (p Placement) Unsatisfiable() bool {
	required := term.Required(p.NodeAffinity)
	if required == nil {
		return false
	}
	if errs := nodeselector.ValidateAffinity(term.Affinity(required, nil), nil); len(errs) > 0 {
		return false
	}

	for _, t := range required.NodeSelectorTerms {
		// An empty term selects no node.
		if term.IsEmpty(t) {
			continue
		}
		if labelsSatisfiable(t.MatchExpressions, p.NodeSelector) && namesSatisfiable(t.MatchFields) {
			return false
		}
	}
	return true
}

// labelsSatisfiable reports whether some node's labels can meet both a term's expressions and a selector.
func labelsSatisfiable(expressions []corev1.NodeSelectorRequirement, selector nodeselector.Labels) bool {
	requirements := nodeselector.Requirements(slices.Clone(expressions))

	// A label of the selector can only clash with an expression about the same key.
	for _, expression := range expressions {
		value, ok := selector[expression.Key]
		if !ok {
			continue
		}

		// A value that is no label, such as a variable, is reported where it is read.
		if len(validation.IsValidLabelValue(value)) == 0 {
			requirements = append(requirements, nodeselector.Labels{expression.Key: value}.Requirements()...)
		}
	}
	return requirements.Satisfiable()
}

// namesSatisfiable reports whether some node's name can meet the valid matchFields of a term.
// Each of those is In or NotIn, with exactly one name.
func namesSatisfiable(fields []corev1.NodeSelectorRequirement) bool {
	isIn := func(r corev1.NodeSelectorRequirement) bool { return r.Operator == corev1.NodeSelectorOpIn }

	first := slices.IndexFunc(fields, isIn)
	if first < 0 {
		return true
	}

	// Only one node is left, so every In must name it, and no NotIn may.
	name := fields[first].Values[0]
	for _, requirement := range fields {
		namesIt := requirement.Values[0] == name
		if namesIt != isIn(requirement) {
			return false
		}
	}
	return true
}
