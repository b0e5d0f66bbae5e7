package decode

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
)

// The names of the fields at each level of a node affinity, and the operators of a requirement.
var (
	affinityFields    = []string{shape.Required, shape.Preferred}
	requiredFields    = []string{"nodeSelectorTerms"}
	preferredFields   = []string{"weight", "preference"}
	termFields        = []string{"matchExpressions", "matchFields"}
	requirementFields = []string{"key", "operator", "values"}

	selectorOperators = []corev1.NodeSelectorOperator{
		corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn,
		corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist,
		corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt,
	}
)

// Affinity reads the node affinity n, which stands at path. It returns nil for null.
func Affinity(values Values, n *tree.Node, path *field.Path) *corev1.NodeAffinity {
	return affinityReader{Values: values}.affinity(n, path)
}

// affinityReader knows the shape of a node affinity, and leaves each value in it to Values.
type affinityReader struct {
	Values
}

func (r affinityReader) affinity(n *tree.Node, path *field.Path) *corev1.NodeAffinity {
	if n.IsNull() {
		return nil
	}

	var affinity corev1.NodeAffinity
	r.Fields(n, path, affinityFields, func(name string, value *tree.Node, path *field.Path) {
		switch name {
		case shape.Required:
			// Null leaves the field unset, whereas an empty map is a selector without terms, which is invalid.
			if !value.IsNull() {
				affinity.RequiredDuringSchedulingIgnoredDuringExecution = r.required(value, path)
			}
		case shape.Preferred:
			affinity.PreferredDuringSchedulingIgnoredDuringExecution = Each(r.Items(value, path), path, r.preferred)
		}
	})
	return &affinity
}

func (r affinityReader) required(n *tree.Node, path *field.Path) *corev1.NodeSelector {
	var required corev1.NodeSelector
	r.Fields(n, path, requiredFields, func(_ string, value *tree.Node, path *field.Path) {
		required.NodeSelectorTerms = Each(r.Items(value, path), path, r.term)
	})
	return &required
}

func (r affinityReader) preferred(n *tree.Node, path *field.Path) corev1.PreferredSchedulingTerm {
	var preferred corev1.PreferredSchedulingTerm
	r.Fields(n, path, preferredFields, func(name string, value *tree.Node, path *field.Path) {
		switch name {
		case "weight":
			weight, _ := r.Integer(value, path, math.MaxInt32) // without a number it is zero
			preferred.Weight = int32(weight)
		case "preference":
			preferred.Preference = r.term(value, path)
		}
	})
	return preferred
}

func (r affinityReader) term(n *tree.Node, path *field.Path) corev1.NodeSelectorTerm {
	var term corev1.NodeSelectorTerm
	r.Fields(n, path, termFields, func(name string, value *tree.Node, path *field.Path) {
		requirements := Each(r.Items(value, path), path, r.requirement)
		switch name {
		case "matchExpressions":
			term.MatchExpressions = requirements
		case "matchFields":
			term.MatchFields = requirements
		}
	})
	return term
}

func (r affinityReader) requirement(n *tree.Node, path *field.Path) corev1.NodeSelectorRequirement {
	var requirement corev1.NodeSelectorRequirement
	r.Fields(n, path, requirementFields, func(name string, value *tree.Node, path *field.Path) {
		switch name {
		case "key":
			requirement.Key = r.Text(value, path)
		case "operator":
			requirement.Operator = r.SelectorOperator(value, path)
		case "values":
			requirement.Values = Each(r.Items(value, path), path, r.Text)
		}
	})
	return requirement
}
