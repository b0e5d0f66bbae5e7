package room

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A term means the same pods whether the new pod has it or a resident does, though the two use different indexes.
func TestWhichPodsATermSelects(t *testing.T) {
	type term = corev1.PodAffinityTerm
	expression := func(operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: operator, Values: values}},
		}
	}
	all := &metav1.LabelSelector{}
	web := selecting("app", "web")
	revision := []string{"revision"}

	for name, c := range map[string]struct {
		term   term
		holder []trait
		other  *Pod
		want   answer
	}{
		"by label":       {term: term{LabelSelector: web}, other: app("web"), want: yes},
		"another value":  {term: term{LabelSelector: web}, other: app("api"), want: no},
		"one of several": {term: term{LabelSelector: expression("In", "api", "web")}, other: app("web"), want: yes},
		"not in":         {term: term{LabelSelector: expression("NotIn", "api")}, other: app("web"), want: yes},
		"exists":         {term: term{LabelSelector: expression("Exists")}, other: app("web"), want: yes},
		"every pod":      {term: term{LabelSelector: all}, other: app("web"), want: yes},
		"no selector":    {term: term{}, other: app("web"), want: no},

		"only its own namespace": {term: term{LabelSelector: web}, other: app("web", in("known")), want: no},
		"a namespace by name": {
			term: term{LabelSelector: web, Namespaces: []string{"known"}}, other: app("web", in("known")), want: yes,
		},
		"which leaves out its own": {term: term{LabelSelector: web, Namespaces: []string{"known"}}, other: app("web"), want: no},
		"every namespace":          {term: term{LabelSelector: web, NamespaceSelector: all}, other: app("web", in("new")), want: yes},
		"a namespace by label": {
			term: term{LabelSelector: web, NamespaceSelector: selecting("team", "a")}, other: app("web", in("known")), want: yes,
		},
		"one without that label": {
			term: term{LabelSelector: web, NamespaceSelector: selecting("tier", "a")}, other: app("web", in("known")), want: no,
		},
		"one that was not given": {
			term: term{LabelSelector: web, NamespaceSelector: selecting("team", "a")}, other: app("web"), want: maybe,
		},
		"its name is known all the same": {
			term:  term{LabelSelector: web, NamespaceSelector: selecting(corev1.LabelMetadataName, "new")},
			other: app("web", in("new")), want: yes,
		},
		"by name or by label": {
			term:  term{LabelSelector: web, Namespaces: []string{"new"}, NamespaceSelector: selecting("team", "a")},
			other: app("web", in("new")), want: yes,
		},

		"the same revision": {
			term:   term{LabelSelector: web, MatchLabelKeys: revision},
			holder: []trait{labelled("revision", "1")}, other: app("web", labelled("revision", "1")), want: yes,
		},
		"another revision": {
			term:   term{LabelSelector: web, MatchLabelKeys: revision},
			holder: []trait{labelled("revision", "1")}, other: app("web", labelled("revision", "2")), want: no,
		},
		"only other revisions": {
			term:   term{LabelSelector: web, MismatchLabelKeys: revision},
			holder: []trait{labelled("revision", "1")}, other: app("web", labelled("revision", "1")), want: no,
		},
		"a key that the pod lacks": {term: term{LabelSelector: web, MatchLabelKeys: revision}, other: app("web"), want: yes},
		"a value that no label may have": {
			term:   term{LabelSelector: web, MatchLabelKeys: revision},
			holder: []trait{labelled("revision", "$(REVISION)")}, other: app("web"), want: yes,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.term.TopologyKey = host
			holder := app("db", append(c.holder, awayFrom(c.term))...)

			for _, pair := range [][2]*Pod{{holder, c.other}, {c.other, holder}} {
				s := scene{pods: pair[:1], residents: []Resident{on(a1, pair[1])}}
				s.namespaces = map[string]labels.Set{"known": {"team": "a"}}
				refused, notJudged := s.snapshot().Obstacles(s.question())

				require.Equal(t, c.want == yes, refused != nil)
				if c.want == maybe {
					require.Equal(
						t,
						[]string{"pod anti-affinity (a Namespace that it selects by labels was not given)"},
						notJudged,
					)
				} else {
					require.Empty(t, notJudged)
				}
			}
		})
	}
}

// The snapshot keeps its counts by selector, and must tell apart those that only read alike.
func TestOneSnapshotAnswersManyQuestions(t *testing.T) {
	byRevision := termFor("web", host)
	byRevision.MatchLabelKeys = []string{"revision"}
	inAny := termFor("web", host)
	inAny.NamespaceSelector = &metav1.LabelSelector{}
	inNone := termFor("web", host)
	inNone.NamespaceSelector = selecting(corev1.LabelMetadataName, "none")

	snapshot := scene{residents: []Resident{
		on(a1, app("web", labelled("revision", "1"))),
		on(b1, app("web", labelled("revision", "2"))),
		on(c1, app("web", in("other"))),
	}}.snapshot()

	for _, c := range []struct {
		pod  *Pod
		want []Refused
	}{
		{pod: app("db", awayFrom(termFor("web", host))), want: refuses(meetsOnNode, a1, b1)},
		{pod: app("db", awayFrom(termFor("web", host)), in("other")), want: refuses(meetsOnNode, c1)},
		{pod: app("db", awayFrom(byRevision), labelled("revision", "1")), want: refuses(meetsOnNode, a1)},
		{pod: app("db", awayFrom(byRevision), labelled("revision", "2")), want: refuses(meetsOnNode, b1)},
		{pod: app("db", awayFrom(inAny)), want: refuses(meetsOnNode, a1, b1, c1)},
		{pod: app("db", awayFrom(inNone))},
	} {
		refused, _ := snapshot.Obstacles(scene{pods: []*Pod{c.pod}}.question())
		require.Equal(t, c.want, refused)
	}
}
