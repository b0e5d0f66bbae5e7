package entry_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/tree"
)

func parse(t *testing.T, yaml string) *tree.Node {
	t.Helper()
	document, err := tree.Parse(yaml)
	require.Nil(t, err)

	return document.Root
}

func asJSON(items []*tree.Node) string {
	return tree.NewList(items...).JSON()
}

func TestFromNode(t *testing.T) {
	type texts struct{ Key, Value, Seconds string }

	tests := []struct {
		name, yaml string
		want       texts
	}{
		{"scalars stay as written", "{key: yes, value: 3e2}", texts{Key: "yes", Value: "3e2"}},
		{"null is an omitted field", "{key: a, value: null}", texts{Key: "a"}},
		{"seconds with an exponent", "{tolerationSeconds: 3e2, value: 1e1}", texts{Value: "1e1", Seconds: "300"}},
		{"seconds with a leading zero", "{tolerationSeconds: -010}", texts{Seconds: "-010"}},
		{"seconds as a duration", "{tolerationSeconds: 5m}", texts{Seconds: "5m"}},
		{"a field overrides a merge", "{key: a, <<: {key: b, value: c}}", texts{Key: "a", Value: "c"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e, err := entry.FromNode(entry.Toleration, parse(t, tt.yaml))
			require.Nil(t, err)
			require.Equal(t, tt.want, texts{Key: e.Key.Text, Value: e.Value.Text, Seconds: e.Seconds.Text})
		})
	}
}

func TestFromNodeRefuses(t *testing.T) {
	tests := []struct {
		name, yaml, mentions string
		at                   int
	}{
		{name: "a number", yaml: "5", mentions: "but this is a number"},
		{name: "an unknown field", yaml: "{kye: a}", mentions: `unknown field "kye"`, at: 1},
		{name: "a list as a value", yaml: "{value: [a]}", mentions: "takes one value, but this is a list", at: 8},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := entry.FromNode(entry.Toleration, parse(t, tt.yaml))
			require.Contains(t, message(err), tt.mentions)
			require.Equal(t, tt.at, err.At)
		})
	}
}

func TestItems(t *testing.T) {
	tests := []struct{ name, yaml, want string }{
		{"a list", "[{key: a}, b]", `[{"key":"a"},"b"]`},
		{"one entry", "{key: a}", `[{"key":"a"}]`},
		{"an empty map", "{}", "[]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, asJSON(entry.Items(parse(t, tt.yaml))))
		})
	}
}

func TestFindList(t *testing.T) {
	errSeveral := errors.New("several")

	tests := []struct {
		name       string
		kind       entry.Kind
		yaml, want string // no want means no list
	}{
		{"at any depth", entry.Toleration, "{spec: {taints: [a], tolerations: [b]}}", `["b"]`},
		{"of the kind that is asked for", entry.Taint, "{spec: {taints: [a], tolerations: [b]}}", `["a"]`},
		{"under a longer name", entry.Taint, "{node_taints: [a], other: [b]}", `["a"]`},
		{"the plain name wins", entry.Toleration, "{extraTolerations: [a], tolerations: [b]}", `["b"]`},
		{"a switch is no list", entry.Toleration, "{addTolerations: true, extraTolerations: [a]}", `["a"]`},
		{"none", entry.Toleration, "{key: a}", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			list, err := entry.FindList(tt.kind, []*tree.Node{parse(t, tt.yaml)}, errSeveral)
			require.Nil(t, err)
			if tt.want == "" {
				require.Nil(t, list)
				return
			}
			require.Equal(t, tt.want, list.JSON())
		})
	}

	t.Run("one in each of two documents", func(t *testing.T) {
		roots := []*tree.Node{parse(t, "taints: []"), parse(t, "taints: []")}
		_, err := entry.FindList(entry.Taint, roots, errSeveral)
		require.ErrorIs(t, err.Err, errSeveral)
	})
}

func TestNamedItems(t *testing.T) {
	tests := []struct {
		name, yaml, want string
		areNamed         bool
	}{
		{name: "a map of maps", yaml: "{x: {key: a}, z: {key: b}}", want: `[{"key":"a"},{"key":"b"}]`, areNamed: true},
		{name: "an empty map", yaml: "{}", want: "[]", areNamed: true},
		{name: "a scalar among the maps", yaml: "{x: {key: a}, key: b}", want: "[]"},
		{name: "a list", yaml: "[{key: a}]", want: "[]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			items, areNamed := entry.NamedItems(parse(t, tt.yaml))
			require.Equal(t, tt.areNamed, areNamed)
			require.Equal(t, tt.want, asJSON(items))
		})
	}
}
