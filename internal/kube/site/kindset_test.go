package site

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAKindSetFindsEachOfManyKindsAndKeepsTheirOrder(t *testing.T) {
	var set kindSet
	var want []Kind
	for i := range 500 {
		kind := Kind{APIVersion: "example.com/v1", Name: fmt.Sprint("Kind", i)}
		set = set.with(kind)
		want = append(want, kind)
	}

	require.Equal(t, want, set.all())
	for i, kind := range want {
		require.Equal(t, []Kind{kind}, set.named(fmt.Sprint("KIND", i)))
	}
	require.Empty(t, set.named("Kind500"))
}

func TestAKindSetLeavesItsCopiesAlone(t *testing.T) {
	first := Kind{APIVersion: "example.com/v1", Name: "Worker"}
	sibling := Kind{APIVersion: "example.com/v2", Name: "Worker"}
	other := Kind{APIVersion: "example.com/v1", Name: "Queue"}
	replacement := Kind{APIVersion: "example.com/v1", Name: "Worker", Taught: true}

	before := kindSet{}.with(first).with(sibling)
	after := before.with(other).with(replacement)

	require.Equal(t, []Kind{first, sibling}, before.all())
	require.Equal(t, []Kind{sibling, replacement, other}, after.all())
}
