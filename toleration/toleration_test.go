package toleration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/toleration"
)

func TestForTaint(t *testing.T) {
	tests := []struct {
		name  string
		taint corev1.Taint
		want  toleration.Toleration
	}{
		{
			name:  "with a value",
			taint: corev1.Taint{Key: "pool", Value: "batch", Effect: "PreferNoSchedule"},
			want:  toleration.Toleration{Key: "pool", Operator: "Equal", Value: "batch", Effect: "PreferNoSchedule"},
		},
		{
			name:  "without a value it is Equal too, and it has no seconds",
			taint: corev1.Taint{Key: "drain", Effect: "NoExecute", TimeAdded: &metav1.Time{}},
			want:  toleration.Toleration{Key: "drain", Operator: "Equal", Effect: "NoExecute"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := toleration.ForTaint(tt.taint)
			require.Equal(t, tt.want, got)
			require.True(t, got.Tolerates(tt.taint))
		})
	}
}

func TestClone(t *testing.T) {
	require.Nil(t, toleration.List{}.Clone())
	require.Nil(t, toleration.Taints{}.Clone())

	l := list("key=a,value=b;drain:NoExecute:8")
	listClone := l.Clone()
	require.Equal(t, l, listClone)
	require.NotSame(t, &l[0], &listClone[0])
	require.NotSame(t, l[1].TolerationSeconds, listClone[1].TolerationSeconds)

	ts := toleration.Taints{{Key: "a", TimeAdded: &metav1.Time{Time: time.Unix(1, 0)}}}
	taintsClone := ts.Clone()
	require.Equal(t, ts, taintsClone)
	require.NotSame(t, &ts[0], &taintsClone[0])
	require.NotSame(t, ts[0].TimeAdded, taintsClone[0].TimeAdded)
}

func TestCoversByMeaning(t *testing.T) {
	one := toleration.MustParse
	brief := toleration.Toleration{Key: "a", Operator: "Exists", Seconds: toleration.For(5)}

	tests := []struct {
		name         string
		wide, narrow toleration.Toleration
		want         bool
	}{
		{"every key", one("*"), one("a=b"), true},
		{"every key of one effect", one("*:NoSchedule"), one("a:NoSchedule"), true},
		{"another value", one("a=b"), one("a=c"), false},
		{"the same bound", one("a>5"), one("a>5"), true},
		{"the opposite bound", one("a>5"), one("a<5"), false},
		{"a value and a bound at it", one("a=5"), one("a>5"), false},
		{"for ever covers a time", one("a:NoExecute"), one("a:NoExecute:5"), true},
		{"a longer time", one("a:NoExecute:9"), one("a:NoExecute:5"), true},
		{"negative seconds act as zero", one("a:NoExecute:-1"), one("a:NoExecute:0"), true},
		{"seconds do not bear on scheduling", brief, one("a:NoSchedule"), true},
		{"every effect includes eviction", brief, one("a"), false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, tt.wide.Covers(tt.narrow))
		})
	}
}

func TestListTolerates(t *testing.T) {
	l := list("a,b")
	all := taints(t, "b:NoSchedule,c:PreferNoSchedule")

	require.True(t, l.Tolerates(all[0]))
	require.False(t, l.Tolerates(all[1]))
	require.Equal(t, []corev1.Taint{all[1]}, l.Untolerated(all))
}

func TestEffectiveDropsABoundThatIsNoInteger(t *testing.T) {
	require.Empty(t, toleration.List{{Key: "a", Operator: "Lt", Value: "x"}}.Effective(allGates))
}

func TestEquivalentTakesInvalidEntriesAsTheyMatch(t *testing.T) {
	tests := []struct {
		name  string
		entry corev1.Toleration
		want  bool // whether it is as good as no entry
	}{
		{"a value under every key", corev1.Toleration{Value: "x"}, false},
		{"an unknown effect", corev1.Toleration{Key: "a", Operator: "Exists", Effect: "None"}, false},
		{"an unknown effect under every key", corev1.Toleration{Operator: "Exists", Effect: "None"}, false},
		{"an unknown operator", corev1.Toleration{Key: "a", Operator: "In"}, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, toleration.List{tt.entry}.Equivalent(nil))
		})
	}
}

func TestEquivalentOfEqualListsNeedsNoMemory(t *testing.T) {
	l := list("a,b")
	require.Zero(t, testing.AllocsPerRun(10, func() { l.Equivalent(l) }))
}

func TestLintWarnsOfTheRightEntry(t *testing.T) {
	const master, controlPlane = "node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"

	tests := []struct {
		name string
		list toleration.List
		want map[int]string // the code for each entry that has a warning
	}{
		{
			"the entry that completes a wildcard",
			list("*:NoSchedule,*:NoExecute"),
			map[int]string{1: finding.ToleratesEverything},
		},
		{"an upper bound", list("a<9:NoExecute:5,a<8:NoExecute"), map[int]string{1: finding.Shadowed}},
		{"any value", list("a:NoExecute:5,a:NoExecute"), map[int]string{1: finding.Shadowed}},
		{"the same time", list("a:NoExecute:5,a=b:NoExecute:5"), map[int]string{1: finding.Redundant}},
		{"a bound that still decides other values", list("a=6:NoExecute:5,a>5:NoExecute"), nil},
		{"an entry that never evicts", list("a:NoExecute:5,a:NoSchedule"), nil},
		{"an invalid entry", toleration.List{{Key: "a", Operator: "In"}}, nil},
		{"an entry with no fields", toleration.List{{}}, nil},
		{"Kubernetes' own taints have no value", list(controlPlane + "=,node.kubernetes.io/not-ready="), nil},
		{
			"the new key under another effect",
			list(master + ":NoExecute," + controlPlane + ":NoSchedule"),
			map[int]string{0: finding.LegacyMaster},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			warnings := tt.list.Lint()
			require.Len(t, warnings, len(tt.want))
			for _, w := range warnings {
				require.Equal(t, tt.want[w.Index], w.Code, w.Message)
			}
		})
	}
}

