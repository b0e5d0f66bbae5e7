package toleration

import (
	"math"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

const noMatch = math.MaxInt

// firstMatch finds the first entry of a list that tolerates a taint, in
// logarithmic time. It is filled from the last entry to the first.
type firstMatch struct {
	list   List
	exists map[scope]int
	equal  map[corev1.Taint]int
	// Each bound is tighter than the one before it: a looser, earlier entry
	// hides a later one, which is then dropped.
	bounds map[boundScope][]bound
}

type scope struct {
	key    string
	effect Effect
}

type boundScope struct {
	scope
	operator Operator
}

type bound struct {
	n     int64
	index int
}

func (b bound) admits(op Operator, n int64) bool { return op == Gt && n > b.n || op == Lt && n < b.n }

func emptyFirstMatch(l List) *firstMatch {
	return &firstMatch{list: l, exists: map[scope]int{}, equal: map[corev1.Taint]int{}, bounds: map[boundScope][]bound{}}
}

func newFirstMatch(l List) *firstMatch {
	f := emptyFirstMatch(l)
	for i := len(l) - 1; i >= 0; i-- {
		f.prepend(i)
	}
	return f
}

func (f *firstMatch) prepend(i int) {
	switch t := From(f.list[i]); t.Operator {
	case Exists:
		f.exists[scope{t.Key, t.Effect}] = i
	case Equal:
		f.equal[corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}] = i
	case Gt, Lt:
		if n, ok := integer(t.Value); ok {
			s := boundScope{scope{t.Key, t.Effect}, t.Operator}
			stack := f.bounds[s]
			for len(stack) > 0 && !stack[len(stack)-1].admits(t.Operator, n) {
				stack = stack[:len(stack)-1]
			}
			f.bounds[s] = append(stack, bound{n, i})
		}
	}
}

// find returns the index of the first entry that tolerates taint, or noMatch.
func (f *firstMatch) find(taint corev1.Taint) int {
	first := noMatch
	n, numeric := integer(taint.Value)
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
		for _, op := range [...]Operator{Gt, Lt} {
			stack := f.bounds[boundScope{s, op}]
			if k := sort.Search(len(stack), func(k int) bool { return !stack[k].admits(op, n) }); k > 0 {
				first = min(first, stack[k-1].index)
			}
		}
	}
	return first
}

// outcome is all that a list decides about one taint.
type outcome struct {
	tolerated bool
	seconds   Seconds
}

// outcome returns what entry i, or noMatch, decides about a taint that it matches.
func (l List) outcome(i int, taint corev1.Taint) outcome {
	switch {
	case i == noMatch:
		return outcome{}
	case taint.Effect != NoExecute:
		return outcome{tolerated: true}
	}
	return outcome{true, From(l[i]).Seconds.effective()}
}

func (f *firstMatch) outcome(taint corev1.Taint) outcome {
	return f.list.outcome(f.find(taint), taint)
}
