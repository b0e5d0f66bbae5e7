package match

import (
	"maps"
	"math"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/toleration"
)

// Pod is a pod spec that [Prepare] has compiled, for testing against many nodes. It is
// immutable, and is safe for concurrent use. Of its methods, only [Pod.Explain] allocates.
type Pod struct {
	tolerations     toleration.List
	finder          taintmatch.Finder
	toleratesCordon bool

	selector  []label // in key order
	required  *corev1.NodeSelector
	terms     []term.Matcher // one for each term of required
	preferred []preference

	// Only Explain needs the conditions, so they are compiled when it first runs.
	conditionsOnce sync.Once
	conditions     [][]condition
}

// label is one entry of a nodeSelector. A slice of these is quicker to walk than the map.
type label struct{ key, value string }

func (l label) isOn(node *corev1.Node) bool {
	value, ok := node.Labels[l.key]
	return ok && value == l.value
}

// preference is a compiled term of a preferred node affinity.
type preference struct {
	term   term.Matcher
	weight int64
}

// Prepare copies what matching needs from spec, and compiles its node affinity.
func Prepare(spec *corev1.PodSpec) *Pod {
	spec = orEmpty(spec)
	tolerations := toleration.List(spec.Tolerations).Clone()
	affinity := nodeAffinity(spec)

	p := &Pod{
		tolerations:     tolerations,
		finder:          taintmatch.NewFinder(tolerations, math.MaxInt), // it may meet any number of taints
		toleratesCordon: tolerations.Tolerates(cordonTaint()),
		required:        term.Required(affinity).DeepCopy(),
		preferred:       compilePreferences(term.Preferred(affinity)),
	}

	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		p.selector = append(p.selector, label{key: key, value: spec.NodeSelector[key]})
	}
	if p.required != nil {
		for _, t := range p.required.NodeSelectorTerms {
			p.terms = append(p.terms, term.NewMatcher(t))
		}
	}
	return p
}

// compilePreferences returns the terms by which the scheduler scores nodes. There
// are none if it cannot parse one of them.
func compilePreferences(terms []corev1.PreferredSchedulingTerm) []preference {
	var compiled []preference
	for _, t := range terms {
		// The scheduler skips such a term unread, so it cannot spoil the others.
		if t.Weight == 0 {
			continue
		}

		matcher := term.NewMatcher(t.Preference)
		if !matcher.Valid {
			return nil
		}
		compiled = append(compiled, preference{term: matcher, weight: int64(t.Weight)})
	}
	return compiled
}

// Eligible is like the function [Eligible], for the prepared pod.
func (p *Pod) Eligible(node *corev1.Node) bool {
	p = orEmpty(p)
	node = orEmpty(node)

	// The labels rule out most nodes, and cost the least.
	if !p.Selects(node) {
		return false
	}
	if node.Spec.Unschedulable && !p.toleratesCordon {
		return false
	}
	return p.Tolerates(node)
}

// Tolerates reports whether the pod tolerates each of the node's NoSchedule and
// NoExecute taints, whatever its labels. PreferNoSchedule never blocks. A cordon
// counts only once it shows as a taint; [Pod.Eligible] also reads spec.unschedulable.
func (p *Pod) Tolerates(node *corev1.Node) bool {
	return toleratesBlocking(orEmpty(p).finder, orEmpty(node).Spec.Taints)
}

// Selects reports whether the node satisfies the nodeSelector and the required
// node affinity, whatever its taints.
func (p *Pod) Selects(node *corev1.Node) bool {
	p = orEmpty(p)
	node = orEmpty(node)

	for _, wanted := range p.selector {
		if !wanted.isOn(node) {
			return false
		}
	}

	for i := range p.terms {
		if p.terms[i].Matches(node) {
			return true
		}
	}
	// A required affinity that has no terms selects nothing.
	return p.required == nil
}

// Preference returns the total weight of the preferred terms that the node matches. If the
// scheduler cannot parse one of the terms, it uses none of them, so the total is 0.
func (p *Pod) Preference(node *corev1.Node) (sum int64) {
	p = orEmpty(p)
	node = orEmpty(node)

	for i := range p.preferred {
		if p.preferred[i].term.Matches(node) {
			sum += p.preferred[i].weight
		}
	}
	return sum
}
