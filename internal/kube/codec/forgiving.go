package codec

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// forgivingReader reads the values of a placement file as their author meant them. It takes each scalar by its own
// text, so that yes and 1.10 stay as written, and takes names in any letter case. It knows of no variables.
type forgivingReader struct {
	manifest.Faults
}

// validAffinity reads a node affinity, and notes what the API server would refuse of it.
func (r *forgivingReader) validAffinity(n *tree.Node, path *field.Path) *corev1.NodeAffinity {
	affinity := affinityReader{valueReader: r}.affinity(n, path)
	for _, err := range nodeselector.ValidateAffinity(affinity, path) {
		// Without a node, the error is about a value of the wrong type, which has its fault already.
		if at, _ := nodeOfError(n, path, err); at != nil {
			noteRefusal(&r.Faults, at, err)
		}
	}
	return affinity
}

// validLabels reads a map of labels, and notes what the API server would refuse of it. It returns nil for an empty one.
func (r *forgivingReader) validLabels(n *tree.Node, path *field.Path) nodeselector.Labels {
	if n.IsEmpty() {
		return nil
	}
	if n.Is(tree.Map) && len(n.Kids)/2 > lex.MaxEntries {
		r.noteTooMany(n, path)
		return nil
	}

	labels := nodeselector.Labels{}
	r.pairs(n, path, func(name string, key, value *tree.Node) {
		labels[strings.Clone(name)] = r.Text(value, path.Key(source.Clip(name)))
		if key.Kind != tree.Scalar {
			noteKeyNotString(&r.Faults, key, path)
		}
	})

	for key, value := range n.Entries() {
		for at, err := range labelErrors(key.Text, key, value, path) {
			noteRefusal(&r.Faults, at, err)
		}
	}
	return labels
}

// Text reads any scalar.
func (r *forgivingReader) Text(n *tree.Node, path *field.Path) string {
	if n.Kind != tree.Scalar {
		r.Expect(n, path, tree.Text)
	}
	return strings.Clone(n.TextAt())
}

func (r *forgivingReader) integer(n *tree.Node, path *field.Path, largest int64) (int64, bool) {
	if n.IsNull() {
		return 0, false
	}

	// Only the plain spelling counts. So "5" in quotes is five, and 010 is neither eight nor ten.
	number, err := strconv.ParseInt(n.Text, 10, 64)
	isPlain := err == nil && strconv.FormatInt(number, 10) == n.Text
	if !isPlain || !fits(number, largest) {
		noteNotInteger(&r.Faults, n, path)
		return 0, false
	}
	return number, true
}

func (r *forgivingReader) selectorOperator(n *tree.Node, path *field.Path) corev1.NodeSelectorOperator {
	text := r.Text(n, path)
	if known, ok := spell.Find(text, selectorOperators); ok {
		return known
	}
	return corev1.NodeSelectorOperator(text) // for validation to refuse
}

func (r *forgivingReader) items(n *tree.Node, path *field.Path) []*tree.Node {
	r.Expect(n, path, tree.Array)
	if len(n.Items()) > lex.MaxEntries {
		r.noteTooMany(n, path)
		return nil
	}
	return n.Items()
}

func (r *forgivingReader) fields(n *tree.Node, path *field.Path, names []string, read fieldFunc) {
	r.pairs(n, path, func(name string, key, value *tree.Node) {
		known, ok := spell.Find(name, names)
		if !ok {
			noteUnknownField(&r.Faults, key, path, name, names)
			return
		}
		read(known, value, path.Child(known))
	})
}

// pairs visits each field of a map under its key's own text. A key may repeat if its value does too.
func (r *forgivingReader) pairs(n *tree.Node, path *field.Path, visit pairFunc) {
	r.Expect(n, path, tree.Object)

	seen := map[string]*tree.Node{}
	for key, value := range n.Entries() {
		if earlier := seen[key.Text]; earlier != nil && !tree.Equal(earlier, value) {
			r.Repeated(n, key, path)
		}
		seen[key.Text] = value

		visit(key.Text, key, value)
	}
}

// noteTooMany notes a list or a map that passes the limit which all the parsers share.
func (r *forgivingReader) noteTooMany(n *tree.Node, path *field.Path) {
	r.Note(n, path, "", "%v", lex.TooMany(n.Word()).Err)
}
