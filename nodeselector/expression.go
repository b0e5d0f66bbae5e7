package nodeselector

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// ParseRequirements reads the syntax of "kubectl get -l", such as
// "zone in (a,b),!spot,gen>4", and keeps the order. A ";" or a line break
// separates as "," does. An error is a [*ParseError].
func ParseRequirements(s string) (Requirements, error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, (*ParseError)(refusal)
	}

	requirements, fault := readRequirements(in)
	if fault != nil {
		return nil, (*ParseError)(in.Refuse(fault, acceptsRequirements))
	}
	return requirements, nil
}

// acceptsRequirements reports whether text parses. It tries out a suggestion, whose
// own fault would mean nothing to the user.
func acceptsRequirements(text string) bool {
	_, fault := readRequirements(lex.Input{Text: text})
	return fault == nil
}

func readRequirements(in lex.Input) (Requirements, *source.Error) {
	in.BlankComments()

	var requirements Requirements
	rest := lex.Word{Text: in.Text}.Trim()
	for rest.Text != "" && rest.Text != lex.None {
		var item lex.Word
		item, rest = cutExpression(rest)
		if item.Text == "" {
			continue
		}
		if len(requirements) == lex.MaxEntries {
			return nil, lex.TooMany(item)
		}

		req, fault := parseExpression(item)
		if fault != nil {
			return nil, fault
		}
		requirements = append(requirements, req)
	}
	return requirements, nil
}

// cutExpression splits at the first separator outside parentheses. Package labels
// gets one expression at a time, since it sorts them and its errors have no position.
func cutExpression(text lex.Word) (item, rest lex.Word) {
	inParentheses := false
	for i, c := range text.Text {
		switch {
		case c == '(':
			inParentheses = true
		case c == ')':
			inParentheses = false
		case !inParentheses && strings.ContainsRune(lex.Items, c):
			return text.Slice(0, i), text.From(i + 1)
		}
	}
	return text, lex.Word{}
}

// parseExpression reads one expression, and sorts its values.
func parseExpression(item lex.Word) (corev1.NodeSelectorRequirement, *source.Error) {
	text, fault := respellListOperator(item)
	if fault != nil {
		return corev1.NodeSelectorRequirement{}, fault
	}

	parsed, err := labels.ParseToRequirements(text)
	if err != nil || len(parsed) != 1 {
		fault := item.Errorf("invalid expression %q: %s", item, whyInvalid(item, err))
		return corev1.NodeSelectorRequirement{}, fault.SuggestWhole(regroup(item.Words()))
	}

	return corev1.NodeSelectorRequirement{
		Key:      parsed[0].Key(),
		Operator: nodeOperator(parsed[0].Operator()),
		Values:   slices.Sorted(slices.Values(parsed[0].ValuesUnsorted())),
	}, nil
}

// respellListOperator returns the expression with the word before its "(" spelt as
// package labels needs it. People also write "In", "NotIn" and "not in".
func respellListOperator(item lex.Word) (string, *source.Error) {
	head, parenthesis, values := item.Cut("(")
	if parenthesis == 0 {
		return item.Text, nil
	}

	key, _, word := head.Cut(lex.Blanks)
	known := []selection.Operator{selection.In, selection.NotIn}
	operator, ok := spell.Find(strings.Join(strings.Fields(word.Text), ""), known)
	if !ok {
		fault := item.Errorf(`expected "key in (a,b)" or "key notin (a,b)", but found %q`, item)
		nearest := spell.Nearest(word.Text, known)
		return "", fault.SuggestWhole(key.Text + " " + string(nearest) + " (" + values.String())
	}
	return key.Text + " " + string(operator) + " (" + values.Text, nil
}

// whyInvalid words the refusal of an expression. err is from package labels, and
// is nil if that read the item as some other number of expressions than one.
//
// Its complaint about a key or a value is worth quoting, but one about the grammar
// names the tokens of its lexer. It flattens both into plain text, so there is no
// type to tell them apart by. Only the wording depends on this search.
func whyInvalid(item lex.Word, err error) string {
	// The complaint repeats the key or the value in full.
	const longestQuoted = 400

	if err != nil && len(item.Text) < longestQuoted {
		if at := strings.Index(err.Error(), "Invalid value"); at >= 0 {
			return err.Error()[at:]
		}
	}
	return "expected one of key=value, key!=value, key in (a,b), key notin (a,b), key>4, key<4, key and !key"
}

// nodeOperator returns what a node affinity calls an operator of a label selector.
func nodeOperator(operator selection.Operator) corev1.NodeSelectorOperator {
	switch operator {
	case selection.In, selection.Equals, selection.DoubleEquals:
		return corev1.NodeSelectorOpIn
	case selection.NotIn, selection.NotEquals:
		return corev1.NodeSelectorOpNotIn
	case selection.Exists:
		return corev1.NodeSelectorOpExists
	case selection.DoesNotExist:
		return corev1.NodeSelectorOpDoesNotExist
	case selection.GreaterThan:
		return corev1.NodeSelectorOpGt
	case selection.LessThan:
		return corev1.NodeSelectorOpLt
	default:
		// Package labels has no other. If it gains one, validation refuses it by name.
		return corev1.NodeSelectorOperator(operator)
	}
}
