package parallel

import (
	"iter"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
			continue
		}
	}
}

func kilobyte(int) int { return 1 << 10 }

func TestMapKeepsTheOrder(t *testing.T) {
	for _, n := range []int{0, 1, 16, 5000} {
		require.Equal(t, slices.Collect(upTo(n)), slices.Collect(Map(upTo(n), kilobyte, func(i int) int { return i })))
	}
}

func TestMapStopsWithItsCaller(t *testing.T) {
	var started, finished atomic.Int64
	work := func(i int) int {
		started.Add(1)
		defer finished.Add(1)
		return i
	}
	for range Map(upTo(1_000_000), kilobyte, work) {
		break
	}
	require.Equal(t, started.Load(), finished.Load())
	require.Less(t, started.Load(), int64(2000))
}

func TestMapPanicsOnTheCallersGoroutine(t *testing.T) {
	require.PanicsWithValue(t, "boom", func() {
		_ = slices.Collect(Map(upTo(100), kilobyte, func(int) int { panic("boom") }))
	})
}
