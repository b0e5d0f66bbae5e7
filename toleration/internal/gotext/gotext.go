// Package gotext reads tolerations and taints as Go spells them, and writes
// tolerations as a literal.
//
// People paste Go from two places, and each has its own reader. Source code,
// and what %#v prints, goes through go/parser (literal.go and value.go):
//
//	[]corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}
//
// What %v, %+v, a String method or a template prints has no quotes, and is cut
// apart by patterns (printed.go):
//
//	[{gpu Exists   <nil>}]
//	&Toleration{Key:gpu,Operator:Exists,Value:,Effect:,TolerationSeconds:nil,}
//	[map[key:gpu operator:Exists]]
//
// Both give the tree that the YAML [{key: gpu, operator: Exists}] would, with
// positions in the pasted text. The caller judges the fields, as it does for
// YAML. Nothing is evaluated, so a variable or an unknown call is an error.
package gotext

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Recognise reports whether text has the shape of Go, and of no other notation.
func Recognise(text string) bool {
	if isBareFields(text) {
		return true
	}

	// Most texts have no bracket, and so need not have the patterns compiled.
	if !strings.ContainsAny(text, "{[(") {
		return false
	}

	return printedShape().MatchString(text) || literalShape().MatchString(text)
}

// isBareFields reports whether text is the lines inside a literal's braces.
func isBareFields(text string) bool {
	// Most texts name no constant, and so need not have the pattern compiled.
	return strings.Contains(text, ".T") && bareFieldsShape().MatchString(text)
}

// Read returns a list with a map for each entry. Text that names a type or a
// variable of the other kind is an error.
func Read(kind entry.Kind, text string) (*tree.Node, *source.Error) {
	whole := lex.Word{Text: text}
	if isBareFields(text) {
		return readLiteral(kind, whole, entryWrapper)
	}

	// Every part of the lead is optional, so it always matches.
	span := leadShape().FindStringSubmatchIndex(text)
	if err := checkKind(kind, submatch(whole, span, 1)); err != nil {
		return nil, err
	}

	value := whole.From(span[1])
	if printedShape().MatchString(text) || value.Text == "[]" {
		return readPrinted(kind, value)
	}

	return readLiteral(kind, value, sliceWrapper)
}

// checkKind refuses the name of a type, a field or a variable that ends in the
// other kind, as "nodeTaints" does where tolerations are wanted.
func checkKind(kind entry.Kind, name lex.Word) *source.Error {
	other := entry.Taint
	if kind == entry.Taint {
		other = entry.Toleration
	}

	singular := strings.TrimSuffix(strings.ToLower(name.Text), "s")
	if strings.HasSuffix(singular, string(other)) {
		return name.Errorf("expected %s, but these are %s", kind.Plural(), other.Plural())
	}

	return nil
}

// addressError is for a pointer that was printed in place of the seconds that it points to.
func addressError(address lex.Word) *source.Error {
	return address.Errorf("%s is the address of the seconds, whose value is not in this text; "+
		"put the number in its place, or print the list as JSON", address)
}
