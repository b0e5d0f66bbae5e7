package gotext_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/toleration/internal/gotext"
)

func TestRecognise(t *testing.T) {
	tests := []struct {
		name, text string
		want       bool
	}{
		{"a typed literal", `[]corev1.Toleration{{Key: "a"}}`, true},
		{"after a comment and a name", "// ours\nvar x = v1.Taint{}", true},
		{"a list of this library", `toleration.List(nil)`, true},
		{"unstructured content", `[]interface {}{}`, true},
		{"bare fields with a constant", "Key: \"a\",\nOperator: v1.TolerationOpExists,", true},
		{"no type, but a constant", `{Key: "a", Effect: v1.TaintEffectNoSchedule}`, true},
		{"no type, but no space after the colon", `{Key:"a"}`, true},
		{"no type, but a comma after it", `{Key: "a"},`, true},
		{"printed with names", `[{Key:a Operator:Exists}]`, true},
		{"printed without names", `[{a Exists   <nil>}]`, true},
		{"a printed map", `[map[key:a]]`, true},
		{"a literal that is YAML too", `{Key: "a"}`, false},
		{"bare fields that are YAML too", `Key: "a.T"`, false},
		{"JSON", `[{"key":"a"}]`, false},
		{"a compact item", `pool=batch:NoSchedule`, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, gotext.Recognise(tt.text))
		})
	}
}

// reading is a text, and the JSON of the list that it holds.
type reading struct{ name, text, want string }

func checkReadings(t *testing.T, kind entry.Kind, tests []reading) {
	t.Helper()
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			list, err := gotext.Read(kind, tt.text)
			require.Nil(t, err)
			require.Equal(t, tt.want, list.JSON())
		})
	}
}

func TestReadLiterals(t *testing.T) {
	const a = `[{"Key":"a"}]`

	checkReadings(t, entry.Toleration, []reading{
		{"a slice", `[]v1.Toleration{{Key: "a"}, {Key: "b"}}`, `[{"Key":"a"},{"Key":"b"}]`},
		{"elements cut out of a slice", `{Key: "a"}, {Key: "b"},`, `[{"Key":"a"},{"Key":"b"}]`},
		{"a pointer", `&v1.Toleration{Key: "a"}`, a},
		{"a List", `toleration.List{{Key: "a"}}`, a},
		{"a type with a plural name", `Tolerations{{Key: "a"}}`, a},
		{"after an assignment", `tolerations := []v1.Toleration{{Key: "a"}}`, a},
		{"before a comment", "v1.Toleration{Key: \"a\"} // why\n", a},
		{"with old line ends", "v1.Toleration{ // why\rKey: \"a\",\r}", a},
		{"a map", `map[string]any{"key": "a"}`, `[{"key":"a"}]`},
		{"a nil slice", `[]v1.Toleration(nil)`, `[]`},
		{"a nil List", `toleration.List(nil)`, `[]`},
		{"bare fields", "Key: \"a\",\nEffect: v1.TaintEffectNoExecute\n", `[{"Key":"a","Effect":"NoExecute"}]`},
		{
			"fields without names", `v1.Toleration{"a", "Equal", "b", "", nil}`,
			`[{"key":"a","operator":"Equal","value":"b","effect":"","tolerationSeconds":null}]`,
		},
	})
}

