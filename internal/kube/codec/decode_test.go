package codec_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// fault is the part of a manifest.Fault that the tests compare.
type fault struct {
	Code       string
	At         string // the text of the node, which is "" for a collection
	Suggestion string
	Warning    bool
	Fatal      bool
}

func summarise(faults manifest.Faults) []fault {
	var all []fault
	for _, f := range faults {
		all = append(
			all,
			fault{Code: f.Code, At: f.Node.Text, Suggestion: f.Suggestion, Warning: f.Warning, Fatal: f.Fatal},
		)
	}
	return all
}

func wrongType(at string) fault { return fault{Code: finding.WrongType, At: at, Fatal: true} }
func variable(at string) fault  { return fault{Code: finding.Variable, At: at, Warning: true} }

func invalid(at, suggestion string) fault {
	return fault{Code: finding.Invalid, At: at, Suggestion: suggestion}
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.Parse(expand(text))
	require.Nil(t, err)
	return document.Root
}

// check reads and validates a pod spec.
func check(t *testing.T, spec string) (codec.Placement, manifest.Faults) {
	t.Helper()

	var d codec.Decoder
	at := &site.Place{Site: site.At(nil), Steps: []string{"spec"}, Node: parse(t, spec)}
	placement := d.Placement(at)
	d.Validate(at, placement, toleration.Features{})
	return placement, d.Faults
}

func withSeconds(seconds int64) codec.Placement {
	return codec.Placement{
		Tolerations: toleration.List{{Key: "a", Effect: corev1.TaintEffectNoExecute, TolerationSeconds: &seconds}},
	}
}

func TestDecoderReads(t *testing.T) {
	required := requiring(corev1.NodeSelectorTerm{
		MatchExpressions: []corev1.NodeSelectorRequirement{in("zone", "a")},
		MatchFields:      []corev1.NodeSelectorRequirement{in("metadata.name", "b")},
	})
	preferred := &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
		{Weight: 5, Preference: termOf(in("zone", "a"))},
	}}

	for _, c := range []struct {
		name, spec string
		want       codec.Placement
	}{
		{"nothing", "nodeSelector: {}\ntolerations:", codec.Placement{}},
		{"tolerations and a selector", "tolerations: [GPU, SPOT]\nnodeSelector: {pool: batch}", codec.Placement{Tolerations: toleration.List{gpu, spot}, NodeSelector: poolBatch}},
		{"seconds", "tolerations: [{key: a, effect: NoExecute, tolerationSeconds: -5}]", withSeconds(-5)},
		{"null seconds", "tolerations: [{key: a, tolerationSeconds: null}]", codec.Placement{Tolerations: toleration.List{{Key: "a"}}}},
		{"a variable's default", "tolerations: [{key: a, effect: NoExecute, tolerationSeconds: '${s:=300}'}]", withSeconds(300)},
		{"a variable without a default", "tolerations: [{key: a, tolerationSeconds: '${s}'}]", codec.Placement{Tolerations: toleration.List{{Key: "a"}}}},
		{"a required affinity", "affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}], matchFields: [{key: metadata.name, operator: In, values: [b]}]}]}}}", codec.Placement{NodeAffinity: required}},
		{"a preferred affinity", "affinity: {nodeAffinity: {REQUIRED: null, PREFERRED: [{weight: 5, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}]}}", codec.Placement{NodeAffinity: preferred}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, faults := check(t, c.spec)
			require.Equal(t, c.want, got)
			for _, f := range faults {
				require.Equal(t, finding.Variable, f.Code)
			}
		})
	}
}

