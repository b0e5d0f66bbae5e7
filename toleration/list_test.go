package toleration_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func TestMerge(t *testing.T) {
	for name, c := range map[string][3]string{
		"two effects of one key both stay": {"", "pool=db:NoSchedule,pool=db:NoExecute", "pool=db:NoSchedule,pool=db:NoExecute"},
		"seconds change where they stand":  {"d:NoExecute:8,a", "d:NoExecute", "d:NoExecute,a"},
		"the first twin is the one":        {"d:NoExecute:8,d:NoExecute:4", "d:NoExecute:9,d:NoExecute:1", "d:NoExecute:9,d:NoExecute:4"},
		"a wildcard swallows nothing":      {"*", "a", "*,a"},
	} {
		once := list(c[0]).Merge(list(c[1]))
		require.Equal(t, c[2], once.String(), name)
		require.Equal(t, once, once.Merge(list(c[1])), name)
	}
	omitted := toleration.List{{Key: "pool", Value: "batch", Effect: toleration.NoSchedule}}
	require.Equal(t, omitted, omitted.Merge(list("pool=batch:NoSchedule")))
	require.Empty(t, omitted.Without(list("pool=batch:NoSchedule")))
}

func TestResultsAreUnshared(t *testing.T) {
	l := list("d:NoExecute:8")
	for _, out := range []toleration.List{l.Merge(nil), toleration.List{}.Merge(l), l.Without(nil), l.Simplify(), l.Effective(allGates)} {
		*out[0].TolerationSeconds, out[0].Key = 1, "x"
	}
	require.Equal(t, "d:NoExecute:8", l.String())
}

func TestWithoutAndEffective(t *testing.T) {
	without := list("d:NoExecute:8,d,d:NoExecute,d:NoSchedule").Without(list("d:NoExecute:1"))
	require.Equal(t, "d,d:NoSchedule", without.String())

	l := append(list("a>5,b"), corev1.Toleration{Key: "c", Operator: "In"})
	require.Equal(t, "b", l.Effective(toleration.Features{}).String())
	require.Equal(t, "a>5,b", l.Effective(allGates).String())
}

func TestSimplify(t *testing.T) {
	for input, want := range map[string]string{
		"drain:NoExecute:60,drain:NoExecute:60": "drain:NoExecute:60",
		"gpu:NoSchedule,*":                      "*",
		"d:NoExecute:5,*":                       "d:NoExecute:5,*",
		"*,d:NoExecute:5":                       "*",
		"d:NoExecute:8,d:NoExecute:4":           "d:NoExecute:8",
		"a>7,a>5,a=6,a=5":                       "a>5,a=5",
		"a=5,a>4:NoSchedule,a>4:NoExecute,a<9":  "a>4:NoSchedule,a>4:NoExecute,a<9",
		"a=b:NoExecute,*:NoExecute:300,*":       "a=b:NoExecute,*:NoExecute:300,*",
	} {
		require.Equal(t, want, list(input).Simplify().String(), input)
	}
}

func TestEquivalent(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a:NoSchedule,b:NoSchedule", "b:NoSchedule,a:NoSchedule"}:     true,
		{"a", "a:NoSchedule,a:NoExecute,a:PreferNoSchedule"}:           true,
		{"d:NoExecute:0", "d:NoExecute:-1"}:                            true,
		{"a>4", "a>5,a=5"}:                                             true,
		{"a>4", "a>6,a=5"}:                                             false,
		{"a>4,a<5", "a"}:                                               false,
		{"d:NoExecute:0", ""}:                                          false,
		{"d:NoExecute:0", "d:NoExecute"}:                               false,
		{"d:NoExecute:8,d:NoExecute:4", "d:NoExecute:4,d:NoExecute:8"}: false,
		{"*:NoSchedule", "a:NoSchedule"}:                               false,
	} {
		require.Equal(t, want, list(pair[0]).Equivalent(list(pair[1])), pair)
	}
}

