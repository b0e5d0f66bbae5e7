package patch

import (
	"fmt"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// decoder reads placement fields as a strict API server does. It notes each
// fault and goes on, so that Check can report them all.
type decoder struct {
	// forgiving takes scalars by their own text and names in any letter case,
	// as a parser does.
	forgiving bool
	faults    []fault
}

type fault struct {
	node       *tree.Node
	field      string
	code       string
	message    string
	suggestion string
	cause      error
	warning    bool
	fatal      bool // the placement cannot be known, so it cannot be edited either
}

func (f fault) error() *source.Error {
	return &source.Error{
		At: f.node.Start, Token: f.node.Token(), Suggestion: f.suggestion,
		Err: source.Tagged(f.cause, "%s: %s", f.field, f.message),
	}
}

func (d *decoder) note(n *tree.Node, p *field.Path, code, format string, args ...any) *fault {
	d.faults = append(d.faults, fault{node: n, field: p.String(), code: code, message: fmt.Sprintf(format, args...)})
	return &d.faults[len(d.faults)-1]
}

// expect reports whether n is of the type, noting a fault unless it is null.
func (d *decoder) expect(n *tree.Node, p *field.Path, want tree.Type) bool {
	got := n.Type()
	if got != want && got != tree.Null {
		f := d.note(n, p, "wrong-type", "must be %s, but is %s", want, got)
		f.fatal = true
		if want == tree.Text && n.Kind == tree.Scalar {
			f.message += "; quote it: " + strconv.Quote(source.Clip(n.Text))
		}
	}
	return got == want
}

// field looks up one field on the way to a placement.
func (d *decoder) field(n *tree.Node, parent []string, name string) (key, value *tree.Node) {
	for k, v := range n.Pairs() {
		if k.Text != name {
			continue
		}
		if key != nil {
			d.repeated(n, k, fieldPath(parent))
		}
		key = k
		value = v
	}
	return key, value
}

func (d *decoder) repeated(parent, key *tree.Node, p *field.Path) {
	f := d.note(key, p.Child(source.Clip(key.Text)), "repeated-field", "is given twice; kubectl keeps only the last, and a strict server refuses it")
	// Overriding a merged field is ordinary YAML, and kubectl's reading of it is known.
	f.fatal = !parent.Merges()
}

// pairs calls visit for each field of a map, and notes names that repeat.
func (d *decoder) pairs(n *tree.Node, p *field.Path, visit func(name string, key, value *tree.Node)) {
	if !d.expect(n, p, tree.Object) {
		return
	}
	all := n.Pairs()
	if d.forgiving {
		all = n.Entries()
	}
	seen := map[string]bool{}
	for key, value := range all {
		name := key.Name()
		if seen[name] {
			d.repeated(n, key, p)
		}
		seen[name] = true
		visit(name, key, value)
	}
}

// object calls read for each field that is among names, and notes the others.
func (d *decoder) object(n *tree.Node, p *field.Path, names []string, read func(name string, value *tree.Node, p *field.Path)) {
	d.pairs(n, p, func(name string, key, value *tree.Node) {
		if known, ok := spell.Find(name, names); ok && (known == name || d.forgiving) {
			read(known, value, p.Child(known))
			return
		}
		f := d.note(key, p.Child(source.Clip(name)), "unknown-field", "unknown field")
		f.suggestion = spell.Nearest(name, names)
		if f.suggestion == "" {
			f.message += "; expected " + spell.Or(names)
		}
	})
}

func decodeList[T any](d *decoder, n *tree.Node, p *field.Path, item func(*tree.Node, *field.Path) T) (items []T) {
	if d.expect(n, p, tree.Array) {
		for i, kid := range n.Kids {
			items = append(items, item(kid, p.Index(i)))
		}
	}
	return items
}

func (d *decoder) text(n *tree.Node, p *field.Path) string {
	if !d.forgiving || n.Kind != tree.Scalar {
		d.expect(n, p, tree.Text)
	}
	return n.TextAt()
}

func (d *decoder) integer(n *tree.Node, p *field.Path, most int64) (int64, bool) {
	i, ok := n.Int()
	if d.forgiving && n.Kind == tree.Scalar {
		// By its text, so that "5" is five, and 010 is neither eight nor ten.
		i, _ = strconv.ParseInt(n.Text, 10, 64)
		ok = strconv.FormatInt(i, 10) == n.Text
	}
	ok = ok && i <= most && i >= -most-1
	if !ok && !n.IsNull() {
		d.note(n, p, "wrong-type", "must be a whole number that fits its field, without quotes or a unit").fatal = true
	}
	return i, ok
}

func (d *decoder) tolerations(n *tree.Node, p *field.Path) toleration.List {
	return decodeList(d, n, p, func(n *tree.Node, p *field.Path) (t corev1.Toleration) {
		d.object(n, p, []string{"key", "operator", "value", "effect", "tolerationSeconds"}, func(name string, v *tree.Node, p *field.Path) {
			switch name {
			case "key":
				t.Key = d.text(v, p)
			case "operator":
				t.Operator = toleration.Operator(d.text(v, p))
			case "value":
				t.Value = d.text(v, p)
			case "effect":
				t.Effect = toleration.Effect(d.text(v, p))
			default:
				if seconds, ok := d.integer(v, p, math.MaxInt64); ok {
					t.TolerationSeconds = &seconds
				}
			}
		})
		return t
	})
}

func (d *decoder) taints(n *tree.Node, p *field.Path) []corev1.Taint {
	return decodeList(d, n, p, func(n *tree.Node, p *field.Path) (t corev1.Taint) {
		d.object(n, p, []string{"key", "value", "effect", "timeAdded"}, func(name string, v *tree.Node, p *field.Path) {
			switch text := d.text(v, p); name {
			case "key":
				t.Key = text
			case "value":
				t.Value = text
			case "effect":
				t.Effect = toleration.Effect(text)
			}
		})
		return t
	})
}

func (d *decoder) labels(n *tree.Node, p *field.Path) (l nodeselector.Labels) {
	d.pairs(n, p, func(name string, key, value *tree.Node) {
		if l == nil {
			l = nodeselector.Labels{}
		}
		l[name] = d.text(value, p.Key(source.Clip(name)))
		if key.Kind != tree.Scalar || key.IsNull() {
			d.note(key, p, "wrong-type", "a key must be a string, but this is %s", key.Type()).fatal = true
		} else if name != key.Text {
			d.note(key, p, "coerced-key", "YAML turns the key %s into %q; quote it", key.Word(), name).warning = true
		}
	})
	return l
}

func (d *decoder) affinity(n *tree.Node, p *field.Path) *corev1.NodeAffinity {
	if n.IsNull() {
		return nil
	}
	var a corev1.NodeAffinity
	d.object(n, p, []string{shape.Required, shape.Preferred}, func(name string, v *tree.Node, p *field.Path) {
		if name == shape.Preferred {
			a.PreferredDuringSchedulingIgnoredDuringExecution = decodeList(d, v, p, d.preferred)
		} else if !v.IsNull() {
			required := &corev1.NodeSelector{}
			a.RequiredDuringSchedulingIgnoredDuringExecution = required
			d.object(v, p, []string{"nodeSelectorTerms"}, func(_ string, v *tree.Node, p *field.Path) {
				required.NodeSelectorTerms = decodeList(d, v, p, d.term)
			})
		}
	})
	return &a
}

func (d *decoder) preferred(n *tree.Node, p *field.Path) (t corev1.PreferredSchedulingTerm) {
	d.object(n, p, []string{"weight", "preference"}, func(name string, v *tree.Node, p *field.Path) {
		if name == "preference" {
			t.Preference = d.term(v, p)
		} else if weight, ok := d.integer(v, p, math.MaxInt32); ok {
			t.Weight = int32(weight)
		}
	})
	return t
}

func (d *decoder) term(n *tree.Node, p *field.Path) (t corev1.NodeSelectorTerm) {
	d.object(n, p, []string{"matchExpressions", "matchFields"}, func(name string, v *tree.Node, p *field.Path) {
		if reqs := decodeList(d, v, p, d.requirement); name == "matchFields" {
			t.MatchFields = reqs
		} else {
			t.MatchExpressions = reqs
		}
	})
	return t
}

var selectorOperators = []corev1.NodeSelectorOperator{
	corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpExists,
	corev1.NodeSelectorOpDoesNotExist, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt,
}

func (d *decoder) requirement(n *tree.Node, p *field.Path) (r corev1.NodeSelectorRequirement) {
	d.object(n, p, []string{"key", "operator", "values"}, func(name string, v *tree.Node, p *field.Path) {
		switch name {
		case "key":
			r.Key = d.text(v, p)
		case "values":
			r.Values = decodeList(d, v, p, d.text)
		default:
			r.Operator = corev1.NodeSelectorOperator(d.text(v, p))
			if known, ok := spell.Find(string(r.Operator), selectorOperators); ok && d.forgiving {
				r.Operator = known
			}
		}
	})
	return r
}
