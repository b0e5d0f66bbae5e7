package decode

import (
	"cmp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// Forgiving reads the values of a text that is given to a parser, as their author meant them. It takes each scalar by
// its own text, so that yes and 1.10 stay as written, and takes names in any letter case.
type Forgiving struct {
	Faults
}

// AffinityValidator is nodeselector.ValidateAffinity, which this package cannot import.
type AffinityValidator func(*corev1.NodeAffinity, *field.Path) field.ErrorList

// ValidAffinity reads a node affinity as its author meant it, or returns the first fault in it.
func ValidAffinity(n *tree.Node, validate AffinityValidator) (*corev1.NodeAffinity, *source.Error) {
	var reader Forgiving
	path := field.NewPath("nodeAffinity")

	affinity := Affinity(&reader, n, path)
	if err := reader.First(); err != nil {
		return nil, err
	}

	if errs := validate(affinity, path); len(errs) > 0 {
		at := n
		for _, step := range stepsBelow(path, errs[0]) {
			at = cmp.Or(fieldSpelling(at, step), at.At(step), at)
		}

		NoteRefusal(&reader.Faults, at, errs[0])
		return nil, reader.First()
	}
	return affinity, nil
}

// fieldSpelling returns the value of the field of n that spells name, or nil.
func fieldSpelling(n *tree.Node, name string) *tree.Node {
	for key, value := range n.Entries() {
		if _, ok := spell.Find(key.Text, []string{name}); ok {
			return value
		}
	}
	return nil
}

// Text reads any scalar.
func (r *Forgiving) Text(n *tree.Node, path *field.Path) string {
	if n.Kind != tree.Scalar {
		r.Expect(n, path, tree.Text)
	}
	return strings.Clone(n.TextAt())
}

// Integer reads a number, with or without quotes.
func (r *Forgiving) Integer(n *tree.Node, path *field.Path, largest int64) (int64, bool) {
	if n.IsNull() {
		return 0, false
	}

	// Only the plain spelling counts. So "5" in quotes is five, and 010 is neither eight nor ten.
	number, err := strconv.ParseInt(n.Text, 10, 64)
	isPlain := err == nil && strconv.FormatInt(number, 10) == n.Text
	if !isPlain || !Fits(number, largest) {
		NoteNotInteger(&r.Faults, n, path)
		return 0, false
	}
	return number, true
}

// SelectorOperator reads an operator in any letter case.
func (r *Forgiving) SelectorOperator(n *tree.Node, path *field.Path) corev1.NodeSelectorOperator {
	text := r.Text(n, path)
	if known, ok := spell.Find(text, selectorOperators); ok {
		return known
	}
	return corev1.NodeSelectorOperator(text) // for validation to refuse
}

// Items returns the items of a list, or none if it passes the limit.
func (r *Forgiving) Items(n *tree.Node, path *field.Path) []*tree.Node {
	r.Expect(n, path, tree.Array)
	if len(n.Items()) > lex.MaxEntries {
		r.NoteTooMany(n, path)
		return nil
	}
	return n.Items()
}

// Fields calls read for each field that spells one of the names, and notes the others.
func (r *Forgiving) Fields(n *tree.Node, path *field.Path, names []string, read FieldFunc) {
	r.Expect(n, path, tree.Object)

	seen := map[string]*tree.Node{}
	for key, value := range n.Entries() {
		known, ok := spell.Find(key.Text, names)
		if !ok {
			NoteUnknownField(&r.Faults, key, path, key.Text, names)
			continue
		}

		// "values" and "Values" are one field, so the second would replace the first.
		r.checkRepeat(n, path, key, seen[known], value)
		seen[known] = value

		read(known, value, path.Child(known))
	}
}

// Pairs visits each field of a map under its key's own text.
func (r *Forgiving) Pairs(n *tree.Node, path *field.Path, visit PairFunc) {
	r.Expect(n, path, tree.Object)

	seen := map[string]*tree.Node{}
	for key, value := range n.Entries() {
		r.checkRepeat(n, path, key, seen[key.Text], value)
		seen[key.Text] = value

		visit(key.Text, key, value)
	}
}

// checkRepeat notes a key of the map n that had another value earlier. A key may repeat if its value does too.
func (r *Forgiving) checkRepeat(n *tree.Node, path *field.Path, key, earlier, value *tree.Node) {
	if earlier != nil && !tree.Equal(earlier, value) {
		r.Repeated(n, key, path)
	}
}

// NoteTooMany notes a list or a map that passes the limit which all the parsers share.
func (r *Forgiving) NoteTooMany(n *tree.Node, path *field.Path) {
	r.Note(n, path, "", "%v", lex.TooMany(n.Word()).Err)
}
