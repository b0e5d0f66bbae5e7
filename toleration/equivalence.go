package toleration

import (
	"iter"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
)

// Equivalent reports whether no taint tells the lists apart: they tolerate the
// same taints, and each NoExecute taint for the same time.
func (l List) Equivalent(m List) bool {
	if l.Equal(m) {
		return true
	}
	a := taintmatch.NewIndex(l)
	b := taintmatch.NewIndex(m)
	for taint := range witnesses(slices.Concat(l, m)) {
		if l.outcome(a.Find(taint), taint) != m.outcome(b.Find(taint), taint) {
			return false
		}
	}
	return true
}

// Simplify returns l less the entries that affect neither matching nor
// eviction. The result is [List.Equivalent] to l. Of two equal entries, the first stays.
func (l List) Simplify() List {
	needed := l.needed(l.decisions())
	return l.keep(func(i int) bool { return needed[i] })
}

// decisions returns, for each entry, the witnesses that it is the first to match.
func (l List) decisions() [][]corev1.Taint {
	decides := make([][]corev1.Taint, len(l))
	all := taintmatch.NewIndex(l)
	for taint := range witnesses(l) {
		if i := all.Find(taint); i != taintmatch.NoMatch {
			decides[i] = append(decides[i], taint)
		}
	}
	return decides
}

// needed marks the entries that decide some taint otherwise than the needed
// entries after them would.
func (l List) needed(decides [][]corev1.Taint) []bool {
	needed := make([]bool, len(l))
	later := taintmatch.EmptyIndex(l)
	for i := len(l) - 1; i >= 0; i-- {
		needed[i] = slices.ContainsFunc(decides[i], func(taint corev1.Taint) bool {
			return l.outcome(later.Find(taint), taint) != l.outcome(i, taint)
		})
		if needed[i] {
			later.Prepend(i)
		}
	}
	return needed
}

// outcome is all that a list decides about one taint.
type outcome struct {
	tolerated bool
	seconds   Seconds
}

// outcome returns what entry i, or taintmatch.NoMatch, decides about a taint that it matches.
func (l List) outcome(i int, taint corev1.Taint) outcome {
	switch {
	case i == taintmatch.NoMatch:
		return outcome{}
	case taint.Effect != NoExecute:
		return outcome{tolerated: true}
	}
	return outcome{true, From(l[i]).Seconds.effective()}
}

// unmentioned stands for every key or value that a list does not name.
const unmentioned = "\x00other"

// witnesses yields a taint from each class of taints that the entries of l
// treat alike, so that a claim about all taints can be tested on these few.
func witnesses(l List) iter.Seq[corev1.Taint] {
	type mentions struct {
		values  map[string]bool
		effects map[Effect]bool
	}
	byKey := map[string][]Toleration{unmentioned: nil}
	for _, t := range l.All() {
		byKey[t.Key] = append(byKey[t.Key], t)
	}
	note := func(m mentions, ts []Toleration) {
		for _, t := range ts {
			if t.Effect != "" {
				m.effects[t.Effect] = true
			}
			if t.Operator == Exists {
				continue
			}
			m.values[t.Value] = true
			if n, ok := taintmatch.Integer(t.Value); ok {
				// Wrapping at the ends of int64 only adds a needless witness.
				m.values[strconv.FormatInt(n-1, 10)] = true
				m.values[strconv.FormatInt(n+1, 10)] = true
			}
		}
	}
	// A valid entry without a key names no value, so it adds no witness.
	keyless := slices.DeleteFunc(byKey[""], func(t Toleration) bool {
		return t.Operator == Exists && (t.Effect == "" || slices.Contains(effects, t.Effect))
	})
	delete(byKey, "")

	return func(yield func(corev1.Taint) bool) {
		for key, ts := range byKey {
			m := mentions{map[string]bool{unmentioned: true}, map[Effect]bool{NoSchedule: true, PreferNoSchedule: true, NoExecute: true}}
			note(m, ts)
			note(m, keyless)
			for value := range m.values {
				for effect := range m.effects {
					if !yield(corev1.Taint{Key: key, Value: value, Effect: effect}) {
						return
					}
				}
			}
		}
	}
}
