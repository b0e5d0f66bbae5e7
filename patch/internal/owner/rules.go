package owner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// label is one key of a node selector.
type label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func labelsOf(l nodeselector.Labels) (labels []label) {
	for _, key := range slices.Sorted(maps.Keys(l)) {
		labels = append(labels, label{key, l[key]})
	}
	return labels
}

func selectorOf(labels []label) nodeselector.Labels {
	selector := nodeselector.Labels{}
	for _, l := range labels {
		selector[l.Key] = l.Value
	}
	return selector
}

var labelRules = rules[label]{
	identity:  func(l label) string { return l.Key },
	sameValue: func(a, b label) bool { return a == b },
	overwrite: func(_, by label) label { return by },
	describe:  func(l label) string { return "the node selector " + l.Key + "=" + l.Value },
}

var tolerationRules = rules[corev1.Toleration]{
	identity: func(t corev1.Toleration) string {
		return strings.Join([]string{t.Key, string(toleration.From(t).Operator), t.Value, string(t.Effect)}, "\x00")
	},
	sameValue: func(a, b corev1.Toleration) bool { return toleration.From(a) == toleration.From(b) },
	overwrite: func(t, by corev1.Toleration) corev1.Toleration {
		t.TolerationSeconds = by.TolerationSeconds // the user's spelling stays
		return t
	},
	describe: func(t corev1.Toleration) string { return "the toleration " + toleration.From(t).String() },
}

var preferredRules = rules[corev1.PreferredSchedulingTerm]{
	identity:  func(t corev1.PreferredSchedulingTerm) string { return term.Key(t.Preference) },
	sameValue: func(a, b corev1.PreferredSchedulingTerm) bool { return a.Weight == b.Weight },
	overwrite: func(t, by corev1.PreferredSchedulingTerm) corev1.PreferredSchedulingTerm {
		t.Weight = by.Weight
		return t
	},
	describe: func(t corev1.PreferredSchedulingTerm) string {
		return fmt.Sprintf("the weight %d for %s", t.Weight, describeTerm(t.Preference))
	},
}

var taintRules = rules[corev1.Taint]{
	identity:  func(t corev1.Taint) string { return t.Key + ":" + string(t.Effect) },
	sameValue: func(a, b corev1.Taint) bool { return a.Value == b.Value },
	overwrite: func(_, by corev1.Taint) corev1.Taint { return by },
	describe:  func(t corev1.Taint) string { return "the taint " + toleration.FormatTaint(t) },
}

func describeTerm(t corev1.NodeSelectorTerm) string {
	return nodeselector.Requirements(slices.Concat(t.MatchExpressions, t.MatchFields)).String()
}
