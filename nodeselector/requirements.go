package nodeselector

import (
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// Requirements are conditions on a node's labels, all of which must hold: the
// matchExpressions of one term. With none, every node is selected.
type Requirements []corev1.NodeSelectorRequirement

// Matches reports whether a node with these labels is selected. An invalid
// requirement selects nothing, as for the scheduler.
func (r Requirements) Matches(node map[string]string) bool {
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: node}}
	for i := range r {
		if s, err := term.Compile(corev1.NodeSelectorTerm{MatchExpressions: r[i : i+1]}); err != nil || !s.Match(n) {
			return false
		}
	}
	return true
}

// Satisfiable reports whether some node could be selected.
func (r Requirements) Satisfiable() bool {
	if !term.Parses(corev1.NodeSelectorTerm{MatchExpressions: r}) {
		return false
	}
	byKey := map[string]Requirements{}
	for _, req := range r {
		byKey[req.Key] = append(byKey[req.Key], req)
	}
	for _, reqs := range byKey {
		if !reqs.oneKeySatisfiable() {
			return false
		}
	}
	return true
}

func (r Requirements) oneKeySatisfiable() bool {
	var present, absent, numeric bool
	var lists int
	listed := map[string]int{}
	excluded := map[string]bool{}
	// A label's value has no sign, so a number in it is never negative.
	above := int64(-1)
	atMost := int64(math.MaxInt64)
	for _, req := range r {
		present = present || req.Operator != corev1.NodeSelectorOpNotIn && req.Operator != corev1.NodeSelectorOpDoesNotExist
		absent = absent || req.Operator == corev1.NodeSelectorOpDoesNotExist
		for _, v := range req.Values {
			switch n, _ := strconv.ParseInt(v, 10, 64); req.Operator {
			case corev1.NodeSelectorOpIn:
				if listed[v] == lists {
					listed[v]++
				}
			case corev1.NodeSelectorOpNotIn:
				excluded[v] = true
			case corev1.NodeSelectorOpGt:
				numeric = true
				above = max(above, n)
			case corev1.NodeSelectorOpLt:
				numeric = true
				atMost = min(atMost, n-1)
			}
		}
		if req.Operator == corev1.NodeSelectorOpIn {
			lists++
		}
	}
	if lists == 0 || absent {
		// NotIn cannot use up a range, since 5 may be spelt 05.
		return (!present || !absent) && above < atMost
	}
	for v, count := range listed {
		n, err := strconv.ParseInt(v, 10, 64)
		if count == lists && !excluded[v] && (!numeric || err == nil && above < n && n <= atMost) {
			return true
		}
	}
	return false
}

// Split returns what a nodeSelector can say of r, and the rest. Together they
// select what r does.
func (r Requirements) Split() (Labels, Requirements) {
	labels := Labels{}
	var rest Requirements
	for _, req := range r {
		if req.Operator != corev1.NodeSelectorOpIn || len(req.Values) != 1 || labels.add(req.Key, req.Values[0]) != nil {
			rest = append(rest, *req.DeepCopy())
		}
	}
	return labels, rest
}

// Affinity returns r as a required node affinity. It is nil if r is empty,
// since an empty term would select nothing.
func (r Requirements) Affinity() *corev1.NodeAffinity {
	if len(r) == 0 {
		return nil
	}
	required := corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: r}}}
	return &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required.DeepCopy()}
}

// String prints r in order, in the syntax of [ParseRequirements].
func (r Requirements) String() string {
	texts := make([]string, len(r))
	for i, req := range r {
		values := strings.Join(slices.Compact(slices.Sorted(slices.Values(req.Values))), ",")
		switch req.Operator {
		case corev1.NodeSelectorOpExists:
			texts[i] = req.Key
		case corev1.NodeSelectorOpDoesNotExist:
			texts[i] = "!" + req.Key
		case corev1.NodeSelectorOpGt:
			texts[i] = req.Key + ">" + values
		case corev1.NodeSelectorOpLt:
			texts[i] = req.Key + "<" + values
		default:
			texts[i] = req.Key + " " + strings.ToLower(string(req.Operator)) + " (" + values + ")"
		}
	}
	return strings.Join(texts, ",")
}
