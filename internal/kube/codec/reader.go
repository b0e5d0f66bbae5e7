package codec

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// valueReader reads the values that a node affinity is built from. [Decoder] does so as the API server would, and
// forgivingReader as the author meant. Each method notes its own faults, and reads null as the zero value.
type valueReader interface {
	Text(n *tree.Node, path *field.Path) string

	// integer reads a number of a signed type whose largest value is given, and reports whether there was one.
	integer(n *tree.Node, path *field.Path, largest int64) (int64, bool)

	selectorOperator(n *tree.Node, path *field.Path) corev1.NodeSelectorOperator

	// items returns the items of a list.
	items(n *tree.Node, path *field.Path) []*tree.Node

	// fields calls read for each field of a map that is among names, and notes the others.
	fields(n *tree.Node, path *field.Path, names []string, read fieldFunc)
}

// fieldFunc reads one field of a map. The name is spelt as Kubernetes spells it.
type fieldFunc func(name string, value *tree.Node, path *field.Path)

// pairFunc visits one field of a map whose keys may be anything.
type pairFunc func(name string, key, value *tree.Node)

// readEach reads the items of the list at path.
func readEach[T any](items []*tree.Node, path *field.Path, read func(*tree.Node, *field.Path) T) []T {
	var values []T
	for i, item := range items {
		values = append(values, read(item, path.Index(i)))
	}
	return values
}

// fits reports whether a number fits the signed type whose largest value is given.
func fits(number, largest int64) bool {
	return -largest-1 <= number && number <= largest
}

// The faults below are those that both readers find.

// noteUnknownField notes a key of the map at path, which reads as name and is not among names.
func noteUnknownField(faults *manifest.Faults, key *tree.Node, path *field.Path, name string, names []string) {
	fault := faults.Note(key, path.Child(source.Clip(name)), finding.UnknownField, "unknown field")
	fault.Suggestion = spell.Nearest(name, names)
	if fault.Suggestion == "" {
		fault.Message += "; expected " + spell.Or(names)
	}
}

func noteNotInteger(faults *manifest.Faults, n *tree.Node, path *field.Path) {
	const message = "must be a whole number that fits its field, without quotes or a unit"
	faults.Note(n, path, finding.WrongType, message).Fatal = true
}

func noteKeyNotString(faults *manifest.Faults, key *tree.Node, path *field.Path) {
	faults.Note(key, path, finding.WrongType, "a key must be a string, but this is %s", key.Type()).Fatal = true
}
