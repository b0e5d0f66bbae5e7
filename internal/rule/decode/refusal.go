package decode

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// This file ties the API server's validation errors, which name a field by its path, to the nodes of a tree.

// Subject returns a text for the requirement or the term that an error is about, in the node affinity n at path.
// Unlike the error's path, it stays the same when other terms come and go.
func Subject(n *tree.Node, path *field.Path, err *field.Error) string {
	steps := stepsBelow(path, err)

	if list := slices.IndexFunc(steps, isRequirementList); list >= 0 {
		index := list + 1
		return n.At(steps[:index+1]...).JSON()
	}
	return n.At(steps[:len(steps)-1]...).JSON()
}

func isRequirementList(step string) bool {
	return slices.Contains(termFields, step)
}

// stepsBelow returns the steps from path to the field of an error: "0" and "key" for tolerations[0].key.
func stepsBelow(path *field.Path, err *field.Error) []string {
	below := strings.TrimPrefix(err.Field, path.String())
	return strings.FieldsFunc(below, func(r rune) bool { return strings.ContainsRune(".[]", r) })
}

// isAbout reports whether the path of an error ends in a field of this name.
func isAbout(err *field.Error, name string) bool {
	return strings.HasSuffix(err.Field, "."+name)
}

// NodeOfError returns the deepest node that an error names in n, which stands at path, and the collection that holds
// it. For an absent field, both are the map that lacks it. Both are nil if the way leads through a value of the wrong
// type.
func NodeOfError(n *tree.Node, path *field.Path, err *field.Error) (at, parent *tree.Node) {
	at = n
	parent = n
	for _, step := range stepsBelow(path, err) {
		if !canHold(at, step) {
			return nil, nil
		}
		parent = at
		at = cmp.Or(at.At(step), at)
	}

	if value := parent.At(entry.Value); blamesOperatorFor(value, parent, err) {
		return value, parent
	}
	return at, parent
}

// canHold reports whether n is of a type that a step can go into. Null stands for any empty value.
func canHold(n *tree.Node, step string) bool {
	if n.Is(tree.List) {
		return tree.IsIndex(step)
	}
	return n.Is(tree.Map) || n.IsNull()
}

// blamesOperatorFor reports whether an error about a toleration's operator is really about its value. The server
// reports a bad value at the operator. With Exists any value is refused, so the operator may well be the mistake.
func blamesOperatorFor(value, parent *tree.Node, err *field.Error) bool {
	if value == nil || !isAbout(err, entry.Operator) {
		return false
	}
	return err.BadValue == value.Text && parent.TextAt(entry.Operator) != string(corev1.TolerationOpExists)
}

// longestMessage is the length past which a message leaves out the bad value, which the server quotes in full.
const longestMessage = 1000

// NoteRefusal notes a validation error at a node, in the server's words and with advice where we have some.
func NoteRefusal(faults *Faults, at *tree.Node, err *field.Error) {
	message := err.ErrorBody()
	if len(message) > longestMessage {
		message = err.Type.String() + ": " + err.Detail
	}

	// An unknown effect has another type of error. This one is for seconds with any effect but NoExecute.
	if err.Type == field.ErrorTypeInvalid && isAbout(err, entry.Effect) {
		message += "; drop tolerationSeconds, or use NoExecute"
	}

	fault := faults.Note(at, nil, finding.Invalid, "%s", message)
	fault.Field = shell.Printable(err.Field)
	fault.Cause = err
	if meant := nearestWord(err, at.TextAt()); meant != at.TextAt() {
		fault.Suggestion = meant
	}
}

// nearestWord returns the effect or the operator that a refused text is most likely a typo of, or "".
func nearestWord(err *field.Error, text string) string {
	if isAbout(err, entry.Effect) {
		return string(spell.Nearest(text, wellknown.Effects()))
	}
	if !isAbout(err, entry.Operator) {
		return ""
	}

	// The server calls an unknown operator unsupported in a toleration, and invalid in a requirement.
	if err.Type == field.ErrorTypeNotSupported {
		ungated := []corev1.TolerationOperator{corev1.TolerationOpEqual, corev1.TolerationOpExists}
		return string(spell.Nearest(text, ungated))
	}
	if slices.ContainsFunc(termFields, func(list string) bool { return strings.Contains(err.Field, "."+list+"[") }) {
		return string(spell.Nearest(text, selectorOperators))
	}
	return ""
}
