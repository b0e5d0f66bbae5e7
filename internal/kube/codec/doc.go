// Package codec turns trees into the Kubernetes placement types, and back. A [Placement] is the tolerations, the node
// selector and the node affinity of a pod, together.
//
// There are two readers, because the same text has two audiences:
//
//	nodeSelector: {yes: 010}
//	Tolerations: [{key: gpu, operator: exists}]
//
// In a manifest this text goes to the API server, and a [Decoder] reads it as the server would. The key of the label
// becomes "true", its value is a number where a string belongs, and "Tolerations" is not the field "tolerations".
// A Decoder notes each fault and goes on, so that all of them can be reported.
//
// In a placement file the text is meant for us alone, and [Parse] reads it as its author meant it: the label yes=010,
// and a toleration with the operator Exists. Parse reports only the first error.
package codec
