package patch

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Placement is a pod's tolerations, node selector and node affinity. Together they say where
// the pod may run. A Placement can be a field of your own custom resource: controller-gen
// generates its schema, and uses its deep copy.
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

// Validate returns the errors that an API server with the features f gives for these fields,
// in the same order. Each error's field starts with path, which may be nil.
func (p Placement) Validate(path *field.Path, f toleration.Features) field.ErrorList {
	return codec.Placement(p).Validate(path, f)
}

// DeepCopyInto copies p into out, sharing no memory.
func (p *Placement) DeepCopyInto(out *Placement) {
	*out = Placement(codec.Placement(*p).Clone())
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

// ParsePlacement reads a placement from YAML or JSON. The text may be:
//
//   - a map with tolerations, nodeSelector and nodeAffinity, as in a [Placement]
//   - a list of tolerations
//   - any document with one pod spec, whose other fields are ignored
//
// It looks for a document's tolerations where [toleration.ParseList] does. The tolerations
// and the selector may also be strings, such as "pool=batch". It accepts the same loose input
// as the other parsers, such as an unquoted true for a label's value.
//
// The result is valid with every feature on. Call [Placement.Validate] to check it against
// a particular cluster.
func ParsePlacement(src []byte) (Placement, error) {
	// One byte past the limit is enough to be refused, so no more is copied.
	input, refusal := lex.Clean(string(src[:min(len(src), lex.MaxText+1)]))
	if refusal != nil {
		return Placement{}, (*toleration.ParseError)(refusal)
	}

	p, fault := codec.ParseText(input.Text)
	if fault != nil {
		return Placement{}, (*toleration.ParseError)(input.Refuse(fault, isPlacement))
	}

	return Placement(p), nil
}

// isPlacement reports whether a text parses, so that an error suggests only a repair that works.
func isPlacement(text string) bool {
	_, fault := codec.ParseText(text)
	return fault == nil
}
