package hcl

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRecognise(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"a comment of HCL", "/* a */ []", true},
		{"a block", "toleration {\n  key = \"a\"\n}", true},
		{"an empty block with a label", `a "b" {}`, true},
		{"a call", "tolist([])", true},
		{"a heredoc", "<<-EOT\na\nEOT", true},
		{"an object with equals signs", `[{ key = "a" }]`, true},
		{"an object without commas", "{ a: \"b\"\n  c: \"d\" }", true},
		{"a loop", "[for a in b : a]", true},
		{"a string attribute", "seconds = 1\nkey = \"a\"", true},
		{"a list attribute", `a = ["b"]`, true},
		{"an interpolation", `a="${b}"`, true},

		{"a taint", "a=b:NoSchedule", false},
		{"attributes that could be labels", "a = b\nc = d", false},
		{"a selector", "a in (b, c)", false},
		{"JSON", `[{"key": "a"}]`, false},
		{"YAML in braces", "{a: b, c: d}", false},
		{"a lone field", `key="a"`, false},
		{"a key of YAML with a bracket", "f(x): 1", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Recognise(c.text))
		})
	}
}
