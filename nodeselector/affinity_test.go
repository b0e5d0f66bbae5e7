package nodeselector_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

const (
	requiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredKey = "preferredDuringSchedulingIgnoredDuringExecution"

	// inZone is "zone in (010,yes)". YAML would read neither value as a string.
	inZone = requiredKey + `:
  nodeSelectorTerms:
  - matchExpressions:
    - key: zone
      operator: In
      values: [010, yes]
`
)

func under(key, text string) string {
	return key + ":\n  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

func affinityTexts() map[string]string {
	const terms = `{"nodeSelectorTerms":[{"matchExpressions":[{"key":"zone","operator":"In","values":["010","yes"]}]}]}`
	beside := under("nodeAffinity", inZone) + under("podAntiAffinity", requiredKey+": []")

	return map[string]string{
		"requirements":      "zone in (yes,010) # why",
		"YAML":              "# why\n" + inZone,
		"JSON":              `{"` + requiredKey + `":` + terms + `}`,
		"a part of JSON":    `"nodeAffinity": {"` + requiredKey + `":` + terms + `},`,
		"under its key":     under("nodeAffinity", inZone),
		"another spelling":  under("node_affinity", strings.NewReplacer("In\n", "in\n", "key", "Key").Replace(inZone)),
		"in a manifest":     "apiVersion: v1\nkind: Pod\n" + under("spec", under("affinity", beside)),
		"in a string":       "nodeAffinity: zone in (010,yes)",
		"YAML in a string":  strings.Replace(under("nodeAffinity", inZone), ":", ": |", 1),
		"fenced":            "```yaml\n" + inZone + "```\n",
		"an empty document": "---\n{}\n---\n" + inZone + "---\n",
		"nothing preferred": inZone + preferredKey + ": []",
	}
}

func TestParseAffinity(t *testing.T) {
	want := requirements(t, "zone in (010,yes)").Affinity()
	for name, text := range affinityTexts() {
		t.Run(name, func(t *testing.T) {
			got, err := nodeselector.ParseAffinity(text)
			require.NoError(t, err)
			require.Equal(t, want, got)
		})
	}

	for way, save := range law.WaysToSave() {
		got, err := nodeselector.ParseAffinity(save(inZone))
		require.NoError(t, err, way)
		require.Equal(t, want, got, way)
	}
}

func TestParseAffinityOfNothing(t *testing.T) {
	for _, text := range []string{"", "# why", "<none>", "{}", "null", "---", "nodeAffinity:", "nodeAffinity: {}"} {
		got, err := nodeselector.ParseAffinity(text)
		require.NoError(t, err, text)
		require.Nil(t, got, text)
	}
}

func TestParseAffinityErrors(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(inZone, old, replacement, 1) }
	respelt := strings.NewReplacer("matchExpressions", "match_expressions", "operator: In", "Operator: NotInn")

	for name, test := range map[string]struct {
		text         string
		line, column int
		message      string
	}{
		"a requirement":     {"a,zone inn (a)", 1, 3, "expected"},
		"in a string":       {"nodeAffinity: a,zone inn (a)", 1, 17, "expected"},
		"a field":           {with("values", "valeus"), 6, 7, `did you mean "values"?`},
		"an operator":       {with("operator: In", "operator: NotInn"), 5, 17, `did you mean "NotIn"?`},
		"in a respelt path": {respelt.Replace(inZone), 5, 17, `did you mean "NotIn"?`},
		"a value":           {with("yes", "a b"), 6, 21, "values[1]"},
		"no list":           {with("[010, yes]", "a"), 6, 15, "must be"},
		"no terms":          {requiredKey + ": {}", 1, 49, "at least one term"},
		"a weight":          {preferredKey + ":\n- weight: 101", 2, 11, "from 1 to 100"},
		"a repeated field":  {inZone + "      key: other", 7, 7, "twice"},
		"in two spellings":  {inZone + "      Values: [other]", 7, 7, "twice"},
		"labels":            {"zone: a", 1, 1, "unknown field"},
		"a list":            {"- key: zone", 1, 1, "must be"},
		"a manifest":        {"apiVersion: v1\nkind: Pod", 1, 1, `no "nodeAffinity" key`},
		"a lost indent":     {"nodeAffinity:\n" + inZone + preferredKey + ": []", 2, 1, "is outside"},
		"two keys":          {"a: {nodeAffinity: {}}\nb: {nodeAffinity: {}}", 2, 5, "several"},
		"two documents":     {inZone + "---\n" + inZone, 8, 1, "second node affinity"},
		"bad YAML":          {"{a: b}}", 1, 7, ""},
		"many values":       {with("010", strings.Repeat("a,", 10_000)+"a"), 6, 15, "limit"},
		"many requirements": {strings.Repeat("a\n", 10_001), 10_001, 1, "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := nodeselector.ParseAffinity(test.text)
			require.Nil(t, got)

			var refusal *nodeselector.ParseError
			require.ErrorAs(t, err, &refusal)
			require.ErrorContains(t, err, test.message)
			require.Equal(t, []int{test.line, test.column}, []int{refusal.Line, refusal.Column}, err)
		})
	}

	_, err := nodeselector.ParseAffinity(strings.Repeat("a", 1<<20+1))
	require.ErrorContains(t, err, "limit")

	_, err = nodeselector.ParseAffinity(inZone + "---\n" + inZone)
	require.ErrorIs(t, err, toleration.ErrAmbiguous)

	_, err = nodeselector.ParseAffinity(with("yes", "a b"))
	require.ErrorAs(t, err, new(*field.Error))
}

