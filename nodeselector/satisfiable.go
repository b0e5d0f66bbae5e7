package nodeselector

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// Satisfiable reports whether any set of labels meets all the requirements. It is false
// for "zone=a,zone=b".
func (r Requirements) Satisfiable() bool {
	if !term.Parses(corev1.NodeSelectorTerm{MatchExpressions: r}) {
		return false
	}

	// Labels are independent of each other, so each key is judged alone.
	byKey := map[string]*constraint{}
	for _, req := range r {
		if byKey[req.Key] == nil {
			byKey[req.Key] = newConstraint()
		}
		byKey[req.Key].add(req)
	}

	for _, c := range byKey {
		if !c.satisfiable() {
			return false
		}
	}
	return true
}

// constraint is all that some valid requirements ask of one label.
type constraint struct {
	mustExist    bool
	mustNotExist bool

	allowed  map[string]bool // the values that every In lists; nil if there is no In
	excluded map[string]bool // the values that some NotIn lists

	// If there is a Gt or an Lt, the value must be a number n with above < n <= atMost.
	mustBeNumber  bool
	above, atMost int64
}

func newConstraint() *constraint {
	// A label's value has no sign, so a number in it is never negative.
	return &constraint{excluded: map[string]bool{}, above: -1, atMost: math.MaxInt64}
}

func (c *constraint) add(req corev1.NodeSelectorRequirement) {
	// Only Gt and Lt read the bound, and they are not valid without one.
	bound, _ := term.Bound(req.Values)

	switch req.Operator {
	case corev1.NodeSelectorOpIn:
		c.mustExist = true
		c.allowOnly(req.Values)
	case corev1.NodeSelectorOpNotIn:
		// A node without the label satisfies NotIn.
		for _, value := range req.Values {
			c.excluded[value] = true
		}
	case corev1.NodeSelectorOpExists:
		c.mustExist = true
	case corev1.NodeSelectorOpDoesNotExist:
		c.mustNotExist = true
	case corev1.NodeSelectorOpGt:
		c.mustExist = true
		c.mustBeNumber = true
		c.above = max(c.above, bound)
	case corev1.NodeSelectorOpLt:
		c.mustExist = true
		c.mustBeNumber = true
		c.atMost = min(c.atMost, bound-1)
	}
}

// allowOnly narrows the allowed values to those that are also listed.
func (c *constraint) allowOnly(listed []string) {
	both := map[string]bool{}
	for _, value := range listed {
		if c.allowed == nil || c.allowed[value] {
			both[value] = true
		}
	}
	c.allowed = both
}

func (c *constraint) satisfiable() bool {
	if c.mustNotExist {
		return !c.mustExist
	}

	// NotIn cannot use up a range, since 5 may also be spelt 05.
	if c.allowed == nil {
		return c.above < c.atMost
	}

	for value := range c.allowed {
		if !c.excluded[value] && c.withinBounds(value) {
			return true
		}
	}
	return false
}

func (c *constraint) withinBounds(value string) bool {
	if !c.mustBeNumber {
		return true
	}

	n, isNumber := term.Number(value)
	return isNumber && c.above < n && n <= c.atMost
}
