package nodeselector_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func TestValidateAsRecorded(t *testing.T) {
	cases := tolerationtest.SelectorCases()
	require.Len(t, cases, 260)
	for _, c := range cases {
		errs := append(nodeselector.Labels(c.NodeSelector).Validate(field.NewPath("spec", "nodeSelector")),
			nodeselector.ValidateAffinity(c.NodeAffinity, field.NewPath("spec", "affinity", "nodeAffinity"))...)
		require.Equal(t, c.Causes, tolerationtest.Causes(errs), c)
	}
}

func TestMatches(t *testing.T) {
	require.False(t, nodeselector.Labels{"a": ""}.Matches(nil))
	require.False(t, nodeselector.Labels{"a": "b"}.Matches(map[string]string{"a": "c"}))
	require.False(t, requirements(t, "a,b").Matches(map[string]string{"a": ""}))
	require.True(t, nodeselector.Labels{"a": ""}.Matches(map[string]string{"a": "", "b": "c"}))
	require.True(t, requirements(t, "").Matches(nil))
	require.Nil(t, requirements(t, "").Affinity())
	require.True(t, requirements(t, "a notin (b),n>9").Matches(map[string]string{"n": "010"}))
	require.False(t, nodeselector.Requirements{{Key: "a", Operator: corev1.NodeSelectorOpNotIn}}.Matches(nil))
}

func TestSatisfiable(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "a=b,c=d": true, "a in (b,c),a in (c,d)": true, "a!=b,!a": true, "n>4,n<6,n!=5": true, "n=05,n>4": true, "n<1": true,
		"a=b,a=c": false, "a in (b,c),a notin (b,c)": false, "a,!a": false, "a=b,!a": false, "n>4,n<5": false, "n<0": false,
		"n=x,n>4": false, "n in (4,9),n>4,n<9": false, "n>9223372036854775807": false, "a in (b,c),a in (c,d),a in (b,d)": false,
		"n=x,n<4": false, "n<4,!n": false, "n>4,!n": false, "n=4,n<5": true, "a=b,c,!c": false,
	} {
		require.Equal(t, want, requirements(t, text).Satisfiable(), text)
	}
	require.False(t,
		nodeselector.Requirements{{Key: "a", Operator: corev1.NodeSelectorOpGt, Values: []string{"x"}}}.Satisfiable())
}

func TestSplit(t *testing.T) {
	labels, rest := requirements(t, "a=b,c in (d,e),a=x,f!=g").Split()
	require.Equal(t, "a=b | c in (d,e),a in (x),f notin (g)", fmt.Sprint(labels, " | ", rest))
}

func TestSplitKeepsASingleExcludedValue(t *testing.T) {
	labels, rest := requirements(t, "a!=b,n>4").Split()
	require.Empty(t, labels)
	require.Equal(t, requirements(t, "a!=b,n>4"), rest)
}

func TestIntersect(t *testing.T) {
	given := nodeselector.Labels{"a": "1", "b": "2"}

	both, err := given.Intersect(nodeselector.Labels{"b": "2", "c": "3"})
	require.NoError(t, err)
	require.Equal(t, nodeselector.Labels{"a": "1", "b": "2", "c": "3"}, both)
	require.Equal(t, nodeselector.Labels{"a": "1", "b": "2"}, given)

	_, err = given.Intersect(nodeselector.Labels{"a": "x", "b": "y"})
	require.ErrorIs(t, err, nodeselector.ErrConflict)
	require.ErrorContains(t, err, "both a=1 and a=x", "the first key in order")
}

func TestValidatePaths(t *testing.T) {
	require.Equal(t, "nodeSelector", nodeselector.Labels{"-": ""}.Validate(nil)[0].Field)

	odd := []corev1.NodeSelectorRequirement{{Key: "a", Operator: "In", Values: []string{"b c"}}}
	require.Equal(t, "terms[0].values[0]", nodeselector.Requirements(odd).Validate(field.NewPath("terms"))[0].Field)

	preferred := []corev1.PreferredSchedulingTerm{
		{Weight: 1, Preference: corev1.NodeSelectorTerm{MatchExpressions: odd}},
	}
	affinity := &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferred}
	require.Empty(t, nodeselector.ValidateAffinity(affinity, nil), "a preferred term may have any value")
}