func TestDecoderNotes(t *testing.T) {
	requirement := func(text string) string {
		return "affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [" + text + "]}]}}}"
	}
	weight := func(text string) string {
		return "affinity: {nodeAffinity: {PREFERRED: [{weight: " + text + "}]}}"
	}

	for _, c := range []struct {
		name, spec string
		want       []fault
	}{
		{"a map for a list", "tolerations: {key: a}", []fault{wrongType("")}},
		{"a string for an entry", "tolerations: [a]", []fault{wrongType("a")}},
		{"a list for an entry", "tolerations: [[a]]", []fault{wrongType("")}},
		{"a null entry", "tolerations: [null]", []fault{invalid("null", "")}},
		{"a boolean value", "tolerations: [{key: a, value: true}]", []fault{wrongType("true")}},
		{"seconds in quotes", "tolerations: [{key: a, tolerationSeconds: '5'}]", []fault{wrongType("5")}},
		{"other letter case", "tolerations: [{key: a, Value: b}]", []fault{{Code: finding.UnknownField, At: "Value", Suggestion: "value"}}},
		{"a repeat", "tolerations: [{key: a, key: a}]", []fault{{Code: finding.RepeatedField, At: "key", Fatal: true}}},
		{"a variable for a list", "tolerations: ${all}", []fault{{Code: finding.Variable, At: "${all}", Warning: true, Fatal: true}}},
		{"a variable for a key", "tolerations: [{key: '${k}'}]", []fault{variable("${k}")}},
		{"a variable for an operator", "tolerations: [{operator: '${o}', value: a b, effect: x}]", []fault{variable("${o}")}},
		{"a misspelt effect", "tolerations: [{key: a, effect: NoSchedul}]", []fault{invalid("NoSchedul", "NoSchedule")}},
		{"seconds with NoSchedule", "tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]", []fault{invalid("NoSchedule", "")}},
		{"a misspelt operator", "tolerations: [{key: a, operator: Equals, value: b}]", []fault{invalid("Equals", "Equal")}},
		{"no key with Equal", "tolerations: [{operator: equal}]", []fault{invalid("equal", ""), invalid("equal", "Equal")}},
		{"a bad value", "tolerations: [{key: a, operator: Equal, value: b c}]", []fault{invalid("b c", "")}},
		{"a value with Exists", "tolerations: [{key: a, operator: Exists, value: b}]", []fault{invalid("Exists", "")}},
		{"a bad label key", "nodeSelector: {a b: c}", []fault{invalid("a b", "")}},
		{"a bad label value", "nodeSelector: {a: b c}", []fault{invalid("b c", "")}},
		{"a bad value that a later one hides", "nodeSelector: {a: b c, a: d}", []fault{{Code: finding.RepeatedField, At: "a", Fatal: true}}},
		{"a key that YAML changes", "nodeSelector: {yes: a}", []fault{{Code: finding.CoercedKey, At: "yes", Warning: true}}},
		{"variables in a label", "nodeSelector: {'${k}': '${v}'}", []fault{variable("${k}"), variable("${v}")}},
		{"a misspelt selector operator", requirement("{key: a, operator: Exist}"), []fault{invalid("Exist", "Exists")}},
		{"a bad key that looks like an operator", requirement("{key: Exists., operator: Exists}"), []fault{invalid("Exists.", "")}},
		{"a weight above 32 bits", weight("2147483648"), []fault{wrongType("2147483648"), invalid("2147483648", "")}},
		{"a weight below 32 bits", weight("-2147483649"), []fault{wrongType("-2147483649"), invalid("-2147483649", "")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, faults := check(t, c.spec)
			require.Equal(t, c.want, summarise(faults))
		})
	}
}

func TestDecoderMessages(t *testing.T) {
	const advice = "; drop tolerationSeconds, or use NoExecute"

	for _, c := range []struct{ name, spec, has, lacks string }{
		{"an unknown field", "tolerations: [{key: a, colour: b}]", "unknown field; expected key, operator", "did you mean"},
		{"a typo", "tolerations: [{key: a, efect: b}]", `did you mean "effect"?`, "expected"},
		{"a null key", "nodeSelector: {null: a}", "a key must be a string, but this is null", "quote"},
		{"seconds with NoSchedule", "tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]", advice, "did you mean"},
		{"an unknown effect", "tolerations: [{key: a, effect: Never}]", `Unsupported value: "Never"`, advice},
		{"a bad key", "tolerations: [{key: a b}]", `Invalid value: "a b"`, advice},
		{"a huge key", "tolerations: [{key: " + strings.Repeat("x", 1000) + "}]", "Invalid value: name part", "xxx"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, faults := check(t, c.spec)
			require.NotEmpty(t, faults)
			require.Contains(t, faults[0].Text(), c.has)
			require.NotContains(t, faults[0].Text(), c.lacks)
		})
	}
}

func TestAnEmptyPlacementIsValidatedWithoutAllocating(t *testing.T) {
	var d codec.Decoder
	at := &site.Place{Site: site.At(nil), Steps: []string{"spec"}}
	require.Zero(t, testing.AllocsPerRun(1, func() { d.Validate(at, codec.Placement{}, toleration.Features{}) }))
}

