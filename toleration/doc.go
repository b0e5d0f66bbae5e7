// Package toleration models, parses, validates and compares Kubernetes
// tolerations and taints.
//
// There are two types. Use a [List] for what a PodSpec holds: it is a
// []corev1.Toleration, so it assigns to and from one, and its methods keep, drop
// or append whole entries. Use a [Toleration] to compare one entry, or as a map key.
//
//	extra, err := toleration.ParseList("pool=batch:NoSchedule,drain:NoExecute:5m")
//	spec.Tolerations = toleration.List(spec.Tolerations).Merge(extra)
//
// A list is ordered. Eviction uses the first entry that matches a taint, so
// nothing here sorts one, and [List.Equivalent] and [List.Simplify] respect the
// order.
//
// # Notations
//
// The usual one is [Compact], which is kubectl's taint notation, extended:
//
//	key[=value|>integer|<integer][:[Effect[:seconds]]]
//
// With no value the operator is Exists. No effect means every effect, and the
// key "*" means every key. [ParseList] also reads the other forms of [Syntax],
// choosing by the shape of the text. It returns what was unambiguously meant,
// or a [*ParseError] that says where the fault is and what to type. Whatever a
// parser returns is valid. The text may be up to 1 MiB, with 10,000 entries.
//
// # Validation
//
// [List.Validate], [List.ValidateUpdate] and [ValidateTaints] give the API
// server's verdict: the same fields and error types, in the same order. The
// server repeats some errors on an update, and ValidateUpdate does not.
// [List.Lint] points out what is valid but probably not meant.
//
// Functions leave their arguments alone and return unshared memory.
package toleration
