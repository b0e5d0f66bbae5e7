package codec

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Decoder reads placement fields as a strict API server does. It notes each fault and goes on, so its caller must look
// at Faults before it trusts a result. What it returns shares no memory with the text. The zero value is ready to use.
type Decoder struct {
	manifest.Faults
}

// Placement reads the fields that a place has of its own, and not those that it inherits.
func (d *Decoder) Placement(at *site.Place) Placement {
	var placement Placement
	for _, f := range Fields() {
		placement.Take(f, d.Field(at, f))
	}
	return placement
}

// Field reads one field of a place, and returns a placement that has only that field.
func (d *Decoder) Field(at *site.Place, f site.Field) Placement {
	n := at.Value(f, &d.Faults)
	if n == nil {
		return Placement{}
	}

	path := manifest.FieldPath(at.PathTo(f))
	switch f {
	case site.Tolerations:
		return Placement{Tolerations: decode.Each(d.Items(n, path), path, d.toleration)}
	case site.NodeSelector:
		return Placement{NodeSelector: d.Labels(n, path)}
	default:
		return Placement{NodeAffinity: d.affinity(n, path)}
	}
}

func (d *Decoder) affinity(n *tree.Node, path *field.Path) *corev1.NodeAffinity {
	// A value that goes into an interface moves to the heap. With a copy, only a place with an affinity pays for that.
	copied := *d
	affinity := decode.Affinity(&copied, n, path)
	*d = copied
	return affinity
}

func (d *Decoder) toleration(n *tree.Node, path *field.Path) corev1.Toleration {
	var t corev1.Toleration
	d.Fields(n, path, entry.Toleration.Fields(), func(name string, value *tree.Node, path *field.Path) {
		switch name {
		case entry.Key:
			t.Key = d.Text(value, path)
		case entry.Operator:
			t.Operator = toleration.Operator(d.Text(value, path))
		case entry.Value:
			t.Value = d.Text(value, path)
		case entry.Effect:
			t.Effect = toleration.Effect(d.Text(value, path))
		case entry.Seconds:
			if seconds, ok := d.Integer(value, path, math.MaxInt64); ok {
				t.TolerationSeconds = &seconds
			}
		}
	})
	return t
}

// Labels reads a map of strings. It returns nil for an empty one.
func (d *Decoder) Labels(n *tree.Node, path *field.Path) nodeselector.Labels {
	var labels nodeselector.Labels
	d.pairs(n, path, func(name string, key, value *tree.Node) {
		if labels == nil {
			labels = nodeselector.Labels{}
		}

		if HasVariable(key) {
			d.warnOfVariable(key, path)
		}
		labels[strings.Clone(name)] = d.Text(value, path.Key(source.Clip(name)))

		switch {
		case key.Kind != tree.Scalar, key.IsNull():
			decode.NoteKeyNotString(&d.Faults, key, path)
		case name != key.Text:
			d.Warn(key, path, finding.CoercedKey, "YAML turns the key %s into %q; quote it", key.Word(), name)
		}
	})
	return labels
}

// Text reads a string. A number or a boolean is a fault, and is returned as it is spelt.
func (d *Decoder) Text(n *tree.Node, path *field.Path) string {
	if HasVariable(n) {
		d.warnOfVariable(n, path)
	}

	d.Expect(n, path, tree.Text)
	return strings.Clone(n.TextAt())
}

// Integer reads a number as YAML does, or the default of a variable.
func (d *Decoder) Integer(n *tree.Node, path *field.Path, largest int64) (int64, bool) {
	if n.IsNull() {
		return 0, false
	}
	if HasVariable(n) {
		d.warnOfVariable(n, path)
		return defaultOf(n)
	}

	number, ok := n.Int()
	if !ok || !decode.Fits(number, largest) {
		decode.NoteNotInteger(&d.Faults, n, path)
		return 0, false
	}
	return number, true
}

// SelectorOperator reads an operator as it is spelt.
func (d *Decoder) SelectorOperator(n *tree.Node, path *field.Path) corev1.NodeSelectorOperator {
	return corev1.NodeSelectorOperator(d.Text(n, path))
}

// Items returns the items of a list.
func (d *Decoder) Items(n *tree.Node, path *field.Path) []*tree.Node {
	d.expectCollection(n, path, tree.Array)
	return n.Items()
}

// Fields calls read for each field that has exactly one of the names, and notes the others.
func (d *Decoder) Fields(n *tree.Node, path *field.Path, names []string, read decode.FieldFunc) {
	d.pairs(n, path, func(name string, key, value *tree.Node) {
		i := slices.Index(names, name)
		if i < 0 {
			decode.NoteUnknownField(&d.Faults, key, path, name, names)
			return
		}

		// The name from the table does not keep the text in memory, as the one from the key would.
		read(names[i], value, path.Child(names[i]))
	})
}

// pairs visits each field of a map under the name that it has once kubectl has turned the YAML into JSON.
// It notes names that repeat.
func (d *Decoder) pairs(n *tree.Node, path *field.Path, visit decode.PairFunc) {
	d.expectCollection(n, path, tree.Object)

	seen := map[string]bool{}
	for key, value := range n.Pairs() {
		name := key.Name()
		if seen[name] {
			d.Repeated(n, key, path)
		}
		seen[name] = true

		visit(name, key, value)
	}
}

// expectCollection is Expect for a map or a list. If a variable stands for the whole of it, nothing is known to be
// wrong. But nothing can be merged with it either, so that warning is fatal.
func (d *Decoder) expectCollection(n *tree.Node, path *field.Path, want tree.Type) {
	if HasVariable(n) {
		d.warnOfVariable(n, path).Fatal = true
		return
	}
	d.Expect(n, path, want)
}
