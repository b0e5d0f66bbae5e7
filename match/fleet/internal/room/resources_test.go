package room

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAmountsOf(t *testing.T) {
	got := AmountsOf(list("cpu", "1.5", "memory", "1Ki", "fraction", "1m", "negative", "-1", "huge", "1e30"))
	require.Equal(t, Amounts{"cpu": 1500, "memory": 1024, "fraction": 1, "negative": 0, "huge": plenty}, got)
}

func TestRequestString(t *testing.T) {
	for want, request := range map[string]Request{
		"1500m cpu":          {"cpu", 1500},
		"2Gi memory":         {"memory", 2 << 30},
		"2G memory":          {"memory", 2e9},
		"1024 example.com/a": {"example.com/a", 1024},
	} {
		require.Equal(t, want, request.String())
	}
}

func TestResourcesRightNow(t *testing.T) {
	const gpu = "example.com/gpu"
	sized := func(sizes ...Amounts) (nodes []Node) {
		for _, size := range sizes {
			nodes = append(nodes, Node{Allocatable: size})
		}

		return nodes
	}
	noCPU, noGPU := lacks("its 2 cpu", "cpu"), lacks("its 1 "+gpu, gpu)
	trainer := app("trainer", requests(gpu, "1"))

	runObstacles(t, map[string]obstaclesCase{
		"it just fits": {scene: scene{pods: one("web", cpu("2")), residents: []Resident{on(a1, app("db", cpu("2")))}}},
		"pods add up, whatever becomes of them": {
			scene: scene{pods: one("web", cpu("2")), preempts: true, residents: []Resident{
				on(a1, app("db", cpu("1"))), on(a1, app("db", cpu("1001m"))),
				on(b1, app("db", cpu("3"))).as(Terminating),
				on(c1, app("db", cpu("3"), priority(-1))),
				on(Nowhere, app("db", cpu("3"))),
			}},
			want: refuses(noCPU, a1, b1, c1),
		},
		"all that a node lacks is named": {
			scene: scene{
				pods:  one("web", requests("cpu", "2", "memory", "1Gi")),
				nodes: sized(Amounts{"cpu": 1, "memory": 1}, Amounts{"cpu": 1, "memory": 1 << 30}, Amounts{}),
			},
			want: []Refused{
				{Obstacle: lacks("its 2 cpu or its 1Gi memory", "cpu", "memory"), Nodes: []int{0, 2}},
				{Obstacle: noCPU, Nodes: []int{1}},
			},
		},
		"too many pods": {
			scene: scene{pods: one("web"), nodes: sized(Amounts{"pods": 1}), residents: []Resident{on(0, app("db"))}},
			want:  refuses(lacks("another pod", "pods"), 0),
		},
		"an overcommitted resource that it does not ask for": {
			scene: scene{pods: one("web"), residents: []Resident{on(a1, app("db", cpu("5")))}},
		},
		"sums do not overflow": {
			scene: scene{pods: one("web", cpu("2")), residents: []Resident{
				on(a1, app("db", cpu("1e30"))), on(a1, app("db", cpu("1e30"), priority(1))),
				on(a1, app("db", cpu("1e30"), priority(2))), on(a1, app("db", cpu("1e30"), priority(3))),
				on(a1, app("db", cpu("1e30"), priority(4))),
			}},
			want: refuses(noCPU, a1),
		},
		"a node that does not say": {
			scene:     scene{pods: one("web", cpu("2")), nodes: sized(nil, nil)},
			notJudged: []string{"requests (a node has no status.allocatable)"},
		},
		"that does not matter without requests": {scene: scene{pods: one("web"), nodes: sized(nil)}},
		"a resource that is not listed": {
			scene: scene{
				pods:      []*Pod{trainer},
				nodes:     sized(Amounts{gpu: 1}, Amounts{}),
				residents: []Resident{on(0, trainer)},
			},
			want: refuses(noGPU, 0, 1),
		},
		"one that something else hands out": {
			scene: scene{
				pods:      []*Pod{trainer},
				nodes:     sized(Amounts{}, Amounts{gpu: 1}, Amounts{}),
				residents: []Resident{on(0, trainer), on(1, trainer)},
			},
			want:      refuses(noGPU, 1),
			notJudged: []string{"requests for example.com/gpu (pods have it on nodes that do not list it)"},
		},
		"a node that does not say is no sign of that": {
			scene: scene{
				pods:      []*Pod{trainer},
				nodes:     sized(nil, Amounts{}),
				residents: []Resident{on(0, trainer)},
				tainted:   []int{0},
			},
			want: refuses(noGPU, 1),
		},
		"nor is a pod that does not ask for it": {
			scene: scene{pods: []*Pod{trainer}, nodes: sized(Amounts{}), residents: []Resident{on(0, app("db"))}},
			want:  refuses(noGPU, 0),
		},
		"CPU is never handed out so": {
			scene: scene{
				pods:      one("web", cpu("2")),
				nodes:     sized(Amounts{}),
				residents: []Resident{on(0, app("db", cpu("1")))},
			},
			want: refuses(noCPU, 0),
		},
	})
}

func TestWhoGivesWay(t *testing.T) {
	// Four pods of 1 CPU ask for the one node, where a pod that is sure to stay has 1 CPU.
	beside := func(r Resident, s scene) scene {
		s.pods = replicas(4, "web", cpu("1"))
		s.residents = []Resident{on(b1, app("cache", cpu("1"), priority(5))), r}
		s.tainted = allBut(b1)

		return s
	}
	db := func(value int32) Resident { return on(b1, app("db", cpu("2"), priority(value))) }
	stays, goes := short(3, lacks("its 1 cpu", "cpu")), short(1, lacks("its 1 cpu", "cpu"))

	runShortfall(t, map[string]shortfallCase{
		"a pod that stays":             {scene: beside(db(5), scene{}), want: stays},
		"one that is terminating":      {scene: beside(db(5).as(Terminating), scene{}), want: goes},
		"one that may leave":           {scene: beside(db(5).as(Leaving), scene{}), want: goes},
		"one that may move":            {scene: beside(db(5).as(Moving), scene{}), want: goes},
		"one that is replaced":         {scene: beside(db(5), scene{replaces: []int{1}}), want: goes},
		"its room comes back once":     {scene: beside(db(5).as(Moving), scene{replaces: []int{1}}), want: goes},
		"a lower priority":             {scene: beside(db(-1), scene{preempts: true}), want: goes},
		"the same priority":            {scene: beside(db(0), scene{preempts: true}), want: stays},
		"but not if it never preempts": {scene: beside(db(-1), scene{}), want: stays},
		"another's victim":             {scene: beside(db(4), scene{preemptedBelow: map[int]int32{b1: 5}}), want: goes},
		"only on the other's nodes": {
			scene: beside(db(4), scene{preemptedBelow: map[int]int32{c1: 5}}),
			want:  stays,
		},
	})
}

func TestHasPriorityBelow(t *testing.T) {
	snapshot := scene{residents: []Resident{on(a1, app("db", priority(7))), on(a1, app("web", priority(3)))}}.snapshot()
	require.True(t, snapshot.HasPriorityBelow(4))
	require.False(t, snapshot.HasPriorityBelow(3))
}
