package toleration

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Taints is a node's taints. A taint's identity is its key and its effect, so
// one key may be there with several effects, but never with two values for one.
type Taints []corev1.Taint

// taintID is what no two taints of a node share.
type taintID struct {
	key    string
	effect Effect
}

func idOf(t corev1.Taint) taintID {
	return taintID{key: t.Key, effect: t.Effect}
}

// taintSet is a set of taints by their identity.
type taintSet map[taintID]bool

// names reports whether the set has a taint's key, with its effect or with an empty one.
func (s taintSet) names(t corev1.Taint) bool {
	return s[idOf(t)] || s[taintID{key: t.Key}]
}

// Clone returns a copy of ts that shares no memory, or nil if ts is empty.
func (ts Taints) Clone() Taints {
	var clone Taints
	for _, t := range ts {
		clone = append(clone, *t.DeepCopy())
	}

	return clone
}

// Has reports whether some taint has t's key and effect, whatever its value. An
// empty effect is any.
func (ts Taints) Has(t corev1.Taint) bool {
	return slices.ContainsFunc(ts, func(have corev1.Taint) bool {
		return have.Key == t.Key && (t.Effect == "" || have.Effect == t.Effect)
	})
}

// Merge returns ts followed by the taints of us that it lacks. One with another
// value is overwritten where it stands, and an unchanged one keeps its TimeAdded.
func (ts Taints) Merge(us Taints) Taints {
	merged := ts.Clone()
	first := make(map[taintID]int, len(merged))
	for i, t := range slices.Backward(merged) {
		first[idOf(t)] = i
	}

	for _, u := range us {
		i, found := first[idOf(u)]
		switch {
		case !found:
			first[idOf(u)] = len(merged)
			merged = append(merged, *u.DeepCopy())
		case merged[i].Value != u.Value:
			merged[i] = *u.DeepCopy()
		}
	}

	return merged
}

// Without returns ts less the taints that have the key and effect of one of us,
// whatever their values. An empty effect is any.
func (ts Taints) Without(us Taints) Taints {
	drop := make(taintSet, len(us))
	for _, u := range us {
		drop[idOf(u)] = true
	}

	var kept Taints
	for _, t := range ts {
		if !drop.names(t) {
			kept = append(kept, *t.DeepCopy())
		}
	}

	return kept
}

// Equal reports whether the lists have the same taints, order and TimeAdded aside.
func (ts Taints) Equal(us Taints) bool {
	return maps.Equal(ts.withoutTimes(), us.withoutTimes())
}

func (ts Taints) withoutTimes() map[corev1.Taint]bool {
	set := make(map[corev1.Taint]bool, len(ts))
	for _, t := range ts {
		t.TimeAdded = nil
		set[t] = true
	}

	return set
}

// String prints the taints in order, less their times, so that [ParseTaints]
// reads them back.
func (ts Taints) String() string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		texts[i] = FormatTaint(t)
	}

	return strings.Join(texts, ",")
}
