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

// Pod is a pod spec that is prepared for many nodes. It is immutable, and safe
// for concurrent use. Only its Explain allocates.
type Pod struct {
	tolerations     toleration.List
	finder          taintmatch.Finder
	toleratesCordon bool

	selector  []label // in key order
	required  *corev1.NodeSelector
	terms     []term.Matcher // of required
	preferred []preference

	// What only Explain needs is made when it is first asked for.
	conditionsOnce sync.Once
	conditions     [][]condition
}

type label struct{ key, value string }

type preference struct {
	term   term.Matcher
	weight int64
}

// Prepare copies what matching needs from spec, and compiles its node affinity.
func Prepare(spec *corev1.PodSpec) *Pod {
	spec = orEmpty(spec)
	p := &Pod{tolerations: toleration.List(spec.Tolerations).Clone(), required: requiredAffinity(spec).DeepCopy()}
	p.finder = taintmatch.NewFinder(p.tolerations, math.MaxInt)
	p.toleratesCordon = p.tolerations.Tolerates(cordon())
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		p.selector = append(p.selector, label{key, spec.NodeSelector[key]})
	}
	if p.required != nil {
		for _, t := range p.required.NodeSelectorTerms {
			p.terms = append(p.terms, term.NewMatcher(t))
		}
	}
	if spec.Affinity != nil {
		p.preferred = preferences(term.Preferred(spec.Affinity.NodeAffinity))
	}
	return p
}

func preferences(terms []corev1.PreferredSchedulingTerm) (all []preference) {
	for _, t := range terms {
		if t.Weight == 0 {
			continue
		}
		m := term.NewMatcher(t.Preference)
		if !m.Valid {
			return nil
		}
		all = append(all, preference{m, int64(t.Weight)})
	}
	return all
}

// Eligible is the package's [Eligible].
func (p *Pod) Eligible(node *corev1.Node) bool {
	p = orEmpty(p)
	node = orEmpty(node)
	// The labels rule out most nodes, and cost the least.
	return p.Selects(node) && (p.toleratesCordon || !node.Spec.Unschedulable) && admits(p.finder, node.Spec.Taints)
}

// Selects reports whether the node satisfies the nodeSelector and the required
// node affinity, whatever its taints.
func (p *Pod) Selects(node *corev1.Node) bool {
	p = orEmpty(p)
	node = orEmpty(node)
	for _, l := range p.selector {
		if !l.isOn(node) {
			return false
		}
	}
	for i := range p.terms {
		if p.terms[i].Matches(node) {
			return true
		}
	}
	return p.required == nil
}

func (l label) isOn(node *corev1.Node) bool {
	value, ok := node.Labels[l.key]
	return ok && value == l.value
}

// Preference returns the sum of the weights of the preferred terms that the node
// matches. If the scheduler cannot parse one of the terms it scores by none of
// them, and the sum is 0.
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
