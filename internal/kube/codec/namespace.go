package codec

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// NamespaceDefaults reads the annotations with which a Namespace places its pods, and notes their faults.
// The server stores any text there, and then refuses every new pod if the text is bad.
func (d *Decoder) NamespaceDefaults(root *tree.Node, features toleration.Features) Placement {
	n, path := annotation(root, wellknown.NamespaceTolerations)
	tolerations := d.annotatedTolerations(n, path)
	for _, err := range tolerations.Validate(path, features) {
		decode.NoteRefusal(&d.Faults, n, err)
	}

	// Only the faults of this list matter here. If it cannot be read, no pod gets as far as the defaults.
	d.NamespaceAllowed(root)

	selector := d.annotatedSelector(annotation(root, wellknown.NamespaceSelector))
	return Placement{Tolerations: tolerations, NodeSelector: selector}
}

// NamespaceAllowed reads the only tolerations that a Namespace lets its pods have, if it has such a list.
func (d *Decoder) NamespaceAllowed(root *tree.Node) toleration.List {
	return d.annotatedTolerations(annotation(root, wellknown.NamespaceAllowed))
}

func annotation(root *tree.Node, name string) (*tree.Node, *field.Path) {
	return root.At("metadata", "annotations", name), field.NewPath("metadata", "annotations").Key(name)
}

// annotationText returns "" for an annotation that is absent, or that cannot be judged because it has a variable.
func (d *Decoder) annotationText(n *tree.Node, path *field.Path) string {
	text := d.Text(n, path)
	if HasVariable(n) {
		return ""
	}
	return text
}

// annotatedTolerations reads as the admission plugin does, with encoding/json. So names count in any letter case, and
// an unknown field is ignored.
func (d *Decoder) annotatedTolerations(n *tree.Node, path *field.Path) toleration.List {
	text := d.annotationText(n, path)
	if text == "" {
		return nil
	}

	var list toleration.List
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		// An example helps more than the error would, since that speaks of Go types.
		const message = `must be a JSON list such as [{"key":"pool","operator":"Exists"}], or every new pod is refused`
		d.Note(n, path, finding.WrongType, message).Fatal = true
		return nil
	}

	// The text has just been read without an error, so only an unknown field can cause one now.
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(toleration.List)); err != nil {
		d.Note(n, path, finding.UnknownField, "%s, which is ignored", strings.TrimPrefix(err.Error(), "json: "))
	}
	return list
}

// annotatedSelector returns nil for an empty selector.
func (d *Decoder) annotatedSelector(n *tree.Node, path *field.Path) nodeselector.Labels {
	selector, err := labels.ConvertSelectorToLabelsMap(d.annotationText(n, path))
	if err != nil {
		const format = "must be labels such as pool=batch,zone=a, or every new pod is refused: %v"
		d.Note(n, path, finding.Invalid, format, err).Fatal = true
		return nil
	}

	if len(selector) == 0 {
		return nil
	}
	return nodeselector.Labels(selector)
}