func TestReadValues(t *testing.T) {
	tests := []struct{ name, expression, want string }{
		{"a raw string", "`a`", `"a"`},
		{"an operator", "v1.TolerationOpExists", `"Exists"`},
		{"an effect without its package", "TaintEffectNoExecute", `"NoExecute"`},
		{"a well-known key", "v1.TaintNodeNotReady", `"node.kubernetes.io/not-ready"`},
		{"a boolean", "true", "true"},
		{"a negative number", "-5", "-5"},
		{"an octal number", "010", "8"},
		{"a fraction", "1.5", "1.5"},
		{"parentheses", `("a")`, `"a"`},
		{"a conversion", `v1.TaintEffect("NoSchedule")`, `"NoSchedule"`},
		{"a generic pointer", "ptr.To[int64](300)", "300"},
		{"a pointer without a function", "&[]int64{300}[0]", "300"},
		{"a printed nil pointer", "(*int64)(nil)", "null"},
		{"a printed nil time", "<nil>", "null"},
		{"a printed time", "time.Date(2020, time.March, 4, 5, 6, 7, 0, time.UTC)", `"2020-03-04T05:06:07Z"`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			list, err := gotext.Read(entry.Toleration, "v1.Toleration{Value:"+tt.expression+"}")
			require.Nil(t, err)
			require.Equal(t, `[{"Value":`+tt.want+`}]`, list.JSON())
		})
	}
}

func TestReadTakesLocalForThisZone(t *testing.T) {
	local := time.Local
	t.Cleanup(func() { time.Local = local })
	time.Local = time.FixedZone("", 2*60*60)

	checkReadings(t, entry.Taint, []reading{
		{
			"local",
			"Taint{TimeAdded: time.Date(2020, time.May, 4, 5, 6, 7, 0, time.Local)}",
			`[{"TimeAdded":"2020-05-04T05:06:07+02:00"}]`,
		},
		{
			"UTC",
			"Taint{TimeAdded: time.Date(2020, time.May, 4, 5, 6, 7, 0, time.UTC)}",
			`[{"TimeAdded":"2020-05-04T05:06:07Z"}]`,
		},
	})
}

func TestReadPrinted(t *testing.T) {
	checkReadings(t, entry.Toleration, []reading{
		{"an empty slice", `[]`, `[]`},
		{"with names", `[{Key:a Value: TolerationSeconds:<nil>}]`, `[{"Key":"a","Value":"","TolerationSeconds":null}]`},
		{
			"without names", `{a Exists   <nil>}`,
			`[{"key":"a","operator":"Exists","value":"","effect":"","tolerationSeconds":null}]`,
		},
		{"by String", `&Toleration{Key:a,TolerationSeconds:*300,}`, `[{"Key":"a","TolerationSeconds":300}]`},
		{
			"nil is a word in a string field",
			`{Key:nil,TolerationSeconds:nil,}`,
			`[{"Key":"nil","TolerationSeconds":null}]`,
		},
		{
			"cut out of a PodSpec", `Tolerations:[]Toleration{Toleration{Key:a,Value:,},Toleration{Key:b,Value:,},},`,
			`[{"Key":"a","Value":""},{"Key":"b","Value":""}]`,
		},
		{"maps", `[map[key:a] map[key:b tolerationSeconds:5]]`, `[{"key":"a"},{"key":"b","tolerationSeconds":5}]`},
	})
}

func TestReadTaints(t *testing.T) {
	checkReadings(t, entry.Taint, []reading{
		{"nil Taints", `toleration.Taints(nil)`, `[]`},
		{"no time", `&Taint{Key:a,TimeAdded:nil,}`, `[{"Key":"a","TimeAdded":null}]`},
		{
			"a time with its zone and its clock", `[{a  NoExecute 2020-03-04 05:06:07 +0100 CET m=+0.1}]`,
			`[{"key":"a","value":"","effect":"NoExecute","timeAdded":"2020-03-04T05:06:07+01:00"}]`,
		},
		{"what is no time is left to the caller", `{Key:a TimeAdded:soon}`, `[{"Key":"a","TimeAdded":"soon"}]`},
	})

	_, err := gotext.Read(entry.Taint, `[]v1.Toleration{}`)
	require.EqualError(t, err.Err, "expected taints, but these are tolerations")
}

