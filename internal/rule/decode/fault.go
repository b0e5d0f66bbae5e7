package decode

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Fault is something wrong or doubtful at a node of an object.
type Fault struct {
	Node       *tree.Node
	Field      string // the path, as the API server names it
	Code       string // a constant of package finding
	Message    string
	Suggestion string // the spelling that was probably meant
	Cause      error  // what errors.Is and errors.As find in the result of AsError
	Warning    bool   // the API server would accept it
	Fatal      bool   // what the field holds cannot be known, so it cannot be edited either
}

// AsError returns the fault as an error at its node.
func (f Fault) AsError() *source.Error {
	text := f.Message
	if f.Field != "" {
		text = f.Field + ": " + text
	}

	return &source.Error{
		At:         f.Node.Start,
		Token:      f.Node.Token(),
		Suggestion: f.Suggestion,
		Err:        source.Tagged(f.Cause, "%s", text),
	}
}

// Text returns the fault's message with its suggestion, in a form that is safe to print on a terminal.
func (f Fault) Text() string {
	err := source.Error{Err: errors.New(f.Message), Suggestion: f.Suggestion}
	return shell.Printable(err.Message())
}

// Faults collects faults while fields are read as a strict API server reads them, so that a caller can report them
// all. The zero value is ready to use.
type Faults []Fault

// Note adds an error, and returns it so that the caller can fill in more. The pointer is valid until the next fault is
// added. The path is nil for the top level.
func (fs *Faults) Note(n *tree.Node, path *field.Path, code, format string, args ...any) *Fault {
	fault := Fault{Node: n, Code: code, Message: fmt.Sprintf(format, args...)}
	if path != nil {
		fault.Field = shell.Printable(path.String())
	}

	*fs = append(*fs, fault)
	return &(*fs)[len(*fs)-1]
}

// Warn adds a warning.
func (fs *Faults) Warn(n *tree.Node, path *field.Path, code, format string, args ...any) {
	fault := fs.Note(n, path, code, format, args...)
	fault.Warning = true
}

// Expect reports whether n is of the wanted type. Any other type is a fatal fault, except for null, which Kubernetes
// reads as an absent field.
func (fs *Faults) Expect(n *tree.Node, path *field.Path, want tree.Type) bool {
	got := n.Type()
	if got == want {
		return true
	}
	if got == tree.Null {
		return false
	}

	fault := fs.Note(n, path, finding.WrongType, "must be %s, but is %s", want, got)
	fault.Fatal = true
	if want == tree.Text && n.Kind == tree.Scalar {
		fault.Message += "; quote it: " + strconv.Quote(source.Clip(n.Text))
	}
	return false
}

// Lookup returns a field of the map n, which stands at the path parent. If the field is repeated it notes that, and
// returns the last.
func (fs *Faults) Lookup(n *tree.Node, parent []string, name string) (key, value *tree.Node) {
	for k, v := range n.Pairs() {
		if k.Text != name {
			continue
		}

		if key != nil {
			fs.Repeated(n, k, FieldPath(parent))
		}
		key = k
		value = v
	}
	return key, value
}

// Follow returns the value at a path below n, which itself stands at the path at. It returns nil if a field on the way
// is absent or null. It notes a repeated field, and a value on the way that is not a map.
func (fs *Faults) Follow(n *tree.Node, at, path []string) *tree.Node {
	for _, name := range path {
		if !n.Is(tree.Map) {
			fs.Expect(n, FieldPath(at), tree.Object)
			return nil
		}

		_, n = fs.Lookup(n, at, name)
		if n.IsNull() {
			return nil
		}
		at = append(slices.Clip(at), name)
	}
	return n
}

// Repeated notes that a key is given twice in the map parent, which stands at path.
func (fs *Faults) Repeated(parent, key *tree.Node, path *field.Path) {
	fault := fs.Note(key, path.Child(source.Clip(key.Text)), finding.RepeatedField,
		"is given twice; kubectl keeps only the last, and a strict server refuses it")

	// Overriding a field that "<<" brings in is ordinary YAML, and kubectl's reading of it is known.
	fault.Fatal = !parent.Merges()
}

// First returns the first fault, or nil.
func (fs *Faults) First() *source.Error {
	if len(*fs) == 0 {
		return nil
	}
	return (*fs)[0].AsError()
}

// FirstFatal returns the first fault that makes the object unreadable, or nil.
func (fs *Faults) FirstFatal() *source.Error {
	for _, fault := range *fs {
		if fault.Fatal {
			return fault.AsError()
		}
	}
	return nil
}

// FieldPath returns a path as the API server names it. The top level is nil.
func FieldPath(steps []string) *field.Path {
	var path *field.Path
	for _, step := range steps {
		if !tree.IsIndex(step) {
			path = path.Child(step)
			continue
		}

		index, _ := strconv.Atoi(step) //nolint:errcheck // Digits can only overflow, which gives the largest int.
		path = path.Index(index)
	}
	return path
}
