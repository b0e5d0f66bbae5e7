package decode_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

func preferring(fields string) string {
	return "{" + shape.Required + ": null, " + shape.Preferred + ": [{" + fields + "}]}"
}

func TestValidAffinity(t *testing.T) {
	text := preferring(`weight: "5", Weight: "5", preference: {
		match_expressions: [{key: 010, operator: not_in, values: [yes, null]}],
		matchFields: [{key: metadata.name, operator: In, values: [a]}]}`)
	want := corev1.PreferredSchedulingTerm{Weight: 5, Preference: corev1.NodeSelectorTerm{
		MatchExpressions: nodeselector.Requirements{{Key: "010", Operator: "NotIn", Values: []string{"yes", ""}}},
		MatchFields:      nodeselector.Requirements{{Key: "metadata.name", Operator: "In", Values: []string{"a"}}},
	}}

	got, err := decode.ValidAffinity(parse(t, strings.ReplaceAll(text, "\t", " ")), nodeselector.ValidateAffinity)
	require.Nil(t, err)
	require.Nil(t, got.RequiredDuringSchedulingIgnoredDuringExecution)
	require.Equal(t, []corev1.PreferredSchedulingTerm{want}, got.PreferredDuringSchedulingIgnoredDuringExecution)

	got, err = decode.ValidAffinity(
		parse(t, shape.Required+": {nodeSelectorTerms: [{}]}"),
		nodeselector.ValidateAffinity,
	)
	require.Nil(t, err)
	require.Len(t, got.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, 1)

	got, err = decode.ValidAffinity(nil, nodeselector.ValidateAffinity)
	require.Nil(t, err)
	require.Nil(t, got)
}

func TestValidAffinityErrors(t *testing.T) {
	expression := func(fields string) string { return "weight: 1, preference: {matchExpressions: [{" + fields + "}]}" }

	for name, test := range map[string]struct{ fields, token, message string }{
		"no weight":        {"weight: null", "null", "from 1 to 100"},
		"a leading zero":   {"weight: 010", "010", "whole number"},
		"too large":        {"weight: 4294967297", "4294967297", "whole number"},
		"too small":        {"weight: -4294967295", "-4294967295", "whole number"},
		"respelt":          {"preference: {}, WEIGHT: 101", "101", "from 1 to 100"},
		"repeated":         {"weight: 1, Weight: 2", "Weight", "twice"},
		"a typo":           {"wieght: 1", "wieght", `unknown field; did you mean "weight"?`},
		"an unknown field": {"zone: 1", "zone", "expected weight or preference"},
		"an operator":      {expression("key: a, operator: Exist"), "Exist", `did you mean "Exists"?`},
		"a list for text":  {expression("key: [a]"), "", "must be a string"},
		"too many":         {expression("values: [" + strings.Repeat("a,", 10_000) + "a]"), "", "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := decode.ValidAffinity(parse(t, preferring(test.fields)), nodeselector.ValidateAffinity)
			require.Nil(t, got)
			require.Contains(t, err.Message(), test.message)
			require.Contains(t, err.Token, test.token)
		})
	}
}

func TestPairs(t *testing.T) {
	var reader decode.Forgiving
	var names []string
	reader.Pairs(parse(t, "{yes: a, yes: a, b: c, b: d}"), nil, func(name string, _, _ *tree.Node) {
		names = append(names, name)
	})

	require.Equal(t, []string{"yes", "yes", "b", "b"}, names)
	require.Len(t, reader.Faults, 1)
	require.Equal(t, "b", reader.Faults[0].Field)
}
