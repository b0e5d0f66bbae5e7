package room

// Refused is some nodes that have the same obstacle.
type Refused struct {
	Obstacle
	Nodes []int
}

// Obstacles returns the eligible nodes that have no room for the first of the pods
// right now, in the order of their first nodes. As in the scheduler's message, a
// node counts under the first filter that refuses it. It also names what it could not judge.
func (s *Snapshot) Obstacles(q Question) (refused []Refused, notJudged []string) {
	f := s.newFilter(q, true)

	var limits []limit
	for _, spread := range f.spreading {
		limits = append(limits, spread.limit(nil, 1))
	}

	// The scheduler's order.
	checks := []func(node int) refusal{
		f.checkPorts,
		f.checkResources,
		f.checkVolumes,
		func(node int) refusal { return f.checkSpread(node, limits) },
		f.checkNeighbours,
	}

	places := map[refusal]int{}
	for node := range q.Allowed(true, true).All() {
		r := firstRefusal(checks, node)
		if r.check == passes {
			f.noteUnknownSize(node)
			continue
		}

		place, seen := places[r]
		if !seen {
			place = len(refused)
			places[r] = place
			refused = append(refused, Refused{Obstacle: f.describe(r)})
		}
		refused[place].Nodes = append(refused[place].Nodes, node)
	}

	return refused, f.notJudged()
}

func firstRefusal(checks []func(node int) refusal, node int) refusal {
	for _, check := range checks {
		if r := check(node); r.check != passes {
			return r
		}
	}

	return refusal{}
}
