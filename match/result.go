package match

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Result says whether one node is eligible for one pod, and why not.
type Result struct {
	Node        string         `json:"node"`
	Reasons     []Reason       `json:"reasons,omitempty"`     // every obstacle, in the scheduler's order
	Discouraged []corev1.Taint `json:"discouraged,omitempty"` // untolerated PreferNoSchedule taints
}

// Eligible reports whether the node is eligible, which it is if there are no Reasons.
func (r Result) Eligible() bool {
	return len(r.Reasons) == 0
}

// String gives the node's name and its verdict on one line. The wording may change.
func (r Result) String() string {
	var parts []string
	if r.Eligible() {
		parts = append(parts, "eligible")
	}
	for _, reason := range r.Reasons {
		parts = append(parts, reason.String())
	}
	for _, taint := range r.Discouraged {
		parts = append(parts, "discouraged by "+toleration.FormatTaint(taint))
	}

	// A node without a name gets no prefix.
	prefix := strings.TrimPrefix(r.Node+": ", ": ")
	return shell.Printable(prefix + strings.Join(parts, "; "))
}

// Cause is the kind of a [Reason].
type Cause string

// The causes, in the order in which the scheduler finds them.
const (
	Cordoned         Cause = "Cordoned"
	UntoleratedTaint Cause = "UntoleratedTaint"
	SelectorMismatch Cause = "SelectorMismatch"
	AffinityMismatch Cause = "AffinityMismatch"
	InvalidAffinity  Cause = "InvalidAffinity" // a term that the scheduler cannot parse
)

// Reason is one thing that keeps a pod off a node.
//
// The terms of a node affinity are alternatives, so it is enough to fix the reasons of any
// one term. Field says which term a reason belongs to.
type Reason struct {
	Cause Cause `json:"cause"`
	// Field is the part of the PodSpec that is at fault, such as "tolerations"
	// or "nodeSelector[pool]".
	Field string `json:"field"`
	// Taint is set for Cordoned and UntoleratedTaint.
	Taint *corev1.Taint `json:"taint,omitempty"`
	// Requirement is set for the other causes, unless a whole term is empty.
	Requirement *corev1.NodeSelectorRequirement `json:"requirement,omitempty"`
	// Hint describes the near miss, if there is one.
	Hint string `json:"hint,omitempty"`
}

// String describes the obstacle and its hint. The wording may change.
func (r Reason) String() string {
	text := r.obstacle()
	if r.Hint != "" {
		text += " (" + r.Hint + ")"
	}
	return shell.Printable(text)
}

// obstacle describes r without its hint. A caller may have built r, so any field may be missing.
func (r Reason) obstacle() string {
	if r.Cause == Cordoned {
		return "cordoned"
	}
	if r.Taint != nil {
		return "untolerated taint " + toleration.FormatTaint(*r.Taint)
	}

	req := r.Requirement
	if req == nil {
		if r.Cause == AffinityMismatch {
			return "node affinity selects nothing"
		}
		return string(r.Cause)
	}

	switch r.Cause {
	case SelectorMismatch:
		return "nodeSelector needs " + req.Key + "=" + strings.Join(req.Values, ",")
	case InvalidAffinity:
		return "node affinity is invalid: " + nodeselector.Requirements{*req}.String()
	default:
		return "node affinity needs " + nodeselector.Requirements{*req}.String()
	}
}
