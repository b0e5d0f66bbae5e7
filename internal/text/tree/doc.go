// Package tree is the one shape in which manifests, live objects and outputs
// are handled: ordered nodes that remember where in the text they came from.
// It reads YAML and JSON, revises a tree without touching the original, and
// writes a revision back by splicing the text:
//
//	doc, err := tree.Parse("a: 1 # one\n")
//	next := doc.Root.With([]string{"a"}, tree.Int(2))
//	text, err := doc.Rewrite(next) // "a: 2 # one\n"
//
// # Words
//
// A collection is a map or a list. An entry is a map's key with its value, or a
// list's item. As in YAML, a block collection is laid out by indentation, and a
// flow collection stands in brackets. A block scalar follows "|" or ">". Every
// offset counts bytes of decoded text.
//
// # Reading
//
// A stream is cut into documents without parsing it (stream.go). A document
// that is valid JSON goes to this package's own reader (json.go). Any other goes
// to the YAML library (load.go), which tells only where each node starts, so the
// ends are worked out from the text (yaml.go, scan.go). A scalar keeps its
// spelling, and is given a type only when someone asks (scalar.go).
//
// # The splicer
//
// A revision shares every node that did not change with the original, and each
// collection that did change remembers the one that it revises. So the splicer
// compares pointers, and visits only the way to a change. Say that this text
// gains an item in b, and loses c:
//
//	a: 1      # same node: not visited
//	b:        # a revision of the old list: entered
//	- x       # same node
//	c: 2      # absent from the revision: its lines are deleted
//
// [Document.Rewrite] lines the old entries of each such collection up with the
// new ones, as slots (slot.go). A slot stays, goes, is revised in turn or is
// replaced, and may have new entries after it. Here the slot of x gains one.
// Slots become edits to the text, in the file's own layout (layout.go), by the
// rules for indented collections (spliceblock.go) or for those in brackets
// (spliceflow.go):
//
//	insert "\n- y" after "- x"
//	delete "\nc: 2"
//
// A comment in deleted text moves to a line of its own (splicecomments.go).
// Last, the new text is parsed, and must give exactly the revision (verify.go).
// So a rule that does not suit some odd YAML causes a refusal, and no damage.
package tree
