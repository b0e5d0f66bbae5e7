package taintmatch

import (
	"math"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
)

// NoMatch is the position of no entry. It is greater than any other, so that
// the min of several positions is the first match.
const NoMatch = math.MaxInt

// Index finds the first entry of a list that tolerates a taint, in logarithmic
// time. It is filled from the last entry to the first, so an earlier entry
// overwrites the later ones that it hides.
//
// Entries with Exists and Equal are looked up in maps. Those with Gt or Lt are
// kept in stacks. The list "a>7, a>9, a>3" gives this stack, from the bottom:
//
//	a>3 (entry 2), a>7 (entry 0)
//
// "a>9" is gone, since "a>7" comes before it and matches all that it does. What
// remains gets both tighter and earlier towards the top. So the first match is
// the highest bound that admits the value: entry 2 for a=5, and entry 0 for a=10.
type Index struct {
	list   []corev1.Toleration
	exists map[scope]int
	equal  map[corev1.Taint]int
	bounds map[boundScope][]bound
}

// scope is the key and the effect of an entry. Either may be empty, for "any".
type scope struct {
	key    string
	effect corev1.TaintEffect
}

// boundScope is what the bounds of one stack have in common.
type boundScope struct {
	scope
	operator corev1.TolerationOperator
}

// bound is an entry with Gt or Lt.
type bound struct {
	limit    int64
	position int
}

// EmptyIndex returns an index that has none of the list's entries yet. [Index.Prepend] adds them.
func EmptyIndex(list []corev1.Toleration) *Index {
	return &Index{
		list:   list,
		exists: map[scope]int{},
		equal:  map[corev1.Taint]int{},
		bounds: map[boundScope][]bound{},
	}
}

// NewIndex returns an index of the whole list.
func NewIndex(list []corev1.Toleration) *Index {
	index := EmptyIndex(list)
	for i := len(list) - 1; i >= 0; i-- {
		index.Prepend(i)
	}

	return index
}

// Prepend adds entry i of the list, which must come before all that are in the
// index. An entry that can match nothing is left out.
func (x *Index) Prepend(i int) {
	t := &x.list[i]

	switch t.Operator {
	case corev1.TolerationOpExists:
		x.exists[scope{key: t.Key, effect: t.Effect}] = i
	case corev1.TolerationOpEqual, "":
		x.equal[corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}] = i
	case wellknown.Gt, wellknown.Lt:
		if limit, ok := Integer(t.Value); ok {
			where := boundScope{scope: scope{key: t.Key, effect: t.Effect}, operator: t.Operator}
			x.pushBound(where, bound{limit: limit, position: i})
		}
	}
}

// pushBound puts a bound on its stack, in place of those that are at least as tight.
func (x *Index) pushBound(where boundScope, earlier bound) {
	stack := x.bounds[where]
	for len(stack) > 0 && !isBeyond(earlier.limit, where.operator, stack[len(stack)-1].limit) {
		stack = stack[:len(stack)-1]
	}

	x.bounds[where] = append(stack, earlier)
}

// Find returns the position of the first entry that tolerates the taint, or NoMatch.
func (x *Index) Find(taint corev1.Taint) int {
	number, isNumber := Integer(taint.Value)
	scopes := [...]scope{
		{key: taint.Key, effect: taint.Effect},
		{key: taint.Key},
		{effect: taint.Effect},
		{},
	}

	first := NoMatch
	for _, s := range scopes {
		if i, ok := x.exists[s]; ok {
			first = min(first, i)
		}
		if i, ok := x.equal[corev1.Taint{Key: s.key, Value: taint.Value, Effect: s.effect}]; ok {
			first = min(first, i)
		}
		if isNumber {
			first = min(first, x.findBound(s, wellknown.Gt, number), x.findBound(s, wellknown.Lt, number))
		}
	}

	return first
}

// findBound returns the position of the first bound of one stack that admits a value, or NoMatch.
func (x *Index) findBound(s scope, operator corev1.TolerationOperator, value int64) int {
	stack := x.bounds[boundScope{scope: s, operator: operator}]
	admitting := sort.Search(len(stack), func(i int) bool {
		return !isBeyond(value, operator, stack[i].limit)
	})
	if admitting == 0 {
		return NoMatch
	}

	return stack[admitting-1].position
}
