package toleration

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Taints is the list of a node's taints. A taint is identified by its key and its effect.
// A node may have one key with several effects, but only one value for each key and
// effect.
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
	return ts.keep(func(corev1.Taint) bool { return true })
}

// keep returns copies of the chosen taints, or nil if there are none.
func (ts Taints) keep(isChosen func(corev1.Taint) bool) Taints {
	var kept Taints
	for _, t := range ts {
		if isChosen(t) {
			kept = append(kept, *t.DeepCopy())
		}
	}

	return kept
}

// Has reports whether some taint has t's key and effect, whatever its value. If t's effect
// is empty, any effect matches.
func (ts Taints) Has(t corev1.Taint) bool {
	return ts.index(t) >= 0
}

// Find returns a copy of the first taint that has t's key and effect, whatever its value,
// and reports whether there is one. If t's effect is empty, any effect matches.
func (ts Taints) Find(t corev1.Taint) (corev1.Taint, bool) {
	i := ts.index(t)
	if i < 0 {
		return corev1.Taint{}, false
	}

	return *ts[i].DeepCopy(), true
}

func (ts Taints) index(t corev1.Taint) int {
	return slices.IndexFunc(ts, func(have corev1.Taint) bool {
		return have.Key == t.Key && (t.Effect == "" || have.Effect == t.Effect)
	})
}

// WithEffect returns the taints that have one of the effects, in order.
// If there are none, or no effect is given, it returns nil.
func (ts Taints) WithEffect(es ...Effect) Taints {
	return ts.keep(func(t corev1.Taint) bool { return slices.Contains(es, t.Effect) })
}

// Merge returns ts followed by the taints of us that ts lacks. A taint with the same key
// and effect but a different value is overwritten in place. An unchanged taint keeps its
// TimeAdded.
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

// Without returns ts without the taints that have the key and effect of a taint in us,
// whatever their values. A taint in us with an empty effect removes its key under every
// effect.
func (ts Taints) Without(us Taints) Taints {
	drop := make(taintSet, len(us))
	for _, u := range us {
		drop[idOf(u)] = true
	}

	return ts.keep(func(t corev1.Taint) bool { return !drop.names(t) })
}

// Diff returns the changes that turn ts into us, so that ts.Without(remove).Merge(add)
// equals us according to [Taints.Equal]. Both results are nil if the lists are already
// equal. A taint whose value changes is only in add, because Merge overwrites it in place.
//
// The list ts may be invalid. But if us has two values for one key and effect, which no
// node can have, Merge cannot produce us.
func (ts Taints) Diff(us Taints) (add, remove Taints) {
	wanted := us.withoutTimes()
	hasCopies := ts.countIDs()
	wantsCopies := us.countIDs()

	remove = ts.keep(func(t corev1.Taint) bool {
		// Merge overwrites only the first of several.
		isOverwritten := wantsCopies[idOf(t)] > 0 && hasCopies[idOf(t)] == 1
		return !wanted[withoutTime(t)] && !isOverwritten
	})

	// A removal goes by key and effect, so in an invalid list it may take a wanted taint along.
	left := ts.Without(remove).withoutTimes()
	add = us.keep(func(u corev1.Taint) bool { return !left[withoutTime(u)] })

	return add, remove
}

func (ts Taints) countIDs() map[taintID]int {
	counts := make(map[taintID]int, len(ts))
	for _, t := range ts {
		counts[idOf(t)]++
	}

	return counts
}

// Stamp returns a copy of ts in which TimeAdded is set to now on each NoExecute taint that
// had no time. A zero time counts as no time, because it is stored as null.
func (ts Taints) Stamp(now time.Time) Taints {
	stamped := ts.Clone()
	for i, t := range stamped {
		if t.Effect == NoExecute && t.TimeAdded.IsZero() {
			stamped[i].TimeAdded = &metav1.Time{Time: now}
		}
	}

	return stamped
}

// Equal reports whether the lists have the same taints, ignoring their order and their
// TimeAdded.
func (ts Taints) Equal(us Taints) bool {
	return maps.Equal(ts.withoutTimes(), us.withoutTimes())
}

func (ts Taints) withoutTimes() map[corev1.Taint]bool {
	set := make(map[corev1.Taint]bool, len(ts))
	for _, t := range ts {
		set[withoutTime(t)] = true
	}

	return set
}

func withoutTime(t corev1.Taint) corev1.Taint {
	t.TimeAdded = nil
	return t
}

// String prints the taints in order, without their times, so that [ParseTaints] reads them
// back.
func (ts Taints) String() string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		texts[i] = FormatTaint(t)
	}

	return strings.Join(texts, ",")
}
