package codec

import (
	"iter"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Validate notes what the API server refuses of a place's fields, which read as placement.
func (d *Decoder) Validate(at *site.Place, placement Placement, features toleration.Features) {
	find := func(f site.Field) (*tree.Node, *field.Path) {
		return at.Node.At(at.Fields[f]...), manifest.FieldPath(at.PathTo(f))
	}

	if len(placement.NodeSelector) > 0 {
		n, path := find(site.NodeSelector)
		d.ValidateLabels(n, path, placement.NodeSelector)
	}
	if placement.NodeAffinity != nil {
		n, path := find(site.NodeAffinity)
		d.Invalid(n, path, nodeselector.ValidateAffinity(placement.NodeAffinity, path))
	}
	if len(placement.Tolerations) > 0 {
		n, path := find(site.Tolerations)
		d.Invalid(n, path, placement.Tolerations.Validate(path, features))
	}
}

// ValidateLabels notes what the API server refuses of the map n, which reads as labels.
func (d *Decoder) ValidateLabels(n *tree.Node, path *field.Path, labels nodeselector.Labels) {
	for key, value := range n.Pairs() {
		name := key.Name()
		if labels[name] != value.TextAt() {
			continue // a later field of this name counts
		}

		for at, err := range labelErrors(name, key, value, path) {
			// A variable got its warning when it was read.
			if !HasVariable(at) {
				decode.NoteRefusal(&d.Faults, at, err)
			}
		}
	}
}

// Invalid notes validation errors about the node n at path, each at the deepest node that it names.
// It leaves out an error about a variable or below a value of the wrong type, since reading those noted a fault.
func (d *Decoder) Invalid(n *tree.Node, path *field.Path, errs field.ErrorList) {
	for _, err := range errs {
		at, parent := decode.NodeOfError(n, path, err)
		if at != nil && !dependsOnVariable(at, parent) {
			decode.NoteRefusal(&d.Faults, at, err)
		}
	}
}

// labelErrors yields the errors of one label in the map at path, each with the key or the value that it is about.
func labelErrors(name string, key, value *tree.Node, path *field.Path) iter.Seq2[*tree.Node, *field.Error] {
	return func(yield func(*tree.Node, *field.Error) bool) {
		label := nodeselector.Labels{name: value.TextAt()}
		for _, err := range label.Validate(path) {
			at := value
			if err.BadValue == name {
				at = key
			}
			if !yield(at, err) {
				return
			}
		}
	}
}
