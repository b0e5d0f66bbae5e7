package admission

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/toleration"
)

func TestCoversAgreesWithTheServer(t *testing.T) {
	for _, row := range recorded.Whitelist(t) {
		require.Equal(t, row.Allowed, covers(row.Whitelist, row.Toleration), "%+v", row)
	}
}

// mergeByTheBook tries every pair, as the server does.
func mergeByTheBook(all toleration.List) toleration.List {
	var kept toleration.List
	for i, t := range all {
		isCovered := slices.ContainsFunc(kept, func(other corev1.Toleration) bool { return covers(other, t) })
		isOutdone := slices.ContainsFunc(all[i+1:], func(other corev1.Toleration) bool {
			return !reflect.DeepEqual(other, t) && covers(other, t)
		})
		if !isCovered && !isOutdone {
			kept = append(kept, t)
		}
	}

	return kept
}

func TestMergeFindsWhatTryingEveryPairDoes(t *testing.T) {
	five, nine := int64(5), int64(9)
	some := toleration.List{
		{Operator: toleration.Exists},
		{Operator: toleration.Exists, Effect: toleration.NoSchedule},
		{Key: "a", Operator: toleration.Exists},
		{Key: "a", Value: "x"},
		{Key: "a", Operator: toleration.Equal, Value: "x"},
		{Key: "a", Operator: toleration.Equal, Value: "z", Effect: toleration.NoSchedule},
		{Key: "a", Operator: toleration.Exists, Effect: toleration.NoExecute},
		{Key: "a", Operator: toleration.Exists, Effect: toleration.NoExecute, TolerationSeconds: &five},
		{Key: "a", Operator: toleration.Exists, Effect: toleration.NoExecute, TolerationSeconds: &nine},
		{Key: "b", Operator: "Gt", Value: "1"},
	}

	for _, a := range some {
		for _, b := range some {
			for _, c := range some {
				require.Equal(
					t,
					mergeByTheBook(toleration.List{a, b, c}),
					merge(toleration.List{a, b}, toleration.List{c}),
				)
			}
		}
	}
}

func TestABoundCoversOnlyItself(t *testing.T) {
	bound := corev1.Toleration{Key: "a", Operator: "Gt", Value: "1"}

	require.True(t, covers(bound, bound))
	require.False(t, covers(bound, corev1.Toleration{Key: "a", Operator: toleration.Equal, Value: "1"}))
}
