package match

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// The parts of a PodSpec that a reason can name.
const (
	tolerationsField = "tolerations"
	termsField       = "affinity.nodeAffinity." + shape.Required + ".nodeSelectorTerms"
)

// Explain gives the same answer as [Eligible], with every reason why the node is not
// eligible.
func Explain(pod *corev1.PodSpec, node *corev1.Node) Result {
	return Prepare(pod).Explain(node)
}

// Explain is like the function [Explain], for the prepared pod.
func (p *Pod) Explain(node *corev1.Node) Result {
	p = orEmpty(p)
	node = orEmpty(node)

	result := Result{Node: node.Name}
	hints := hinter{tolerations: p.tolerations, labels: node.Labels}
	p.explainTaints(&result, node, &hints)
	p.explainSelector(&result, node, &hints)
	result.Reasons = append(result.Reasons, p.affinityReasons(node, &hints)...)
	return result
}

// explainTaints adds the cordon and the taints that the pod does not tolerate.
func (p *Pod) explainTaints(result *Result, node *corev1.Node, hints *hinter) {
	if node.Spec.Unschedulable && !p.toleratesCordon {
		cordon := cordonTaint()
		result.Reasons = append(result.Reasons, Reason{Cause: Cordoned, Field: tolerationsField, Taint: &cordon})
	}

	for _, taint := range p.tolerations.Untolerated(node.Spec.Taints) {
		switch {
		case blocks(taint.Effect):
			result.Reasons = append(result.Reasons, Reason{
				Cause: UntoleratedTaint,
				Field: tolerationsField,
				Taint: &taint,
				Hint:  hints.forTaint(taint),
			})
		case taint.Effect == toleration.PreferNoSchedule:
			result.Discouraged = append(result.Discouraged, taint)
		}
	}
}

// explainSelector adds the entries of the nodeSelector that the node lacks.
func (p *Pod) explainSelector(result *Result, node *corev1.Node, hints *hinter) {
	for _, wanted := range p.selector {
		if wanted.isOn(node) {
			continue
		}

		req := nodeselector.Labels{wanted.key: wanted.value}.Requirements()[0]
		result.Reasons = append(result.Reasons, Reason{
			Cause:       SelectorMismatch,
			Field:       "nodeSelector[" + wanted.key + "]",
			Requirement: &req,
			Hint:        hints.forLabel(req),
		})
	}
}

// affinityReasons returns the obstacles of all the required terms. The terms are
// alternatives, so there are none if a single term has none.
func (p *Pod) affinityReasons(node *corev1.Node, hints *hinter) []Reason {
	p.conditionsOnce.Do(func() { p.conditions = compileConditions(p.required) })

	var reasons []Reason
	for _, ofTerm := range p.conditions {
		termHolds := true
		for i := range ofTerm {
			if !ofTerm[i].matcher.Matches(node) {
				termHolds = false
				reasons = append(reasons, ofTerm[i].explain(hints))
			}
		}
		if termHolds {
			return nil
		}
	}
	return reasons
}

// condition is one requirement of a term, compiled on its own so that a mismatch
// can name it.
type condition struct {
	reason  Reason // to give if the matcher fails
	matcher term.Matcher
	isLabel bool // it is about a label, and not about a field
}

// explain returns the reason for a node that fails c. It shares no memory with c.
func (c *condition) explain(hints *hinter) Reason {
	reason := c.reason
	reason.Requirement = reason.Requirement.DeepCopy()
	if c.matcher.Valid && c.isLabel {
		reason.Hint = hints.forLabel(*reason.Requirement)
	}
	return reason
}

// compileConditions returns the conditions of each term.
func compileConditions(required *corev1.NodeSelector) [][]condition {
	if required == nil {
		return nil
	}
	if len(required.NodeSelectorTerms) == 0 {
		return [][]condition{neverHolds(termsField, "it has no terms")}
	}

	terms := make([][]condition, len(required.NodeSelectorTerms))
	for i, t := range required.NodeSelectorTerms {
		terms[i] = termConditions(t, fmt.Sprintf("%s[%d]", termsField, i))
	}
	return terms
}

func termConditions(t corev1.NodeSelectorTerm, path string) []condition {
	if term.IsEmpty(t) {
		return neverHolds(path, "an empty term matches no node")
	}

	var conditions []condition
	for i := range t.MatchExpressions {
		alone := corev1.NodeSelectorTerm{MatchExpressions: t.MatchExpressions[i : i+1]}
		c := newCondition(alone, &t.MatchExpressions[i], fmt.Sprintf("%s.matchExpressions[%d]", path, i))
		c.isLabel = true
		conditions = append(conditions, c)
	}
	for i := range t.MatchFields {
		alone := corev1.NodeSelectorTerm{MatchFields: t.MatchFields[i : i+1]}
		c := newCondition(alone, &t.MatchFields[i], fmt.Sprintf("%s.matchFields[%d]", path, i))
		conditions = append(conditions, c)
	}
	return conditions
}

// newCondition compiles a term whose only requirement is req.
func newCondition(alone corev1.NodeSelectorTerm, req *corev1.NodeSelectorRequirement, path string) condition {
	c := condition{
		reason:  Reason{Cause: AffinityMismatch, Field: path, Requirement: req},
		matcher: term.NewMatcher(alone),
	}
	if !c.matcher.Valid {
		c.reason.Cause = InvalidAffinity
		c.reason.Hint = "the scheduler cannot parse it, so its term selects nothing"
	}
	return c
}

// neverHolds returns the conditions of a term that selects nothing, and has no
// requirement to blame. The zero matcher fails on every node.
func neverHolds(path, why string) []condition {
	return []condition{{reason: Reason{Cause: AffinityMismatch, Field: path, Hint: why}}}
}
