package law

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Term builds a term, valid or not, from requirements of the form "key Operator value...".
// Those that start with "field" go into matchFields.
func Term(requirements ...string) corev1.NodeSelectorTerm {
	var built corev1.NodeSelectorTerm
	for _, text := range requirements {
		text, isField := strings.CutPrefix(text, "field ")
		words := strings.Split(text, " ")
		req := corev1.NodeSelectorRequirement{
			Key:      words[0],
			Operator: corev1.NodeSelectorOperator(words[1]),
			Values:   words[2:],
		}
		if isField {
			built.MatchFields = append(built.MatchFields, req)
		} else {
			built.MatchExpressions = append(built.MatchExpressions, req)
		}
	}
	return built
}
