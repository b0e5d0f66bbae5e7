package room

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A cluster asks thousands of questions, so only the first may go through all of the residents.
func TestAFurtherQuestionUsesTheIndexes(t *testing.T) {
	rules := []trait{cpu("1"), opens(http), awayFrom(termFor("web", host)), spreads("web", zone, constraint{})}

	allocations := func(size int) float64 {
		s := scene{pods: one("web", rules...), volumes: []*Volume{needing(is(zone, "a"))}}
		for i := range size {
			s.residents = append(s.residents, on(a1, app("web", append(rules, priority(int32(i)))...)))
		}
		snapshot, question := s.snapshot(), s.question()

		return testing.AllocsPerRun(3, func() { snapshot.Obstacles(question) })
	}

	// Under the race detector, a pool drops some of what it is given.
	require.InDelta(t, allocations(1), allocations(200), 5)
}

func TestASelectorTriesOnlyThePodsWithItsLabel(t *testing.T) {
	var s scene
	for i := range 9 {
		s.residents = append(s.residents, on(a1, app(fmt.Sprint("app", i%3))))
	}
	either := metav1.LabelSelectorRequirement{Key: "app", Operator: "In", Values: []string{"app0", "app2"}}

	for selector, want := range map[*metav1.LabelSelector][]int{
		selecting("app", "app1"): {1, 4, 7},
		{MatchExpressions: []metav1.LabelSelectorRequirement{either}}: {0, 3, 6, 2, 5, 8},
	} {
		pod := app("web", near(corev1.PodAffinityTerm{LabelSelector: selector}))
		require.Equal(t, want, s.snapshot().candidates(pod.affinity[0].groupFor(pod)))
	}
}

func TestEachIndexIsBuiltOnce(t *testing.T) {
	s := scene{residents: websOn(a1)}.snapshot()
	volume := needing(is(zone, "a"))

	require.Same(t, s.ledger("cpu"), s.ledger("cpu"))
	require.Same(t, s.topology(zone), s.topology(zone))
	require.Same(t, &s.nodesThatReach(volume)[0], &s.nodesThatReach(volume)[0])
	require.Same(t, &s.residentsByValue("shop", "app")["web"][0], &s.residentsByValue("shop", "app")["web"][0])
}
