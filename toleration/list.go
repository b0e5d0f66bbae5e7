package toleration

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
)

// List is a list of tolerations, as a PodSpec stores them.
//
// Its methods never reorder entries, and change nothing in an entry but its seconds. Even
// filling in an omitted operator would restart a workload's pods, and the API server
// forbids it on a live Pod.
type List []corev1.Toleration

// ListOf returns a list of the given tolerations.
func ListOf(ts ...Toleration) List {
	var l List
	for _, t := range ts {
		l = append(l, t.Core())
	}

	return l
}

// Clone returns a copy of l that shares no memory, or nil if l is empty.
func (l List) Clone() List {
	return l.keep(func(int) bool { return true })
}

// All yields each entry with its index, converted by [From].
func (l List) All() iter.Seq2[int, Toleration] {
	return func(yield func(int, Toleration) bool) {
		for i := range l {
			if !yield(i, From(l[i])) {
				return
			}
		}
	}
}

// Tolerates reports whether some entry matches the taint.
func (l List) Tolerates(taint corev1.Taint) bool {
	return taintmatch.NewFinder(l, 1).Find(&taint) != taintmatch.NoMatch
}

// Match returns the first entry that tolerates the taint, and reports whether there
// is one. That entry alone decides when a NoExecute taint evicts the pod.
func (l List) Match(t corev1.Taint) (Toleration, bool) {
	first := taintmatch.NewFinder(l, 1).Find(&t)
	if first == taintmatch.NoMatch {
		return Toleration{}, false
	}

	return From(l[first]), true
}

// Untolerated returns the taints, of any effect, that no entry matches.
func (l List) Untolerated(taints []corev1.Taint) []corev1.Taint {
	finder := taintmatch.NewFinder(l, len(taints))

	var untolerated []corev1.Taint
	for _, taint := range taints {
		if finder.Find(&taint) == taintmatch.NoMatch {
			untolerated = append(untolerated, *taint.DeepCopy())
		}
	}

	return untolerated
}

// Contains reports whether l has an entry that equals t, ignoring the seconds.
func (l List) Contains(t Toleration) bool {
	return slices.ContainsFunc(l, func(stored corev1.Toleration) bool {
		return From(stored).identity() == t.identity()
	})
}

// Covers reports whether a single entry of l tolerates every taint that t does, for at
// least as long. Use it to check t against an allow-list.
func (l List) Covers(t Toleration) bool {
	return slices.ContainsFunc(l, func(stored corev1.Toleration) bool {
		return From(stored).Covers(t)
	})
}

// Equal reports whether the lists have the same entries in the same order. An
// omitted operator counts as Equal, and a nil list as empty.
func (l List) Equal(m List) bool {
	return slices.EqualFunc(l, m, func(a, b corev1.Toleration) bool {
		return From(a) == From(b)
	})
}

// Without returns l without the entries that equal an entry of m, ignoring the seconds. It
// keeps an entry that m merely covers, so removing "gpu" keeps "gpu=a100".
func (l List) Without(m List) List {
	drop := make(map[Toleration]bool, len(m))
	for _, t := range m.All() {
		drop[t.identity()] = true
	}

	return l.keep(func(i int) bool {
		return !drop[From(l[i]).identity()]
	})
}

// Effective returns l without the entries that never match in a cluster with the features
// f. Those are entries with an unknown operator, and Gt and Lt entries that lack their
// feature gate or an integer value.
func (l List) Effective(f Features) List {
	return l.keep(func(i int) bool {
		switch l[i].Operator {
		case "", Equal, Exists:
			return true
		case Gt, Lt:
			_, isInteger := taintmatch.Integer(l[i].Value)
			return isInteger && f.ComparisonOperators
		default:
			return false
		}
	})
}

// keep returns copies of the chosen entries, or nil if there are none.
func (l List) keep(isChosen func(i int) bool) List {
	var kept List
	for i := range l {
		if isChosen(i) {
			kept = append(kept, *l[i].DeepCopy())
		}
	}

	return kept
}
