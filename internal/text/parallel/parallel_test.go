package parallel

import (
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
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

func TestMapReadsOnlySoFarAhead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))

	for _, c := range []struct {
		name       string
		size, want int // of an input, and how many are read before the first output
	}{
		{"two batches for each core, and one more", batchSize / 4, 5 * 4},
		{"fewer if they are large", mostAhead, 2},
		{"all of a short sequence", batchSize / 40, 100},
	} {
		t.Run(c.name, func(t *testing.T) {
			read := 0
			size := func(int) int {
				read++
				return c.size
			}

			for range Map(upTo(100), size, func(i int) int { return i }) {
				break
			}
			require.Equal(t, c.want, read)
		})
	}
}
