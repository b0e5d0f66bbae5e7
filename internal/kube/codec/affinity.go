package codec

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

func (d *Decoder) affinity(n *tree.Node, p *field.Path) *corev1.NodeAffinity {
	if n.IsNull() {
		return nil
	}
	var a corev1.NodeAffinity
	d.object(n, p, []string{shape.Required, shape.Preferred}, func(name string, v *tree.Node, p *field.Path) {
		if name == shape.Preferred {
			a.PreferredDuringSchedulingIgnoredDuringExecution = decodeList(d, v, p, d.preferred)
		} else if !v.IsNull() {
			a.RequiredDuringSchedulingIgnoredDuringExecution = d.required(v, p)
		}
	})
	return &a
}

func (d *Decoder) required(n *tree.Node, p *field.Path) *corev1.NodeSelector {
	var required corev1.NodeSelector
	d.object(n, p, []string{"nodeSelectorTerms"}, func(_ string, v *tree.Node, p *field.Path) {
		required.NodeSelectorTerms = decodeList(d, v, p, d.term)
	})
	return &required
}

func (d *Decoder) preferred(n *tree.Node, p *field.Path) (t corev1.PreferredSchedulingTerm) {
	d.object(n, p, []string{"weight", "preference"}, func(name string, v *tree.Node, p *field.Path) {
		if name == "preference" {
			t.Preference = d.term(v, p)
		} else if weight, ok := d.integer(v, p, math.MaxInt32); ok {
			t.Weight = int32(weight)
		}
	})
	return t
}

func (d *Decoder) term(n *tree.Node, p *field.Path) (t corev1.NodeSelectorTerm) {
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

func (d *Decoder) requirement(n *tree.Node, p *field.Path) (r corev1.NodeSelectorRequirement) {
	d.object(n, p, []string{"key", "operator", "values"}, func(name string, v *tree.Node, p *field.Path) {
		switch name {
		case "key":
			r.Key = d.Text(v, p)
		case "values":
			r.Values = decodeList(d, v, p, d.Text)
		default:
			r.Operator = corev1.NodeSelectorOperator(d.Text(v, p))
			if known, ok := spell.Find(string(r.Operator), selectorOperators); ok && d.forgiving {
				r.Operator = known
			}
		}
	})
	return r
}
