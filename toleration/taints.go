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

func idOf(t corev1.Taint) taintID { return taintID{t.Key, t.Effect} }

// Clone returns a copy of ts that shares no memory, or nil if ts is empty.
func (ts Taints) Clone() Taints {
	var out Taints
	for _, t := range ts {
		out = append(out, *t.DeepCopy())
	}

	return out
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
	out := ts.Clone()
	places := make(map[taintID]int, len(out))
	for i, t := range slices.Backward(out) {
		places[idOf(t)] = i
	}
	for _, u := range us {
		switch i, found := places[idOf(u)]; {
		case !found:
			places[idOf(u)] = len(out)
			out = append(out, *u.DeepCopy())
		case out[i].Value != u.Value:
			out[i] = *u.DeepCopy()
		}
	}
	return out
}

// Without returns ts less the taints that have the key and effect of one of us,
// whatever their values. An empty effect is any.
func (ts Taints) Without(us Taints) Taints {
	drop := make(map[taintID]bool, len(us))
	for _, u := range us {
		drop[idOf(u)] = true
	}
	var out Taints
	for _, t := range ts {
		if !drop[idOf(t)] && !drop[taintID{key: t.Key}] {
			out = append(out, *t.DeepCopy())
		}
	}
	return out
}

// Equal reports whether the lists have the same taints, order and TimeAdded aside.
func (ts Taints) Equal(us Taints) bool { return maps.Equal(ts.set(), us.set()) }

func (ts Taints) set() map[corev1.Taint]bool {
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
