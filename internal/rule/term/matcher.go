package term

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/text/lex"
)

// Matcher is a term that is ready for many nodes. It gives the answers of
// component-helpers, and does not allocate.
type Matcher struct {
	requirements []requirement
	// Valid is false if the scheduler cannot parse the term, which then selects nothing.
	Valid bool
}

type requirement struct {
	key      string
	operator corev1.NodeSelectorOperator
	values   []string // sorted
	bound    int64
	isField  bool
}

// NewMatcher shares no memory with t.
func NewMatcher(t corev1.NodeSelectorTerm) Matcher {
	if !Parses(t) {
		return Matcher{}
	}
	m := Matcher{Valid: true}
	for i, r := range slices.Concat(t.MatchExpressions, t.MatchFields) {
		req := requirement{key: r.Key, operator: r.Operator, values: slices.Sorted(slices.Values(r.Values)), isField: i >= len(t.MatchExpressions)}
		if len(r.Values) == 1 {
			req.bound, _ = number(r.Values[0])
		}
		m.requirements = append(m.requirements, req)
	}
	return m
}

// Matches reports whether the term selects the node. An empty term selects none.
func (m *Matcher) Matches(node *corev1.Node) bool {
	for i := range m.requirements {
		if !m.requirements[i].holds(node) {
			return false
		}
	}
	return len(m.requirements) > 0
}

func (r *requirement) holds(node *corev1.Node) bool {
	var value string
	present := true
	switch {
	case !r.isField:
		value, present = node.Labels[r.key]
	case node.Name == "":
		return true // it has no fields to fail on
	case r.key == metav1.ObjectNameField:
		value = node.Name
	}
	switch r.operator {
	case corev1.NodeSelectorOpIn:
		return present && r.lists(value)
	case corev1.NodeSelectorOpNotIn:
		return !present || !r.lists(value)
	case corev1.NodeSelectorOpExists:
		return present
	case corev1.NodeSelectorOpDoesNotExist:
		return !present
	}
	n, ok := number(value)
	return ok && n != r.bound && (n > r.bound) == (r.operator == corev1.NodeSelectorOpGt)
}

func (r *requirement) lists(value string) bool {
	const few = 8
	if len(r.values) <= few {
		return slices.Contains(r.values, value)
	}
	_, found := slices.BinarySearch(r.values, value)
	return found
}

// number looks before it parses, since strconv's error is an allocation.
func number(s string) (int64, bool) {
	if !lex.IsDigits(strings.TrimLeft(s, "+-")) {
		return 0, false
	}
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil
}
