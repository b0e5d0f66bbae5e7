package tree

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/lex"
)

func TestOpens(t *testing.T) {
	for _, line := range []string{"[", "{a", `"a": 1`, "-", "- a", "---", "%YAML 1.1"} {
		require.True(t, OpensDocument(line), line)
	}
	for _, line := range []string{"", "a: 1", `"a"`, `a="b":c`, "-a", "--flag"} {
		require.False(t, OpensDocument(line), line)
	}
}

func TestCutKey(t *testing.T) {
	for _, c := range []struct {
		name, line, key, rest string
		ok                    bool
	}{
		{"a key and a value", "a: b", "a", "b", true},
		{"a key alone", "a:", "a", "", true},
		{"no colon", "a b", "a b", "", false},
		{"no key", ": b", "", "b", false},
		{"no space", "gpu:NoSchedule", "gpu", "NoSchedule", false},
		{"an operator", "a=b: c", "a=b", "c", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			key, rest, ok := CutKey(lex.Word{Text: c.line, At: 10})
			require.Equal(t, c.key, key.Text)
			require.Equal(t, c.rest, rest.Text)
			require.Equal(t, c.ok, ok)
		})
	}
}
