package room

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNodeSet(t *testing.T) {
	nodes := []int{0, 63, 64, 128}
	set := NewNodeSet(129)
	for _, node := range slices.Backward(nodes) {
		set.Add(node)
	}

	require.Equal(t, nodes, slices.Collect(set.All()))
	for node := range 129 {
		require.Equal(t, slices.Contains(nodes, node), set.Has(node), node)
	}

	for node := range set.All() {
		require.Zero(t, node)
		break
	}
}