// What Kubernetes' own types print is read back, unless the API server would refuse it.
func FuzzAffinityRoundTrip(f *testing.F) {
	law.Check(f, 200, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		g.NearlyValid = seed%3 == 0
		var want *corev1.NodeAffinity
		if affinity := g.PodSpec().Affinity; affinity != nil {
			want = affinity.NodeAffinity
		}

		for _, marshal := range []func(any) ([]byte, error){json.Marshal, yaml.Marshal} {
			text, err := marshal(want)
			require.NoError(t, err)

			got, err := nodeselector.ParseAffinity(string(text))
			if len(nodeselector.ValidateAffinity(want, nil)) > 0 {
				require.Error(t, err, "%s", text)
				continue
			}
			require.NoError(t, err)
			require.Equal(t, asJSON(t, want), asJSON(t, got))
		}
	})
}

// asJSON prints an absent affinity as an empty one, which means the same.
func asJSON(t *testing.T, affinity *corev1.NodeAffinity) string {
	t.Helper()

	text, err := json.Marshal(cmp.Or(affinity, &corev1.NodeAffinity{}))
	require.NoError(t, err)
	return string(text)
}

func FuzzParseAffinity(f *testing.F) {
	for _, text := range affinityTexts() {
		f.Add(text)
	}
	for _, text := range slices.Concat(tolerationtest.Seeds(), law.Slips("a=b,zone in (a,b)")) {
		f.Add(text)
	}

	f.Fuzz(func(t *testing.T, text string) {
		got, err := nodeselector.ParseAffinity(text)
		if err != nil {
			var refusal *nodeselector.ParseError
			require.ErrorAs(t, err, &refusal)
			require.Positive(t, refusal.Line)
			require.Positive(t, refusal.Column)
			require.LessOrEqual(t, refusal.Offset, len(text))
		}
		require.Empty(t, nodeselector.ValidateAffinity(got, nil))

		again, againErr := nodeselector.ParseAffinity(asJSON(t, got))
		require.NoError(t, againErr)
		require.Equal(t, asJSON(t, got), asJSON(t, again))

		if r, refusal := nodeselector.ParseRequirements(text); refusal == nil && r.String() != "null" {
			require.NoError(t, err)
			require.Equal(t, r.Affinity(), got)
		}
	})
}
