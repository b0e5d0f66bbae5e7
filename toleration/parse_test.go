package toleration_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var (
	list     = toleration.MustParseList
	allGates = toleration.Features{ComparisonOperators: true}
)

func requireEqual(t *testing.T, want, got toleration.List) {
	t.Helper()
	require.True(t, want.Equal(got), "want %v, got %v", want, got)
}

func parseError(t *testing.T, err error) toleration.ParseError {
	t.Helper()
	var e *toleration.ParseError
	require.ErrorAs(t, err, &e)
	require.Positive(t, e.Line)
	require.Positive(t, e.Column)
	return *e
}

func TestNotationCases(t *testing.T) {
	for _, c := range tolerationtest.NotationCases() {
		if c.Subject == tolerationtest.OfNodeSelector {
			continue
		}
		t.Run(string(c.Subject)+" "+c.Input, func(t *testing.T) {
			l, err := c.Syntax.Parse(c.Input)
			var taints []corev1.Taint
			if c.Subject == tolerationtest.OfTaints {
				l = nil
				taints, err = toleration.ParseTaints(c.Input)
			}
			if c.Refused {
				parseError(t, err)
				require.Equal(t, c.Ambiguous, errors.Is(err, toleration.ErrAmbiguous), err)
				require.ErrorContains(t, err, c.Mentions)
				return
			}
			require.NoError(t, err)
			requireEqual(t, c.Tolerations, l)
			require.Equal(t, append([]corev1.Taint(nil), c.Taints...), taints)
		})
	}
}

func TestReadings(t *testing.T) {
	for input, want := range map[string]string{
		"gpu: NoSchedule\nspot: NoExecute":                                   "gpu:NoSchedule,spot:NoExecute",
		"gpu:\npool:":                                                        "gpu,pool",
		"key: pool, value: batch":                                            "pool=batch",
		"key: NoSchedule\noperator: Exists":                                  "key=NoSchedule,operator=Exists",
		"effect: NoSchedule\nkey: a\nvalue: b":                               "a=b:NoSchedule",
		"a = b : NoSchedule c:NoExecute : 5 d:NoExecute":                     "a=b:NoSchedule,c:NoExecute:5,d:NoExecute",
		"# ours, op=Exists\ngpu # the big ones\npool=b":                      "gpu,pool=b",
		"# only a comment":                                                   "",
		"d:NoExecute:1h30m":                                                  "d:NoExecute:5400",
		"```json\n// é\n{\"key\": \"a\", \"effect\": \" NoSchedule \"}\n```": "a=:NoSchedule",
		"tolerations:":                                                       "",
		"Tolerations:\n- key: a\n  value: b":                                 "a=b",
		"Tolerations:\n  a:NoSchedule\n  b op=Exists":                        "a=:NoSchedule,b",
		"Tolerations:NoSchedule":                                             "Tolerations:NoSchedule",
		"a=b:NoExecute for -5s":                                              "a=b:NoExecute:-5",
		"a OP = exists":                                                      "a",
		`"[{\"key\":\"a\",\"value\":\"b\"}]"`:                                "a=b",
		`"key": "a"` + "\n" + `"value": "b"`:                                 "a=b",
		`{"key":"a\u002eb","value":null}{"key":"c"}`:                         "a.b=,c=",
		"\t\t- key: a\n\t\t  value: b\n":                                     "a=b",
		"- &t {key: a, value: b}\n- {key: c, <<: *t}":                        "a=b,c=b",
		"operator:\n  tolerations: [{operator: Exists}]":                     "*",
		"t[1].key=b\nt[0].key=a":                                             "a=,b=",
		"- {key: d, effect: NoExecute, tolerationSeconds: 3e2}":              "d=:NoExecute:300",
		"Name:  web\nNode-Selectors:  a=b\nTolerations:  a:NoSchedule\n              op=Exists\nEvents:\n  Type  Reason\n": "a=:NoSchedule,*",
	} {
		got, err := toleration.ParseList(input)
		require.NoError(t, err, input)
		require.Equal(t, want, got.String(), input)
	}
}

