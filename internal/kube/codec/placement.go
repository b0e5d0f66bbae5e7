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

// Placement says where pods may run. It has the fields of patch.Placement, so that one converts to the other.
type Placement struct {
	Tolerations  toleration.List
	NodeSelector nodeselector.Labels
	NodeAffinity *corev1.NodeAffinity
}

// Fields returns a placement's fields, in the order in which they are written.
// The methods of Placement that take a field take one of these.
func Fields() [3]site.Field {
	return [...]site.Field{site.Tolerations, site.NodeSelector, site.NodeAffinity}
}

// EveryFeature is what input is validated with where the cluster is not known.
func EveryFeature() toleration.Features {
	return toleration.Features{ComparisonOperators: true}
}

// Encode returns one field as a tree, or nil if it is empty.
func (p Placement) Encode(f site.Field) *tree.Node {
	switch f {
	case site.Tolerations:
		return shape.Tolerations(p.Tolerations)
	case site.NodeSelector:
		return shape.Labels(p.NodeSelector)
	default:
		return shape.Affinity(p.NodeAffinity)
	}
}

// Has reports whether a field says anything. An affinity with neither required nor preferred terms does not.
func (p Placement) Has(f site.Field) bool {
	switch f {
	case site.Tolerations:
		return len(p.Tolerations) > 0
	case site.NodeSelector:
		return len(p.NodeSelector) > 0
	default:
		return term.Required(p.NodeAffinity) != nil || len(term.Preferred(p.NodeAffinity)) > 0
	}
}

// IsEmpty reports whether no field says anything.
func (p Placement) IsEmpty() bool {
	return !p.Has(site.Tolerations) && !p.Has(site.NodeSelector) && !p.Has(site.NodeAffinity)
}

// Same reports whether a field is spelt alike in p and other. Meaning the same is not enough, since any change to a
// pod template restarts its pods.
func (p Placement) Same(f site.Field, other Placement) bool {
	switch f {
	case site.Tolerations:
		return slices.EqualFunc(p.Tolerations, other.Tolerations, speltAlike)
	case site.NodeSelector:
		return maps.Equal(p.NodeSelector, other.NodeSelector)
	default:
		// DeepEqual allocates, and most changes leave the affinity's pointer as it is.
		return p.NodeAffinity == other.NodeAffinity || equality.Semantic.DeepEqual(p.NodeAffinity, other.NodeAffinity)
	}
}

// speltAlike compares the operators itself, since toleration.From takes an omitted one for Equal.
func speltAlike(a, b corev1.Toleration) bool {
	return a.Operator == b.Operator && toleration.From(a) == toleration.From(b)
}

// Take sets one field to that of other, and shares its memory.
func (p *Placement) Take(f site.Field, other Placement) {
	switch f {
	case site.Tolerations:
		p.Tolerations = other.Tolerations
	case site.NodeSelector:
		p.NodeSelector = other.NodeSelector
	default:
		p.NodeAffinity = other.NodeAffinity
	}
}

// Clone returns a copy of p that shares no memory.
func (p Placement) Clone() Placement {
	tolerations := slices.Clone(p.Tolerations)
	for i := range tolerations {
		p.Tolerations[i].DeepCopyInto(&tolerations[i])
	}

	return Placement{
		Tolerations:  tolerations,
		NodeSelector: maps.Clone(p.NodeSelector),
		NodeAffinity: p.NodeAffinity.DeepCopy(),
	}
}

// Validate returns the API server's errors, in its order, under path.
func (p Placement) Validate(path *field.Path, features toleration.Features) field.ErrorList {
	errs := p.NodeSelector.Validate(path.Child(string(site.NodeSelector)))
	errs = append(errs, nodeselector.ValidateAffinity(p.NodeAffinity, path.Child(string(site.NodeAffinity)))...)
	return append(errs, p.Tolerations.Validate(path.Child(string(site.Tolerations)), features)...)
}

// FirstError returns the first error that a cluster with every feature would give, or nil.
func (p Placement) FirstError() error {
	if errs := p.Validate(nil, EveryFeature()); len(errs) > 0 {
		return errs[0]
	}
	return nil
}
