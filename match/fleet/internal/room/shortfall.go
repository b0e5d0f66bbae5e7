package room

import (
	"cmp"
	"slices"
)

// Shortfall is how many pods are sure to find no node.
type Shortfall struct {
	Pods int
	// Obstacles say why. The first is the one that lasts longest, as a volume's zone
	// outlasts a lack of CPU.
	Obstacles []Obstacle
	// NotJudged names what the snapshot says too little about.
	NotJudged []string
}

// Shortfall returns how many of the pods find no eligible node, at the least. The
// pods compete with each other, but with no other workload.
func (s *Snapshot) Shortfall(q Question) Shortfall {
	f := s.newFilter(q, false)
	t := f.newTally()

	// A node counts under its most lasting obstacle.
	checks := []func(node int) refusal{
		f.checkVolumes,
		f.checkNeighbours,
		func(node int) refusal { return f.checkSpread(node, nil) },
		f.checkPorts,
		f.checkResources,
	}

	var refusals []refusal
	for node := range q.Allowed(true, true).All() {
		r := firstRefusal(checks, node)
		if r.check != passes {
			refusals = addRefusal(refusals, r)
			continue
		}

		f.noteUnknownSize(node)
		pods, last := f.capacity(node)
		if pods < f.count {
			t.filled = addRefusal(t.filled, last)
		}

		t.add(node, pods)
		if t.isEnough() {
			return Shortfall{NotJudged: f.notJudged()}
		}
	}

	placed, binding := t.most()
	if placed >= f.count {
		placed, binding = t.mostWithTheLast()
	}
	if placed >= f.count {
		return Shortfall{NotJudged: f.notJudged()}
	}

	var obstacles []Obstacle
	if binding != nil {
		obstacles = append(obstacles, binding.obstacle)
	} else {
		for _, r := range t.filled {
			refusals = addRefusal(refusals, r)
		}
	}
	for _, r := range refusals {
		r.lacks = cmp.Or(r.allLack, r.lacks)
		obstacles = append(obstacles, f.describe(r))
	}
	slices.SortStableFunc(obstacles, CompareObstacles)
	obstacles = slices.CompactFunc(obstacles, func(a, b Obstacle) bool { return a.Cause == b.Cause })

	return Shortfall{Pods: f.count - placed, Obstacles: obstacles, NotJudged: f.notJudged()}
}

// CompareObstacles puts the more lasting of two obstacles first.
func CompareObstacles(a, b Obstacle) int {
	order := []Cause{Volumes, Affinity, AntiAffinity, Spread, Ports, Resources}

	return slices.Index(order, a.Cause) - slices.Index(order, b.Cause)
}

// addRefusal keeps one refusal for each check. For resources that names the ones which
// every node lacks or, if there are none, those which any does.
func addRefusal(all []refusal, r refusal) []refusal {
	i := slices.IndexFunc(all, func(other refusal) bool { return other.check == r.check })
	if i < 0 {
		r.allLack = r.lacks
		return append(all, r)
	}

	all[i].lacks |= r.lacks
	all[i].allLack &= r.lacks

	return all
}

// capacity returns how many of the pods fit a node that takes one, and what would refuse the next.
func (f *filter) capacity(node int) (pods int, next refusal) {
	if len(f.pod.ports) > 0 {
		return 1, refusal{check: portTaken, port: f.pod.ports[0]}
	}

	pods = f.count
	for i := range f.requests {
		if fitting := f.fitting(&f.requests[i], node); fitting < pods {
			pods = fitting
			next = refusal{check: tooSmall, lacks: 1 << min(i, 63)}
		}
	}

	return pods, next
}

// tally adds up the room that the nodes have, in all and in each domain that a rule limits.
type tally struct {
	*filter
	total int
	// filled says why the nodes that take some of the pods do not take them all.
	filled []refusal

	apart       []limit
	apartRoom   []domainRoom
	spreadRooms []domainRoom
}

// domainRoom is the room in each domain of a topology.
type domainRoom struct {
	inDomain []int
	// outside is the room on nodes without the label, which no limit applies to.
	outside int
	// usable is the room if each domain takes one pod at most.
	usable int
}

func (f *filter) newTally() *tally {
	t := &tally{filter: f, apart: f.keepApart()}
	for _, l := range t.apart {
		t.apartRoom = append(t.apartRoom, domainRoom{inDomain: make([]int, l.domains)})
	}
	for _, s := range f.spreading {
		t.spreadRooms = append(t.spreadRooms, domainRoom{inDomain: make([]int, s.counted.domains)})
	}

	return t
}

func (t *tally) add(node, pods int) {
	t.total += pods
	for i, l := range t.apart {
		t.apartRoom[i].add(l.domainOf[node], pods)
	}
	for i, s := range t.spreading {
		t.spreadRooms[i].add(s.counted.domainOf[node], pods)
	}
}

func (r *domainRoom) add(domain int32, pods int) {
	if domain == noDomain {
		r.outside += pods
		r.usable += pods

		return
	}

	if r.inDomain[domain] == 0 {
		r.usable++
	}
	r.inDomain[domain] += pods
}

// isEnough reports whether the nodes so far take all of the pods, which spares trying
// the rest. A spread depends on every domain, so it cannot be told early.
func (t *tally) isEnough() bool {
	if t.total < t.count || len(t.spreading) > 0 {
		return false
	}

	return !slices.ContainsFunc(t.apartRoom, func(r domainRoom) bool { return r.usable < t.count })
}

// most returns how many pods the nodes take at most, and the limit that decides it,
// which is nil if the nodes' own room does.
func (t *tally) most() (pods int, binding *limit) {
	limits := slices.Clone(t.apart)
	for i, s := range t.spreading {
		limits = append(limits, s.limit(t.spreadRooms[i].inDomain, t.count))
	}

	pods = t.total
	for i, r := range slices.Concat(t.apartRoom, t.spreadRooms) {
		within := r.outside
		for domain, room := range r.inDomain {
			within += min(room, limits[i].allowed[domain])
		}

		if within < pods {
			pods = within
			binding = &limits[i]
		}
	}

	return pods, binding
}

// mostWithTheLast is most for the pod that is made last. No old pod lingers by then to
// fill the emptiest domain, so a spread may leave it no node, though the others got one.
func (t *tally) mostWithTheLast() (pods int, binding *limit) {
	for _, s := range t.spreading {
		s.lingering = nil
	}

	if pods, binding := t.most(); pods == 0 {
		return t.count - 1, binding
	}

	return t.count, nil
}
