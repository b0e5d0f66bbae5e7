package codec

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/paste"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// PodAffinities returns the fields that stand beside nodeAffinity in an affinity.
func PodAffinities() []string { return []string{"podAffinity", "podAntiAffinity"} }

// Names returns the keys under which a pod spec or a placement has its fields.
func Names() []string {
	return []string{string(site.Tolerations), string(site.NodeSelector), string(site.NodeAffinity), "affinity"}
}

// IsMentioned reports whether a text has the name of one of a placement's fields.
func IsMentioned(text string) bool {
	return slices.ContainsFunc(Names(), func(name string) bool { return strings.Contains(text, name) })
}

// Parse reads a placement file, a list of tolerations, or any document with one
// pod spec, whose other fields it passes over. It forgives what the other
// parsers do, and validates with every feature on.
func Parse(text paste.Text, root *tree.Node) (Placement, *source.Error) {
	d := Decoder{forgiving: true}
	found := map[site.Field]*tree.Node{}
	switch holders := findHolders(root); {
	case len(holders) > 1:
		return Placement{}, source.Errorf(holders[1].Start, holders[1].Token(), "%w: this is a second placement; give only the one that is meant", toleration.ErrAmbiguous)
	case len(holders) == 1:
		spec := holders[0]
		d.findFields(holder{spec, spec != root || spec.At("containers") != nil}, spec, field.NewPath("placement"), found)
	case root.Is(tree.List) || root.At(entry.Key) != nil || root.At(entry.Operator) != nil:
		found[site.Tolerations] = root
	default:
		d.findFields(holder{root, false}, root, field.NewPath("placement"), found)
	}

	var p Placement
	if n := found[site.NodeAffinity]; n != nil {
		path := field.NewPath(string(site.NodeAffinity))
		p.NodeAffinity = d.affinity(n, path)
		d.Invalid(n, path, nodeselector.ValidateAffinity(p.NodeAffinity, path))
	}
	var err *source.Error
	if n := found[site.NodeSelector]; n.Type() == tree.Text {
		p.NodeSelector, err = parseString(text, n, nodeselector.Parse)
	} else if !n.IsEmpty() {
		path := field.NewPath(string(site.NodeSelector))
		p.NodeSelector = d.Labels(n, path)
		d.ValidateLabels(n, path, p.NodeSelector)
	}
	if len(d.Faults) > 0 {
		return Placement{}, d.Faults[0].AsError()
	}
	if err != nil {
		return Placement{}, err
	}
	p.Tolerations, err = parseTolerations(text, found[site.Tolerations])
	return p, err
}

// parseString reads a value that the document keeps as text, in any notation.
func parseString[T toleration.List | nodeselector.Labels](text paste.Text, n *tree.Node, parse func(string) (T, error)) (T, *source.Error) {
	value, err := parse(n.Text)
	if refusal := new(toleration.ParseError); errors.As(err, &refusal) {
		return nil, text.Moved(n, (*source.Located)(refusal))
	}
	return value, nil
}

func parseTolerations(text paste.Text, n *tree.Node) (l toleration.List, _ *source.Error) {
	for _, item := range entry.Items(n) {
		var more toleration.List
		var err *source.Error
		if item.Type() == tree.Text && (item == n || !tree.IsBlank(item.Text)) {
			more, err = parseString(text, item, toleration.ParseList)
		} else {
			more, err = parseEntry(item, field.NewPath(string(site.Tolerations)).Index(len(l)))
		}
		l = append(l, more...)
		if len(l) > lex.MaxEntries {
			err = lex.TooMany(lex.Word{Text: item.Token(), At: item.Start})
		}
		if err != nil {
			return nil, err
		}
	}
	return l, nil
}

func parseEntry(item *tree.Node, path *field.Path) (toleration.List, *source.Error) {
	e, err := entry.FromNode(entry.Toleration, item)
	if err != nil {
		return nil, err
	}
	t, err := e.Read()
	if err != nil {
		return nil, err
	}
	var d Decoder
	d.Invalid(item, path, toleration.From(t).Validate(path, EveryFeature()))
	if len(d.Faults) > 0 {
		return nil, d.Faults[0].AsError()
	}
	return toleration.List{t}, nil
}

// findHolders returns the first two maps that have a placement's field.
func findHolders(root *tree.Node) (holders []*tree.Node) {
	holds := func(n *tree.Node) bool {
		for key := range n.Pairs() {
			if _, isOwn := spell.Find(key.Text, Names()); isOwn {
				return true
			}
		}
		return false
	}
	var visit func(n *tree.Node)
	visit = func(n *tree.Node) {
		if len(holders) < 2 && holds(n) {
			holders = append(holders, n)
			return
		}
		for _, item := range n.Items() {
			visit(item)
		}
		for key, value := range n.Pairs() {
			if !manifest.IsFreeForm(key.Text) {
				visit(value)
			}
		}
	}
	visit(root)
	return holders
}

// holder is the map that has a placement's fields.
type holder struct {
	*tree.Node
	// pasted is set if it is part of something else, whose other fields are its own affair.
	pasted bool
}

// findFields looks for a placement's fields in n, which is root or its affinity.
func (d *Decoder) findFields(root holder, n *tree.Node, p *field.Path, found map[site.Field]*tree.Node) {
	d.pairs(n, p, func(name string, key, value *tree.Node) {
		known, isOwn := spell.Find(name, Names())
		switch path := field.NewPath(source.Clip(name)); {
		case known == "affinity":
			d.findFields(root, value, path, found)
		case isOwn && found[site.Field(known)] != nil:
			d.Repeated(root.Node, key, nil)
		case isOwn:
			found[site.Field(known)] = value
		case slices.Contains(PodAffinities(), name):
			if !root.pasted && !value.IsEmpty() {
				d.Note(key, path, "", "a placement cannot hold it; only node affinity is carried").Cause = errors.ErrUnsupported
			}
		case !isPodSpecField(name) && (!root.pasted || spell.Nearest(name, Names()) != ""):
			f := d.Note(key, path, "", "unknown field; a placement has tolerations, nodeSelector and nodeAffinity")
			f.Suggestion = spell.Nearest(name, Names())
		}
	})
}

func isPodSpecField(name string) bool {
	return slices.ContainsFunc(reflect.VisibleFields(reflect.TypeFor[corev1.PodSpec]()), func(f reflect.StructField) bool {
		return object.JSONName(f) == name
	})
}