func TestParseErrors(t *testing.T) {
	for _, c := range []struct {
		syntax            toleration.Syntax
		input             string
		line, column      int
		token, suggestion string
	}{
		{"", "pool=batch:NoSchedul", 1, 12, "NoSchedul", "NoSchedule"},
		{"", "gpu: NoSchedul", 1, 6, "NoSchedul", "NoSchedule"},
		{"", "\ufeff'\u00a0a,b:Nope'", 1, 7, "Nope", ""},
		{"", "a\r\nb=c:NoSchedule-", 2, 5, "NoSchedule-", ""},
		{"", "a==b", 1, 3, "=", "a=b"},
		{"", "a=b=c", 1, 4, "=", ""},
		{"", "a-", 1, 1, "a-", ""},
		{"", "a:NoSchedule:30", 1, 14, "30", "a:NoExecute:30"},
		{"", "a:NoExecute:", 1, 12, ":", ""},
		{"", "a:NoExecute:-010", 1, 13, "-010", "-10"},
		{"", "a:NoSchedule b", 1, 14, "b", "a:NoSchedule,b"},
		{"", "a>007", 1, 3, "007", "a>7"},
		{"", "name=dedicated,value=Group", 1, 1, "name=dedicated,value=Group", "dedicated=Group"},
		{"", "key=a,efect=NoSchedule", 1, 1, "key=a,efect=NoSchedule", "key=a,effect=NoSchedule"},
		{"", "key=a,key=b", 1, 1, "key=a,key=b", "a;b"},
		{"", "key=a,value=b,key=c,value=d", 1, 1, "key=a,value=b,key=c,value=d", "a=b;c=d"},
		{"", "key=a value=b effect=NoSchedule", 1, 1, "key=a value=b effect=NoSchedule", "a=b:NoSchedule"},
		{"", "effect:NoSchedule", 1, 1, "effect:NoSchedule", ""},
		{"", "value=b", 1, 1, "value=b", "value=b:"},
		{"", "op=Exists", 1, 1, "op=Exists", ""},
		{"", "key=a,operator=Exists,value=b", 1, 29, "b", "a=b"},
		{"", "t[0].key=a,t[2].key=b", 1, 12, "t[2].key=b", ""},
		{"", `t=[{"kee":"a"}]`, 1, 6, "kee", "key"},
		{"", "- key: é\n", 1, 8, "é", ""},
		{"", "- key: a\n  name: b\n", 2, 3, "name", ""},
		{"", "- key: '*'\n  operator: Exists", 1, 9, "*", "*"},
		{"", "spec:\n  toleration:\n  - key: a", 2, 3, "toleration", "tolerations"},
		{"", "- a=b:NoSchedul", 1, 7, "NoSchedul", "NoSchedule"},
		{"", "spec:\n  tolerations: |\n    - key: a\n      efect: NoSchedule\n", 4, 7, "efect", "effect"},
		{"", `{"tolerations": "[{\"key\":\"\u0061\",\n\"efect\":\"NoSchedule\"}]"}`, 1, 43, "efect", "effect"},
		{"", "tolerations = <<-EOT\n  a=b:NoSchedul\n  EOT\n", 2, 7, "NoSchedul", "NoSchedule"},
		{"", "toleration {\n  key = var.pool\n}", 2, 9, "var.pool", ""},
		{"", `[{ key = "a", effect = "NoSchedul" }]`, 1, 25, "NoSchedul", "NoSchedule"},
		{"", "[]v1.Toleration{\n\t{Key: pool},\n}", 2, 8, "pool", ""},
		{"", "[{a Exists  NoExecute 0xc000012345}]", 1, 23, "0xc000012345", ""},
		{"", "a,<Key>=true:NoSchedule", 1, 3, "<Key>", ""},
		{"", "Tolerations: a\nTolerations: b", 2, 1, "Tolerations", ""},
		{"", "a\xff", 1, 2, "\xff", ""},
		{"", "a\x00b\x00", 1, 2, "\x00", ""},
		{toleration.Fields, "pool", 1, 1, "pool", ""},
		{toleration.Keys, "gpu:NoSchedule", 1, 1, "gpu:NoSchedule", "gpu"},
		{toleration.Describe, "a:NoSchedule extra", 1, 14, "extra", ""},
		{toleration.HelmSet, "pool=batch", 1, 1, "pool=batch", ""},
		{toleration.JSON, "- key: a", 1, 1, "-", ""},
	} {
		t.Run(c.input, func(t *testing.T) {
			_, err := c.syntax.Parse(c.input)
			e := parseError(t, err)
			require.Equal(
				t,
				[]any{c.line, c.column, c.token, c.suggestion},
				[]any{e.Line, e.Column, e.Token, e.Suggestion},
				err,
			)
			require.True(
				t,
				strings.HasPrefix(strings.TrimLeft(c.input[e.Offset:], `"'`), e.Token),
				"offset %d",
				e.Offset,
			)
		})
	}
}

