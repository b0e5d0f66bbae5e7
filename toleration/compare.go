package toleration

import "cmp"

// Compare orders tolerations by key, value, effect, operator and seconds, with
// "for ever" last. It returns -1, 0 or +1, and 0 only if a == b. So it tells an
// omitted operator from Equal, which [From] fills in.
//
// It is for sets and keys. Do not sort a pod's own list, since the first entry
// that matches a taint decides when the pod is evicted.
func Compare(a, b Toleration) int {
	return cmp.Or(
		cmp.Compare(a.Key, b.Key),
		cmp.Compare(a.Value, b.Value),
		cmp.Compare(a.Effect, b.Effect),
		cmp.Compare(a.Operator, b.Operator),
		compareSeconds(a.Seconds, b.Seconds),
	)
}

func compareSeconds(a, b Seconds) int {
	switch {
	case a.Set == b.Set:
		return cmp.Compare(a.N, b.N)
	case a.Set:
		return -1
	default:
		return +1
	}
}