func TestCovers(t *testing.T) {
	allowed := 0
	for _, row := range recorded.Whitelist(t) {
		if row.Allowed {
			allowed++
			require.True(t, toleration.List{row.Whitelist}.Covers(toleration.From(row.Toleration)), row)
		}
	}
	require.Positive(t, allowed)
	for pair, want := range map[[2]string]bool{
		{"a>5", "a>6"}: true, {"a>5", "a>4"}: false, {"a>5", "a=6"}: true, {"a<5", "a>6"}: false, {"a=b", "a"}: false,
		{"a:NoExecute:8", "a:NoExecute:8"}: true, {"a:NoExecute:8", "a:NoExecute:9"}: false, {"a:NoExecute:8", "a:NoExecute"}: false,
		{"a:NoSchedule", "a"}: false, {"a", "*"}: false,
	} {
		require.Equal(t, want, toleration.MustParse(pair[0]).Covers(toleration.MustParse(pair[1])), pair)
	}
}

func TestLint(t *testing.T) {
	const master, controlPlane = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"
	for input, want := range map[string][]string{
		"pool=db:NoSchedule,d:NoExecute:5,*:NoExecute": nil,
		"*":                                 {"0 tolerates-everything"},
		"*:NoExecute:300,pool=db:NoExecute": {"1 shadowed"},
		"*:NoExecute:300,pool=db":           {"1 shadowed"},
		"a>1:NoExecute:5,a>2:NoExecute":     {"1 shadowed"},
		"a,a=b:NoSchedule":                  {"1 redundant"},
		"infra=:NoSchedule":                 {"0 empty-value"},
		master + "=:NoSchedule":             {"0 legacy-master"},
		master + "," + controlPlane:         nil,
		"d:NoExecute:9223372036":            nil,
		"d:NoExecute:9223372037":            {"0 seconds-overflow"},
	} {
		var got []string
		for _, w := range list(input).Lint() {
			got = append(got, fmt.Sprint(w.Index, " ", w.Code))
		}
		require.Equal(t, want, got, input)
	}
}

// fate is a list's whole effect on a taint, worked out the slow way.
func fate(l toleration.List, taint corev1.Taint) string {
	for _, t := range l.All() {
		switch {
		case !t.Tolerates(taint):
		case taint.Effect == toleration.NoExecute && t.Seconds.Set:
			return fmt.Sprint(max(t.Seconds.N, 0))
		default:
			return "tolerated"
		}
	}
	return "blocked"
}

// taintsFor returns every taint that can be made of the words in l, and a few more.
func taintsFor(l toleration.List) (taints []corev1.Taint) {
	keys := []string{"other"}
	values := []string{"other", "-6", "-4", "-1", "1", "3", "4", "5", "6", "7", "8", "9223372036854775806"}
	for _, t := range l {
		keys, values = append(keys, t.Key), append(values, t.Value)
	}
	for _, key := range keys {
		for _, value := range values {
			for _, effect := range []toleration.Effect{toleration.NoSchedule, toleration.PreferNoSchedule, toleration.NoExecute} {
				taints = append(taints, corev1.Taint{Key: key, Value: value, Effect: effect})
			}
		}
	}
	return taints
}

// Law 4: Simplify, Equivalent and Covers keep their word for every taint.
func FuzzAlgebra(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, _ uint64) {
		l := append(g.Tolerations(), g.Tolerations()...)
		taints := taintsFor(l)
		alike := func(a, b toleration.List) bool {
			differs := func(taint corev1.Taint) bool { return fate(a, taint) != fate(b, taint) }
			return !slices.ContainsFunc(taints, differs)
		}
		simple, reversed := l.Simplify(), slices.Clone(l)
		slices.Reverse(reversed)
		require.True(t, alike(l, simple) && l.Equivalent(simple), "%v to %v", l, simple)
		require.Equal(t, alike(l, reversed), l.Equivalent(reversed), l)
		for i := range simple {
			less := slices.Delete(slices.Clone(simple), i, i+1)
			require.False(t, alike(simple, less) || simple.Equivalent(less), "%v is not minimal", simple)
		}
		for _, a := range l.All() {
			for _, b := range l.All() {
				if a.Covers(b) {
					escapes := func(taint corev1.Taint) bool { return b.Tolerates(taint) && !a.Tolerates(taint) }
					require.False(t, slices.ContainsFunc(taints, escapes), "%v, %v", a, b)
				}
			}
		}
	})
}

