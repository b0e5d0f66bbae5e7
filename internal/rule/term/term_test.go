package term_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/testkit/law"
)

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
			a:          law.Term("a In 1 2", "field f In n"),
			b:          law.Term("a In 1 2", "field f In n"),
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
			a:       law.Term("a Exists", "b Exists"),
			b:       law.Term("b Exists", "a Exists"),
			sameKey: true,
		},
		{
			name:    "fields in another order",
			a:       law.Term("field f In 1", "field f In 2"),
			b:       law.Term("field f In 2", "field f In 1"),
			sameKey: true,
		},
		{name: "values in another order", a: law.Term("a In 1 2"), b: law.Term("a In 2 1"), sameKey: true},
		{name: "a repeated requirement", a: law.Term("a Exists"), b: law.Term("a Exists", "a Exists"), sameKey: true},
		{name: "a repeated value of In", a: law.Term("a In 1 2"), b: law.Term("a In 1 2 1"), sameKey: true},
		{name: "a repeated value of NotIn", a: law.Term("a NotIn 1"), b: law.Term("a NotIn 1 1"), sameKey: true},

		{name: "a repeated value makes Gt invalid", a: law.Term("a Gt 1"), b: law.Term("a Gt 1 1")},
		{name: "a repeated value makes a field invalid", a: law.Term("field f In n"), b: law.Term("field f In n n")},
		{name: "another key", a: law.Term("a In 1"), b: law.Term("b In 1")},
		{name: "another operator", a: law.Term("a In 1"), b: law.Term("a NotIn 1")},
		{name: "another value", a: law.Term("a In 1"), b: law.Term("a In 2")},
		{name: "one more requirement", a: law.Term("a Exists"), b: law.Term("a Exists", "b Exists")},
		{name: "a field is not a label", a: law.Term("a In 1"), b: law.Term("field a In 1")},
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
	given := law.Term("b In 2 1 2", "a Exists")
	term.Key(given)
	require.Equal(t, law.Term("b In 2 1 2", "a Exists"), given)
}

func TestSetContains(t *testing.T) {
	set := term.SetOf(law.Term("a In 1 2"), law.Term("b Exists", "field f In n"))

	tests := []struct {
		name  string
		other corev1.NodeSelectorTerm
		want  bool
	}{
		{name: "nothing", want: true},
		{name: "requirements of both terms", other: law.Term("a In 2 1", "field f In n"), want: true},
		{name: "fewer values", other: law.Term("a In 1")},
		{name: "one requirement too many", other: law.Term("b Exists", "c Exists")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, set.Contains(term.SetOf(test.other)))
		})
	}
}

func TestWithout(t *testing.T) {
	given := law.Term("c In 1", "a In 1 2", "b In 1", "field f In n", "field f In m")

	rest := term.Without(given, term.SetOf(law.Term("a In 2 1", "field b In 1", "field f In n")))
	require.Equal(t, law.Term("c In 1", "b In 1", "field f In m"), rest)

	rest.MatchExpressions[0].Values[0] = "changed"
	require.Equal(t, "1", given.MatchExpressions[0].Values[0], "the result is a copy")
}

func TestIsEmpty(t *testing.T) {
	require.True(t, term.IsEmpty(law.Term()))
	require.False(t, term.IsEmpty(law.Term("a Exists")))
	require.False(t, term.IsEmpty(law.Term("field f In n")))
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
		{name: "an expression and a field", term: law.Term("a Gt 1", "field metadata.name In n"), want: true},
		{name: "a later bound that is no integer", term: law.Term("a Exists", "b Gt x")},
		{name: "a negative bound is no label value", term: law.Term("a Gt -1")},
		{name: "In without a value", term: law.Term("a In")},
		{name: "a field with two values", term: law.Term("a Exists", "field metadata.name In n m")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, term.Parses(test.term))
			require.Equal(t, test.want, term.NewMatcher(test.term).Valid)
		})
	}
}
