package toleration_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/toleration"
)

func TestParseListReadsScripts(t *testing.T) {
	const entry = "{ key: 'pool', value: 'batch', effect: 'NoSchedule' }"

	for name, text := range map[string]string{
		"a last comma":       "  tolerations: [" + entry + "],\n",
		"other fields":       "nodeSelector: { pool: 'batch' },\r\ntolerations: [\r\n\t" + entry + ",\r\n],\r\nreplicas: 2,",
		"comments":           "/** a */\ntolerations: [ //b\n" + entry + ", // c\n],",
		"no spaces":          "tolerations:[{key:'pool',value:'batch',effect:'NoSchedule'}]",
		"one entry's fields": "key: 'pool',\nvalue: 'batch',\neffect: 'NoSchedule',",
		"a merged field":     "spec+: { tolerations+: [" + entry + "] },",
		"a hidden field":     "tolerations:: [" + entry + "],",
		"a declaration":      "const batch: k8s.Toleration[] = [" + entry + "];",
		"a local of Jsonnet": "local tolerations = [" + entry + "];",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := toleration.ParseList(text)
			require.NoError(t, err)
			require.Equal(t, "pool=batch:NoSchedule", got.String())
		})
	}
}

func TestQuotedFieldsAreNoScript(t *testing.T) {
	got, err := toleration.ParseList("key: 'a', value: 'b',\nkey: 'c', value: 'd',")
	require.NoError(t, err)
	require.Equal(t, "a=b,c=d", got.String())
}

func TestParseListEvaluatesHCLFunctions(t *testing.T) {
	got, err := toleration.ParseList(`[{ key = "a", value = tonumber("010") }]`)
	require.NoError(t, err)
	require.Equal(t, "a=10", got.String())

	for _, call := range []string{`jsonencode("x")`, `yamlencode("x")`, `yamlencode(1)`} {
		_, err := toleration.ParseList(`[{ key = "a", value = ` + call + ` }]`)
		require.ErrorContains(t, err, "invalid value", call)
	}
}

func TestParseListRefusesScripts(t *testing.T) {
	for text, want := range map[string]string{
		"tolerations: [{ key: 'a', value: pool }],":             "column 34: pool is not a literal",
		"const a = [{ key: 'a', value: pool }]":                 "column 31: pool is not a literal",
		"tolerations: [{ key: 'a', effect: 'NoSchedul' }],":     `column 36: unknown effect "NoSchedul"`,
		"const taints = [{ key: 'a', effect: 'NO_SCHEDULE' }];": "these are taints",
	} {
		_, err := toleration.ParseList(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestParseTaintsReadsScripts(t *testing.T) {
	for _, text := range []string{
		"  taints: [{\n    key: 'role',\n    value: 'edge',\n    effect: 'NO_SCHEDULE'\n  }],\n",
		"taints: [{ effect: eks.TaintEffect.NO_SCHEDULE, key: 'role', value: 'edge' }]",
		"taints: { role: 'edge:NoSchedule' },",
	} {
		got, err := toleration.ParseTaints(text)
		require.NoError(t, err, text)
		require.Equal(t, "role=edge:NoSchedule", toleration.Taints(got).String())
	}
}

func TestUnread(t *testing.T) {
	for _, c := range []struct {
		name, text          string
		tolerations, taints []string
	}{
		{name: "no document", text: "gpu:NoSchedule"},
		{name: "a variant that is read", text: "extraTolerations: [a]"},
		{name: "refused text", text: "tolerations: [a=b=c]\nextraTolerations: [a]"},
		{name: "no entries", text: "tolerations: [a]\naTolerations: []\nbTolerations: ''\naddTolerations: true"},
		{name: "a label", text: "tolerations: [a]\nlabels: {extraTolerations: b}"},
		{name: "JSON", text: `{"tolerations": [], "extraTolerations": ["a"]}`, tolerations: []string{"extraTolerations"}},
		{name: "HCL", text: "tolerations = []\npod_tolerations = [\"a\"]", tolerations: []string{"pod_tolerations"}},
		{
			name: "an alias", text: "tolerations: &a [a]\nweb: {extraTolerations: [b]}\njobTolerations: *a",
			tolerations: []string{"web.extraTolerations", "jobTolerations"},
		},
		{name: "taints", text: "taints: []\nstartupTaints: ['a:NoSchedule']", taints: []string{"startupTaints"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tolerations, taints := toleration.Auto.Unread(c.text)
			require.Equal(t, c.tolerations, tolerations)
			require.Equal(t, c.taints, taints)
		})
	}

	many, _ := toleration.YAML.Unread("tolerations: []\nitems:\n" + strings.Repeat("- extraTolerations: [a]\n", 11))
	require.Len(t, many, 10)
}