func BenchmarkParseCompact(b *testing.B) {
	for _, c := range [][2]string{{"pool", "batch"}, {"example.com/pool", "batch"}, {"a.b", "1.2"}} {
		text := c[0] + "=" + c[1] + ":NoSchedule"
		b.Run(c[0]+"/Parse", func(b *testing.B) {
			for b.Loop() {
				toleration.MustParse(text)
			}
		})
		b.Run(c[0]+"/name checks", func(b *testing.B) {
			for b.Loop() {
				validation.IsQualifiedName(c[0])
				validation.IsValidLabelValue(c[1])
			}
		})
	}
}

func BenchmarkList(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var l toleration.List
		for i := range n / 2 {
			l = append(l, list(fmt.Sprintf("k%d=v:NoExecute:%d,tier>%d:NoExecute:%d", i, i, n-i, i))...)
		}
		m := slices.Clone(l)
		slices.Reverse(m)
		simple := append(l.Simplify(), l[0])
		for _, op := range []struct {
			name string
			run  func()
		}{
			{"Merge", func() { l.Merge(m) }}, {"Without", func() { l.Without(m) }}, {"Equal", func() { l.Equal(l) }},
			{"Equivalent", func() { l.Equivalent(simple) }}, {"Simplify", func() { l.Simplify() }}, {"Lint", func() { l.Lint() }},
		} {
			b.Run(fmt.Sprint(op.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					op.run()
				}
			})
		}
	}
}

func TestLintGoesByMeaning(t *testing.T) {
	for text, want := range map[string]bool{
		"*:NoSchedule,*:NoExecute":                      true,
		"*:NoExecute,a,*:PreferNoSchedule,*:NoSchedule": true,
		"*:NoExecute:300,*:NoSchedule":                  true,
		"*:NoSchedule,*:PreferNoSchedule":               false,
		"*:NoSchedule,a:NoExecute":                      false,
	} {
		t.Run(text, func(t *testing.T) {
			warned := slices.ContainsFunc(list(text).Lint(), func(w toleration.Warning) bool {
				return w.Code == "tolerates-everything"
			})
			require.Equal(t, want, warned)
		})
	}
}

// bytesFor returns how much memory a job allocates. Unlike its time, that is the same on every run.
func bytesFor(job func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	job()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestFlagCostsWhatItIsGiven(t *testing.T) {
	cost := func(uses int) float64 {
		return bytesFor(func() {
			var l toleration.List
			f := toleration.NewFlag(&l, toleration.Auto)
			for i := range uses {
				require.NoError(t, f.Set("key"+strconv.Itoa(i)))
			}
			require.Len(t, l, uses)
		})
	}
	require.Less(t, cost(5000)/cost(500), 20.0)
}

func TestFlagSeesChangesToItsDestination(t *testing.T) {
	var l toleration.List
	f := toleration.NewFlag(&l, toleration.Auto)
	require.NoError(t, errors.Join(f.Set("a"), f.Set("b")))
	l = list("c")
	require.NoError(t, errors.Join(f.Set("a"), f.Set("c")))
	require.Equal(t, "c,a", l.String())
}

func TestYAMLLibrariesKeepTheSeconds(t *testing.T) {
	const text = "- {key: d, value: 010, effect: NoExecute, tolerationSeconds: 5}\n- gpu:NoSchedule\n"
	var ts []toleration.Toleration
	require.NoError(t, yaml.Unmarshal([]byte(text), &ts))
	require.Equal(t, "d=010:NoExecute:5,gpu:NoSchedule", toleration.ListOf(ts...).String())

	var l, back toleration.List
	require.NoError(t, yaml.Unmarshal([]byte(text), &l))
	require.Equal(t, toleration.ListOf(ts...), l)
	stored, err := yaml.Marshal(l)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(stored, &back))
	require.Equal(t, l, back)

	require.ErrorContains(t, yaml.Unmarshal([]byte("[{kye: a, operator: Exists}]"), &ts), `did you mean "key"?`)
}

func FuzzListMatch(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, _ uint64) {
		list := g.Tolerations()
		taint := g.Taint()

		var want toleration.Toleration
		first := slices.IndexFunc(list, func(c corev1.Toleration) bool { return toleration.From(c).Tolerates(taint) })
		if first >= 0 {
			want = toleration.From(list[first])
		}

		got, ok := list.Match(taint)
		require.Equal(t, want, got)
		require.Equal(t, first >= 0, ok)
		require.Equal(t, ok, list.Tolerates(taint))
	})
}
