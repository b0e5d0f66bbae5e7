package decode

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// Values reads the values that a node affinity is built from. A reader of manifests does so as the API server
// would, and [Forgiving] as the author meant. Each method notes its own faults, and reads null as zero.
type Values interface {
	Text(n *tree.Node, path *field.Path) string

	// Integer reads a number of a signed type whose largest value is given, and reports whether there was one.
	Integer(n *tree.Node, path *field.Path, largest int64) (int64, bool)

	// SelectorOperator reads the operator of a requirement.
	SelectorOperator(n *tree.Node, path *field.Path) corev1.NodeSelectorOperator

	// Items returns the items of a list.
	Items(n *tree.Node, path *field.Path) []*tree.Node

	// Fields calls read for each field of a map that is among names, and notes the others.
	Fields(n *tree.Node, path *field.Path, names []string, read FieldFunc)
}

// FieldFunc reads one field of a map. The name is spelt as Kubernetes spells it.
type FieldFunc func(name string, value *tree.Node, path *field.Path)

// PairFunc visits one field of a map whose keys may be anything.
type PairFunc func(name string, key, value *tree.Node)

// Each reads the items of the list at path.
func Each[T any](items []*tree.Node, path *field.Path, read func(*tree.Node, *field.Path) T) []T {
	var values []T
	for i, item := range items {
		values = append(values, read(item, path.Index(i)))
	}
	return values
}

// Fits reports whether a number fits the signed type whose largest value is given.
func Fits(number, largest int64) bool {
	return -largest-1 <= number && number <= largest
}

// The faults below are those that both readers find.

// NoteUnknownField notes a key of the map at path, which reads as name and is not among names.
func NoteUnknownField(faults *Faults, key *tree.Node, path *field.Path, name string, names []string) {
	fault := faults.Note(key, path.Child(source.Clip(name)), finding.UnknownField, "unknown field")
	fault.Suggestion = spell.Nearest(name, names)
	if fault.Suggestion == "" {
		fault.Message += "; expected " + spell.Or(names)
	}
}

// NoteNotInteger notes a value that is no whole number, or is too large.
func NoteNotInteger(faults *Faults, n *tree.Node, path *field.Path) {
	const message = "must be a whole number that fits its field, without quotes or a unit"
	faults.Note(n, path, finding.WrongType, message).Fatal = true
}

// NoteKeyNotString notes a key of the map at path that cannot be the key of a label.
func NoteKeyNotString(faults *Faults, key *tree.Node, path *field.Path) {
	faults.Note(key, path, finding.WrongType, "a key must be a string, but this is %s", key.Type()).Fatal = true
}
