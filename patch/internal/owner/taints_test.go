package owner_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/patch/internal/owner"
	"tolerate.example/tolerate/toleration"
)

// taint returns the taint k=value:NoExecute, added at some second.
func taint(value string, second int64) toleration.Taints {
	added := metav1.NewTime(time.Unix(second, 0).UTC())
	return toleration.Taints{{Key: "k", Value: value, Effect: corev1.TaintEffectNoExecute, TimeAdded: &added}}
}

func TestTaints(t *testing.T) {
	const record = `{"version":1,"taints":[{"want":{"key":"k","value":"owned","effect":"NoExecute"},` +
		`"had":{"key":"k","value":"users","effect":"NoExecute","timeAdded":"1970-01-01T00:00:01Z"}}]}`
	own := func(node *corev1.Node, name string, want toleration.Taints) *corev1.Node {
		t.Helper()

		next, err := owner.Taints(node, name, want, nil)
		require.NoError(t, err)
		return next
	}

	users := &corev1.Node{Spec: corev1.NodeSpec{Taints: taint("users", 1)}}
	owned := own(users, "a", taint("owned", 2))
	require.EqualValues(t, taint("owned", 2), owned.Spec.Taints)
	require.Equal(t, map[string]string{"a/owned-taints": record}, owned.Annotations)

	require.Nil(t, own(owned, "a", taint("owned", 3)), "a later time is no change")

	shared := own(owned, "b", taint("owned", 3))
	require.Equal(t, owned.Spec, shared.Spec)
	require.Equal(t, record, shared.Annotations["b/owned-taints"])

	reset := owned.DeepCopy()
	reset.Spec = users.Spec
	require.Equal(t, owned, own(reset, "a", taint("owned", 2)), "the taint comes back under the same record")

	released := own(owned, "a", nil)
	require.Nil(t, released.Annotations)
	require.True(t, taint("users", 1).Equal(released.Spec.Taints))
}

func TestTaintsRefuses(t *testing.T) {
	claiming := func(claim string) map[string]string {
		return map[string]string{"b/owned-taints": `{"version":1,"taints":[{` + claim + "}]}"}
	}
	const want = `"want":{"key":"k","value":"theirs","effect":"NoExecute"}`

	for _, c := range []struct {
		name        string
		annotations map[string]string
		value, want string
	}{
		{"an invalid want", nil, "a b", "taints[0].value"},
		{"another owner's value", claiming(want), "mine", "but b owns the taint k=theirs:NoExecute"},
		{"an invalid record", claiming(`"want":{"key":"k"}`), "mine", "cannot be read"},
		{"another taint in had", claiming(want + `,"had":{"key":"k","effect":"NoSchedule"}`), "theirs", "cannot have replaced the taint k:NoSchedule"},
		{"no room", map[string]string{"long": strings.Repeat("x", 256<<10)}, "mine", "does not fit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := owner.Taints(
				&corev1.Node{ObjectMeta: metav1.ObjectMeta{Annotations: c.annotations}},
				"a",
				taint(c.value, 1),
				nil,
			)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestTaintsAreAdoptedOnlyWithoutARecord(t *testing.T) {
	old := toleration.Taints{{Key: "old", Effect: toleration.NoSchedule}}
	other := toleration.Taints{{Key: "other", Effect: toleration.NoSchedule}}
	node := &corev1.Node{Spec: corev1.NodeSpec{Taints: old}}

	adopted, err := owner.Taints(node, "a", other, old)
	require.NoError(t, err)
	require.EqualValues(t, other, adopted.Spec.Taints)

	recorded, err := owner.Taints(node, "a", other, nil)
	require.NoError(t, err)
	released, err := owner.Taints(recorded, "a", nil, old)
	require.NoError(t, err)
	require.EqualValues(t, old, released.Spec.Taints)

	_, err = owner.Taints(node, "a", nil, toleration.Taints{{Key: "no effect"}})
	require.ErrorContains(t, err, "AdoptTaints")
}
