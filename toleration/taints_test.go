package toleration_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func taints(t *testing.T, s string) toleration.Taints {
	t.Helper()
	ts, err := toleration.ParseTaints(s)
	require.NoError(t, err)
	return ts
}

func TestTaintLists(t *testing.T) {
	then := metav1.Unix(1, 0)
	have := taints(t, "a=1:NoSchedule,a=1:NoExecute,b:NoExecute")
	have[1].TimeAdded = &then
	have[2].TimeAdded = &then

	merged := have.Merge(taints(t, "c:NoSchedule,b=2:NoExecute,a=1:NoExecute"))
	require.Equal(t, "a=1:NoSchedule,a=1:NoExecute,b=2:NoExecute,c:NoSchedule", merged.String())
	require.Equal(t, &then, merged[1].TimeAdded)
	require.NotSame(t, &then, merged[1].TimeAdded)
	require.Nil(t, merged[2].TimeAdded, "a new value is a new taint")
	require.Empty(t, have[2].Value)

	require.Equal(t, "b:NoExecute", have.Without(toleration.Taints{{Key: "a"}}).String())
	require.Equal(t, "a=1:NoSchedule,b:NoExecute", have.Without(taints(t, "a=other:NoExecute")).String())
	require.True(t, have.Has(corev1.Taint{Key: "b"}))
	require.True(t, have.Has(corev1.Taint{Key: "b", Value: "other", Effect: toleration.NoExecute}))
	require.False(t, have.Has(corev1.Taint{Key: "b", Effect: toleration.NoSchedule}))
	require.True(t, have.Equal(taints(t, "b:NoExecute,a=1:NoExecute,a=1:NoSchedule")))
	require.False(t, have.Equal(taints(t, "b=2:NoExecute,a=1:NoExecute,a=1:NoSchedule")))
	require.False(t, have.Equal(have[:2]))
}

func TestParseTaintEdits(t *testing.T) {
	for text, want := range map[string][2]string{
		"":                                     {"", ""},
		"a=b:NoSchedule c:NoExecute- d-":       {"a=b:NoSchedule", "c:NoExecute,d:"},
		"a=:NoSchedule,b=v:NoExecute-;c-\nc-":  {"a:NoSchedule", "b:NoExecute,c:"},
		"a:NoSchedule a:NoExecute-":            {"a:NoSchedule", "a:NoExecute"},
		" a = b : noschedule\tkey-  # comment": {"a=b:NoSchedule", "key:"},
	} {
		t.Run(text, func(t *testing.T) {
			add, remove, err := toleration.ParseTaintEdits(text)
			require.NoError(t, err)
			require.Equal(t, want, [2]string{add.String(), remove.String()})
		})
	}
	for text, want := range map[string]string{
		"a=b-":                        `did you mean "a-"?`,
		"a=b":                         "missing effect",
		"a":                           "missing effect",
		"-":                           "needs a key",
		"a b:NoSchedule":              "missing effect",
		"a:NoSchedul-":                `did you mean "a:NoSchedule-"?`,
		"a:NoSchedule a=b:NoSchedule": "column 14: repeated taint",
		"a- a:NoSchedule":             "column 4: \"a:NoSchedule\" is both added and removed",
		"a:NoExecute a=b:NoExecute-":  "both added and removed",
		"a=b!:NoExecute-":             "invalid value",
		"a!-":                         "invalid key",
		"a:NoExecute:5":               "no seconds",
		strings.Repeat("a- ", 10_001): "limit",
	} {
		t.Run(text[:min(len(text), 30)], func(t *testing.T) {
			_, _, err := toleration.ParseTaintEdits(text)
			parseError(t, err)
			require.ErrorContains(t, err, want)
		})
	}
}

// Laws 2 and 10 for edits: what is accepted is valid, and a removal is never
// suggested to be an addition.
func FuzzParseTaintEdits(f *testing.F) {
	for _, s := range tolerationtest.Seeds() {
		f.Add(s)
		f.Add(s + "-")
	}
	f.Fuzz(func(t *testing.T, s string) {
		add, remove, err := toleration.ParseTaintEdits(s)
		if err != nil {
			meant := parseError(t, err).Suggestion
			if meant != "" && strings.HasSuffix(s, "-") &&
				!strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == ',' || r == ';' }) {
				require.True(t, strings.HasSuffix(meant, "-"), meant)
			}
			return
		}
		require.Empty(t, toleration.ValidateTaints(add, nil))
		require.True(t, add.Equal(add.Without(remove)))
	})
}

func TestContains(t *testing.T) {
	l := toleration.List{{Key: "a", Value: "b", Effect: toleration.NoExecute}, {Operator: toleration.Exists}}
	require.True(t, l.Contains(toleration.MustParse("a=b:NoExecute:5")))
	require.False(t, l.Contains(toleration.MustParse("c")), "covering is not containing")
}

func TestZeroFlag(t *testing.T) {
	var f toleration.Flag
	require.NoError(t, f.UnmarshalText([]byte("a")))
	require.NoError(t, f.UnmarshalText([]byte("b")))
	require.Equal(t, "a,b", f.String())
	require.NoError(t, f.Set("c"))
	require.NoError(t, f.Set("d"))
	copied := f
	require.NoError(t, f.Set("e"))
	require.NoError(t, copied.Set("x,e"))
	require.Error(t, f.UnmarshalText([]byte("a:Never")))
	f.List()[0].Key = "changed"
	require.Equal(t, toleration.MustParseList("c,d,e"), f.Get())
	require.Equal(t, "c,d,x,e", copied.String())
}

