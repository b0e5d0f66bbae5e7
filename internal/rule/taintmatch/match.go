// Package taintmatch is the rule by which a toleration matches a taint.
//
// [Matches] judges one pair. An [Index] finds the first entry of a long list
// that matches, and a [Finder] chooses between a loop and an index. The first
// entry is what counts, because it alone sets the time of an eviction.
package taintmatch

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
)

// Matches reports whether t tolerates the taint. An empty key or effect matches
// any, but an empty value does not. An unknown operator matches nothing.
func Matches(t *corev1.Toleration, taint *corev1.Taint) bool {
	if t.Key != "" && t.Key != taint.Key {
		return false
	}
	if t.Effect != "" && t.Effect != taint.Effect {
		return false
	}

	switch t.Operator {
	case corev1.TolerationOpExists:
		return true
	case corev1.TolerationOpEqual, "":
		return t.Value == taint.Value
	case wellknown.Gt, wellknown.Lt:
		limit, hasLimit := Integer(t.Value)
		value, hasValue := Integer(taint.Value)
		return hasLimit && hasValue && isBeyond(value, t.Operator, limit)
	default:
		return false
	}
}

// isBeyond reports whether value is greater than limit for Gt, or less for Lt.
func isBeyond(value int64, operator corev1.TolerationOperator, limit int64) bool {
	if operator == wellknown.Gt {
		return value > limit
	}

	return value < limit
}

// Integer reads what Gt and Lt accept: an int64 with no "+" and no leading zero.
// So they never match the taint value 010, though node affinity reads such a label as ten.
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

	digits := strings.TrimPrefix(s, "-")

	return lex.IsDigits(digits) && digits[0] != '0'
}

// Finder finds the first entry of a list that tolerates a taint.
type Finder struct {
	list  []corev1.Toleration
	index *Index // nil where trying each entry is quicker
}

// NewFinder returns a finder that will be asked about roughly that many taints.
// It allocates only if both the entries and the taints are many.
func NewFinder(list []corev1.Toleration, taints int) Finder {
	const few = 32
	if len(list) <= few || taints <= few {
		return Finder{list: list}
	}

	return Finder{index: NewIndex(list)}
}

// Find returns the position of the first entry that tolerates the taint, or NoMatch.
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
