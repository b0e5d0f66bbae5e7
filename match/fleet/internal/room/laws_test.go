package room

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// model is a pod in plain terms. The rules below go by it, and share no code with the package.
type model struct {
	app      string
	cpu      int // a node has 4
	priority int32
	hasPort  bool
	// A rule with no app is not there.
	near, awayFrom, spread rule

	node     int
	presence Presence
}

type rule struct{ app, key string }

func (m model) pod() *Pod {
	traits := []trait{cpu(string(rune('0' + m.cpu))), priority(m.priority)}
	if m.hasPort {
		traits = append(traits, opens(http))
	}
	if m.near.app != "" {
		traits = append(traits, near(termFor(m.near.app, m.near.key)))
	}
	if m.awayFrom.app != "" {
		traits = append(traits, awayFrom(termFor(m.awayFrom.app, m.awayFrom.key)))
	}
	if m.spread.app != "" {
		traits = append(traits, spreads(m.spread.app, m.spread.key, constraint{}))
	}

	return app(m.app, traits...)
}

func randomModel(r *rand.Rand, name string) model {
	randomRule := func(oneIn int) rule {
		if r.IntN(oneIn) != 0 {
			return rule{}
		}

		return rule{app: []string{"web", "web", "db"}[r.IntN(3)], key: []string{host, zone}[r.IntN(2)]}
	}

	return model{
		app: name, cpu: r.IntN(4), priority: r.Int32N(4) / 3, hasPort: r.IntN(5) == 0,
		near: randomRule(4), awayFrom: randomRule(4), spread: randomRule(2),
		node: r.IntN(zoneless + 1),
	}
}

// domainOf returns -1 for a node without the label.
func domainOf(node int, key string) int {
	if key == host {
		return node
	}

	return []int{a1: 0, a2: 0, b1: 1, c1: 2, zoneless: -1}[node]
}

func (r rule) joins(other model, node int) bool {
	return other.app == r.app && domainOf(node, r.key) >= 0 && domainOf(node, r.key) == domainOf(other.node, r.key)
}

// refusalOf is the scheduler's filters, in their order. It returns "" if the pod may go to the node.
func refusalOf(m model, others []model) Cause {
	some := func(holds func(model) bool) bool { return slices.ContainsFunc(others, holds) }

	used := m.cpu
	for _, other := range others {
		if other.node == m.node {
			used += other.cpu
		}
	}

	isFirst := m.near.app == m.app && domainOf(m.node, m.near.key) >= 0 &&
		!some(func(o model) bool { return m.near.joins(o, o.node) })

	switch {
	case m.hasPort && some(func(o model) bool { return o.hasPort && o.node == m.node }):
		return Ports
	case m.cpu > 0 && used > 4:
		return Resources
	case m.spread.app != "" && isSkewed(m, others):
		return Spread
	case m.near.app != "" && !isFirst && !some(func(o model) bool { return m.near.joins(o, m.node) }):
		return Affinity
	case some(func(o model) bool { return m.awayFrom.joins(o, m.node) || o.awayFrom.joins(m, o.node) }):
		return AntiAffinity
	}

	return ""
}

func isSkewed(m model, others []model) bool {
	countAround := func(node int) (pods int) {
		for _, other := range others {
			if other.presence != Terminating && m.spread.joins(other, node) {
				pods++
			}
		}

		return pods
	}

	emptiest := math.MaxInt
	for node := range zoneless + 1 {
		if domainOf(node, m.spread.key) >= 0 {
			emptiest = min(emptiest, countAround(node))
		}
	}

	pods := countAround(m.node)
	if m.spread.app == m.app {
		pods++
	}

	return domainOf(m.node, m.spread.key) < 0 || pods-emptiest > 1
}

func residentsFor(models []model) (residents []Resident) {
	for _, m := range models {
		residents = append(residents, on(m.node, m.pod()).as(m.presence))
	}

	return residents
}

func TestObstaclesAreTheSchedulersFilters(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 8))
	seen := map[Cause]int{}

	for range 1000 {
		asked := randomModel(r, "web")
		var others []model
		for range 1 + r.IntN(6) {
			other := randomModel(r, []string{"web", "db"}[r.IntN(2)])
			other.presence = []Presence{Staying, Staying, Terminating}[r.IntN(3)]
			others = append(others, other)
		}

		s := scene{pods: []*Pod{asked.pod()}, residents: residentsFor(others), preempts: true}
		refused, _ := s.snapshot().Obstacles(s.question())

		var got, want [zoneless + 1]Cause
		for _, group := range refused {
			for _, node := range group.Nodes {
				got[node] = group.Cause
			}
		}
		for asked.node = range len(want) {
			want[asked.node] = refusalOf(asked, others)
			seen[want[asked.node]]++
		}
		require.Equal(t, want, got, "%+v among %+v", asked, others)
	}

	require.Len(t, seen, 6, "each cause must occur, and none")
}

// search tries every order in which pods may leave, move and be scheduled.
type search struct {
	scene
	asked model
	// The first of the others are the old pods, one for each that is asked about.
	others []model
	best   map[position]int
}

// position is what has become of each pod so far.
type position struct {
	others [6]whereabouts
	placed [3]int8
}

type whereabouts struct {
	node     int8
	presence Presence
}

