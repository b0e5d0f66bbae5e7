package spell

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOr(t *testing.T) {
	for want, words := range map[string][]string{
		"":          nil,
		"a":         {"a"},
		"a or b":    {"a", "b"},
		"a, b or c": {"a", "b", "c"},
	} {
		require.Equal(t, want, Or(words))
	}
}

func TestFew(t *testing.T) {
	names := []string{"a", "b", "c"}
	require.Equal(t, []string{"a", "2 more"}, Few(names, 1))
	require.Equal(t, []string{"a", "b", "c"}, Few(names, 3))
}
