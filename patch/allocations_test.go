//go:build !race

package patch_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The race detector adds allocations of its own, so the exact figure holds only without it.
func TestEditSpecAllocatesWhatTheDocsSay(t *testing.T) {
	require.LessOrEqual(t, testing.AllocsPerRun(10, addOneToFour), 32.0)
}
