package toleration_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/toleration"
)

func TestCompare(t *testing.T) {
	ascending := []toleration.Toleration{
		{Operator: toleration.Exists},
		{Key: "a", Seconds: toleration.For(-1)},
		{Key: "a", Seconds: toleration.For(0)},
		{Key: "a", Seconds: toleration.For(9)},
		{Key: "a"},
		{Key: "a", Seconds: toleration.Seconds{N: 1}},
		{Key: "a", Operator: toleration.Equal, Seconds: toleration.For(1)},
		{Key: "a", Operator: toleration.Exists},
		{Key: "a", Effect: toleration.NoExecute},
		{Key: "a", Effect: toleration.NoSchedule},
		{Key: "a", Value: "1"},
		{Key: "b"},
	}

	for i, a := range ascending {
		for j, b := range ascending {
			require.Equal(t, cmp.Compare(i, j), toleration.Compare(a, b), "%#v and %#v", a, b)
		}
	}
}