func TestLintMessage(t *testing.T) {
	want := []toleration.Warning{{
		Code:    finding.EmptyValue,
		Index:   1,
		Message: "b=:NoSchedule matches only a taint without a value; for any value use operator Exists: b:NoSchedule",
	}}
	require.Equal(t, want, list("a,b=:NoSchedule").Lint())
	require.Contains(t, list("*").Lint()[0].Message, "is never evicted from a dead one")
}

func TestString(t *testing.T) {
	tests := []struct {
		name       string
		toleration toleration.Toleration
		want       string
	}{
		{"an omitted operator", toleration.Toleration{Key: "a", Value: "b"}, "a=b"},
		{"seconds that are not set", toleration.Toleration{Key: "a", Seconds: toleration.Seconds{N: 5}}, "a="},
		{"an invalid key is quoted", toleration.Toleration{Key: "a;b"}, `key="a;b",operator=Equal`},
		{
			"a negative number is not",
			toleration.Toleration{Key: "all", Operator: "Gt", Value: "-5"},
			"key=all,operator=Gt,value=-5",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, tt.toleration.String())
		})
	}

	_, err := toleration.Toleration{Key: "a;b"}.MarshalText()
	require.ErrorContains(t, err, "key")
}

func TestListStringSeparatesFieldsBySemicolons(t *testing.T) {
	require.Equal(t, "a;key=all,operator=Exists", list("a;key=all,operator=Exists").String())
}

func TestAllStopsAtABreak(t *testing.T) {
	var keys []string
	for _, one := range list("a,b").All() {
		keys = append(keys, one.Key)
		break
	}

	require.Equal(t, []string{"a"}, keys)
}

func TestFormatRefuses(t *testing.T) {
	longKey := strings.Repeat("a.", 120) + "io/a"

	tests := []struct {
		name     string
		syntax   toleration.Syntax
		list     toleration.List
		mentions string
	}{
		{"an unknown syntax", "xml", nil, "unknown syntax"},
		{"an upper bound", toleration.Describe, list("a<5"), "no sign for Lt"},
		{"what reads as the mark", toleration.Describe, list("op=Exists:"), "would read as the mark"},
		{"zero", toleration.HelmSet, list("a=0"), "as a string"},
		{"too much text", toleration.Keys, slices.Repeat(list(longKey), 4300), "1 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := tt.syntax.Format(tt.list)
			require.ErrorContains(t, err, tt.mentions)
		})
	}
}

func TestFormatWrites(t *testing.T) {
	tests := []struct {
		name       string
		syntax     toleration.Syntax
		text, want string
	}{
		{"an empty list", toleration.Describe, "", "<none>"},
		{"no header where Auto needs none", toleration.Describe, "a=b:NoSchedule", "a=b:NoSchedule"},
		{"a header where Auto would refuse", toleration.Describe, "key=all,value=b", "Tolerations:  all=b"},
		{
			"seconds are a number",
			toleration.HelmSet,
			"key=a,effect=NoExecute,tolerationSeconds=5",
			"tolerations[0].key=a,tolerations[0].effect=NoExecute,tolerations[0].tolerationSeconds=5",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := tt.syntax.Format(list(tt.text))
			require.NoError(t, err)
			require.Equal(t, tt.want, got)
		})
	}
}

func TestUnmarshalJSONRefuses(t *testing.T) {
	tests := []struct{ name, text, mentions string }{
		{"a string that is cut off", `"a`, "unexpected end"},
		{"a number as the key", `{"key":5}`, "cannot unmarshal number"},
		{"bytes that are not UTF-8", "{\"key\":\"\xff\"}", "not UTF-8"},
		{"deep nesting", `{"x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}", "200"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got toleration.Toleration
			require.ErrorContains(t, got.UnmarshalJSON([]byte(tt.text)), tt.mentions)
		})
	}

	kept := toleration.MustParse("a")
	require.NoError(t, kept.UnmarshalJSON([]byte(" null ")))
	require.Equal(t, toleration.MustParse("a"), kept)
}

func TestUnmarshalYAMLRefuses(t *testing.T) {
	tests := []struct{ name, text, mentions string }{
		{"a list as an entry", "[[a]]", "!!seq"},
		{"an unknown effect", "[{key: a, effect: Never}]", "unknown effect"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got toleration.List
			require.ErrorContains(t, yaml.Unmarshal([]byte(tt.text), &got), tt.mentions)
		})
	}
}

func ExampleForTaint() {
	fmt.Println(toleration.ForTaint(corev1.Taint{Key: "pool", Value: "batch", Effect: toleration.NoSchedule}))
	fmt.Println(toleration.ForTaint(corev1.Taint{Key: "gpu", Effect: toleration.PreferNoSchedule}))
	// Output:
	// pool=batch:NoSchedule
	// gpu=:PreferNoSchedule
}