func ExampleParseTaintEdits() {
	node := toleration.Taints{
		{Key: "old", Effect: toleration.NoSchedule},
		{Key: "gpu", Value: "t4", Effect: toleration.NoSchedule},
	}
	add, remove, err := toleration.ParseTaintEdits("gpu=a100:NoSchedule old-")
	fmt.Println(node.Without(remove).Merge(add), err)
	// Output: gpu=a100:NoSchedule <nil>
}

func TestTaintsFind(t *testing.T) {
	ts := taints(t, "a=1:NoSchedule,a=2:NoExecute,b=3:NoExecute").Stamp(time.Unix(1, 0))

	for name, test := range map[string]struct {
		taint corev1.Taint
		want  corev1.Taint
	}{
		"whatever the value": {corev1.Taint{Key: "a", Value: "x", Effect: toleration.NoExecute}, ts[1]},
		"any effect":         {corev1.Taint{Key: "a"}, ts[0]},
		"another effect":     {taint: corev1.Taint{Key: "b", Effect: toleration.NoSchedule}},
		"no key is no key":   {taint: corev1.Taint{Effect: toleration.NoSchedule}},
	} {
		t.Run(name, func(t *testing.T) {
			got, ok := ts.Find(test.taint)
			require.Equal(t, test.want, got)
			require.Equal(t, test.want.Key != "", ok)
			require.Equal(t, ok, ts.Has(test.taint))
		})
	}

	found, _ := ts.Find(ts[2])
	require.NotSame(t, ts[2].TimeAdded, found.TimeAdded)
}

func TestTaintsWithEffect(t *testing.T) {
	ts := taints(t, "a:NoExecute,b:PreferNoSchedule,c:NoSchedule").Stamp(time.Unix(1, 0))

	blocking := ts.WithEffect(toleration.NoSchedule, toleration.NoExecute, toleration.NoSchedule)
	require.Equal(t, toleration.Taints{ts[0], ts[2]}, blocking)
	require.NotSame(t, ts[0].TimeAdded, blocking[0].TimeAdded)
	require.Nil(t, ts.WithEffect())
	require.Nil(t, ts.WithEffect(""))
}

func TestTaintsStamp(t *testing.T) {
	then := metav1.Unix(1, 0)
	now := metav1.Unix(2, 0)
	ts := toleration.Taints{
		{Key: "new", Effect: toleration.NoExecute},
		{Key: "zero", Effect: toleration.NoExecute, TimeAdded: &metav1.Time{}},
		{Key: "old", Effect: toleration.NoExecute, TimeAdded: &then},
		{Key: "other", Effect: toleration.NoSchedule},
	}

	want := ts.Clone()
	want[0].TimeAdded = &now
	want[1].TimeAdded = &now

	stamped := ts.Stamp(now.Time)
	require.Equal(t, want, stamped)
	require.Nil(t, ts[0].TimeAdded)
	require.NotSame(t, stamped[0].TimeAdded, stamped[1].TimeAdded)
	require.NotSame(t, &then, stamped[2].TimeAdded)
}

func TestTaintsDiff(t *testing.T) {
	for name, test := range map[string]struct{ have, want, add, remove string }{
		"another order":  {have: "a:NoSchedule,b:NoExecute", want: "b:NoExecute,a:NoSchedule"},
		"another value":  {have: "a=1:NoExecute", want: "a=2:NoExecute", add: "a=2:NoExecute"},
		"another effect": {have: "a:NoExecute", want: "a:NoSchedule", add: "a:NoSchedule", remove: "a:NoExecute"},
		"from none":      {want: "b:NoExecute,a:NoSchedule", add: "b:NoExecute,a:NoSchedule"},
		"to none":        {have: "b=1:NoSchedule,a:NoSchedule", remove: "b=1:NoSchedule,a:NoSchedule"},
	} {
		t.Run(name, func(t *testing.T) {
			add, remove := taints(t, test.have).Stamp(time.Unix(1, 0)).Diff(taints(t, test.want))
			require.Equal(t, test.add, add.String())
			require.Equal(t, test.remove, remove.String())
		})
	}
}

func FuzzTaintsDiff(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, _ *tolerationtest.Generator, seed uint64) {
		// With so few words, lists overlap, repeat a taint, and lack an effect.
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func() (ts toleration.Taints) {
			for range random.IntN(6) {
				ts = append(ts, corev1.Taint{
					Key:    []string{"a", "b"}[random.IntN(2)],
					Value:  []string{"", "1"}[random.IntN(2)],
					Effect: []toleration.Effect{"", toleration.NoSchedule, toleration.NoExecute}[random.IntN(3)],
				})
			}
			return ts.Stamp(time.Unix(random.Int64N(100), 0))
		}
		have := draw()
		want := toleration.Taints{}.Merge(draw())

		add, remove := have.Diff(want)
		require.True(t, have.Without(remove).Merge(add).Equal(want), "%v to %v", have, want)
		require.Equal(t, have.Equal(want), add == nil && remove == nil)
		require.Subset(t, want, add)
		require.Subset(t, have, remove)

		add, remove = have.Diff(have)
		require.Nil(t, add)
		require.Nil(t, remove)
	})
}
