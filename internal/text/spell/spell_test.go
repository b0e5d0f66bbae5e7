package spell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFind(t *testing.T) {
	words := []string{"", "NoSchedule", "a_b", "_c", "x{", "x "}

	for _, c := range []struct{ name, text, want string }{
		{"exactly", "NoSchedule", "NoSchedule"},
		{"in another case, with an underscore", "NO_SCHEDULE", "NoSchedule"},
		{"a word with its own underscore", "a_b", "a_b"},
		{"a word that starts with one", "_C", "_c"},
		{"an underscore first", "_NoSchedule", ""},
		{"an underscore last", "NoSchedule_", ""},
		{"too short", "No_Schedul", ""},
		{"another letter", "NoSchedula", ""},
		{"only letters have a case", "x[", ""},
		{"nor has a control character", "x\x00", ""},
		{"nothing", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, ok := Find(c.text, words)
			require.Equal(t, c.want, got)
			require.Equal(t, c.want != "", ok)
		})
	}
}

func TestNearest(t *testing.T) {
	words := []string{"Gt", "key", "kex", "effect", "effects"}

	for _, c := range []struct{ name, text, want string }{
		{"the word itself, with underscores", "E_F_F_E_C_T", "effect"},
		{"no slip in two letters", "Gx", ""},
		{"a letter less", "ky", "key"},
		{"a letter more", "keey", "key"},
		{"a swap", "EKY", "key"},
		{"half a swap", "xky", ""},
		{"the other half", "exy", ""},
		{"the first of two as near", "kez", "key"},
		{"two slips in a long word", "efetc", "effect"},
		{"three slips", "afetc", ""},
		{"the nearer of two", "efects", "effects"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Nearest(c.text, words))
		})
	}
}

func TestLongTextIsNeverCompared(t *testing.T) {
	text := strings.Repeat("X", 100)
	words := []string{"key"}
	require.Zero(t, testing.AllocsPerRun(1, func() { Nearest(text, words) }))
}
