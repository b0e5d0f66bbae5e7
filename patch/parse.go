package patch

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/lex"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// ParsePlacement reads YAML or JSON in the shape of a [Placement] or of a pod
// spec, whose other fields it passes over. It forgives what the other parsers
// do, and validates with every feature on.
func ParsePlacement(src []byte) (Placement, error) {
	// One byte past the limit is enough to be refused.
	text := string(src[:min(len(src), lex.MaxText+1)])
	f, refusal := lex.Clean(text)
	if refusal != nil {
		return Placement{}, (*toleration.ParseError)(refusal)
	}
	doc, fault := tree.Parse(f.Text)
	if fault != nil {
		return Placement{}, located(f, fault)
	}
	if doc == nil {
		return Placement{}, nil
	}

	var p Placement
	var errs [2]error
	d := decoder{forgiving: true}
	for name, value := range d.placementFields(doc.Root) {
		switch name {
		case tolerationsField:
			p.Tolerations, errs[0] = toleration.YAML.Parse(text)
		case selectorField:
			p.NodeSelector, errs[1] = nodeselector.Parse(text)
		default:
			path := field.NewPath(affinityField)
			p.NodeAffinity = d.affinity(value, path)
			d.invalid(value, path, nodeselector.ValidateAffinity(p.NodeAffinity, path))
		}
	}
	if len(d.faults) > 0 {
		return Placement{}, located(f, d.faults[0].error())
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return Placement{}, err
	}
	if len(p.NodeSelector) == 0 {
		p.NodeSelector = nil
	}
	return p, nil
}

// placementFields returns the values of a placement's fields, by their names.
func (d *decoder) placementFields(root *tree.Node) map[string]*tree.Node {
	found := map[string]*tree.Node{}
	var visit func(name string, key, value *tree.Node)
	visit = func(name string, key, value *tree.Node) {
		known, isOwn := spell.Find(name, placementNames)
		switch path := field.NewPath(source.Clip(name)); {
		case known == "affinity":
			d.pairs(value, path, visit)
		case isOwn && found[known] != nil:
			d.repeated(root, key, nil)
		case isOwn && strings.EqualFold(name, known):
			found[known] = value
		case slices.Contains(otherAffinities, name):
			if root.At("containers") == nil && !value.IsEmpty() {
				d.note(key, path, "", "a placement cannot hold it; only node affinity is carried").cause = errors.ErrUnsupported
			}
		case !slices.Contains(jsonNames(reflect.TypeFor[corev1.PodSpec]()), name):
			f := d.note(key, path, "", "unknown field; a placement has tolerations, nodeSelector and nodeAffinity")
			f.suggestion = spell.Nearest(name, placementNames)
		}
	}
	d.pairs(root, field.NewPath("placement"), visit)
	return found
}

var otherAffinities = []string{"podAffinity", "podAntiAffinity"}

func jsonNames(t reflect.Type) (names []string) {
	for i := range t.NumField() {
		names = append(names, jsonName(t.Field(i)))
	}
	return names
}

func located(f interface {
	Locate(*source.Error) *source.Located
}, e *source.Error) error {
	return (*toleration.ParseError)(f.Locate(e))
}
