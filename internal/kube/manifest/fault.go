package manifest

import (
	"errors"
	"fmt"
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
	Field      string // as the API server names it
	Code       string
	Message    string
	Suggestion string
	Cause      error
	Warning    bool
	Fatal      bool // what the field holds cannot be known, so it cannot be edited either
}

// AsError returns the fault as an error at its node.
func (f Fault) AsError() *source.Error {
	text := f.Message
	if f.Field != "" {
		text = f.Field + ": " + text
	}
	return &source.Error{At: f.Node.Start, Token: f.Node.Token(), Suggestion: f.Suggestion, Err: source.Tagged(f.Cause, "%s", text)}
}

// Faults collects faults while fields are read as a strict API server reads
// them, so that a caller can report them all.
type Faults []Fault

// Note adds an error. The result is valid until the next fault is added.
func (fs *Faults) Note(n *tree.Node, p *field.Path, code, format string, args ...any) *Fault {
	f := Fault{Node: n, Code: code, Message: fmt.Sprintf(format, args...)}
	if p != nil {
		f.Field = shell.Printable(p.String())
	}
	*fs = append(*fs, f)
	return &(*fs)[len(*fs)-1]
}

// Warn adds a warning.
func (fs *Faults) Warn(n *tree.Node, p *field.Path, code, format string, args ...any) {
	fs.Note(n, p, code, format, args...).Warning = true
}

// Expect reports whether n is of the type, noting a fault unless it is null.
func (fs *Faults) Expect(n *tree.Node, p *field.Path, want tree.Type) bool {
	got := n.Type()
	if got != want && got != tree.Null {
		f := fs.Note(n, p, finding.WrongType, "must be %s, but is %s", want, got)
		f.Fatal = true
		if want == tree.Text && n.Kind == tree.Scalar {
			f.Message += "; quote it: " + strconv.Quote(source.Clip(n.Text))
		}
	}
	return got == want
}

// Lookup returns a field of the map n, which stands at parent, and notes a repeat.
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

// Follow is Lookup for a path below n. It notes what is no map on the way.
func (fs *Faults) Follow(n *tree.Node, at, path []string) *tree.Node {
	for _, name := range path {
		if !n.IsNull() && !n.Is(tree.Map) {
			fs.Expect(n, FieldPath(at), tree.Object)
		}
		_, n = fs.Lookup(n, at, name)
		if n.IsNull() {
			return nil
		}
		at = append(at[:len(at):len(at)], name)
	}
	return n
}

// Repeated notes that a key of the map at p is given twice.
func (fs *Faults) Repeated(parent, key *tree.Node, p *field.Path) {
	f := fs.Note(key, p.Child(source.Clip(key.Text)), finding.RepeatedField, "is given twice; kubectl keeps only the last, and a strict server refuses it")
	// Overriding a merged field is ordinary YAML, and kubectl's reading of it is known.
	f.Fatal = !parent.Merges()
}

// FirstFatal returns the first fault that makes the object unreadable, or nil.
func (fs *Faults) FirstFatal() *source.Error {
	for _, f := range *fs {
		if f.Fatal {
			return f.AsError()
		}
	}
	return nil
}

// FieldPath returns a path as the API server names it. The top level is nil.
func FieldPath(steps []string) (p *field.Path) {
	for _, step := range steps {
		if tree.IsIndex(step) {
			i, _ := strconv.Atoi(step) // saturates
			p = p.Index(i)
		} else {
			p = p.Child(step)
		}
	}
	return p
}

// Text is the fault's message with its suggestion.
func (f Fault) Text() string {
	return shell.Printable((&source.Error{Err: errors.New(f.Message), Suggestion: f.Suggestion}).Message())
}
