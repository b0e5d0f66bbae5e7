package toleration_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/toleration"
)

// Each text reads otherwise, or not at all, in the notations that it is not.
func TestAutoPicksTheNotation(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a nil List as Go prints it", "toleration.List(nil)", ""},
		{"kubectl's empty list", "<none>", ""},

		{"the header in capitals", "TOLERATIONS: a:NoSchedule", "a=:NoSchedule"},
		{"the header over a comment and an item", "Tolerations: # ours\n  a:NoSchedule", "a=:NoSchedule"},
		{"the header over an effect's name", "Tolerations: NoSchedule", "NoSchedule=:"},
		{"the header over nothing", "Tolerations:", ""},
		{"the header over null", "Tolerations: null", ""},
		{"the header over a tilde", "Tolerations: ~", ""},
		{"the header over an anchor", "Tolerations: &x\n- key: a", "a="},
		{"the header over a map", "Tolerations:\n  key: a", "a="},
		{"the header over a list of strings", "Tolerations:\n- a", "a"},
		{"the header over a comment and a list", "Tolerations: # ours\n- key: a", "a="},
		{"the key in lower case over a string", "tolerations: a:NoSchedule", "a:NoSchedule"},

		{"YAML after a comment", "# ours\nkey: a\nvalue: b", "a=b"},
		{"a list after a comment", "# ours\n- a\n- b", "a,b"},
		{"a list under another key", "extraTolerations:\n- a", "a"},
		{"an anchor on its own line", "extraTolerations:\n  &x [a]", "a"},
		{"a quoted key", "'tolerations':", ""},
		{"a field that holds a list in brackets", "value: {tolerations: [a, b]}", "a,b"},
		{"another key that holds items", "extraTolerations: a,b", "a,b"},
		{"an empty effect before a comma", "gpu: , spot", "gpu,spot"},
		{"an empty effect before a line of its own", "gpu:\nspot", "gpu,spot"},
		{"an empty effect before a comment", "gpu: # why", "gpu"},
		{"an effect after a space", "gpu: NoSchedule, spot", "gpu:NoSchedule,spot"},

		{"Helm's JSON", `t=[{"key":"a"}],`, "a="},
		{"a mark for the seconds", "a:NoExecute for 5s", "a=:NoExecute:5"},
		{"a mark in a comment", "a # b op=Exists", "a"},

		{"one field that stands alone", "operator=Exists", "*"},
		{"that field in quotes", `operator='exists'`, "*"},
		{"a field's name as a key", "key", "key"},
		{"a field's name with an effect", "value:NoSchedule", "value:NoSchedule"},
		{"a field's name with a value and an effect", "key=value:NoSchedule", "key=value:NoSchedule"},
		{"fields and compact items in two groups", "key=a,value=b;c", "a=b,c"},
		{"an effect as a value, made clear by a colon", "gpu=NoSchedule:", "gpu=NoSchedule:"},
		{"op with another value", "op=x", "op=x"},
		{"Exists as another key's value", "a=Exists", "a=Exists"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			want, err := toleration.Compact.Parse(tt.want)
			require.NoError(t, err)

			got, err := toleration.ParseList(tt.text)
			require.NoError(t, err)
			requireEqual(t, want, got)
		})
	}
}

func TestNamedNotations(t *testing.T) {
	tests := []struct {
		name       string
		syntax     toleration.Syntax
		text, want string
	}{
		{"compact takes what Auto calls a mistake", toleration.Compact, "all,gpu=NoSchedule", "all,gpu=NoSchedule"},
		{
			"an entry without a key after seconds",
			toleration.Compact,
			"a:NoExecute:5 :NoSchedule",
			"a:NoExecute:5,*:NoSchedule",
		},
		{"a stray comma between groups", toleration.Fields, "key=a;,;key=b", "a=,b="},
		{"an empty section", toleration.Describe, "Tolerations:  <none>\nEvents:  <none>", ""},
		{"the header in lower case", toleration.Describe, "tolerations:  a", "a="},
		{"no header", toleration.Describe, "a\nb:", "a=,b="},
		{
			"an item that looks like a heading",
			toleration.Describe,
			"Tolerations:  a\nb: NoSchedule",
			"a=,b=:NoSchedule",
		},
		{"an indented item that ends in a colon", toleration.Describe, "Tolerations:  a\n  b:\nEvents:", "a=,b="},
		{"seconds as in compact", toleration.Describe, "a:NoExecute:5", "a=:NoExecute:5"},
		{"a comparison", toleration.Describe, "a>5", "a>5"},
		{"Exists as a value", toleration.Describe, "a=Exists", "a=Exists"},
		{"a key that ends in an effect and op", toleration.Describe, "NoExecuteop=Exists", "NoExecuteop=Exists"},
		{"null", toleration.JSON, "null", ""},
		{"only a comment, as JSON", toleration.JSON, "# none", ""},
		{"only a comment, as HCL", toleration.HCL, "/* none */", ""},
		{"a hash in a string", toleration.YAML, `{note: "a #b", tolerations: [a]}`, "a"},
		{"a document that is a block string", toleration.YAML, "|\n  a:NoSchedule", "a:NoSchedule"},
		{"many strings side by side", toleration.YAML, "[a, b, c, d, e, f]", "a,b,c,d,e,f"},
		{"one entry under the key", toleration.YAML, "tolerations: {key: a}", "a="},
		{"an empty map", toleration.YAML, "{}", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			want, err := toleration.Compact.Parse(tt.want)
			require.NoError(t, err)

			got, err := tt.syntax.Parse(tt.text)
			require.NoError(t, err)
			requireEqual(t, want, got)
		})
	}
}

func TestNotationsOfTaints(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a key that a toleration may not have", "all:NoSchedule", "all:NoSchedule"},
		{"the key effect", "effect:NoSchedule,a:NoExecute", "effect:NoSchedule,a:NoExecute"},
		{"describe's section of taints", "Taints:  a:NoSchedule\nTolerations:  b", "a:NoSchedule"},
		{"fields with a time", "key=a,effect=NoExecute,timeAdded=2020-01-01T00:00:00Z", "a:NoExecute"},
		{"eksctl's map", `{os: "win:NoSchedule", gpu: NoExecute}`, "os=win:NoSchedule,gpu:NoExecute"},
		{"eksctl's map under its key", `taints: {key: "a:NoSchedule"}`, "key=a:NoSchedule"},
		{"one taint under the key", `taints: {key: a, effect: NoSchedule}`, "a:NoSchedule"},
		{"an empty map under the key", `taints: {}`, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, taints(t, tt.text).String())
		})
	}
}

// Controllers and flags parse such items by the thousand.
func TestAPlainItemAllocatesOnlyItsList(t *testing.T) {
	for _, syntax := range []toleration.Syntax{toleration.Auto, toleration.Compact} {
		for _, text := range []string{"Pool-2=batch-1:NoSchedule", "gpu=:NO_EXECUTE"} {
			var err error
			allocations := testing.AllocsPerRun(10, func() { _, err = syntax.Parse(text) })
			require.NoError(t, err)
			require.LessOrEqual(t, allocations, 1.0, text)
		}
	}
}