func TestErrorText(t *testing.T) {
	_, err := toleration.Parse("pool=batch:NoSchedul")
	require.EqualError(t, err, `column 12: unknown effect "NoSchedul"; did you mean "NoSchedule"?`)

	_, err = toleration.ParseList("a\nb/c/d")
	var cause *field.Error
	require.ErrorAs(t, err, &cause)
	require.Equal(t, "tolerations[1].key", cause.Field)
	require.ErrorContains(t, err, "line 2, column 1: ")

	_, err = toleration.ParseList(law.WaysToSave()["UTF-16BE"]("a,b:X"))
	require.Equal(t, 2+2*4, parseError(t, err).Offset)

	_, err = toleration.ParseList("kind: Secret\nstringData:\n  password: *hunter2\n")
	require.NotContains(t, err.Error()+parseError(t, err).Token, "hunter2")

	_, err = toleration.Syntax("xml").Parse("a")
	require.ErrorContains(t, err, "helm-set")
	require.Panics(t, func() { toleration.MustParse("a:b") })
}

func TestExactlyOne(t *testing.T) {
	for _, input := range []string{"", "a:NoSchedule,b:NoSchedule"} {
		_, err := toleration.Parse(input)
		parseError(t, err)
		_, err = toleration.ParseTaint(input)
		parseError(t, err)
	}
}

func TestSavedFiles(t *testing.T) {
	want := list("pool=Batch:NoSchedule,drain:NoExecute:300")
	for _, text := range []string{
		"pool=Batch:NoSchedule\ndrain:NoExecute:300\n",
		"  pool = Batch : no_schedule ,\n\n\tdrain\u00a0:\u00a0NOEXECUTE : 5m ;\n",
		"KEY=pool, Value=Batch, EFFECT=noschedule\nkey:drain,operator:EXISTS,effect:NO_EXECUTE,toleration_seconds:300\n",
		"# ours\ntoleration {\n  key = \"pool\"\n  value = \"Batch\" // why\n  effect = \"NoSchedule\"\n}\ntoleration {\n  key = \"drain\"\n  operator = \"Exists\"\n  effect = \"NoExecute\"\n  toleration_seconds = 300\n}\n",
		"[]v1.Toleration{\n\t{Key: \"pool\", Value: \"Batch\", Effect: \"NoSchedule\"}, // why\n\t{\n\t\tKey: \"drain\",\n\t\tOperator: v1.TolerationOpExists,\n\t\tEffect: \"NoExecute\",\n\t\tTolerationSeconds: ptr.To[int64](300),\n\t},\n}\n",
		"tolerations: |\n  - key: pool\n    value: Batch\n    effect: NoSchedule\n  - drain:NoExecute:300\n",
		"Tolerations:  pool=Batch:NoSchedule\n              drain:NoExecute op=Exists for 300s\n",
		"Tolerations:\n  - Key: pool\n    Value: Batch\n    Effect: NO_SCHEDULE\n  - {key: drain, operator: exists, effect: NoExecute, TolerationSeconds: '300'}\n",
		"[\n\t{\"key\": \"pool\", \"value\": \"Batch\", \"effect\": \"NoSchedule\"},\n\t{\"key\": \"drain\", \"operator\": \"Exists\", \"effect\": \"NoExecute\", \"tolerationSeconds\": 300}\n]\n",
	} {
		for name, save := range law.WaysToSave() {
			got, err := toleration.ParseList(save(text))
			require.NoError(t, err, "%s: %q", name, text)
			requireEqual(t, want, got)
		}
	}
}

