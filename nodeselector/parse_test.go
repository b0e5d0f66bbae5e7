package nodeselector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func requirements(t *testing.T, s string) nodeselector.Requirements {
	t.Helper()
	r, err := nodeselector.ParseRequirements(s)
	require.NoError(t, err, s)
	return r
}

func TestNotationCases(t *testing.T) {
	for _, c := range tolerationtest.NotationCases() {
		if c.Subject == tolerationtest.OfNodeSelector {
			got, err := nodeselector.Parse(c.Input)
			require.Equal(t, c.Refused, err != nil, "%q: %v", c.Input, err)
			require.Equal(t, c.NodeSelector, map[string]string(got), c.Input)
		}
	}
}

func TestSavedFiles(t *testing.T) {
	for _, text := range []string{
		"pool=Batch\na.io/n=010\n", "pool: Batch, a.io/n: 010\n", "# ours\npool: Batch # why\na.io/n: 010\n", "'pool == Batch ;\u00a0a.io/n=010;'\n",
		"nodeSelector: &s {pool: Batch, a.io/n: 010}\n",
		"spec:\n  NodeSelector:\n    pool: Batch\n    a.io/n: 010\n",
	} {
		for name, save := range law.WaysToSave() {
			got, err := nodeselector.Parse(save(text))
			require.NoError(t, err, "%s: %q", name, text)
			require.Equal(t, "a.io/n=010,pool=Batch", got.String())
		}
	}
}

func TestParseErrors(t *testing.T) {
	for input, want := range map[string]string{
		"a=b,pool":                  `column 5: ambiguous: "pool" has no value`,
		"a=b\na=c":                  "line 2, column 1: conflicting values",
		"a=b:NoSchedule":            `did you mean "a=b"?`,
		"gpu: NoSchedule":           "reads as a taint",
		"a in (b)":                  "ParseRequirements",
		"a=b c":                     `column 3: invalid value "b c"`,
		"-a=b":                      `column 1: invalid key "-a"`,
		"[a]":                       "is a list",
		"nodeSelectors:\n  a: b":    `did you mean "nodeSelector"?`,
		"apiVersion: v1\nkind: Pod": `no "nodeSelector" key`,
		"a: {nodeSelector: {}}\nb: {nodeSelector: {}}": "a.nodeSelector, b.nodeSelector",
		strings.Repeat("a=b,", 10_001):                 "10,000",
		"\xff":                                         "UTF-8",
	} {
		_, err := nodeselector.Parse(input)
		require.ErrorContains(t, err, want)
	}
	require.Panics(t, func() { nodeselector.MustParse("a") })
}

func TestParseRequirements(t *testing.T) {
	for input, want := range map[string]string{
		"zone in (b,a),!spot,gen>4":           "zone in (a,b),!spot,gen>4",
		"a=b; c != d\ne, f < 3,":              "a in (b),c notin (d),e,f<3",
		"'zone NotIn (a,\n b), x not in (y)'": "zone notin (a,b),x notin (y)",
		"a=":                                  "a in ()",
		"":                                    "",
	} {
		require.Equal(t, want, requirements(t, input).String())
	}
	for input, want := range map[string]string{
		"a,b>x":                      "column 3: invalid expression",
		"a,b im (c)":                 "column 3: expected",
		"a in (b":                    "column 1: invalid expression",
		"a:b":                        `did you mean "a=b"?`,
		strings.Repeat("a,", 10_001): "10,000",
		"\xff":                       "UTF-8",
	} {
		_, err := nodeselector.ParseRequirements(input)
		require.ErrorContains(t, err, want)
	}
}

// Law 2: whatever a parser accepts is valid, and no input makes one panic.
func FuzzParse(f *testing.F) {
	for _, s := range append(tolerationtest.Seeds(), "zone in (a,b),!spot,gen>4") {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if l, err := nodeselector.Parse(text); err == nil {
			require.Empty(t, l.Validate(nil))
			require.Equal(t, l, nodeselector.MustParse(l.String()))
		}
		if r, err := nodeselector.ParseRequirements(text); err == nil {
			require.Empty(t, r.Validate(nil))
			require.Equal(t, r, requirements(t, r.String()))
		}
	})
}

func TestFlag(t *testing.T) {
	defaults := map[string]string{"os": "linux"}
	selector := defaults
	f := nodeselector.NewFlag(&selector)
	require.NoError(t, f.Set("a=b,c=d"))
	require.NoError(t, f.Set("e="))
	require.ErrorIs(t, f.Set("a=x"), nodeselector.ErrConflict)
	require.Equal(t, "labels a=b,c=d,e= map[os:linux]", fmt.Sprint(f.Type(), " ", f, " ", defaults))
	require.Empty(t, new(nodeselector.Flag).String())
	require.Error(t, nodeselector.NewFlag[nodeselector.Labels](nil).Set("a=b"))
}

func TestParseReadsScripts(t *testing.T) {
	for _, text := range []string{
		"nodeSelector: { 'kubernetes.io/os': 'linux', pool: 'batch' },",
		"nodeSelector+: {\n  ['kubernetes.io/os']: 'linux', // no Windows\n  pool: 'batch',\n},\ntolerations: [],",
		"'kubernetes.io/os': 'linux',\npool: 'batch',",
		"/* a */ const selector = { 'kubernetes.io/os': 'linux', pool: 'batch', zone: undefined };",
	} {
		got, err := nodeselector.Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, "kubernetes.io/os=linux,pool=batch", got.String())
	}

	affinity, err := nodeselector.ParseAffinity(`const a = { requiredDuringSchedulingIgnoredDuringExecution: {
		nodeSelectorTerms: [{ matchExpressions: [{ key: 'gpu', operator: 'Exists' }] }] } };`)
	require.NoError(t, err)
	require.Len(t, affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, 1)
}
