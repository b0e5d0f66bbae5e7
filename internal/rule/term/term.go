// Package term treats a node selector term as a set of requirements.
package term

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
)

// Set is the requirements of some terms, whatever the order of their values.
type Set map[identity]bool

type identity struct {
	field    bool
	key      string
	operator corev1.NodeSelectorOperator
	values   string
}

func identify(r corev1.NodeSelectorRequirement, field bool) identity {
	values := slices.Sorted(slices.Values(r.Values))
	// Elsewhere a second value is an error, even if it is the same.
	if !field && (r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn) {
		values = slices.Compact(values)
	}
	return identity{field, r.Key, r.Operator, fmt.Sprintf("%q", values)}
}

// SetOf returns the requirements of the terms.
func SetOf(terms ...corev1.NodeSelectorTerm) Set {
	s := Set{}
	for _, t := range terms {
		for _, r := range t.MatchExpressions {
			s[identify(r, false)] = true
		}
		for _, r := range t.MatchFields {
			s[identify(r, true)] = true
		}
	}
	return s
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

// key is the same for two sets just if they are equal.
func (s Set) key() string {
	texts := make([]string, 0, len(s))
	for id := range s {
		texts = append(texts, fmt.Sprintf("%t %q %q %s", id.field, id.key, id.operator, id.values))
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

// Without returns a copy of t that lacks the requirements in s.
func Without(t corev1.NodeSelectorTerm, s Set) corev1.NodeSelectorTerm {
	keep := func(reqs []corev1.NodeSelectorRequirement, field bool) (kept []corev1.NodeSelectorRequirement) {
		for _, r := range reqs {
			if !s[identify(r, field)] {
				kept = append(kept, *r.DeepCopy())
			}
		}
		return kept
	}
	return corev1.NodeSelectorTerm{MatchExpressions: keep(t.MatchExpressions, false), MatchFields: keep(t.MatchFields, true)}
}

// IsEmpty reports whether t has no requirement. Such a term selects nothing.
func IsEmpty(t corev1.NodeSelectorTerm) bool {
	return len(t.MatchExpressions) == 0 && len(t.MatchFields) == 0
}

// Required returns the required half of an affinity that may be nil.
func Required(a *corev1.NodeAffinity) *corev1.NodeSelector {
	if a == nil {
		return nil
	}
	return a.RequiredDuringSchedulingIgnoredDuringExecution
}

// Preferred returns the preferred half of an affinity that may be nil.
func Preferred(a *corev1.NodeAffinity) []corev1.PreferredSchedulingTerm {
	if a == nil {
		return nil
	}
	return a.PreferredDuringSchedulingIgnoredDuringExecution
}

// Affinity returns the affinity with these halves, or nil if both are empty.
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

// Compile returns a selector for one term, or an error if the scheduler cannot parse it.
func Compile(t corev1.NodeSelectorTerm) (*nodeaffinity.NodeSelector, error) {
	return nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{t}})
}

// Parses reports whether the scheduler can parse t. It compiles one expression
// at a time, since compiling a whole term takes quadratic time.
func Parses(t corev1.NodeSelectorTerm) bool {
	_, err := Compile(corev1.NodeSelectorTerm{MatchFields: t.MatchFields})
	for i := 0; err == nil && i < len(t.MatchExpressions); i++ {
		_, err = Compile(corev1.NodeSelectorTerm{MatchExpressions: t.MatchExpressions[i : i+1]})
	}
	return err == nil
}

// Key is a term's identity. It is the same for two terms just if they have the same
// requirements, whatever the order of those and of their values.
func Key(t corev1.NodeSelectorTerm) string { return SetOf(t).key() }

// SpeltAlike reports whether two terms have the same requirements and values in the
// same order. That is the API server's test for a term that must not change.
func SpeltAlike(a, b corev1.NodeSelectorTerm) bool { return tree.Equal(shape.Term(a), shape.Term(b)) }
