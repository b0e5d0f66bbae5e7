// Package decode reads trees as the Kubernetes placement types, which is the reverse of package shape. It has what
// the parsers and the reader of manifests share.
//
// [Affinity] is the one reader of a node affinity. It knows the fields at each level, and leaves each value to
// [Values], because the same text has two audiences:
//
//	{key: spot, operator: in, values: [yes]}
//
// The API server refuses this operator, and finds a boolean where a string belongs. A parser uses [Forgiving], and
// reads In and "yes". Either way, what is wrong is noted in [Faults], at the node where it stands.
package decode
