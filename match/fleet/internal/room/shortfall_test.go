package room

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A node has every obstacle here, and loses one in each step.
func TestWhichObstacleIsNamed(t *testing.T) {
	web := one("web", opens(http), cpu("1"), spreads("web", zone, constraint{}), near(termFor("db", host)))
	s := scene{pods: web, tainted: allBut(a1), volumes: []*Volume{needing(is(zone, "b"))}, residents: []Resident{
		on(a1, app("proxy", opens(http))), on(a1, app("cache", cpu("4"))), on(a1, app("web")),
	}}
	inZoneB := elsewhere("its volume is in zone b")

	require.Equal(t, short(1, inZoneB), s.snapshot().Shortfall(s.question()), "a shortfall names the most lasting")

	for _, want := range []Obstacle{httpTaken, lacks("its 1 cpu", "cpu"), inZoneB, zoneIsFull, noPartnerOnNode} {
		refused, _ := s.snapshot().Obstacles(s.question())
		require.Equal(t, refuses(want, a1), refused)

		if want.Cause == Volumes {
			s.volumes = nil
		} else if len(s.residents) > 0 {
			s.residents[0] = on(c1, app("other"))
			s.residents = append(s.residents[1:], s.residents[0])
		}
	}
}

func TestShortfall(t *testing.T) {
	big := requests("cpu", "2", "memory", "2Gi")
	full := func(node int, pairs ...string) Resident { return on(node, app("db", requests(pairs...))) }

	runShortfall(t, map[string]shortfallCase{
		"they just fit": {scene: scene{pods: replicas(10, "web", cpu("2"))}},
		"one too many":  {scene: scene{pods: replicas(11, "web", cpu("2"))}, want: short(1, lacks("its 2 cpu", "cpu"))},
		"room on two nodes does not add up": {
			scene: scene{pods: replicas(6, "web", cpu("3"))},
			want:  short(1, lacks("its 3 cpu", "cpu")),
		},
		"the scarcer resource decides": {
			scene: scene{pods: replicas(6, "web", requests("cpu", "2", "memory", "3Gi"))},
			want:  short(1, lacks("its 3Gi memory", "memory")),
		},
		"what every node lacks is named": {
			scene: scene{pods: one("web", big), tainted: allBut(a1, a2), residents: []Resident{
				full(a1, "cpu", "4", "memory", "4Gi"), full(a2, "memory", "4Gi"),
			}},
			want: short(1, lacks("its 2Gi memory", "memory")),
		},
		"or else what any does": {
			scene: scene{pods: one("web", big), tainted: allBut(a1, a2), residents: []Resident{
				full(a1, "cpu", "4"), full(a2, "memory", "4Gi"),
			}},
			want: short(1, lacks("its 2 cpu or its 2Gi memory", "cpu", "memory")),
		},
		"each cause once, and the most lasting first": {
			scene: scene{
				pods:    one("web", cpu("1"), awayFrom(termFor("cache", host))),
				volumes: []*Volume{needing(is(zone, "a", "b"))},
				residents: []Resident{
					full(a1, "cpu", "4"), on(a2, app("cache")), on(b1, app("db", awayFrom(termFor("web", host)))),
				},
			},
			want: short(1, elsewhere("its volume is in zone a or b"), meetsOnNode, lacks("its 1 cpu", "cpu")),
		},
		"the example in the package's comment": {
			scene: scene{
				pods:     replicas(3, "web", cpu("1"), awayFrom(termFor("web", host))),
				preempts: true,
				tainted:  allBut(a1, b1, c1),
				residents: []Resident{
					full(a1, "cpu", "1500m"), on(b1, app("batch", cpu("4"), priority(-1))), on(c1, app("web")),
				},
			},
			want: short(1, Obstacle{Cause: AntiAffinity, Reason: "its anti-affinity allows one pod for each node"}),
		},
		"a node of unknown size is named": {
			scene: scene{pods: replicas(99, "web", cpu("64")), nodes: []Node{{}}},
			want:  Shortfall{NotJudged: []string{"requests (a node has no status.allocatable)"}},
		},
		"but not once the others have enough domains": {
			scene: scene{
				pods:  one("web", cpu("1"), awayFrom(termFor("web", host))),
				nodes: []Node{usualNodes()[a1], {}},
			},
		},
		"or enough room": {
			scene: scene{pods: one("web", cpu("1")), nodes: []Node{{Allocatable: Amounts{"cpu": 1000}}, {}}},
		},
	})
}
