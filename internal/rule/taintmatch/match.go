// Package taintmatch is the rule by which a toleration matches a taint, for one
// pair and for long lists.
package taintmatch

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/lex"
)

// The API has these constants only from v0.35.
const (
	gt corev1.TolerationOperator = "Gt"
	lt corev1.TolerationOperator = "Lt"
)

// Matches reports whether t tolerates the taint.
func Matches(t *corev1.Toleration, taint *corev1.Taint) bool {
	if t.Key != "" && t.Key != taint.Key || t.Effect != "" && t.Effect != taint.Effect {
		return false
	}
	switch t.Operator {
	case corev1.TolerationOpExists:
		return true
	case corev1.TolerationOpEqual, "":
		return t.Value == taint.Value
	case gt, lt:
		bound, boundOK := Integer(t.Value)
		n, ok := Integer(taint.Value)
		return boundOK && ok && (t.Operator == gt && n > bound || t.Operator == lt && n < bound)
	}
	return false
}

// Integer reads what Gt and Lt accept: an int64 with no "+" and no leading zero.
func Integer(s string) (int64, bool) {
	if !IsCanonical(s) {
		return 0, false
	}
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil
}

// IsCanonical reports whether s is an integer of any size, written as Gt and Lt need it.
func IsCanonical(s string) bool {
	if s == "0" {
		return true
	}
	if s != "" && s[0] == '-' {
		s = s[1:]
	}
	return lex.IsDigits(s) && s[0] != '0'
}

// Finder finds the first entry of a list that tolerates a taint.
type Finder struct {
	list  []corev1.Toleration
	index *Index // nil where trying each entry is quicker
}

// NewFinder returns a finder for about that many taints. It allocates only if
// both the entries and the taints are many.
func NewFinder(l []corev1.Toleration, taints int) Finder {
	const few = 32
	if len(l) <= few || taints <= few {
		return Finder{list: l}
	}
	return Finder{index: NewIndex(l)}
}

// Find returns the index of the entry, or NoMatch.
func (f Finder) Find(taint *corev1.Taint) int {
	if f.index != nil {
		return f.index.Find(*taint)
	}
	for i := range f.list {
		if Matches(&f.list[i], taint) {
			return i
		}
	}
	return NoMatch
}
