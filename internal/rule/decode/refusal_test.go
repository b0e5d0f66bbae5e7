package decode_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/toleration"
)

func TestSubject(t *testing.T) {
	n := parse(t, "terms: [{weight: 0, matchFields: [{key: a, values: [b]}]}]")

	for errorField, want := range map[string]string{
		"affinity.terms[0].matchFields[0].values[0]": `{"key":"a","values":["b"]}`,
		"affinity.terms[0].weight":                   `{"weight":0,"matchFields":[{"key":"a","values":["b"]}]}`,
	} {
		require.Equal(t, want, decode.Subject(n, field.NewPath("affinity"), &field.Error{Field: errorField}))
	}
}

func TestRefusal(t *testing.T) {
	for name, test := range map[string]struct {
		text       string
		toleration toleration.Toleration
		at         string // as JSON
		suggestion string
		advises    bool
	}{
		"an effect": {
			text: "{effect: NoSchedul}", toleration: toleration.Toleration{Key: "a", Effect: "NoSchedul"},
			at: `"NoSchedul"`, suggestion: "NoSchedule",
		},
		"an operator": {
			text: "{operator: Exist, value: b}", toleration: toleration.Toleration{Key: "a", Operator: "Exist"},
			at: `"Exist"`, suggestion: "Exists",
		},
		"a value, which the server reports at the operator": {
			text: "{value: a b}", toleration: toleration.Toleration{Key: "a", Value: "a b"}, at: `"a b"`,
		},
		"a value with Exists": {
			text:       "{operator: Exists, value: b}",
			toleration: toleration.Toleration{Key: "a", Operator: toleration.Exists, Value: "b"}, at: `"Exists"`,
		},
		"a key that is like an operator, and is the value too": {
			text: "{key: Exists!, value: Exists!}", toleration: toleration.Toleration{Key: "Exists!"}, at: `"Exists!"`,
		},
		"seconds": {
			text:       "{effect: NoSchedule}",
			toleration: toleration.Toleration{Key: "a", Effect: toleration.NoSchedule, Seconds: toleration.For(1)},
			at:         `"NoSchedule"`, advises: true,
		},
		"an absent field": {text: "{}", at: "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			path := field.NewPath("entry")
			err := test.toleration.Validate(path, toleration.Features{})[0]

			at, _ := decode.NodeOfError(parse(t, test.text), path, err)
			require.Equal(t, test.at, at.JSON())

			var faults decode.Faults
			decode.NoteRefusal(&faults, at, err)
			require.Equal(t, finding.Invalid, faults[0].Code)
			require.Equal(t, test.suggestion, faults[0].Suggestion)
			require.Equal(t, test.advises, faults[0].Message != err.ErrorBody())
		})
	}
}

func TestNoNodeBelowAWrongType(t *testing.T) {
	for _, text := range []string{"[a]", "a"} {
		at, _ := decode.NodeOfError(parse(t, text), field.NewPath("entry"), &field.Error{Field: "entry.key"})
		require.Nil(t, at, text)
	}
}

func TestNodeOfErrorStopsAtNull(t *testing.T) {
	n := parse(t, "[a, null]")
	at, _ := decode.NodeOfError(n, field.NewPath("list"), &field.Error{Field: "list[1].key"})
	require.Same(t, n.Items()[1], at)
}

func TestRefusalLeavesOutALongValue(t *testing.T) {
	var faults decode.Faults
	decode.NoteRefusal(
		&faults,
		parse(t, "a"),
		field.Invalid(field.NewPath("key"), strings.Repeat("a", 1000), "too long"),
	)
	require.Equal(t, "Invalid value: too long", faults[0].Message)
}
