package match

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

const termsField = "affinity.nodeAffinity." + shape.Required + ".nodeSelectorTerms"

// Explain gives the verdict of [Eligible], with every obstacle.
func Explain(pod *corev1.PodSpec, node *corev1.Node) Result {
	return Prepare(pod).Explain(node)
}

// condition is one requirement of a term, compiled on its own so that a
// mismatch can be pinned on it.
type condition struct {
	reason   Reason
	matcher  term.Matcher
	onLabels bool
}

// conditionsOf returns the conditions of each term.
func conditionsOf(required *corev1.NodeSelector) (terms [][]condition) {
	if required == nil {
		return nil
	}
	for i, t := range required.NodeSelectorTerms {
		terms = append(terms, conditions(t, fmt.Sprintf("%s[%d]", termsField, i)))
	}
	if terms == nil {
		return [][]condition{{{reason: Reason{Cause: AffinityMismatch, Field: termsField, Hint: "it has no terms"}}}}
	}
	return terms
}

func conditions(t corev1.NodeSelectorTerm, path string) (cs []condition) {
	add := func(name string, i int, req *corev1.NodeSelectorRequirement, alone corev1.NodeSelectorTerm) {
		c := condition{matcher: term.NewMatcher(alone), onLabels: alone.MatchFields == nil}
		c.reason = Reason{Cause: AffinityMismatch, Field: fmt.Sprintf("%s.%s[%d]", path, name, i), Requirement: req}
		if !c.matcher.Valid {
			c.reason.Cause = InvalidAffinity
			c.reason.Hint = "the scheduler cannot parse it, so its term selects nothing"
		}
		cs = append(cs, c)
	}
	for i := range t.MatchExpressions {
		add("matchExpressions", i, &t.MatchExpressions[i], corev1.NodeSelectorTerm{MatchExpressions: t.MatchExpressions[i : i+1]})
	}
	for i := range t.MatchFields {
		add("matchFields", i, &t.MatchFields[i], corev1.NodeSelectorTerm{MatchFields: t.MatchFields[i : i+1]})
	}
	if cs == nil {
		return []condition{{reason: Reason{Cause: AffinityMismatch, Field: path, Hint: "an empty term matches no node"}}}
	}
	return cs
}

// Explain is the package's [Explain].
func (p *Pod) Explain(node *corev1.Node) Result {
	p = orEmpty(p)
	node = orEmpty(node)
	r := Result{Node: node.Name}
	hints := hinter{tolerations: p.tolerations, labels: node.Labels}
	if taint := cordon(); node.Spec.Unschedulable && !p.toleratesCordon {
		r.Reasons = append(r.Reasons, Reason{Cause: Cordoned, Field: "tolerations", Taint: &taint})
	}
	for _, taint := range p.tolerations.Untolerated(node.Spec.Taints) {
		if blocks(taint.Effect) {
			r.Reasons = append(r.Reasons, Reason{Cause: UntoleratedTaint, Field: "tolerations", Taint: &taint, Hint: hints.taint(taint)})
		} else if taint.Effect == toleration.PreferNoSchedule {
			r.Discouraged = append(r.Discouraged, taint)
		}
	}
	for _, l := range p.selector {
		if !l.isOn(node) {
			req := nodeselector.Labels{l.key: l.value}.Requirements()[0]
			r.Reasons = append(r.Reasons, Reason{
				Cause: SelectorMismatch, Field: "nodeSelector[" + req.Key + "]", Requirement: &req, Hint: hints.label(req),
			})
		}
	}
	r.Reasons = append(r.Reasons, p.affinityReasons(node, &hints)...)
	return r
}

func (p *Pod) affinityReasons(node *corev1.Node, hints *hinter) (reasons []Reason) {
	p.conditionsOnce.Do(func() { p.conditions = conditionsOf(p.required) })
	for _, t := range p.conditions {
		before := len(reasons)
		for _, c := range t {
			if c.matcher.Matches(node) {
				continue
			}
			reason := c.reason
			reason.Requirement = reason.Requirement.DeepCopy()
			if c.matcher.Valid && c.onLabels {
				reason.Hint = hints.label(*reason.Requirement)
			}
			reasons = append(reasons, reason)
		}
		if len(reasons) == before {
			return nil
		}
	}
	return reasons
}
