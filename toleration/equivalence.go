package toleration

import (
	"iter"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
)

// A claim such as "these lists act alike" is about all taints, of which there
// are endlessly many. But a list can tell apart only the keys, values and effects
// that it names. So a few taints, called witnesses, stand for all. For
// "pool=batch,tier>5" they are these, each under every effect:
//
//	pool=batch, pool=<other>, tier=4, tier=5, tier=6, tier=<other>, <other>=<other>

// unmentioned stands for every key or value that a list does not name. No valid entry can name it.
const unmentioned = "\x00other"

// Equivalent reports whether the lists behave the same for every taint. They must tolerate
// the same taints, and tolerate each NoExecute taint for the same time.
func (l List) Equivalent(m List) bool {
	// Equal lists are the usual case in a controller, and need no memory.
	return l.Equal(m) || l.agreesOnWitnesses(m)
}

func (l List) agreesOnWitnesses(m List) bool {
	mine := taintmatch.NewIndex(l)
	theirs := taintmatch.NewIndex(m)
	for taint := range witnesses(slices.Concat(l, m)) {
		if l.outcome(mine.Find(taint), taint) != m.outcome(theirs.Find(taint), taint) {
			return false
		}
	}

	return true
}

// Simplify returns l without the entries that affect neither scheduling nor eviction. The
// result is [List.Equivalent] to l. Of two equal entries, the first is kept.
func (l List) Simplify() List {
	needed := l.needed(l.decisions(taintmatch.NewIndex(l)))

	return l.keep(func(i int) bool { return needed[i] })
}

// decisions returns, for each entry, the witnesses that it is the first to match.
// The index is that of l.
func (l List) decisions(index *taintmatch.Index) [][]corev1.Taint {
	decides := make([][]corev1.Taint, len(l))
	for taint := range witnesses(l) {
		if i := index.Find(taint); i != taintmatch.NoMatch {
			decides[i] = append(decides[i], taint)
		}
	}

	return decides
}

// needed marks the entries that cannot be dropped. It goes from the last to the
// first, and asks of each whether the needed entries after it would decide its
// witnesses in the same way.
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

// outcome returns what entry i decides about a taint that it matches. i may be taintmatch.NoMatch.
func (l List) outcome(i int, taint corev1.Taint) outcome {
	switch {
	case i == taintmatch.NoMatch:
		return outcome{}
	case taint.Effect != NoExecute:
		return outcome{tolerated: true}
	default:
		return outcome{tolerated: true, seconds: From(l[i]).Seconds.effective()}
	}
}

// witnesses yields, in no particular order, a taint from each class of taints
// that the entries of l treat alike.
func witnesses(l List) iter.Seq[corev1.Taint] {
	byKey := map[string][]Toleration{unmentioned: nil}
	for _, t := range l.All() {
		byKey[t.Key] = append(byKey[t.Key], t)
	}

	// An entry without a key bears on every key. The valid ones are left out,
	// since going through them for each key would take quadratic time.
	keyless := slices.DeleteFunc(byKey[""], addsNoWitness)
	delete(byKey, "")

	return func(yield func(corev1.Taint) bool) {
		for key, entries := range byKey {
			named := mentions{
				values:  map[string]bool{unmentioned: true},
				effects: map[Effect]bool{NoSchedule: true, PreferNoSchedule: true, NoExecute: true},
			}
			named.add(entries)
			named.add(keyless)

			for value := range named.values {
				for effect := range named.effects {
					if !yield(corev1.Taint{Key: key, Value: value, Effect: effect}) {
						return
					}
				}
			}
		}
	}
}

// addsNoWitness reports whether an entry names no value, and no effect but a known one.
func addsNoWitness(t Toleration) bool {
	return t.Operator == Exists && (t.Effect == "" || slices.Contains(effects, t.Effect))
}

// mentions are the values and the effects that are worth trying under one key.
type mentions struct {
	values  map[string]bool
	effects map[Effect]bool
}

func (m mentions) add(entries []Toleration) {
	for _, t := range entries {
		if t.Effect != "" {
			m.effects[t.Effect] = true
		}
		if t.Operator == Exists {
			continue
		}

		m.values[t.Value] = true

		// The neighbours of a number stand for the ranges on either side of it.
		// Wrapping at the ends of int64 only adds a needless witness.
		if n, ok := taintmatch.Integer(t.Value); ok {
			m.values[strconv.FormatInt(n-1, 10)] = true
			m.values[strconv.FormatInt(n+1, 10)] = true
		}
	}
}
