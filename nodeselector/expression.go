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

var operators = map[selection.Operator]corev1.NodeSelectorOperator{
	selection.In:           corev1.NodeSelectorOpIn,
	selection.Equals:       corev1.NodeSelectorOpIn,
	selection.DoubleEquals: corev1.NodeSelectorOpIn,
	selection.NotIn:        corev1.NodeSelectorOpNotIn,
	selection.NotEquals:    corev1.NodeSelectorOpNotIn,
	selection.Exists:       corev1.NodeSelectorOpExists,
	selection.DoesNotExist: corev1.NodeSelectorOpDoesNotExist,
	selection.GreaterThan:  corev1.NodeSelectorOpGt,
	selection.LessThan:     corev1.NodeSelectorOpLt,
}

// ParseRequirements reads the syntax of "kubectl get -l", such as
// "zone in (a,b),!spot,gen>4", and keeps the order. A ";" or a line break
// separates as "," does. An error is a [*ParseError].
func ParseRequirements(s string) (Requirements, error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, (*ParseError)(refusal)
	}
	r, fault := readRequirements(in)
	if fault != nil {
		return nil, (*ParseError)(in.Refuse(fault, areRequirements))
	}
	return r, nil
}

func areRequirements(text string) bool {
	_, fault := readRequirements(lex.Input{Text: text})
	return fault == nil
}

func readRequirements(in lex.Input) (Requirements, *source.Error) {
	in.BlankComments()
	var r Requirements
	for rest := (lex.Word{Text: in.Text}).Trim(); rest.Text != "" && rest.Text != lex.None; {
		var item lex.Word
		item, rest = cutExpression(rest)
		if item.Text == "" {
			continue
		}
		req, fault := parseExpression(item)
		if len(r) == lex.MaxEntries {
			fault = lex.TooMany(item)
		}
		if fault != nil {
			return nil, fault
		}
		r = append(r, req)
	}
	return r, nil
}

// cutExpression splits at the first separator outside parentheses. labels.Parse
// gets one expression at a time, since its errors have no position.
func cutExpression(w lex.Word) (item, rest lex.Word) {
	inside := false
	for i, c := range w.Text {
		inside = c == '(' || inside && c != ')'
		if !inside && strings.ContainsRune(lex.Items, c) {
			return w.Slice(0, i), w.From(i + 1)
		}
	}
	return w, lex.Word{}
}

func parseExpression(item lex.Word) (corev1.NodeSelectorRequirement, *source.Error) {
	var none corev1.NodeSelectorRequirement
	text := item.Text
	if head, paren, values := item.Cut("("); paren != 0 {
		key, _, word := head.Cut(lex.Blanks)
		words := []selection.Operator{selection.In, selection.NotIn}
		operator, ok := spell.Find(strings.Join(strings.Fields(word.Text), ""), words)
		if !ok {
			return none, item.Errorf(`expected "key in (a,b)" or "key notin (a,b)", but found %q`, item).
				SuggestWhole(key.Text + " " + string(spell.Nearest(word.Text, words)) + " (" + values.String())
		}
		text = key.Text + " " + string(operator) + " (" + values.Text
	}
	parsed, err := labels.ParseToRequirements(text)
	if err != nil || len(parsed) != 1 {
		cause := "expected one of key=value, key!=value, key in (a,b), key notin (a,b), key>4, key<4, key and !key"
		if err != nil && strings.Contains(err.Error(), "Invalid value") && len(item.Text) < 400 {
			cause = err.Error()[strings.Index(err.Error(), "Invalid value"):]
		}
		fault := item.Errorf("invalid expression %q: %s", item, cause)
		fault.SuggestWhole(regroup(item.Words()))
		return none, fault
	}
	return corev1.NodeSelectorRequirement{
		Key:      parsed[0].Key(),
		Operator: operators[parsed[0].Operator()],
		Values:   slices.Sorted(slices.Values(parsed[0].ValuesUnsorted())),
	}, nil
}
