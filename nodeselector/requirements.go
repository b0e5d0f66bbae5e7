package nodeselector

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// Requirements are conditions on a node's labels, all of which must hold: the
// matchExpressions of one term. With none, every node is selected.
type Requirements []corev1.NodeSelectorRequirement

// Matches reports whether a node with these labels is selected. An invalid
// requirement selects nothing, as for the scheduler.
func (r Requirements) Matches(node map[string]string) bool {
	labelled := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: node}}

	// Compiling a whole term takes quadratic time, so each requirement goes alone.
	for i := range r {
		selector, err := term.Compile(corev1.NodeSelectorTerm{MatchExpressions: r[i : i+1]})
		if err != nil || !selector.Match(labelled) {
			return false
		}
	}
	return true
}

// Split divides r into the labels that a nodeSelector can express, and the remaining
// requirements. Together they select the same nodes as r.
func (r Requirements) Split() (Labels, Requirements) {
	labels := Labels{}
	var rest Requirements

	for _, req := range r {
		// A second value for a key is no error here. It stays a requirement, so that
		// the two parts still select nothing.
		isLabel := req.Operator == corev1.NodeSelectorOpIn && len(req.Values) == 1
		if isLabel && labels.conflictWith(req.Key, req.Values[0]) == nil {
			labels[req.Key] = req.Values[0]
		} else {
			rest = append(rest, *req.DeepCopy())
		}
	}
	return labels, rest
}

// Affinity returns r as a required node affinity. It is nil if r is empty,
// since an empty term would select nothing.
func (r Requirements) Affinity() *corev1.NodeAffinity {
	if len(r) == 0 {
		return nil
	}

	required := corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: r}}}
	return term.Affinity(required.DeepCopy(), nil)
}

// String prints r in order, in the syntax of [ParseRequirements].
func (r Requirements) String() string {
	texts := make([]string, len(r))
	for i, req := range r {
		texts[i] = formatRequirement(req)
	}
	return strings.Join(texts, ",")
}

// formatRequirement prints one requirement, with its values sorted and each once.
func formatRequirement(req corev1.NodeSelectorRequirement) string {
	sorted := slices.Sorted(slices.Values(req.Values))
	values := strings.Join(slices.Compact(sorted), ",")

	switch req.Operator {
	case corev1.NodeSelectorOpExists:
		return req.Key
	case corev1.NodeSelectorOpDoesNotExist:
		return "!" + req.Key
	case corev1.NodeSelectorOpGt:
		return req.Key + ">" + values
	case corev1.NodeSelectorOpLt:
		return req.Key + "<" + values
	default:
		return req.Key + " " + strings.ToLower(string(req.Operator)) + " (" + values + ")"
	}
}
