package room

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	noPartnerOnNode = Obstacle{Cause: Affinity, Reason: "its pod affinity finds no partner on the same node"}
	noPartnerInZone = Obstacle{Cause: Affinity, Reason: "its pod affinity finds no partner in the same zone"}
	meetsOnNode     = Obstacle{Cause: AntiAffinity, Reason: "its anti-affinity meets a pod on the same node"}
	meetsInZone     = Obstacle{Cause: AntiAffinity, Reason: "its anti-affinity meets a pod in the same zone"}
	keptOut         = Obstacle{Cause: AntiAffinity, Reason: "another pod's anti-affinity keeps it out"}
)

func TestAffinityRightNow(t *testing.T) {
	nearDB := one("web", near(termFor("db", zone)))
	together := one("web", near(termFor("web", zone)))
	fast := corev1.PodAffinityTerm{LabelSelector: selecting("speed", "fast"), TopologyKey: host}
	anywhere := termFor("db", zone)
	anywhere.NamespaceSelector = &metav1.LabelSelector{}
	ofTeam := termFor("db", zone)
	ofTeam.NamespaceSelector = selecting("team", "a")

	runObstacles(t, map[string]obstaclesCase{
		"the partner's zone": {
			scene: scene{pods: nearDB, residents: []Resident{on(a1, app("db")), on(zoneless, app("db"))}},
			want:  refuses(noPartnerInZone, b1, c1, zoneless),
		},
		"no partner": {
			scene: scene{pods: nearDB, residents: []Resident{on(a1, app("cache"))}},
			want:  refuses(noPartnerInZone, allBut()...),
		},
		"a partner matches all of the terms": {
			scene: scene{pods: one("web", near(termFor("db", zone), fast)), residents: []Resident{
				on(a1, app("db", labelled("speed", "fast"))),
				on(b1, app("db")),
				on(b1, app("cache", labelled("speed", "fast"))),
			}},
			want: []Refused{
				{Obstacle: noPartnerOnNode, Nodes: []int{a2}},
				{Obstacle: noPartnerInZone, Nodes: []int{b1, c1, zoneless}},
			},
		},
		"the first of its kind": {scene: scene{pods: together}, want: refuses(noPartnerInZone, zoneless)},
		"the second": {
			scene: scene{pods: together, residents: []Resident{on(b1, app("web"))}},
			want:  refuses(noPartnerInZone, allBut(b1)...),
		},
		"the first in any zone": {
			scene: scene{pods: together, residents: []Resident{on(zoneless, app("web"))}},
			want:  refuses(noPartnerInZone, zoneless),
		},
		"a partner on a node that was not given": {
			scene: scene{pods: nearDB, residents: []Resident{on(Nowhere, app("db"))}},
			want:  refuses(noPartnerInZone, zoneless),
		},
		"a partner that is yet to be made": {
			scene: scene{
				pods:      nearDB,
				residents: []Resident{on(Nowhere, app("db")).as(Expected), on(a1, app("cache"))},
			},
			want: refuses(noPartnerInZone, allBut()...),
		},
		"no pod of the namespace was given": {
			scene: scene{
				pods:      nearDB,
				residents: []Resident{on(a1, app("db", in("other"))), on(Nowhere, app("cache"))},
			},
			want:      refuses(noPartnerInZone, zoneless),
			notJudged: []string{PodAffinity},
		},
		"no pod at all was given": {
			scene:     scene{pods: one("web", near(anywhere))},
			want:      refuses(noPartnerInZone, zoneless),
			notJudged: []string{PodAffinity},
		},
		"some pod of some namespace was given": {
			scene: scene{pods: one("web", near(anywhere)), residents: []Resident{on(a1, app("cache", in("other")))}},
			want:  refuses(noPartnerInZone, allBut()...),
		},
		"a running pod had a partner, which was left out": {
			scene:     scene{pods: nearDB, residents: []Resident{on(a1, nearDB[0])}, replaces: []int{0}},
			want:      refuses(noPartnerInZone, zoneless),
			notJudged: []string{PodAffinity},
		},
		"a pod that never ran had none": {
			scene: scene{
				pods:      nearDB,
				residents: []Resident{on(Nowhere, nearDB[0]), on(a1, app("cache"))},
				replaces:  []int{0},
			},
			want: refuses(noPartnerInZone, allBut()...),
		},
		"a running pod whose partner was given": {
			scene: scene{pods: nearDB, residents: []Resident{on(a1, nearDB[0]), on(a1, app("db"))}, replaces: []int{0}},
			want:  refuses(noPartnerInZone, b1, c1, zoneless),
		},
		"a partner whose namespace may be meant": {
			scene:     scene{pods: one("web", near(ofTeam)), residents: []Resident{on(a1, app("db"))}},
			want:      refuses(noPartnerInZone, b1, c1, zoneless),
			notJudged: []string{"pod affinity (a Namespace that it selects by labels was not given)"},
		},
	})
}

