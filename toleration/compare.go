package toleration

import "cmp"

// Compare orders tolerations by key, value, effect, operator and seconds, where no limit
// on the seconds sorts last. It returns -1, 0 or +1, and returns 0 only if a == b. An
// omitted operator therefore differs from Equal, unless [From] has filled it in.
//
// Use Compare for sets and stable keys. Do not sort a pod's own list, because the first
// entry that matches a taint decides when the pod is evicted.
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