// mostPlaced returns how many more of the pods can be given a node.
func (s *search) mostPlaced(p position) int {
	if known, ok := s.best[p]; ok {
		return known
	}

	unplaced := 0
	most := 0
	present := s.present(p)
	for i := range s.pods {
		if p.placed[i] != Nowhere {
			continue
		}
		unplaced++

		// A pod is made once its old one has been deleted.
		for node := 0; node <= zoneless && p.others[i].presence != Moving; node++ {
			s.asked.node = node
			if !slices.Contains(s.tainted, node) && refusalOf(s.asked, present) == "" {
				next := p
				next.placed[i] = int8(node)
				most = max(most, 1+s.mostPlaced(next))
			}
		}
	}

	for i := 0; i < len(s.others) && most < unplaced; i++ {
		for _, step := range s.steps(i, p.others[i]) {
			next := p
			next.others[i] = step
			most = max(most, s.mostPlaced(next))
		}
	}
	s.best[p] = most

	return most
}

func (s *search) present(p position) (all []model) {
	for i, m := range s.others {
		if m.node, m.presence = int(p.others[i].node), p.others[i].presence; m.node != Nowhere {
			all = append(all, m)
		}
	}
	for _, node := range p.placed[:len(s.pods)] {
		if s.asked.node = int(node); node != Nowhere {
			all = append(all, s.asked)
		}
	}

	return all
}

// steps returns what may become of one of the other pods next.
func (s *search) steps(i int, now whereabouts) []whereabouts {
	isVictim := s.preempts && s.others[i].priority < s.asked.priority

	switch {
	case now.presence == Moving && i >= len(s.pods) && now.node != Nowhere:
		return []whereabouts{{node: Nowhere, presence: Moving}}
	case now.presence == Moving && i >= len(s.pods):
		return []whereabouts{{node: a1}, {node: a2}, {node: b1}, {node: c1}, {node: zoneless}}
	case now.node == Nowhere || now.presence == Staying && !isVictim:
		return nil
	case now.presence == Terminating:
		return []whereabouts{{node: Nowhere, presence: Terminating}}
	}

	return []whereabouts{{node: now.node, presence: Terminating}}
}

func randomSearch(r *rand.Rand) (*search, position) {
	s := &search{asked: randomModel(r, "web"), best: map[position]int{}}
	s.tainted = r.Perm(zoneless + 1)[:2+r.IntN(3)]
	s.preempts = r.IntN(2) == 0

	for i := range 1 + r.IntN(3) {
		old := s.asked
		old.node = s.tainted[r.IntN(len(s.tainted))]
		old.presence = Moving

		s.others = append(s.others, old)
		s.pods = append(s.pods, s.asked.pod())
		s.replaces = append(s.replaces, i)
	}

	for i := range 1 + r.IntN(3) {
		other := randomModel(r, []string{"web", "db"}[r.IntN(2)])
		if i == 0 {
			other.presence = Presence(r.IntN(int(Moving) + 1))
		}
		s.others = append(s.others, other)
	}
	s.residents = residentsFor(s.others)

	start := position{placed: [3]int8{Nowhere, Nowhere, Nowhere}}
	for i, other := range s.others {
		start.others[i] = whereabouts{node: int8(other.node), presence: other.presence}
	}

	return s, start
}

func TestAShortfallIsALowerBound(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 1))

	var foreseen, certain int
	for range 600 {
		s, start := randomSearch(r)
		got := s.snapshot().Shortfall(s.question())
		least := len(s.pods) - s.mostPlaced(start)

		require.LessOrEqual(t, got.Pods, least, "%+v among %+v, without the nodes %v", s.asked, s.others, s.tainted)
		require.Equal(t, got.Pods > 0, len(got.Obstacles) > 0)
		foreseen += got.Pods
		certain += least
	}

	require.Greater(t, foreseen, certain*2/3, "zero is a lower bound too, but of no use")
}

// allFit tries every way to put pods of some sizes on their nodes.
func allFit(pods []Claim, free []int64) bool {
	if len(pods) == 0 {
		return true
	}

	size := pods[0].Needs.amountOf("cpu")
	for node := range pods[0].Nodes.All() {
		rest := slices.Clone(free)
		rest[node] -= size
		if rest[node] >= 0 && allFit(pods[1:], rest) {
			return true
		}
	}

	return false
}

func TestAShortageIsReal(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 2))
	sizes := []string{"1", "2", "3"}

	found := 0
	for range 500 {
		var s scene
		free := slices.Repeat([]int64{4000}, zoneless+1)
		for range r.IntN(6) {
			resident := on(r.IntN(3), app("db", cpu(sizes[r.IntN(3)]))).as([]Presence{Staying, Moving}[r.IntN(2)])
			s.residents = append(s.residents, resident)
			if resident.Presence == Staying {
				free[resident.Node] -= resident.amountOf("cpu")
			}
		}

		var claims []Claim
		for range 2 + r.IntN(3) {
			claims = append(claims, claim(1+r.IntN(2), cpu(sizes[r.IntN(3)]), r.Perm(3)[:1+r.IntN(3)]...))
		}

		for _, shortage := range s.snapshot().Shortages(claims) {
			var pods []Claim
			for _, i := range shortage.Claims {
				pods = append(pods, slices.Repeat(claims[i:i+1], claims[i].Pods)...)
			}
			require.False(t, allFit(pods, free), "%+v", shortage)
			found++
		}
	}

	require.Greater(t, found, 100)
}