func TestHasVariable(t *testing.T) {
	for text, want := range map[string]bool{
		"${a}": true, "x${a:=1}y": true, "${}${a}": true,
		"a": false, "$a": false, "{a}": false, "${}": false, "${a": false, "}${a": false,
	} {
		require.Equal(t, want, codec.HasVariable(tree.String(text)), text)
	}
	require.False(t, codec.HasVariable(nil))
}

func TestValidTaints(t *testing.T) {
	plain := corev1.Taint{Key: "a", Effect: corev1.TaintEffectNoSchedule}
	valued := corev1.Taint{Key: "b", Value: "c", Effect: corev1.TaintEffectNoExecute}
	timed := plain
	timed.TimeAdded = &metav1.Time{Time: time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC)}

	for _, c := range []struct {
		name, text string
		want       []corev1.Taint
		faults     []fault
	}{
		{"maps", "[{key: a, effect: NoSchedule}, {key: b, value: c, effect: NoExecute}]", []corev1.Taint{plain, valued}, nil},
		{"strings", "['a:NoSchedule', 'b=c:NoExecute']", []corev1.Taint{plain, valued}, nil},
		{"a map", "{a: NoSchedule, b: 'c:NoExecute'}", []corev1.Taint{plain, valued}, nil},
		{"a string for all", "a", nil, []fault{wrongType("a")}},
		{"a variable", "['${a}']", []corev1.Taint{{}}, []fault{{Code: finding.Variable, At: "${a}", Warning: true, Fatal: true}}},
		{"a misspelt effect", "['a:NoSchedul']", []corev1.Taint{{Key: "a", Effect: "NoSchedul"}}, []fault{invalid("NoSchedul", "NoSchedule")}},
		{"a time", "[{key: a, effect: NoSchedule, timeAdded: 2024-01-02T03:04:05Z}]", []corev1.Taint{timed}, nil},
		{"a null time", "[{key: a, effect: NoSchedule, timeAdded: null}]", []corev1.Taint{plain}, nil},
		{"a variable time", "[{key: a, effect: NoSchedule, timeAdded: '${t}'}]", []corev1.Taint{plain}, []fault{variable("${t}")}},
		{"a bad time", "[{key: a, effect: NoSchedule, timeAdded: today}]", []corev1.Taint{plain}, []fault{{Code: finding.WrongType, At: "today"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var d codec.Decoder
			require.Equal(t, c.want, d.ValidTaints(parse(t, c.text), field.NewPath("taints")))
			require.Equal(t, c.faults, summarise(d.Faults))
		})
	}
}

func TestNamespaceDefaults(t *testing.T) {
	const defaults, allowed, selector = wellknown.NamespaceTolerations, wellknown.NamespaceAllowed, wellknown.NamespaceSelector
	keyed := func(key string) codec.Placement { return codec.Placement{Tolerations: toleration.List{{Key: key}}} }

	for _, c := range []struct {
		name, annotation, text string
		want                   codec.Placement
		fault                  fault // its At is the text
	}{
		{"tolerations in any letter case", defaults, `[{"KEY":"a"}]`, keyed("a"), fault{}},
		{"an empty text", defaults, "", codec.Placement{}, fault{}},
		{"an invalid toleration", defaults, `[{"key":"a b"}]`, keyed("a b"), invalid("", "")},
		{"an unknown field", defaults, `[{"key":"a","colour":1}]`, keyed("a"), fault{Code: finding.UnknownField}},
		{"no JSON", defaults, "a=b", codec.Placement{}, wrongType("")},
		{"a variable", defaults, "${a}", codec.Placement{}, variable("")},
		{"a broken list of what is allowed", allowed, "a=b", codec.Placement{}, wrongType("")},
		{"a selector", selector, "pool=batch", codec.Placement{NodeSelector: nodeselector.Labels{"pool": "batch"}}, fault{}},
		{"a broken selector", selector, "pool", codec.Placement{}, fault{Code: finding.Invalid, Fatal: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := tree.NewMap().With([]string{"metadata", "annotations", c.annotation}, tree.String(c.text))

			var want []fault
			if c.fault.Code != "" {
				c.fault.At = c.text
				want = append(want, c.fault)
			}

			var d codec.Decoder
			require.Equal(t, c.want, d.NamespaceDefaults(root, toleration.Features{}))
			require.Equal(t, want, summarise(d.Faults))
		})
	}
}
