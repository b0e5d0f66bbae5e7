// Package manifest is the one reader of Kubernetes objects: YAML or JSON, from bytes or from a stream.
//
// [Read] yields documents, and [Document.Objects] yields the objects in each. [Faults] collects what is wrong with
// the fields of an object.
//
// # Long lists
//
// A tree takes some thirty times the memory of its text, and kubectl prints a whole cluster as one list. So the text
// is first cut into parts that parse on their own (split.go). A part is a whole document, or one item of a long list
// (longjson.go, longyaml.go). Say that this list is long:
//
//	{"apiVersion": "v1", "kind": "PodList", "items": [
//	  {"metadata": {"name": "a"}},
//	  {"metadata": {"name": "b"}}
//	]}
//
// Each of the two items becomes a part, and then a Document of its own. Both point to the list's header, which is the
// list without its items:
//
//	{"apiVersion": "v1", "kind": "PodList", "items": []}
//
// The header says that the items are Pods, so Objects yields the same two Pods as it would for a short list.
//
// The parts are parsed on all cores, and come back in order. Only a few trees are in memory at a time. JSON text is
// dropped as it is read, so it may be of any length. YAML text is held whole.
package manifest
