package term

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/text/lex"
)

// Matcher is a term that is ready to be tried on many nodes. It gives the same
// answers as component-helpers, but does not allocate. The zero Matcher selects nothing.
type Matcher struct {
	requirements []requirement
	// Valid is false if the scheduler cannot parse the term, which then selects nothing.
	Valid bool
}

// requirement is a requirement that the scheduler can parse.
type requirement struct {
	key      string
	operator corev1.NodeSelectorOperator
	values   []string // sorted
	bound    int64    // for Gt and Lt
	isField  bool
}

// NewMatcher compiles t. The result shares no memory with it.
func NewMatcher(t corev1.NodeSelectorTerm) Matcher {
	if !Parses(t) {
		return Matcher{}
	}

	m := Matcher{Valid: true}
	for _, req := range t.MatchExpressions {
		m.requirements = append(m.requirements, newRequirement(req, false))
	}
	for _, req := range t.MatchFields {
		m.requirements = append(m.requirements, newRequirement(req, true))
	}
	return m
}

func newRequirement(req corev1.NodeSelectorRequirement, isField bool) requirement {
	// Only Gt and Lt read the bound, and they do not parse without one.
	bound, _ := Bound(req.Values)

	return requirement{
		key:      req.Key,
		operator: req.Operator,
		values:   slices.Sorted(slices.Values(req.Values)),
		bound:    bound,
		isField:  isField,
	}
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
	if r.isField {
		return r.holdsForField(node.Name)
	}

	value, present := node.Labels[r.key]
	switch r.operator {
	case corev1.NodeSelectorOpIn:
		return present && r.hasValue(value)
	case corev1.NodeSelectorOpNotIn:
		return !present || !r.hasValue(value)
	case corev1.NodeSelectorOpExists:
		return present
	case corev1.NodeSelectorOpDoesNotExist:
		return !present
	default:
		n, isNumber := Number(value)
		return isNumber && IsBeyond(n, r.operator, r.bound)
	}
}

// holdsForField judges an entry of matchFields, which is In or NotIn with one value.
func (r *requirement) holdsForField(nodeName string) bool {
	// The scheduler skips matchFields for a node without a name.
	if nodeName == "" {
		return true
	}

	// The name is the only field that a node has. Any other reads as "".
	value := ""
	if r.key == metav1.ObjectNameField {
		value = nodeName
	}

	if r.operator == corev1.NodeSelectorOpIn {
		return value == r.values[0]
	}
	return value != r.values[0]
}

func (r *requirement) hasValue(value string) bool {
	// Up to this many values, trying each is quicker than a search.
	const few = 8
	if len(r.values) <= few {
		return slices.Contains(r.values, value)
	}

	_, found := slices.BinarySearch(r.values, value)
	return found
}

// Number reads a label's value as Gt and Lt do, and reports whether it is an int64.
// Unlike in a toleration, a "+" and leading zeros are allowed.
func Number(value string) (int64, bool) {
	// Most values are words, and the error from strconv would be an allocation.
	if !lex.IsDigits(strings.TrimLeft(value, "+-")) {
		return 0, false
	}

	n, err := strconv.ParseInt(value, 10, 64)
	return n, err == nil
}

// Bound returns what a Gt or Lt requirement with these values compares with, and
// reports whether they are one [Number].
func Bound(values []string) (int64, bool) {
	if len(values) != 1 {
		return 0, false
	}
	return Number(values[0])
}

// IsBeyond reports whether n satisfies the operator, which is Gt or Lt, with that bound.
func IsBeyond(n int64, operator corev1.NodeSelectorOperator, bound int64) bool {
	if operator == corev1.NodeSelectorOpGt {
		return n > bound
	}
	return n < bound
}
