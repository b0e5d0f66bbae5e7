package codec

import (
	"math"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Decoder reads placement fields as a strict API server does. It notes each
// fault and goes on. What it returns shares no memory with the text.
type Decoder struct {
	manifest.Faults

	// forgiving takes scalars by their own text and names in any letter case,
	// as a parser does.
	forgiving bool
}

// Placement reads the fields that a place has of its own.
func (d *Decoder) Placement(at *site.Place) (p Placement) {
	for _, f := range Fields() {
		p.Take(f, d.Field(at, f))
	}
	return p
}

// Field reads one field of a place.
func (d *Decoder) Field(at *site.Place, f site.Field) (p Placement) {
	n := at.Value(f, &d.Faults)
	if n == nil {
		return p
	}
	switch path := manifest.FieldPath(at.PathTo(f)); f {
	case site.Tolerations:
		p.Tolerations = decodeList(d, n, path, d.toleration)
	case site.NodeSelector:
		p.NodeSelector = d.Labels(n, path)
	default:
		p.NodeAffinity = d.affinity(n, path)
	}
	return p
}

// expectWhole is Expect for a collection. If a variable stands for all of it,
// nothing is known to be wrong, but nothing can be merged with it either.
func (d *Decoder) expectWhole(n *tree.Node, p *field.Path, want tree.Type) bool {
	if d.isVariable(n, p) {
		d.Faults[len(d.Faults)-1].Fatal = true
		return false
	}
	return d.Expect(n, p, want)
}

// admits applies the parsers' limit to a list, or to a map of labels.
func (d *Decoder) admits(n *tree.Node, p *field.Path, entries int) bool {
	if d.forgiving && entries > lex.MaxEntries {
		d.Note(n, p, "", "%v", lex.TooMany(n.Word()).Err)
		return false
	}
	return true
}

// pairs calls visit for each field of a map, and notes names that repeat.
func (d *Decoder) pairs(n *tree.Node, p *field.Path, visit func(name string, key, value *tree.Node)) {
	if !d.expectWhole(n, p, tree.Object) {
		return
	}
	all := n.Pairs()
	if d.forgiving {
		all = n.Entries()
	}
	seen := map[string]*tree.Node{}
	for key, value := range all {
		name := d.nameOf(key)
		if first := seen[name]; first != nil && (!d.forgiving || !tree.Equal(first, value)) {
			d.Repeated(n, key, p)
		}
		seen[name] = value
		visit(name, key, value)
	}
}

func (d *Decoder) nameOf(key *tree.Node) string {
	if d.forgiving {
		return key.Text
	}
	return key.Name()
}

// object calls read for each field that is among names, and notes the others.
func (d *Decoder) object(n *tree.Node, p *field.Path, names []string, read func(name string, value *tree.Node, p *field.Path)) {
	d.pairs(n, p, func(name string, key, value *tree.Node) {
		if known, ok := spell.Find(name, names); ok && (known == name || d.forgiving) {
			read(known, value, p.Child(known))
			return
		}
		f := d.Note(key, p.Child(source.Clip(name)), finding.UnknownField, "unknown field")
		f.Suggestion = spell.Nearest(name, names)
		if f.Suggestion == "" {
			f.Message += "; expected " + spell.Or(names)
		}
	})
}

func decodeList[T any](d *Decoder, n *tree.Node, p *field.Path, item func(*tree.Node, *field.Path) T) (items []T) {
	if !d.expectWhole(n, p, tree.Array) || !d.admits(n, p, len(n.Kids)) {
		return nil
	}
	for i, kid := range n.Kids {
		items = append(items, item(kid, p.Index(i)))
	}
	return items
}

// Text reads a string.
func (d *Decoder) Text(n *tree.Node, p *field.Path) string {
	if !d.isVariable(n, p) && (!d.forgiving || n.Kind != tree.Scalar) {
		d.Expect(n, p, tree.Text)
	}
	return strings.Clone(n.TextAt())
}

func (d *Decoder) integer(n *tree.Node, p *field.Path, most int64) (int64, bool) {
	if d.isVariable(n, p) {
		return defaultOf(n)
	}
	i, ok := n.Int()
	if d.forgiving && n.Kind == tree.Scalar {
		// By its text, so that "5" is five, and 010 is neither eight nor ten.
		i, _ = strconv.ParseInt(n.Text, 10, 64)
		ok = strconv.FormatInt(i, 10) == n.Text
	}
	ok = ok && i <= most && i >= -most-1
	if !ok && !n.IsNull() {
		d.Note(n, p, finding.WrongType, "must be a whole number that fits its field, without quotes or a unit").Fatal = true
	}
	return i, ok
}

func (d *Decoder) toleration(n *tree.Node, p *field.Path) (t corev1.Toleration) {
	d.object(n, p, entry.Toleration.Fields(), func(name string, v *tree.Node, p *field.Path) {
		switch name {
		case entry.Key:
			t.Key = d.Text(v, p)
		case entry.Operator:
			t.Operator = toleration.Operator(d.Text(v, p))
		case entry.Value:
			t.Value = d.Text(v, p)
		case entry.Effect:
			t.Effect = toleration.Effect(d.Text(v, p))
		default:
			if seconds, ok := d.integer(v, p, math.MaxInt64); ok {
				t.TolerationSeconds = &seconds
			}
		}
	})
	return t
}

// Taints reads a list of taints.
func (d *Decoder) Taints(n *tree.Node, p *field.Path) []corev1.Taint {
	return decodeList(d, n, p, func(n *tree.Node, p *field.Path) (t corev1.Taint) {
		d.object(n, p, entry.Taint.Fields(), func(name string, v *tree.Node, p *field.Path) {
			switch text := d.Text(v, p); name {
			case entry.Key:
				t.Key = text
			case entry.Value:
				t.Value = text
			case entry.Effect:
				t.Effect = toleration.Effect(text)
			default:
				if added, err := time.Parse(time.RFC3339, text); err == nil {
					t.TimeAdded = &metav1.Time{Time: added}
				}
			}
		})
		return t
	})
}

// Labels reads a map of strings.
func (d *Decoder) Labels(n *tree.Node, p *field.Path) (l nodeselector.Labels) {
	if n.Is(tree.Map) && !d.admits(n, p, len(n.Kids)/2) {
		return nil
	}
	d.pairs(n, p, func(name string, key, value *tree.Node) {
		if l == nil {
			l = nodeselector.Labels{}
		}
		d.isVariable(key, p)
		l[strings.Clone(name)] = d.Text(value, p.Key(source.Clip(name)))
		if key.Kind != tree.Scalar || key.IsNull() && !d.forgiving {
			d.Note(key, p, finding.WrongType, "a key must be a string, but this is %s", key.Type()).Fatal = true
		} else if name != key.Text {
			d.Warn(key, p, finding.CoercedKey, "YAML turns the key %s into %q; quote it", key.Word(), name)
		}
	})
	return l
}