func TestAffinityWhilePodsMove(t *testing.T) {
	// Zone b is closed, and the partner is there.
	nearDB := func(db Resident, s scene) scene {
		s.pods = one("web", near(termFor("db", zone)))
		s.residents = []Resident{db, on(a1, app("cache"))}
		s.tainted = []int{b1}

		return s
	}
	db := on(b1, app("db"))
	web := app("web", near(termFor("web", zone)))
	stuck := short(1, noPartnerInZone)

	runShortfall(t, map[string]shortfallCase{
		"the partner stays":       {scene: nearDB(db, scene{}), want: stuck},
		"it goes for good":        {scene: nearDB(db.as(Leaving), scene{}), want: stuck},
		"it may move":             {scene: nearDB(db.as(Moving), scene{})},
		"it is pending":           {scene: nearDB(on(Nowhere, app("db")), scene{})},
		"it is yet to be made":    {scene: nearDB(on(Nowhere, app("db")).as(Expected), scene{})},
		"it may be preempted":     {scene: nearDB(db, scene{preemptedBelow: map[int]int32{b1: 1}})},
		"it helps while it stops": {scene: nearDB(on(c1, app("db")).as(Terminating), scene{})},
		"a replica that stays holds the others": {
			scene: scene{pods: []*Pod{web}, residents: []Resident{on(b1, web)}, tainted: []int{b1}},
			want:  stuck,
		},
		"one that may go does not": {
			scene: scene{pods: []*Pod{web}, residents: []Resident{on(b1, web).as(Leaving)}, tainted: []int{b1}},
		},
		"nor does the old pod": {
			scene: scene{pods: []*Pod{web}, residents: []Resident{on(b1, web)}, replaces: []int{0}, tainted: []int{b1}},
		},
		"the old pod is a partner while it stops": {scene: scene{
			pods:      []*Pod{web},
			residents: []Resident{on(a1, web).as(Moving), on(b1, web)},
			replaces:  []int{0},
			tainted:   []int{a1, b1},
		}},
	})
}

func TestAntiAffinityRightNow(t *testing.T) {
	shy := func(terms ...corev1.PodAffinityTerm) *Pod { return app("db", awayFrom(terms...)) }
	everyPod := corev1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{}, TopologyKey: host}

	runObstacles(t, map[string]obstaclesCase{
		"its own terms": {
			scene: scene{pods: []*Pod{shy(termFor("web", zone), termFor("db", host))}, residents: []Resident{
				on(a1, app("web")),
				on(zoneless, app("web")),
				on(Nowhere, app("web")),
				on(b1, app("db")).as(Terminating),
			}},
			want: []Refused{{Obstacle: meetsInZone, Nodes: []int{a1, a2}}, {Obstacle: meetsOnNode, Nodes: []int{b1}}},
		},
		"those of others": {
			scene: scene{pods: one("web"), residents: []Resident{
				on(a1, shy(termFor("web", zone))), on(b1, shy(termFor("api", zone))), on(c1, shy(everyPod)),
			}},
			want: refuses(keptOut, a1, a2, c1),
		},
		"the old pod repels no more, though its replica does": {
			scene: scene{pods: one("web"), replaces: []int{0, 1}, residents: []Resident{
				on(a1, shy(termFor("web", host))), on(b1, shy(termFor("web", host))), on(b1, shy(termFor("web", host))),
			}},
			want: refuses(keptOut, b1),
		},
		"an old pod that it does not select leaves the others": {
			scene: scene{pods: []*Pod{shy(termFor("web", host))}, replaces: []int{0}, residents: []Resident{
				on(a1, app("db")), on(a1, app("web")),
			}},
			want: refuses(meetsOnNode, a1),
		},
	})
}

func TestReplicasKeepApart(t *testing.T) {
	onePer := func(domain string) Obstacle {
		return Obstacle{Cause: AntiAffinity, Reason: "its anti-affinity allows one pod for each " + domain}
	}
	apart := func(count int, key string) []*Pod { return replicas(count, "web", awayFrom(termFor("web", key))) }
	leader := corev1.PodAffinityTerm{LabelSelector: selecting("role", "leader"), TopologyKey: zone}
	inRack := Node{Labels: map[string]string{"rack": "1"}}

	runShortfall(t, map[string]shortfallCase{
		"as many as there are nodes": {scene: scene{pods: apart(5, host)}},
		"one more":                   {scene: scene{pods: apart(6, host)}, want: short(1, onePer("node"))},
		"by zone": {
			scene: scene{pods: apart(4, zone), tainted: []int{zoneless}},
			want:  short(1, onePer("zone")),
		},
		"by some other label": {
			scene: scene{pods: apart(2, "rack"), nodes: []Node{inRack, inRack}},
			want:  short(1, onePer("domain of rack")),
		},
		"a node without the label takes many": {scene: scene{pods: apart(13, zone)}},
		"as many as it has room for":          {scene: scene{pods: apart(14, zone)}, want: short(1, onePer("zone"))},
		"a replica that stays": {
			scene: scene{pods: apart(5, host), residents: []Resident{on(a1, app("web"))}},
			want:  short(1, onePer("node")),
		},
		"apart from others only": {scene: scene{pods: replicas(6, "web", awayFrom(termFor("db", host)))}},
		"a term that selects only one of them": {scene: scene{
			pods:      []*Pod{app("web", labelled("role", "leader")), app("web")},
			residents: []Resident{on(a1, app("db", awayFrom(leader)))},
			tainted:   allBut(a1),
		}},
	})
}
