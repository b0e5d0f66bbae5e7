package room

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	zoneIsFull = Obstacle{Cause: Spread, Reason: "its topology spread allows no more pods in the same zone"}
	needsZone  = Obstacle{Cause: Spread, Reason: "its topology spread needs the label " + zone}
)

func websOn(nodes ...int) (residents []Resident) {
	for _, node := range nodes {
		residents = append(residents, on(node, app("web")))
	}

	return residents
}

func TestSpreadRightNow(t *testing.T) {
	honor, ignore := pointer(corev1.NodeInclusionPolicyHonor), pointer(corev1.NodeInclusionPolicyIgnore)
	by := func(c constraint, s scene) scene {
		s.pods = one("web", spreads("web", zone, c))
		s.tainted = append(s.tainted, zoneless)

		return s
	}
	closed := scene{residents: websOn(a1, b1), tainted: []int{c1}}
	unselected := scene{residents: websOn(a1, b1), unselected: []int{c1}}

	runObstacles(t, map[string]obstaclesCase{
		"a node needs the label": {
			scene: scene{pods: one("web", spreads("web", zone, constraint{}))},
			want:  refuses(needsZone, zoneless),
		},
		"a zone is ahead": {
			scene: by(constraint{}, scene{residents: websOn(a1, zoneless)}),
			want:  refuses(zoneIsFull, a1, a2),
		},
		"all are level": {scene: by(constraint{}, scene{residents: websOn(a1, b1, c1)})},
		"a wider skew": {
			scene: by(constraint{MaxSkew: 2}, scene{residents: websOn(a1, b1, b1)}),
			want:  refuses(zoneIsFull, b1),
		},
		"only a preference":               {scene: by(constraint{WhenUnsatisfiable: corev1.ScheduleAnyway}, closed)},
		"an empty selector counts no pod": {scene: by(constraint{LabelSelector: &metav1.LabelSelector{}}, closed)},
		"a terminating pod does not count": {
			scene: by(constraint{}, scene{residents: []Resident{on(a1, app("web")).as(Terminating)}}),
		},
		"nor one of another namespace": {
			scene: by(constraint{}, scene{residents: []Resident{on(a1, app("web", in("other")))}}),
		},
		"nor one on a node that it does not select": {
			scene: by(constraint{}, scene{residents: websOn(a1), unselected: []int{a1}}),
		},

		"a tainted zone caps the others": {scene: by(constraint{}, closed), want: refuses(zoneIsFull, a1, a2, b1)},
		"also if it says so": {
			scene: by(constraint{NodeTaintsPolicy: ignore}, closed),
			want:  refuses(zoneIsFull, a1, a2, b1),
		},
		"unless taints are honoured":  {scene: by(constraint{NodeTaintsPolicy: honor}, closed)},
		"an unselected zone does not": {scene: by(constraint{}, unselected)},
		"nor if it says so":           {scene: by(constraint{NodeAffinityPolicy: honor}, unselected)},
		"unless the selector is ignored": {
			scene: by(constraint{NodeAffinityPolicy: ignore}, unselected),
			want:  refuses(zoneIsFull, a1, a2, b1),
		},

		"enough domains": {scene: by(constraint{MinDomains: pointer(int32(2))}, unselected)},
		"too few": {
			scene: by(constraint{MinDomains: pointer(int32(3))}, unselected),
			want:  refuses(zoneIsFull, a1, a2, b1),
		},

		"a pod that it does not count itself": {
			scene: by(constraint{LabelSelector: selecting("app", "db")}, scene{residents: []Resident{
				on(a1, app("db")), on(b1, app("db")), on(b1, app("db")),
			}}),
			want: refuses(zoneIsFull, b1),
		},
		"a node that lacks one constraint's label is out of all": {
			scene: scene{
				pods:      one("web", spreads("web", host, constraint{}), spreads("web", zone, constraint{MaxSkew: 9})),
				residents: websOn(a1, a2, b1, c1),
			},
			want: refuses(needsZone, zoneless),
		},
	})
}

func TestSpreadWhilePodsMove(t *testing.T) {
	// Zone c is closed. Zones a and b have a pod each.
	moving := func(count int, more []Resident, s scene) scene {
		s.pods = replicas(count, "web", spreads("web", zone, constraint{}))
		s.residents = append(more, websOn(a1, b1)...)
		s.tainted = append(s.tainted, c1, zoneless)

		return s
	}
	web := app("web")

	runShortfall(t, map[string]shortfallCase{
		"the closed zone is emptied": {
			scene: moving(1, websOn(c1), scene{replaces: []int{0}}),
			want:  short(1, zoneIsFull),
		},
		"a pod stays in it":        {scene: moving(3, websOn(c1), scene{}), want: short(1, zoneIsFull)},
		"a pod may stay in it":     {scene: moving(2, []Resident{on(c1, web).as(Leaving)}, scene{})},
		"a pod may come to it":     {scene: moving(2, websOn(Nowhere), scene{})},
		"a preempted one may, too": {scene: moving(2, nil, scene{preemptedBelow: map[int]int32{a1: 1}})},
		"a terminating one is no help": {
			scene: moving(1, []Resident{on(c1, web).as(Terminating)}, scene{}),
			want:  short(1, zoneIsFull),
		},
		"old pods linger for all but the last": {
			scene: moving(2, websOn(c1, c1), scene{replaces: []int{0, 1}}),
			want:  short(1, zoneIsFull),
		},
		"old pods that it does not count are no help": {
			scene: moving(3, websOn(Nowhere, zoneless), scene{replaces: []int{0, 1}}),
			want:  short(3, zoneIsFull),
		},
		"the pods raise the emptiest zone themselves": {scene: moving(9, nil, scene{unselected: []int{c1}})},
		"only as far as it has room": {
			scene: scene{
				pods:      replicas(8, "web", cpu("1"), spreads("web", zone, constraint{})),
				residents: []Resident{on(c1, app("db", cpu("3")))},
				tainted:   []int{zoneless},
			},
			want: short(3, zoneIsFull),
		},
		"an old pod on a node that it no longer selects is no help": {
			scene: scene{
				pods:       replicas(3, "web", spreads("web", zone, constraint{})),
				residents:  websOn(a2, a2, a2),
				replaces:   []int{0, 1, 2},
				unselected: []int{a2},
				tainted:    []int{a1, zoneless},
			},
			want: short(1, zoneIsFull),
		},
		"no node has the label": {
			scene: scene{pods: one("web", spreads("web", zone, constraint{})), tainted: allBut(zoneless)},
			want:  short(1, needsZone),
		},
	})
}
