// Package term holds the rules for one term of a node affinity: when two terms
// are the same, whether the scheduler can parse one, and which nodes it selects.
//
// A term selects a node if all of its requirements hold, so their order means
// nothing, and neither does the order of their values. These two have one [Key],
// although they are not [SpeltAlike]:
//
//	zone in (a,b), !spot
//	!spot, zone in (b,a,a)
//
// Two kinds of term select no node at all: one without requirements, and one
// that the scheduler cannot parse. The API server accepts some of the latter,
// such as "generation Gt x".
package term

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Set holds the requirements of some terms, whatever the order of their values.
type Set map[identity]bool

// identity is a requirement in a form that can be compared.
type identity struct {
	isField  bool // it stands in matchFields, and not in matchExpressions
	key      string
	operator corev1.NodeSelectorOperator
	values   string // sorted and quoted
}

func identify(req corev1.NodeSelectorRequirement, isField bool) identity {
	values := slices.Sorted(slices.Values(req.Values))

	// Only In and NotIn on a label take several values. Elsewhere a second value
	// makes the term invalid, even if it repeats the first, so it must count.
	isList := req.Operator == corev1.NodeSelectorOpIn || req.Operator == corev1.NodeSelectorOpNotIn
	if isList && !isField {
		values = slices.Compact(values)
	}

	return identity{isField: isField, key: req.Key, operator: req.Operator, values: fmt.Sprintf("%q", values)}
}

// SetOf returns the requirements of all the terms, as one set.
func SetOf(terms ...corev1.NodeSelectorTerm) Set {
	set := Set{}
	for _, t := range terms {
		for _, req := range t.MatchExpressions {
			set[identify(req, false)] = true
		}
		for _, req := range t.MatchFields {
			set[identify(req, true)] = true
		}
	}
	return set
}

// Contains reports whether s has every requirement of other.
func (s Set) Contains(other Set) bool {
	for id := range other {
		if !s[id] {
			return false
		}
	}
	return true
}

// Without returns a copy of t that lacks the requirements in unwanted.
func Without(t corev1.NodeSelectorTerm, unwanted Set) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{
		MatchExpressions: unwanted.dropFrom(t.MatchExpressions, false),
		MatchFields:      unwanted.dropFrom(t.MatchFields, true),
	}
}

// dropFrom returns copies of the requirements that are not in s.
func (s Set) dropFrom(reqs []corev1.NodeSelectorRequirement, isField bool) []corev1.NodeSelectorRequirement {
	var kept []corev1.NodeSelectorRequirement
	for _, req := range reqs {
		if !s[identify(req, isField)] {
			kept = append(kept, *req.DeepCopy())
		}
	}
	return kept
}

// Key returns a term's identity. Two terms have the same key exactly if they have
// the same requirements, whatever the order of those and of their values.
func Key(t corev1.NodeSelectorTerm) string {
	set := SetOf(t)

	lines := make([]string, 0, len(set))
	for id := range set {
		lines = append(lines, fmt.Sprintf("%t %q %q %s", id.isField, id.key, id.operator, id.values))
	}
	slices.Sort(lines)

	return strings.Join(lines, "\n")
}

// SpeltAlike reports whether two terms have the same requirements and values in the
// same order. That is the API server's test for a term that must not change.
func SpeltAlike(a, b corev1.NodeSelectorTerm) bool {
	return slices.EqualFunc(a.MatchExpressions, b.MatchExpressions, requirementsSpeltAlike) &&
		slices.EqualFunc(a.MatchFields, b.MatchFields, requirementsSpeltAlike)
}

func requirementsSpeltAlike(a, b corev1.NodeSelectorRequirement) bool {
	return a.Key == b.Key && a.Operator == b.Operator && slices.Equal(a.Values, b.Values)
}

// IsEmpty reports whether t has no requirement. Such a term selects nothing.
func IsEmpty(t corev1.NodeSelectorTerm) bool {
	return len(t.MatchExpressions) == 0 && len(t.MatchFields) == 0
}

// Required returns the required part of an affinity, which may be nil.
func Required(a *corev1.NodeAffinity) *corev1.NodeSelector {
	if a == nil {
		return nil
	}
	return a.RequiredDuringSchedulingIgnoredDuringExecution
}

// Preferred returns the preferred part of an affinity, which may be nil.
func Preferred(a *corev1.NodeAffinity) []corev1.PreferredSchedulingTerm {
	if a == nil {
		return nil
	}
	return a.PreferredDuringSchedulingIgnoredDuringExecution
}

// Affinity returns the affinity with these parts, or nil if it would have neither.
func Affinity(required *corev1.NodeSelector, preferred []corev1.PreferredSchedulingTerm) *corev1.NodeAffinity {
	if len(preferred) == 0 {
		preferred = nil
	}
	if required == nil && preferred == nil {
		return nil
	}

	return &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution:  required,
		PreferredDuringSchedulingIgnoredDuringExecution: preferred,
	}
}

// Compile returns the scheduler's own selector for one term, or an error if the
// scheduler cannot parse the term.
func Compile(t corev1.NodeSelectorTerm) (*nodeaffinity.NodeSelector, error) {
	return nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{t}})
}

// Parses reports whether the scheduler can parse t. [Compile] says why it cannot.
func Parses(t corev1.NodeSelectorTerm) bool {
	// Compiling a whole term takes quadratic time, so each expression goes alone.
	for i := range t.MatchExpressions {
		if _, err := Compile(corev1.NodeSelectorTerm{MatchExpressions: t.MatchExpressions[i : i+1]}); err != nil {
			return false
		}
	}

	_, err := Compile(corev1.NodeSelectorTerm{MatchFields: t.MatchFields})
	return err == nil
}

// Replace returns what an affinity, which may be nil, becomes with these parts. One that becomes empty is dropped. One
// that was empty already stays, since removing the user's "nodeAffinity: {}" would restart their pods.
func Replace(
	old *corev1.NodeAffinity, required *corev1.NodeSelector, preferred []corev1.PreferredSchedulingTerm,
) *corev1.NodeAffinity {
	affinity := Affinity(required, preferred)
	if affinity == nil && Required(old) == nil && len(Preferred(old)) == 0 {
		return old
	}
	return affinity
}
