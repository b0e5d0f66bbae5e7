package patch

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Placement says where pods may run. It can be a field of a custom resource:
// controller-gen generates its schema, and uses its deep copy.
type Placement struct {
	// Tolerations let pods onto tainted nodes.
	// +optional
	// +listType=atomic
	Tolerations toleration.List `json:"tolerations,omitempty"`
	// NodeSelector is the labels that a node must have.
	// +optional
	NodeSelector nodeselector.Labels `json:"nodeSelector,omitempty"`
	// NodeAffinity is the further conditions that a node must or should meet.
	// +optional
	NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
}

// The names of a placement's fields.
const (
	tolerationsField = "tolerations"
	selectorField    = "nodeSelector"
	affinityField    = "nodeAffinity"
)

// Validate returns the errors that the API server gives for these fields, in
// its order, under path, which may be nil.
func (p Placement) Validate(path *field.Path, f toleration.Features) field.ErrorList {
	errs := p.NodeSelector.Validate(path.Child(selectorField))
	errs = append(errs, nodeselector.ValidateAffinity(p.NodeAffinity, path.Child(affinityField))...)
	return append(errs, p.Tolerations.Validate(path.Child(tolerationsField), f)...)
}

// validate returns the first error that a cluster with every feature would give.
func (p Placement) validate() error {
	if errs := p.Validate(nil, everyFeature); len(errs) > 0 {
		return errs[0]
	}
	return nil
}

var everyFeature = toleration.Features{ComparisonOperators: true}

// DeepCopyInto copies p into out, sharing no memory.
func (p *Placement) DeepCopyInto(out *Placement) {
	c := Placement{NodeSelector: maps.Clone(p.NodeSelector), NodeAffinity: p.NodeAffinity.DeepCopy()}
	if p.Tolerations != nil {
		c.Tolerations = make(toleration.List, len(p.Tolerations))
		for i := range p.Tolerations {
			p.Tolerations[i].DeepCopyInto(&c.Tolerations[i])
		}
	}
	*out = c
}

// DeepCopy returns a copy of p that shares no memory.
func (p *Placement) DeepCopy() *Placement {
	if p == nil {
		return nil
	}
	out := new(Placement)
	p.DeepCopyInto(out)
	return out
}
