package nodeselector_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/nodeselector"
)

func TestParseNotations(t *testing.T) {
	type labels = nodeselector.Labels

	tests := []struct {
		name, text string
		want       labels
	}{
		{name: "kubectl's empty column", text: "<none>", want: labels{}},
		{name: "an effect after = is a value", text: "a=NoSchedule", want: labels{"a": "NoSchedule"}},
		{name: "an effect in braces is a value", text: "{a: NoSchedule}", want: labels{"a": "NoSchedule"}},
		{name: "an effect in quotes is a value", text: `a: "NoSchedule"`, want: labels{"a": "NoSchedule"}},
		{name: "a null is the empty value", text: "a: null", want: labels{"a": ""}},
		{name: "a null selector", text: "nodeSelector: null", want: labels{}},
		{name: "HCL", text: `node_selector = { pool = "batch" }`, want: labels{"pool": "batch"}},
		{name: "a selector in a string", text: "nodeSelector: 'a=b,c=d'", want: labels{"a": "b", "c": "d"}},
		{name: "another spelling with a map", text: "node_selector: {a: b}", want: labels{"a": "b"}},
		{name: "another spelling with a string", text: "node_selector: a=b", want: labels{"a": "b"}},
		{name: "another spelling can be a label", text: "node_selector: b", want: labels{"node_selector": "b"}},
		{name: "apiVersion alone is a label", text: "apiVersion: v1", want: labels{"apiVersion": "v1"}},
		{name: "kind alone is a label", text: "kind: Pod", want: labels{"kind": "Pod"}},
		{name: "several documents", text: "a: b\n---\nc: d", want: labels{"a": "b", "c": "d"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := nodeselector.Parse(test.text)
			require.NoError(t, err)
			require.Equal(t, test.want, got)
		})
	}
}

// refusal is a text that a parser refuses, a part of the message, and all of the suggestion.
type refusal struct{ name, text, message, suggestion string }

func requireRefusals[T any](t *testing.T, parse func(string) (T, error), tests []refusal) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := parse(test.text)

			var refused *nodeselector.ParseError
			require.ErrorAs(t, err, &refused)
			require.ErrorContains(t, err, test.message)
			require.Equal(t, test.suggestion, refused.Suggestion)
		})
	}
}

func TestParseRefusals(t *testing.T) {
	requireRefusals(t, nodeselector.Parse, []refusal{
		{name: "broken YAML", text: "{a: b", message: "column"},
		{name: "broken HCL", text: `node_selector = { pool = "batch"`, message: "column"},
		{name: "an invalid value in a map", text: "{a: b c}", message: `invalid value "b c"`},
		{name: "a list for a value", text: "a: [b]", message: `the label "a" takes one value, but this is a list`},
		{name: "a removal", text: "a-", message: "is a removal in kubectl"},
		{name: "an invalid key without a value", text: "a/b/c", message: `invalid key "a/b/c"`},
		{name: "a taint without a value", text: "gpu:NoSchedule", message: "reads as a taint", suggestion: "gpu="},
		{name: "a colon and then an equals sign", text: "a:=b", message: `invalid value "=b"`, suggestion: "a=b"},
		{name: "spaces between pairs", text: "a=b c=d", message: "invalid value", suggestion: "a=b,c=d"},
		{name: "a value does not become a key", text: "a=b=c=d", message: "invalid value"},
		{name: "a key does not become a value", text: "a,b", message: "has no value"},
		{name: "an effect does not become a value", text: "gpu NoSchedule", message: "invalid key"},
	})
}

func TestParseEditsRefusals(t *testing.T) {
	parse := func(text string) (nodeselector.Labels, error) {
		set, _, err := nodeselector.ParseEdits(text)
		return set, err
	}
	requireRefusals(t, parse, []refusal{
		{name: "not UTF-8", text: "\xff", message: "UTF-8"},
		{name: "settings and removals share the limit", text: strings.Repeat("a=b c- ", 5001), message: "limit"},
		{name: "a colon for an equals sign", text: "a:b", message: "neither sets nor removes", suggestion: "a=b"},
	})

	_, err := parse("a=b a=c")
	require.EqualError(t,
		err,
		"column 5: conflicting values: no node has both a=b and a=c",
		"node affinity is no advice here")
}

func TestParseRequirementsRefusals(t *testing.T) {
	const grammar = "expected one of key=value"

	requireRefusals(t, nodeselector.ParseRequirements, []refusal{
		{
			name:       "a mistyped operator",
			text:       "a notn (b)",
			message:    `expected "key in (a,b)"`,
			suggestion: "a notin (b)",
		},
		{name: "an invalid value is quoted", text: "a=-b", message: `: Invalid value: "-b"`},
		{name: "a long one is not", text: "a=" + strings.Repeat("b", 400), message: grammar},
		{name: "a slip in the grammar", text: "a=b=c", message: grammar},
	})
}

func TestParseRequirementsSkipsWhatIsEmpty(t *testing.T) {
	require.Empty(t, requirements(t, "<none>"))
	require.Equal(t, "a,b", requirements(t, "a,,b").String())
}
