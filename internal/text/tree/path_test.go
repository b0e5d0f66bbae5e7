package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPaths(t *testing.T) {
	for _, c := range []struct {
		name, pointer string
		steps         []string
		written       string
	}{
		{"the root", "", nil, ""},
		{"fields and an index", "/spec/containers/0/name", []string{"spec", "containers", "0", "name"}, "spec.containers[0].name"},
		{"every item", "/*/a", []string{"*", "a"}, "[*].a"},
		{"escapes", "/a~1b/~01", []string{"a/b", "~1"}, "a/b.~1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.steps, PointerSteps(c.pointer))
			require.Equal(t, c.written, PathString(c.steps))
		})
	}
}
