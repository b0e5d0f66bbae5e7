package match_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func TestEvictsAt(t *testing.T) {
	now := time.Unix(1000, 0)
	taints := []corev1.Taint{
		{Key: "fresh", Effect: toleration.NoExecute},
		{Key: "old", Effect: toleration.NoExecute, TimeAdded: &metav1.Time{Time: now.Add(-100 * time.Second)}},
		{Key: "zero", Effect: toleration.NoExecute, TimeAdded: &metav1.Time{}},
	}

	for name, test := range map[string]struct {
		tolerations string
		fromNow     time.Duration
		taint       int
	}{
		"untolerated, since it was added": {"", -100 * time.Second, 1},
		"the longer time ends first":      {"old:NoExecute:110,*:NoExecute:20", 10 * time.Second, 1},
		"a tie goes to the first":         {"old:NoExecute:120,*:NoExecute:20", 20 * time.Second, 0},
		"the first entry counts":          {"old:NoExecute,*:NoExecute:20", 20 * time.Second, 0},
		"a zero time is none":             {"zero:NoExecute:5,*:NoExecute", 5 * time.Second, 2},
		"negative seconds":                {"fresh:NoExecute:-5,*:NoExecute", 0, 0},
		"seconds that overflow":           {"fresh:NoExecute:9223372036854775807,*:NoExecute", math.MaxInt64, 0},
	} {
		t.Run(name, func(t *testing.T) {
			at, taint, evicted := match.EvictsAt(toleration.MustParseList(test.tolerations), taints, now)
			require.True(t, evicted)
			require.Equal(t, now.Add(test.fromNow), at)
			require.Equal(t, taints[test.taint], taint)
			require.NotSame(t, taints[1].TimeAdded, taint.TimeAdded)
		})
	}
}

func FuzzEvictsAt(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, _ uint64) {
		then := time.Unix(1000, 0)
		list := g.Tolerations()
		taints := toleration.Taints(g.Taints())
		for i := range taints {
			taints[i].TimeAdded = nil
		}
		taints = taints.Stamp(then)

		want, wantEvicted := match.Evicts(list, taints)
		var wantAt time.Time
		if wantEvicted {
			wantAt = then.Add(want.After)
		}

		at, taint, evicted := match.EvictsAt(list, taints, then.Add(time.Hour))
		require.Equal(t, wantEvicted, evicted)
		require.Equal(t, wantAt, at)
		require.Equal(t, want.Taint, taint)
	})
}