func selector(t *testing.T, terms ...string) *corev1.NodeSelector {
	var s corev1.NodeSelector
	for _, text := range terms {
		s.NodeSelectorTerms = append(
			s.NodeSelectorTerms,
			corev1.NodeSelectorTerm{MatchExpressions: requirements(t, text)},
		)
	}
	return &s
}

func TestAnd(t *testing.T) {
	for name, c := range map[string][3]*corev1.NodeSelector{
		"a rule narrows the term": {selector(t, "zone in (a)"), selector(t, "health notin (bad)"), selector(t, "zone in (a),health notin (bad)")},
		"terms multiply":          {selector(t, "a", "b"), selector(t, "c", "b"), selector(t, "a,c", "a,b", "b")},
		"an empty term stays so":  {selector(t, "", "a"), selector(t, "b"), selector(t, "", "a,b")},
		"nothing is selected":     {selector(t, "a"), selector(t, ""), selector(t, "")},
		"nil changes nothing":     {selector(t, "a"), nil, selector(t, "a")},
		"no terms stay none":      {selector(t), selector(t, "a"), selector(t)},
		"nil selects all":         {nil, selector(t, "a"), selector(t, "a")},
	} {
		got, err := nodeselector.And(c[0], c[1])
		require.NoError(t, err)
		require.Equal(t, c[2], got, name)
	}
	var a, b []string
	for i := range 32 {
		a, b = append(a, fmt.Sprint("a", i)), append(b, fmt.Sprint("b", i))
	}
	_, err := nodeselector.And(selector(t, a...), selector(t, b...))
	require.ErrorContains(t, err, "1,000")
}

// Law 5: And selects exactly the nodes that both do.
func FuzzAnd(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		g.NearlyValid = seed%3 == 0
		a, b := drawSelector(g), drawSelector(g)
		both, err := nodeselector.And(a, b)
		require.NoError(t, err)
		for range 20 {
			node := g.Node()
			require.Equal(t, selects(a, node) && selects(b, node), selects(both, node))
		}
		again, err := nodeselector.And(both, b)
		require.NoError(t, err)
		require.Equal(t, both, again)
	})
}

func drawSelector(g *tolerationtest.Generator) *corev1.NodeSelector {
	if a := cmp.Or(g.PodSpec().Affinity, g.PodSpec().Affinity); a != nil {
		return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// selects asks the scheduler's own matcher.
func selects(s *corev1.NodeSelector, node *corev1.Node) bool {
	if s == nil {
		return true
	}

	// An error comes only with a no, and says that some term did not parse.
	ok, err := nodeaffinity.NewLazyErrorNodeSelector(s).Match(node)
	return ok && err == nil
}

func TestOr(t *testing.T) {
	a := selector(t, "x,y", "z")
	b := selector(t, "y,x", "w in (1)", "w=1")

	either := nodeselector.Or(a, b)
	require.Equal(t, selector(t, "x,y", "z", "w=1"), either)
	require.Equal(t, a, nodeselector.Or(&corev1.NodeSelector{}, a))
	require.Nil(t, nodeselector.Or(a, nil))
	require.Nil(t, nodeselector.Or(nil, a))

	either.NodeSelectorTerms[0].MatchExpressions[0].Key = "changed"
	either.NodeSelectorTerms[2].MatchExpressions[0].Values[0] = "changed"
	require.Equal(t, selector(t, "x,y", "z"), a)
	require.Equal(t, selector(t, "y,x", "w=1", "w=1"), b)
}

func FuzzOr(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		g.NearlyValid = seed%3 == 0
		a, b := drawSelector(g), drawSelector(g)

		either := nodeselector.Or(a, b)
		for range 20 {
			node := g.Node()
			require.Equal(t, selects(a, node) || selects(b, node), selects(either, node))
		}
		require.Equal(t, either, nodeselector.Or(either, b))
		require.True(t, nodeselector.Equal(either, nodeselector.Or(b, a)))
	})
}
