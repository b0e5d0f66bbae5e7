package codec

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Validate notes what the API server refuses of a place's fields, which read as p.
func (d *Decoder) Validate(at *site.Place, p Placement, features toleration.Features) {
	value := func(f site.Field) (*tree.Node, *field.Path) {
		return at.Node.At(at.Fields[f]...), manifest.FieldPath(at.PathTo(f))
	}
	if n, path := value(site.NodeSelector); len(p.NodeSelector) > 0 {
		d.ValidateLabels(n, path, p.NodeSelector)
	}
	if n, path := value(site.NodeAffinity); p.NodeAffinity != nil {
		d.Invalid(n, path, nodeselector.ValidateAffinity(p.NodeAffinity, path))
	}
	if n, path := value(site.Tolerations); len(p.Tolerations) > 0 {
		d.Invalid(n, path, p.Tolerations.Validate(path, features))
	}
}

// ValidateLabels notes what the API server refuses of the map n, which reads as labels.
func (d *Decoder) ValidateLabels(n *tree.Node, path *field.Path, labels nodeselector.Labels) {
	for key, value := range n.Pairs() {
		name := d.nameOf(key)
		if labels[name] != value.TextAt() {
			continue // a later field of this name counts
		}
		for _, e := range (nodeselector.Labels{name: labels[name]}).Validate(path) {
			at := value
			if e.BadValue == name {
				at = key
			}
			if d.forgiving || !HasVariable(at) {
				d.refused(at, e)
			}
		}
	}
}

// Invalid notes validation errors about the node n at path, each at the deepest
// node that it names.
func (d *Decoder) Invalid(n *tree.Node, path *field.Path, errs field.ErrorList) {
	for _, e := range errs {
		at, parent := culprit(n, path, e)
		if at != nil && (d.forgiving || !dependsOnVariable(at, parent)) {
			d.refused(at, e)
		}
	}
}

// Subject returns a text for the requirement or the term in n that an error is about.
func Subject(n *tree.Node, path *field.Path, e *field.Error) string {
	steps := stepsOf(path, e)
	if i := slices.IndexFunc(steps, func(step string) bool { return strings.HasPrefix(step, "match") }); i >= 0 {
		return n.At(steps[:i+2]...).JSON()
	}
	return n.At(steps[:len(steps)-1]...).JSON()
}

func stepsOf(path *field.Path, e *field.Error) []string {
	return strings.FieldsFunc(strings.TrimPrefix(e.Field, path.String()), func(r rune) bool { return strings.ContainsRune(".[]", r) })
}

// culprit is nil below a value of the wrong type, where there is nothing more to say.
func culprit(n *tree.Node, path *field.Path, e *field.Error) (at, parent *tree.Node) {
	parent = n
	for _, step := range stepsOf(path, e) {
		if !n.IsNull() && !n.Is(tree.Map) && (!n.Is(tree.List) || !tree.IsIndex(step)) {
			return nil, nil
		}
		parent = n
		n = cmp.Or(n.At(step), n)
	}
	// The server reports a toleration's bad value at its operator.
	value := parent.At("value")
	if strings.HasSuffix(e.Field, ".operator") && value != nil && e.BadValue == value.Text && parent.TextAt("operator") != string(toleration.Exists) {
		return value, parent
	}
	return n, parent
}

func (d *Decoder) refused(at *tree.Node, e *field.Error) {
	message := e.ErrorBody()
	if len(message) > 1000 {
		message = e.Type.String() + ": " + e.Detail
	}
	if e.Type == field.ErrorTypeInvalid && strings.HasSuffix(e.Field, ".effect") {
		message += "; drop tolerationSeconds, or use NoExecute"
	}
	f := d.Note(at, nil, finding.Invalid, "%s", message)
	f.Field = shell.Printable(e.Field)
	f.Cause = e
	f.Suggestion = respell(e, at.TextAt())
}

// respell guesses at a misspelt effect or operator.
func respell(e *field.Error, text string) string {
	var meant string
	switch {
	case strings.HasSuffix(e.Field, ".effect"):
		meant = string(spell.Nearest(text, wellknown.Effects()))
	case !strings.HasSuffix(e.Field, ".operator"):
	case e.Type == field.ErrorTypeNotSupported:
		meant = string(spell.Nearest(text, []toleration.Operator{toleration.Equal, toleration.Exists}))
	case strings.Contains(e.Field, "].match"):
		meant = string(spell.Nearest(text, selectorOperators))
	}
	if meant == text {
		return ""
	}
	return meant
}
