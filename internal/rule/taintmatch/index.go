package taintmatch

import (
	"math"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// NoMatch is the index of no entry. It is greater than any other.
const NoMatch = math.MaxInt

// Index finds the first entry of a list that tolerates a taint, in
// logarithmic time. It is filled from the last entry to the first.
type Index struct {
	list   []corev1.Toleration
	exists map[scope]int
	equal  map[corev1.Taint]int
	// Each bound is tighter than the one before it: a looser, earlier entry
	// hides a later one, which is then dropped.
	bounds map[boundScope][]bound
}

type scope struct {
	key    string
	effect corev1.TaintEffect
}

type boundScope struct {
	scope
	operator corev1.TolerationOperator
}

type bound struct {
	n     int64
	index int
}

func (b bound) admits(op corev1.TolerationOperator, n int64) bool {
	return op == gt && n > b.n || op == lt && n < b.n
}

// EmptyIndex returns an index of none of the entries of l.
func EmptyIndex(l []corev1.Toleration) *Index {
	return &Index{list: l, exists: map[scope]int{}, equal: map[corev1.Taint]int{}, bounds: map[boundScope][]bound{}}
}

// NewIndex returns an index of l.
func NewIndex(l []corev1.Toleration) *Index {
	f := EmptyIndex(l)
	for i := len(l) - 1; i >= 0; i-- {
		f.Prepend(i)
	}
	return f
}

// Prepend adds entry i, which must come before all that are in the index.
func (f *Index) Prepend(i int) {
	switch t := &f.list[i]; t.Operator {
	case corev1.TolerationOpExists:
		f.exists[scope{t.Key, t.Effect}] = i
	case corev1.TolerationOpEqual, "":
		f.equal[corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}] = i
	case gt, lt:
		if n, ok := Integer(t.Value); ok {
			s := boundScope{scope{t.Key, t.Effect}, t.Operator}
			stack := f.bounds[s]
			for len(stack) > 0 && !stack[len(stack)-1].admits(t.Operator, n) {
				stack = stack[:len(stack)-1]
			}
			f.bounds[s] = append(stack, bound{n, i})
		}
	}
}

// Find returns the index of the first entry that tolerates taint, or NoMatch.
func (f *Index) Find(taint corev1.Taint) int {
	first := NoMatch
	n, numeric := Integer(taint.Value)
	for _, s := range [...]scope{{taint.Key, taint.Effect}, {taint.Key, ""}, {"", taint.Effect}, {}} {
		if i, ok := f.exists[s]; ok {
			first = min(first, i)
		}
		if i, ok := f.equal[corev1.Taint{Key: s.key, Value: taint.Value, Effect: s.effect}]; ok {
			first = min(first, i)
		}
		if !numeric {
			continue
		}
		for _, op := range [...]corev1.TolerationOperator{gt, lt} {
			stack := f.bounds[boundScope{s, op}]
			if k := sort.Search(len(stack), func(k int) bool { return !stack[k].admits(op, n) }); k > 0 {
				first = min(first, stack[k-1].index)
			}
		}
	}
	return first
}