func TestTaints(t *testing.T) {
	taints, err := toleration.ParseTaints("taints:\n- {key: a, effect: NoExecute, timeAdded: 2020-01-01T00:00:00Z}")
	require.NoError(t, err)
	require.Equal(t, 2020, taints[0].TimeAdded.Year())

	taints, err = toleration.ParseTaints(
		"Name:  n\nTaints:  effect:NoSchedule\n         b=c:NoExecute\nUnschedulable:  false\n",
	)
	require.NoError(t, err)
	require.Equal(
		t,
		[]corev1.Taint{{Key: "effect", Effect: "NoSchedule"}, {Key: "b", Value: "c", Effect: "NoExecute"}},
		taints,
	)

	_, err = toleration.ParseTaint("gpu=NoExecute")
	require.Equal(t, "gpu:NoExecute", parseError(t, err).Suggestion)
	_, err = toleration.ParseTaint("{key: a, effect: NoExecute, timeAdded: soon}")
	require.Equal(t, "soon", parseError(t, err).Token)
}

func TestLimits(t *testing.T) {
	l, err := toleration.ParseList(strings.Repeat("a,", 10_000))
	require.NoError(t, err)
	require.Len(t, l, 10_000)

	for text, limit := range map[string]string{
		strings.Repeat("a,", 10_001):                           "10,000",
		"t[10000].key=a":                                       "10,000",
		strings.Repeat(" ", 1<<20+1):                           "1 MiB",
		strings.Repeat("[", 100_000):                           "200",
		"t = tolist(" + strings.Repeat("[", 100_000):           "200",
		strings.Repeat("a {\n", 100_000):                       "200",
		"[]v1.Toleration" + strings.Repeat("{", 100_000):       "200",
		"v1.Toleration{Key: " + strings.Repeat("(", 100_000):   "200",
		strings.Repeat("toleration { key = \"a\" }\n", 10_001): "10,000",
		"[" + strings.Repeat("map[key:a] ", 10_001) + "]":      "10,000",
		"[" + strings.Repeat(`"a,b",`, 5_001) + "]":            "10,000",
		"- |\n - |\n  - |\n   - |\n    - |\n     - a":          "4 deep",
		`[{key = "a", value = 1e999999999}]`:                   "100 digits",
		"a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c]\ne: [*d,*d,*d,*d,*d]": "100-fold",
	} {
		_, err := toleration.ParseList(text)
		require.ErrorContains(t, err, limit)
	}
	_, err = toleration.ParseList(strings.Repeat("k", 1<<20))
	require.Less(t, len(err.Error()), 1000)
	_, err = toleration.Compact.Format(append(l, l[0]))
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

// Law 2: whatever a parser accepts is valid, and no input makes one panic.
func FuzzParse(f *testing.F) {
	for _, s := range tolerationtest.Seeds() {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range append(toleration.Syntaxes(), toleration.Auto) {
			l, err := s.Parse(text)
			if err != nil {
				require.LessOrEqual(t, parseError(t, err).Offset, len(text))
				continue
			}
			require.Empty(t, l.Validate(nil, allGates))
			requireEqual(t, l, list(l.String()))
		}
		if taints, err := toleration.ParseTaints(text); err == nil {
			require.Empty(t, toleration.ValidateTaints(taints, nil))
		}
	})
}
