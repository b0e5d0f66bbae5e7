package match

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

const termsField = "affinity.nodeAffinity." + shape.Required + ".nodeSelectorTerms"

// Explain gives the verdict of [Eligible], with every obstacle.
func Explain(pod *corev1.PodSpec, node *corev1.Node) Result {
	return newExplainer(orEmpty(pod)).explain(orEmpty(node))
}

// explainer is a pod, prepared for many nodes.
type explainer struct {
	tolerations toleration.List
	selector    nodeselector.Requirements
	terms       [][]condition // nil if there is no required affinity
}

// condition is one requirement of a term, compiled on its own so that a
// mismatch can be pinned on it.
type condition struct {
	reason   Reason
	selector *nodeaffinity.NodeSelector // nil if it can never hold
	onLabels bool
}

func newExplainer(pod *corev1.PodSpec) explainer {
	e := explainer{tolerations: pod.Tolerations, selector: nodeselector.Labels(pod.NodeSelector).Requirements()}
	required := requiredAffinity(pod)
	if required == nil {
		return e
	}
	for i, t := range required.NodeSelectorTerms {
		e.terms = append(e.terms, conditions(t, fmt.Sprintf("%s[%d]", termsField, i)))
	}
	if e.terms == nil {
		e.terms = [][]condition{{{reason: Reason{Cause: AffinityMismatch, Field: termsField, Hint: "it has no terms"}}}}
	}
	return e
}

func conditions(t corev1.NodeSelectorTerm, path string) (cs []condition) {
	add := func(name string, i int, req *corev1.NodeSelectorRequirement, alone corev1.NodeSelectorTerm) {
		c := condition{onLabels: alone.MatchFields == nil}
		c.reason = Reason{Cause: AffinityMismatch, Field: fmt.Sprintf("%s.%s[%d]", path, name, i), Requirement: req}
		var err error
		c.selector, err = term.Compile(alone)
		if err != nil {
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

func (e explainer) explain(node *corev1.Node) Result {
	r := Result{Node: node.Name}
	hints := hinter{tolerations: e.tolerations, labels: node.Labels}
	if taint := cordon(); node.Spec.Unschedulable && !e.tolerations.Tolerates(taint) {
		r.Reasons = append(r.Reasons, Reason{Cause: Cordoned, Field: "tolerations", Taint: &taint})
	}
	for _, taint := range e.tolerations.Untolerated(node.Spec.Taints) {
		if blocks(taint.Effect) {
			r.Reasons = append(r.Reasons, Reason{Cause: UntoleratedTaint, Field: "tolerations", Taint: &taint, Hint: hints.taint(taint)})
		} else if taint.Effect == toleration.PreferNoSchedule {
			r.Discouraged = append(r.Discouraged, taint)
		}
	}
	for _, req := range e.selector {
		if !(nodeselector.Labels{req.Key: req.Values[0]}).Matches(node.Labels) {
			r.Reasons = append(r.Reasons, Reason{
				Cause: SelectorMismatch, Field: "nodeSelector[" + req.Key + "]", Requirement: req.DeepCopy(), Hint: hints.label(req),
			})
		}
	}
	r.Reasons = append(r.Reasons, e.affinityReasons(node, &hints)...)
	return r
}

func (e explainer) affinityReasons(node *corev1.Node, hints *hinter) (reasons []Reason) {
	for _, t := range e.terms {
		before := len(reasons)
		for _, c := range t {
			if c.selector != nil && c.selector.Match(node) {
				continue
			}
			reason := c.reason
			reason.Requirement = reason.Requirement.DeepCopy()
			if c.selector != nil && c.onLabels {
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
