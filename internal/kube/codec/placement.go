// Package codec turns trees into the Kubernetes placement types, and back.
package codec

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Placement has the fields of patch.Placement, so that one converts to the other.
type Placement struct {
	Tolerations  toleration.List
	NodeSelector nodeselector.Labels
	NodeAffinity *corev1.NodeAffinity
}

// Fields returns a placement's fields, in the order in which they are written.
func Fields() [3]site.Field {
	return [...]site.Field{site.Tolerations, site.NodeSelector, site.NodeAffinity}
}

// EveryFeature is what input is validated with where the cluster is not known.
func EveryFeature() toleration.Features { return toleration.Features{ComparisonOperators: true} }

// Encode returns one field as a tree, or nil if it is empty.
func (p Placement) Encode(f site.Field) *tree.Node {
	switch f {
	case site.Tolerations:
		return shape.Tolerations(p.Tolerations)
	case site.NodeSelector:
		return shape.Labels(p.NodeSelector)
	}
	return shape.Affinity(p.NodeAffinity)
}

// Has reports whether a field says anything.
func (p Placement) Has(f site.Field) bool {
	switch f {
	case site.Tolerations:
		return len(p.Tolerations) > 0
	case site.NodeSelector:
		return len(p.NodeSelector) > 0
	}
	return term.Required(p.NodeAffinity) != nil || len(term.Preferred(p.NodeAffinity)) > 0
}

// IsEmpty reports whether no field says anything.
func (p Placement) IsEmpty() bool {
	return !p.Has(site.Tolerations) && !p.Has(site.NodeSelector) && !p.Has(site.NodeAffinity)
}

// Same reports whether a field is spelt alike in p and q.
func (p Placement) Same(f site.Field, q Placement) bool {
	switch f {
	case site.Tolerations:
		return slices.EqualFunc(p.Tolerations, q.Tolerations, func(a, b corev1.Toleration) bool {
			return a.Operator == b.Operator && toleration.From(a) == toleration.From(b)
		})
	case site.NodeSelector:
		return maps.Equal(p.NodeSelector, q.NodeSelector)
	}
	return p.NodeAffinity == q.NodeAffinity || equality.Semantic.DeepEqual(p.NodeAffinity, q.NodeAffinity)
}

// Take sets one field to that of q, and shares its memory.
func (p *Placement) Take(f site.Field, q Placement) {
	switch f {
	case site.Tolerations:
		p.Tolerations = q.Tolerations
	case site.NodeSelector:
		p.NodeSelector = q.NodeSelector
	default:
		p.NodeAffinity = q.NodeAffinity
	}
}

// Clone returns a copy of p that shares no memory.
func (p Placement) Clone() Placement {
	c := Placement{slices.Clone(p.Tolerations), maps.Clone(p.NodeSelector), p.NodeAffinity.DeepCopy()}
	for i := range p.Tolerations {
		p.Tolerations[i].DeepCopyInto(&c.Tolerations[i])
	}
	return c
}

// Validate returns the API server's errors, in its order, under path.
func (p Placement) Validate(path *field.Path, f toleration.Features) field.ErrorList {
	errs := p.NodeSelector.Validate(path.Child(string(site.NodeSelector)))
	errs = append(errs, nodeselector.ValidateAffinity(p.NodeAffinity, path.Child(string(site.NodeAffinity)))...)
	return append(errs, p.Tolerations.Validate(path.Child(string(site.Tolerations)), f)...)
}

// FirstError returns the first error that a cluster with every feature would give.
func (p Placement) FirstError() error {
	if errs := p.Validate(nil, EveryFeature()); len(errs) > 0 {
		return errs[0]
	}
	return nil
}
