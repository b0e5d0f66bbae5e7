package term_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// termOf builds a term, valid or not, from requirements of the form "key Operator value...".
// Those that start with "field" go into matchFields.
func termOf(requirements ...string) corev1.NodeSelectorTerm {
	var built corev1.NodeSelectorTerm
	for _, text := range requirements {
		text, isField := strings.CutPrefix(text, "field ")
		words := strings.Split(text, " ")
		req := corev1.NodeSelectorRequirement{
			Key:      words[0],
			Operator: corev1.NodeSelectorOperator(words[1]),
			Values:   words[2:],
		}
		if isField {
			built.MatchFields = append(built.MatchFields, req)
		} else {
			built.MatchExpressions = append(built.MatchExpressions, req)
		}
	}
	return built
}

func TestKeyAndSpeltAlike(t *testing.T) {
	single := func(values []string) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "a", Operator: "In", Values: values}},
		}
	}

	tests := []struct {
		name       string
		a, b       corev1.NodeSelectorTerm
		sameKey    bool
		speltAlike bool
	}{
		{
			name:       "identical",
			a:          termOf("a In 1 2", "field f In n"),
			b:          termOf("a In 1 2", "field f In n"),
			sameKey:    true,
			speltAlike: true,
		},
		{name: "nil and empty values", a: single(nil), b: single([]string{}), sameKey: true, speltAlike: true},
		{
			name:       "nil and empty lists",
			b:          corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{}},
			sameKey:    true,
			speltAlike: true,
		},

		{
			name:    "expressions in another order",
			a:       termOf("a Exists", "b Exists"),
			b:       termOf("b Exists", "a Exists"),
			sameKey: true,
		},
		{
			name:    "fields in another order",
			a:       termOf("field f In 1", "field f In 2"),
			b:       termOf("field f In 2", "field f In 1"),
			sameKey: true,
		},
		{name: "values in another order", a: termOf("a In 1 2"), b: termOf("a In 2 1"), sameKey: true},
		{name: "a repeated requirement", a: termOf("a Exists"), b: termOf("a Exists", "a Exists"), sameKey: true},
		{name: "a repeated value of In", a: termOf("a In 1 2"), b: termOf("a In 1 2 1"), sameKey: true},
		{name: "a repeated value of NotIn", a: termOf("a NotIn 1"), b: termOf("a NotIn 1 1"), sameKey: true},

		{name: "a repeated value makes Gt invalid", a: termOf("a Gt 1"), b: termOf("a Gt 1 1")},
		{name: "a repeated value makes a field invalid", a: termOf("field f In n"), b: termOf("field f In n n")},
		{name: "another key", a: termOf("a In 1"), b: termOf("b In 1")},
		{name: "another operator", a: termOf("a In 1"), b: termOf("a NotIn 1")},
		{name: "another value", a: termOf("a In 1"), b: termOf("a In 2")},
		{name: "one more requirement", a: termOf("a Exists"), b: termOf("a Exists", "b Exists")},
		{name: "a field is not a label", a: termOf("a In 1"), b: termOf("field a In 1")},
		{name: "a space within a value", a: single([]string{"1 2"}), b: single([]string{"1", "2"})},
		{name: "an empty value is a value", a: single([]string{""}), b: single(nil)},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.sameKey, term.Key(test.a) == term.Key(test.b), "Key")
			require.Equal(t, test.speltAlike, term.SpeltAlike(test.a, test.b), "SpeltAlike")
			require.Equal(t, test.speltAlike, term.SpeltAlike(test.b, test.a), "SpeltAlike, the other way round")
		})
	}
}

func TestKeyLeavesTheTermAlone(t *testing.T) {
	given := termOf("b In 2 1 2", "a Exists")
	term.Key(given)
	require.Equal(t, termOf("b In 2 1 2", "a Exists"), given)
}

func TestSetContains(t *testing.T) {
	set := term.SetOf(termOf("a In 1 2"), termOf("b Exists", "field f In n"))

	tests := []struct {
		name  string
		other corev1.NodeSelectorTerm
		want  bool
	}{
		{name: "nothing", want: true},
		{name: "requirements of both terms", other: termOf("a In 2 1", "field f In n"), want: true},
		{name: "fewer values", other: termOf("a In 1")},
		{name: "one requirement too many", other: termOf("b Exists", "c Exists")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, set.Contains(term.SetOf(test.other)))
		})
	}
}

func TestWithout(t *testing.T) {
	given := termOf("c In 1", "a In 1 2", "b In 1", "field f In n", "field f In m")

	rest := term.Without(given, term.SetOf(termOf("a In 2 1", "field b In 1", "field f In n")))
	require.Equal(t, termOf("c In 1", "b In 1", "field f In m"), rest)

	rest.MatchExpressions[0].Values[0] = "changed"
	require.Equal(t, "1", given.MatchExpressions[0].Values[0], "the result is a copy")
}

func TestIsEmpty(t *testing.T) {
	require.True(t, term.IsEmpty(termOf()))
	require.False(t, term.IsEmpty(termOf("a Exists")))
	require.False(t, term.IsEmpty(termOf("field f In n")))
}

func TestPartsOfAnAffinity(t *testing.T) {
	required := &corev1.NodeSelector{}
	preferred := []corev1.PreferredSchedulingTerm{{Weight: 1}}

	require.Nil(t, term.Required(nil))
	require.Nil(t, term.Preferred(nil))
	require.Nil(t, term.Affinity(nil, preferred[:0]))

	onlyRequired := term.Affinity(required, preferred[:0])
	require.Same(t, required, term.Required(onlyRequired))
	require.Nil(t, term.Preferred(onlyRequired))

	onlyPreferred := term.Affinity(nil, preferred)
	require.Nil(t, term.Required(onlyPreferred))
	require.Equal(t, preferred, term.Preferred(onlyPreferred))
}

func TestParses(t *testing.T) {
	tests := []struct {
		name string
		term corev1.NodeSelectorTerm
		want bool
	}{
		{name: "an empty term", want: true},
		{name: "an expression and a field", term: termOf("a Gt 1", "field metadata.name In n"), want: true},
		{name: "a later bound that is no integer", term: termOf("a Exists", "b Gt x")},
		{name: "a negative bound is no label value", term: termOf("a Gt -1")},
		{name: "In without a value", term: termOf("a In")},
		{name: "a field with two values", term: termOf("a Exists", "field metadata.name In n m")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, term.Parses(test.term))
			require.Equal(t, test.want, term.NewMatcher(test.term).Valid)
		})
	}
}