func TestReadRefuses(t *testing.T) {
	const (
		notLiteral = "is not a literal or a constant"
		otherKind  = "expected tolerations, but these are taints"
		address    = "is the address of the seconds"
		fieldCount = "as 5 fields with one space between them"
	)

	// The error must point at the place that "^" marks.
	tests := []struct{ name, text, mentions string }{
		{"a variable", `Toleration{Key: ^pool}`, notLiteral},
		{"a name that only starts as a constant does", `Toleration{Key: ^v1.TolerationOperator}`, notLiteral},
		{"a rune", `Toleration{Key: ^'a'}`, notLiteral},
		{"a pointer to a variable", `Toleration{TolerationSeconds: ^&n}`, notLiteral},
		{"an unknown function", `Toleration{Key: ^lower("A")}`, notLiteral},
		{"a known function with two arguments", `Toleration{Key: ^To(1, 2)}`, notLiteral},
		{
			"a date that does not exist",
			`Toleration{Key: ^time.Date(2020, time.May, 44, 5, 6, 7, 0, time.UTC)}`,
			notLiteral,
		},
		{"an element that is a variable", `[]Toleration{^extra}`, notLiteral},
		{"a negated literal", `^-Toleration{}`, notLiteral},
		{"a converted variable", `^toleration.List(extra)`, notLiteral},
		{"a call with no arguments", `^toleration.List()`, notLiteral},
		{"another call with nil", `^defaults(nil)`, notLiteral},
		{"some fields without names", `Toleration{^"a", "Exists"}`, "has all of its 5 fields"},
		{"a missing comma", `x = Toleration{Key: "a" ^Value: "b"}`, "invalid Go: missing ','"},
		{"a brace too many", `Toleration{}^}`, "closes nothing"},
		{"deep nesting", strings.Repeat("(", 200) + "^(", "200"},
		{"a variable for taints", `^nodeTaints = []any{}`, otherKind},
		{"a literal of taints", `^[]v1.Taint{}`, otherKind},
		{"a nil slice of taints", `^[]v1.Taint(nil)`, otherKind},
		{"a printed taint", `&^Taint{Key:a,Value:,}`, otherKind},
		{"an address in a literal", `Toleration{TolerationSeconds:(*int64)(^0xc0)}`, address},
		{"an address after a name", `{Key:a TolerationSeconds:^0xc0}`, address},
		{"an address without a name", `{a Exists   ^0xc0}`, address},
		{"seconds that are cut off", `{Key:a TolerationSeconds:^}`, "cut off"},
		{"spaces that were collapsed", `{^a Exists <nil>}`, fieldCount},
		{"a space too many", `{^a Exists    <nil>}`, fieldCount},
		{"a name that does not come first", `[{Key:a Value:b} {^c Value:d}]`, fieldCount},
		{"a list that is not closed", `[{Key:a Value:b}^`, "or the end of the list"},
		{"a list that the wrong bracket closes", `[{Key:a Value:b}^}`, "or the end of the list"},
		{"two commas after an entry", `{Key:a Value:b},^,`, "or the end of the list"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			before, after, _ := strings.Cut(tt.text, "^")

			_, err := gotext.Read(entry.Toleration, before+after)
			require.NotNil(t, err)
			require.ErrorContains(t, err.Err, tt.mentions)
			require.Equal(t, len(before), err.At)
		})
	}
}

func TestWrite(t *testing.T) {
	seconds := int64(300)

	require.Equal(t, "[]corev1.Toleration{}", gotext.Write(nil))
	require.Equal(t, `[]corev1.Toleration{
	{Operator: corev1.TolerationOpExists},
	{Key: "a", Value: "b"},
	{Key: "a", Operator: corev1.TolerationOpEqual, Effect: corev1.TaintEffectNoSchedule},
	{Key: "a", Operator: "Gt", Value: "5", TolerationSeconds: ptr.To[int64](300)},
}`, gotext.Write([]corev1.Toleration{
		{Operator: "Exists"},
		{Key: "a", Value: "b"},
		{Key: "a", Operator: "Equal", Effect: "NoSchedule"},
		{Key: "a", Operator: "Gt", Value: "5", TolerationSeconds: &seconds},
	}))
}
