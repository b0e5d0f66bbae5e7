package codec

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// NamespaceDefaults reads the annotations with which a Namespace places its pods.
// The server stores any text there, and then refuses every pod if it is bad.
func (d *Decoder) NamespaceDefaults(root *tree.Node, features toleration.Features) (p Placement) {
	n, path := annotation(root, wellknown.NamespaceTolerations)
	p.Tolerations = d.annotatedTolerations(n, path)
	for _, e := range p.Tolerations.Validate(path, features) {
		d.refused(n, e)
	}
	d.NamespaceAllowed(root)

	n, path = annotation(root, wellknown.NamespaceSelector)
	if n == nil || d.isVariable(n, path) {
		return p
	}
	selector, err := labels.ConvertSelectorToLabelsMap(d.Text(n, path))
	if err != nil {
		d.Note(n, path, finding.Invalid, "must be labels such as pool=batch,zone=a, or every new pod is refused: %v", err).Fatal = true
	} else if len(selector) > 0 {
		p.NodeSelector = nodeselector.Labels(selector)
	}
	return p
}

// NamespaceAllowed reads the only tolerations that a Namespace lets its pods have, if it has such a list.
func (d *Decoder) NamespaceAllowed(root *tree.Node) toleration.List {
	return d.annotatedTolerations(annotation(root, wellknown.NamespaceAllowed))
}

func annotation(root *tree.Node, name string) (*tree.Node, *field.Path) {
	return root.At("metadata", "annotations", name), field.NewPath("metadata", "annotations").Key(name)
}

// annotatedTolerations reads as the admission plugin does, in any letter case.
func (d *Decoder) annotatedTolerations(n *tree.Node, path *field.Path) (l toleration.List) {
	if n == nil || d.isVariable(n, path) {
		return nil
	}
	text := d.Text(n, path)
	if text == "" {
		return nil
	}
	if json.Unmarshal([]byte(text), &l) != nil {
		d.Note(n, path, finding.WrongType, `must be a JSON list such as [{"key":"pool","operator":"Exists"}], or every new pod is refused`).Fatal = true
		return nil
	}
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(toleration.List)); err != nil {
		d.Note(n, path, finding.UnknownField, "%s, which is ignored", strings.TrimPrefix(err.Error(), "json: "))
	}
	return l
}
