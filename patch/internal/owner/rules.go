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

// rules say what the entries of one sort of list mean. An entry has an identity, which is what owners claim, and a
// value, which is what they can disagree about.
type rules[E entry] struct {
	identity func(E) string

	// sameValue compares two entries that have one identity.
	sameValue func(a, b E) bool

	// overwrite returns e with the value of another entry.
	overwrite func(e, by E) E

	// describe names an entry in a message.
	describe func(E) string
}

// check refuses a claim whose "had" has another identity than its "want". No owner writes that, and releasing it would
// put a stranger's value into the user's entry.
func (r rules[E]) check(claims []claim[E]) error {
	for _, c := range claims {
		if c.Had != nil && r.identity(*c.Had) != r.identity(c.Want) {
			return fmt.Errorf("%s cannot have replaced %s", r.describe(c.Want), r.describe(*c.Had))
		}
	}
	return nil
}

// holdsAny reports whether a list has an entry that one of the claims wants.
func (r rules[E]) holdsAny(list []E, claims []claim[E]) bool {
	wants := map[string]E{}
	for _, c := range claims {
		wants[r.identity(c.Want)] = c.Want
	}

	return slices.ContainsFunc(list, func(e E) bool {
		want, isClaimed := wants[r.identity(e)]
		return isClaimed && r.sameValue(e, want)
	})
}

// A toleration's value is its seconds, and all else is its identity.
var tolerationRules = rules[corev1.Toleration]{
	identity: func(t corev1.Toleration) string {
		operator := toleration.From(t).Operator // an omitted one is Equal
		return strings.Join([]string{t.Key, string(operator), t.Value, string(t.Effect)}, "\x00")
	},
	sameValue: func(a, b corev1.Toleration) bool { return toleration.From(a) == toleration.From(b) },
	overwrite: func(t, by corev1.Toleration) corev1.Toleration {
		t.TolerationSeconds = by.TolerationSeconds // the user's spelling of the operator stays
		return t
	},
	describe: func(t corev1.Toleration) string { return "the toleration " + toleration.From(t).String() },
}

// A label's identity is its key.
var labelRules = rules[label]{
	identity:  func(l label) string { return l.Key },
	sameValue: func(a, b label) bool { return a == b },
	overwrite: func(_, by label) label { return by },
	describe:  func(l label) string { return "the node selector " + l.Key + "=" + l.Value },
}

// A preferred term's identity is its set of requirements, and its value is its weight.
var preferredRules = rules[corev1.PreferredSchedulingTerm]{
	identity:  func(t corev1.PreferredSchedulingTerm) string { return term.Key(t.Preference) },
	sameValue: func(a, b corev1.PreferredSchedulingTerm) bool { return a.Weight == b.Weight },
	overwrite: func(t, by corev1.PreferredSchedulingTerm) corev1.PreferredSchedulingTerm {
		t.Weight = by.Weight // the user's order of the requirements stays
		return t
	},
	describe: func(t corev1.PreferredSchedulingTerm) string {
		requirements := slices.Concat(t.Preference.MatchExpressions, t.Preference.MatchFields)
		return fmt.Sprintf("the weight %d for %s", t.Weight, nodeselector.Requirements(requirements).String())
	},
}

// A taint's identity is its key and effect, since the API server lets a Node have only one taint with both.
var taintRules = rules[corev1.Taint]{
	identity:  func(t corev1.Taint) string { return t.Key + ":" + string(t.Effect) },
	sameValue: func(a, b corev1.Taint) bool { return a.Value == b.Value },
	overwrite: func(_, by corev1.Taint) corev1.Taint { return by },
	describe:  func(t corev1.Taint) string { return "the taint " + toleration.FormatTaint(t) },
}

// label is one key of a node selector. It is stored in records.
type label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// labelsOf returns a selector as a list. It is sorted, so that one want always gives the same record.
func labelsOf(selector nodeselector.Labels) []label {
	var labels []label
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		labels = append(labels, label{Key: key, Value: selector[key]})
	}
	return labels
}

// selectorOf returns a new map, which is never nil.
func selectorOf(labels []label) nodeselector.Labels {
	selector := nodeselector.Labels{}
	for _, l := range labels {
		selector[l.Key] = l.Value
	}
	return selector
}
