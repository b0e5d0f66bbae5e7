package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// merge joins two lists as the server does, which is not as List.Merge does. An
// entry is dropped if one that is kept before it covers it, or a different one after
// it does. So a pod's own entry may vanish, and its seconds with it.
func merge(own, extra toleration.List) toleration.List {
	all := slices.Concat(own, extra)

	isOutdone := make([]bool, len(all))
	later := coverSet{}
	for i, t := range slices.Backward(all) {
		isOutdone[i] = slices.ContainsFunc(later.candidates(t), func(other corev1.Toleration) bool {
			return covers(other, t) && !isIdentical(other, t)
		})
		later.add(t)
	}

	var kept toleration.List
	earlier := coverSet{}
	for i, t := range all {
		isCovered := slices.ContainsFunc(
			earlier.candidates(t),
			func(other corev1.Toleration) bool { return covers(other, t) },
		)
		if !isOutdone[i] && !isCovered {
			kept = append(kept, t)
			earlier.add(t)
		}
	}

	return kept
}

// coverSet finds the entries that may cover a toleration, without trying them all.
// It is keyed by the entry without its seconds, and keeps the one that lasts longest.
type coverSet map[corev1.Toleration]corev1.Toleration

func (s coverSet) add(t corev1.Toleration) {
	key := t
	key.TolerationSeconds = nil

	if old, seen := s[key]; !seen || lastsAsLong(t, old) {
		s[key] = t
	}
}

func (s coverSet) candidates(t corev1.Toleration) []corev1.Toleration {
	var found []corev1.Toleration
	for _, effect := range []toleration.Effect{t.Effect, ""} {
		for _, key := range []corev1.Toleration{
			{Key: t.Key, Operator: t.Operator, Value: t.Value, Effect: effect},
			{Key: t.Key, Value: t.Value, Effect: effect},
			{Key: t.Key, Operator: toleration.Exists, Effect: effect},
			{Operator: toleration.Exists, Effect: effect},
		} {
			if other, has := s[key]; has {
				found = append(found, other)
			}
		}
	}

	return found
}

func isIdentical(a, b corev1.Toleration) bool {
	return a.Operator == b.Operator && toleration.From(a) == toleration.From(b)
}

// lastsAsLong compares the seconds as they are written, so that -1 is less than 0.
func lastsAsLong(a, b corev1.Toleration) bool {
	if a.TolerationSeconds == nil {
		return true
	}

	return b.TolerationSeconds != nil && *b.TolerationSeconds <= *a.TolerationSeconds
}

// covers is the server's own test. It is stricter than Toleration.Covers about an
// omitted operator, and knows nothing of Gt and Lt.
func covers(a, b corev1.Toleration) bool {
	if isIdentical(a, b) {
		return true
	}

	isForEveryKey := a.Key == "" && a.Operator == toleration.Exists
	switch {
	case a.Key != b.Key && !isForEveryKey:
		return false
	case a.Effect != b.Effect && a.Effect != "":
		return false
	case a.Effect == toleration.NoExecute && !lastsAsLong(a, b):
		return false
	}

	switch a.Operator {
	case toleration.Exists:
		return true
	case toleration.Equal, "":
		// Only the covering entry may omit its operator.
		return b.Operator == toleration.Equal && a.Value == b.Value
	}

	return false
}
