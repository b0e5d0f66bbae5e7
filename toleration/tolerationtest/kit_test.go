package tolerationtest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func eligible(ts []corev1.Toleration, taints []corev1.Taint) bool {
	return match.Eligible(&corev1.PodSpec{Tolerations: ts}, &corev1.Node{Spec: corev1.NodeSpec{Taints: taints}})
}

func TestRightFunctionsPass(t *testing.T) {
	require.NoError(t, tolerationtest.TestMatcher(eligible))
	require.NoError(t, tolerationtest.TestValidator(func(c corev1.Toleration) error {
		return toleration.From(c).Validate(nil, toleration.Features{}).ToAggregate()
	}))
	for _, s := range append(toleration.Syntaxes(), toleration.Auto) {
		require.NoError(t,
			tolerationtest.TestParser(s, func(text string) ([]corev1.Toleration, error) { return s.Parse(text) }))
	}
	for _, c := range tolerationtest.MatchCases() {
		require.Equal(t, c.Admitted, eligible(c.Tolerations, c.Taints))
		require.Contains(t, c.Source, "kube-scheduler v1.")
	}
}

func TestWrongFunctionsAreCaught(t *testing.T) {
	err := tolerationtest.TestMatcher(func(ts []corev1.Toleration, _ []corev1.Taint) bool { return ts[0].Key == "" })
	require.ErrorContains(t, err, "tolerations [] against taints []: panic")

	require.ErrorContains(t,
		tolerationtest.TestValidator(func(corev1.Toleration) error { return nil }),
		"toleration [{}]: accepted")
	require.ErrorContains(t, tolerationtest.TestValidator(func(c corev1.Toleration) error {
		if c.Key == "" {
			return errors.New("no key")
		}
		return toleration.From(c).Validate(nil, toleration.Features{}).ToAggregate()
	}), `toleration [{"operator":"Exists"}]: refused`)

	for want, parse := range map[string]func(string) ([]corev1.Toleration, error){
		"but want [":    func(string) ([]corev1.Toleration, error) { return nil, nil },
		"got the error": func(string) ([]corev1.Toleration, error) { return nil, errors.New("no") },
		"but want an error": func(s string) ([]corev1.Toleration, error) {
			if s == "all" {
				return nil, nil
			}
			return toleration.ParseList(s)
		},
	} {
		require.ErrorContains(t, tolerationtest.TestParser(toleration.Auto, parse), want)
	}
	require.ErrorContains(t, tolerationtest.TestParser("xml", nil), "unknown syntax")
}

func TestGenerator(t *testing.T) {
	invalid := func(g *tolerationtest.Generator) (n int) {
		for range 1000 {
			spec := g.PodSpec()
			p := patch.Placement{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector}
			if spec.Affinity != nil {
				p.NodeAffinity = spec.Affinity.NodeAffinity
			}
			if len(p.Validate(nil, g.Features))+len(toleration.ValidateTaints(g.Node().Spec.Taints, nil)) > 0 {
				n++
			}
		}
		return n
	}
	require.Zero(t, invalid(tolerationtest.NewGenerator(7)))
	require.Zero(t, invalid(&tolerationtest.Generator{Features: toleration.Features{ComparisonOperators: true}}))
	require.InDelta(t, 700, invalid(&tolerationtest.Generator{NearlyValid: true}), 250)
	require.Equal(t, tolerationtest.NewGenerator(7).PodSpec(), tolerationtest.NewGenerator(7).PodSpec())
	require.NotEqual(t, tolerationtest.NewGenerator(7).Node(), tolerationtest.NewGenerator(8).Node())
}

func TestByMeaning(t *testing.T) {
	list, option := toleration.MustParseList, tolerationtest.ByMeaning()
	require.True(t, cmp.Equal(list("a,b"), list("b,a,a=x"), option))
	require.False(t, cmp.Equal(list("a:NoExecute:1,a"), list("a,a:NoExecute:1"), option))
	require.True(t, cmp.Equal(corev1.Toleration{Key: "a"}, list("a=")[0], option))
	require.True(t, cmp.Equal(toleration.Toleration{Key: "a"}, toleration.MustParse("a="), option))
}

func ExampleTestMatcher() {
	// A common slip: treating PreferNoSchedule as a block.
	err := tolerationtest.TestMatcher(func(ts []corev1.Toleration, taints []corev1.Taint) bool {
		return !slices.ContainsFunc(
			taints,
			func(taint corev1.Taint) bool { return !toleration.List(ts).Tolerates(taint) },
		)
	})
	fmt.Println(err)
	// Output: tolerations [] against taints [{"key":"d","effect":"PreferNoSchedule"}]: got false, but the scheduler says true
}

func ExampleTestValidator() {
	fmt.Println(tolerationtest.TestValidator(func(corev1.Toleration) error { return nil }))
	// Output: toleration [{}]: accepted, but the API server refuses it: Invalid value: "": an empty key stands for every key, and needs the operator Exists
}

func ExampleTestParser() {
	fmt.Println(tolerationtest.TestParser(toleration.Keys, func(text string) (ts []corev1.Toleration, _ error) {
		for key := range strings.SplitSeq(text, ",") {
			ts = append(ts, corev1.Toleration{Key: key})
		}
		return ts, nil
	}))
	// Output: text "a": got [{"key":"a"}], but want [{"key":"a","operator":"Exists"}]
}

func ExampleSchedulingCases() {
	wrong := 0
	for _, c := range tolerationtest.SchedulingCases() {
		if match.Eligible(&c.Pod, &c.Node) != c.Scheduled {
			wrong++
		}
	}
	fmt.Println(wrong, "wrong")
	// Output: 0 wrong
}

func ExampleGenerator() {
	g := tolerationtest.NewGenerator(1)
	l := g.Tolerations()
	fmt.Println(l.Simplify().Equivalent(l))
	// Output: true
}

func ExampleByMeaning() {
	a := corev1.PodSpec{Tolerations: toleration.MustParseList("gpu,pool=batch")}
	b := corev1.PodSpec{Tolerations: toleration.MustParseList("pool=batch,gpu,gpu:NoSchedule")}
	fmt.Println(cmp.Equal(a, b, tolerationtest.ByMeaning()))
	// Output: true
}

func ExampleValidationCases() {
	path, wrong := field.NewPath("spec", "tolerations").Index(0), 0
	for _, c := range tolerationtest.ValidationCases() {
		errs := toleration.From(c.Toleration).Validate(path, toleration.Features{})
		if !slices.Equal(c.Causes, tolerationtest.Causes(errs)) {
			wrong++
		}
	}
	fmt.Println(wrong, "wrong")
	// Output: 0 wrong
}

func ExampleSeeds() {
	fmt.Println(tolerationtest.Seeds()[0])
	// Output: pool=batch:NoSchedule
}
