package patch_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func taints(t *testing.T, s string) toleration.Taints {
	ts, err := toleration.ParseTaints(s)
	require.NoError(t, err)
	return ts
}

func nodeWith(t *testing.T, s string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{ResourceVersion: "7"},
		Spec:       corev1.NodeSpec{PodCIDR: "x", Taints: taints(t, s)},
	}
}

func TestDiffTaints(t *testing.T) {
	n := nodeWith(t, "a:NoExecute,b:NoSchedule")
	then := metav1.Unix(0, 0)
	then.Time = then.Add(time.Hour)
	n.Spec.Taints[0].TimeAdded = &then
	const lock = `,"metadata":{"resourceVersion":"7"}}`
	for all, want := range map[string]string{
		"b:NoSchedule,a:NoExecute": "",
		"":                         `{"spec":{"taints":null}` + lock,
		"c:NoSchedule,a:NoExecute": `{"spec":{"taints":[{"key":"a","effect":"NoExecute","timeAdded":"1970-01-01T01:00:00Z"},{"key":"c","effect":"NoSchedule"}]}` + lock,
	} {
		body, err := patch.DiffTaints(n, taints(t, all), types.MergePatchType, nil)
		require.NoError(t, err)
		require.Equal(t, want, string(body))
	}
	_, err := patch.DiffTaints(n, toleration.Taints{{Key: "a"}}, types.MergePatchType, nil)
	require.ErrorContains(t, err, "taints[0].effect")
	_, err = patch.DiffTaints(n, n.Spec.Taints, types.ApplyPatchType, nil)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = patch.DiffTaints(nil, nil, types.MergePatchType, nil)
	require.Error(t, err)
}

func TestOwnedTaints(t *testing.T) {
	n := nodeWith(t, "u=1:NoSchedule")
	want := taints(t, "a:NoExecute,u=2:NoSchedule")
	for i := range 2 {
		now := metav1.Unix(int64(i+1), 0)
		want[0].TimeAdded = &now
		changed, err := gpu.EditTaints(n, want)
		require.NoError(t, err)
		require.Equal(t, i == 0, changed)
		require.EqualValues(t, 1, n.Spec.Taints[1].TimeAdded.Unix())
	}
	before := n.DeepCopy()
	_, err := spot.EditTaints(n, taints(t, "s:NoSchedule,a=other:NoExecute"))
	require.ErrorIs(t, err, patch.ErrConflict)
	_, err = gpu.EditTaints(n, toleration.Taints{{Key: "a"}})
	require.Error(t, err)
	_, err = gpu.EditTaints(nil, nil)
	require.Error(t, err)
	body, err := gpu.DiffTaints(n, nil, types.MergePatchType, &patch.Options{NoLock: true})
	require.NoError(t, err)
	require.JSONEq(
		t,
		`{"metadata":{"annotations":{"gpu.example.com/owned-taints":null}},"spec":{"taints":[{"key":"u","value":"1","effect":"NoSchedule"}]}}`,
		string(body),
	)
	require.Equal(t, before, n)
}

func TestDiffTaintsLeavesAnnotationsAlone(t *testing.T) {
	n := nodeWith(t, "a:NoSchedule")
	n.Annotations = map[string]string{"theirs": "kept"}

	body, err := patch.DiffTaints(n, nil, types.MergePatchType, &patch.Options{NoLock: true})
	require.NoError(t, err)
	require.JSONEq(t, `{"spec":{"taints":null}}`, string(body))
}
