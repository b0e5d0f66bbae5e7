// Package toleration parses, validates, compares and merges Kubernetes
// tolerations and taints.
//
// This adds a user's tolerations to a pod spec:
//
//	extra, err := toleration.ParseList("pool=batch:NoSchedule,drain:NoExecute:5m")
//	if err != nil {
//		return err
//	}
//	spec.Tolerations = toleration.List(spec.Tolerations).Merge(extra)
//
// Most programs need only [ParseList] or [NewFlag] to read tolerations,
// [List.Merge] to add them, and [List.Validate] to check them. To find out which
// nodes a pod may run on, use package match.
//
// # Lists and single tolerations
//
// A [List] is a []corev1.Toleration with methods, so you can assign it to and from
// a PodSpec's field. The methods keep, remove or append whole entries.
//
// The order of a list matters, because the first entry that matches a taint decides
// when the pod is evicted. So nothing in this package sorts a list, and
// [List.Equivalent] and [List.Simplify] take the order into account.
//
// A [Toleration] is one entry as a comparable value. Use it with == or as a map key.
//
// # Notations
//
// A notation is a way of writing tolerations. The usual one is [Compact], which
// extends the notation of "kubectl taint":
//
//	key[=value|>integer|<integer][:[Effect[:seconds]]]
//
// An entry without a value has the operator Exists. An entry without an effect
// tolerates every effect. The key "*" stands for every key.
//
// [ParseList] also reads YAML, JSON, HCL, Go and the output of "kubectl describe",
// and recognises each by its shape. To read or print one particular notation, use
// a [Syntax].
//
// A parser returns only valid tolerations, and does not guess. If the text is wrong
// or ambiguous, the parser returns a [*ParseError], which says where the problem is
// and what to type. A text may have up to 1 MiB and 10,000 entries.
//
// # Validation
//
// [List.Validate], [List.ValidateUpdate] and [ValidateTaints] return the errors
// that the API server would return, with the same fields and types, in the same
// order. The server repeats some errors on an update, and ValidateUpdate does not.
//
// [List.Lint] warns about entries that are valid, but probably not what was meant.
//
// # Taints
//
// [Taints] is a []corev1.Taint with methods to find, merge and compare taints.
// [ParseTaints] reads taints, and [ParseTaintEdits] reads the arguments of
// "kubectl taint". [ForTaint] returns the toleration for a taint.
//
// # Memory
//
// Functions and methods do not change their arguments, and their results share no
// memory with the arguments.
package toleration
