package nodeselector_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func TestParseEdits(t *testing.T) {
	set, unset, err := nodeselector.ParseEdits("a=b c= d-,example.com/e-;d-\na=b # comment")
	require.NoError(t, err)
	require.Equal(t, nodeselector.Labels{"a": "b", "c": ""}, set)
	require.Equal(t, []string{"d", "example.com/e"}, unset)

	for text, want := range map[string]string{
		"a": "neither sets nor removes", "a=b-": `did you mean "a-"?`, "a=b a-": "both set and removed", "a- a=b": "both set and removed",
		"a=b a=c": "conflicting values", "-": "invalid key", "a=b:NoSchedule": "reads as a taint", "a!=b": "expression",
		strings.Repeat("a- ", 10_001): "limit",
	} {
		t.Run(text[:min(len(text), 30)], func(t *testing.T) {
			_, _, err := nodeselector.ParseEdits(text)
			require.ErrorAs(t, err, new(*nodeselector.ParseError))
			require.ErrorContains(t, err, want)
		})
	}
}

func TestParseEditsComparesValuesAsRead(t *testing.T) {
	for _, text := range []string{"a=b a==b", "a==b a=b", "a==b a==b", `a=b a="b"`, "a='b' a=='b'"} {
		set, _, err := nodeselector.ParseEdits(text)
		require.NoError(t, err, text)
		require.Equal(t, nodeselector.Labels{"a": "b"}, set, text)
	}

	_, _, err := nodeselector.ParseEdits("a=b a==c")
	require.ErrorIs(t, err, nodeselector.ErrConflict)
	require.EqualError(t, err, "column 5: conflicting values: no node has both a=b and a=c")

	_, err = nodeselector.Parse("a=b,a==c")
	require.ErrorContains(t, err, "use node affinity: a in (b,c)")
}

func FuzzParseEdits(f *testing.F) {
	for _, s := range tolerationtest.Seeds() {
		f.Add(s + " a-")
	}
	f.Fuzz(func(t *testing.T, s string) {
		set, unset, err := nodeselector.ParseEdits(s)
		if err != nil {
			require.ErrorAs(t, err, new(*nodeselector.ParseError))
		}
		require.Empty(t, set.Validate(nil))
		for _, key := range unset {
			require.NotContains(t, set, key)
			require.Empty(t, nodeselector.Labels{key: ""}.Validate(nil))
		}
	})
}

func TestEqual(t *testing.T) {
	a := selector(t, "x in (1,2),y", "z")
	b := selector(t, "z", "y,y,x in (1,2)", "z")
	b.NodeSelectorTerms[1].MatchExpressions[2].Values = []string{"2", "1", "2"}
	require.True(t, nodeselector.Equal(a, b))
	require.True(t, nodeselector.Equal(nil, nil))
	require.False(t, nodeselector.Equal(a, selector(t, "x in (1,2)", "y,z")))
	require.False(t, nodeselector.Equal(nil, &corev1.NodeSelector{}), "all nodes are not none")
	require.False(t, nodeselector.Equal(&corev1.NodeSelector{}, nil))
	asField := selector(t, "z")
	asField.NodeSelectorTerms[0] = corev1.NodeSelectorTerm{MatchFields: asField.NodeSelectorTerms[0].MatchExpressions}
	require.False(t, nodeselector.Equal(asField, selector(t, "z")))
}

func TestZeroFlag(t *testing.T) {
	var f nodeselector.Flag
	require.NoError(t, f.UnmarshalText([]byte("a=1")))
	require.NoError(t, f.UnmarshalText([]byte("b=1")))
	require.Equal(t, "a=1,b=1", f.String())
	require.NoError(t, f.Set("a=2"))
	copied := f
	require.NoError(t, copied.Set("c=1"))
	require.ErrorIs(t, f.Set("a=3"), nodeselector.ErrConflict)
	f.Labels()["a"] = "changed"
	require.Equal(t, nodeselector.Labels{"a": "2"}, f.Get())
	require.Equal(t, "a=2,c=1", copied.String())
}

func TestFlagSurvivesANilDestination(t *testing.T) {
	var selector map[string]string
	f := nodeselector.NewFlag(&selector)
	require.NoError(t, f.Set("a=1"))

	selector = nil
	require.NoError(t, f.Set("b=2"))
	require.Equal(t, map[string]string{"b": "2"}, selector)
}

func TestFlagKeepsItsValueOnAnError(t *testing.T) {
	var f nodeselector.Flag
	require.NoError(t, f.Set("a=1"))
	require.Error(t, f.Set("b"))
	require.Error(t, f.Set("0=1,a=2"))
	require.Equal(t, nodeselector.Labels{"a": "1"}, f.Labels())
}

func TestNilFlag(t *testing.T) {
	var f *nodeselector.Flag
	require.ErrorContains(t, f.Set("a=1"), "no destination")
	require.Empty(t, f.String())
}
