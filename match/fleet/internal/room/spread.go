package room

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// spreadConstraint is a topology spread constraint that blocks.
type spreadConstraint struct {
	podSelector
	topologyKey string
	maxSkew     int
	minDomains  int
	// By default a node counts if the pod selects it, whatever its taints. So a zone
	// that is tainted stays an empty domain, and caps the others.
	honorsAffinity, honorsTaints bool
}

func hardConstraints(all []corev1.TopologySpreadConstraint) ([]spreadConstraint, error) {
	var hard []spreadConstraint
	for _, c := range all {
		if c.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}

		selector, err := compileSelector(
			corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, MatchLabelKeys: c.MatchLabelKeys},
		)
		if err != nil {
			return nil, err
		}

		hard = append(hard, spreadConstraint{
			podSelector:    selector,
			topologyKey:    c.TopologyKey,
			maxSkew:        int(c.MaxSkew),
			minDomains:     int(*cmp.Or(c.MinDomains, new(int32))),
			honorsAffinity: c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor,
			honorsTaints:   c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor,
		})
	}

	return hard, nil
}

// spread is one constraint, with the pods that it counts in each domain.
//
// A pod may enter a domain if that then has at most maxSkew more pods than the
// emptiest one. So the pod's best case has the fewest pods in the domain that it
// enters, and the most in every other.
type spread struct {
	spreadConstraint
	// counted are the domains that take part.
	counted      domainSet
	fewest, most []int
	// lingering are the old pods that may still be in each domain while the first new ones are scheduled.
	lingering map[int]int
	// roaming is how many pods may yet come to any domain.
	roaming int
	// countsItself is set if each of the pods adds to the count of its domain.
	countsItself bool
}

func (f *filter) spreads() []*spread {
	var all []*spread
	for _, c := range f.pod.spread {
		all = append(all, f.countSpread(c))
	}

	return all
}

func (f *filter) countSpread(c spreadConstraint) *spread {
	s := &spread{spreadConstraint: c, counted: f.newDomainSet(c.topologyKey)}
	s.fewest = make([]int, s.counted.domains)
	s.most = make([]int, s.counted.domains)

	nodes := f.nodesForSpread(c)
	for node := range nodes.All() {
		s.counted.addDomainOf(node)
	}

	// To the scheduler, a constraint with an empty selector counts no pod.
	group := c.groupFor(f.pod)
	if group.labels.Empty() {
		return s
	}
	s.countsItself = f.takesInAll(c.podSelector)

	for _, h := range f.othersIn(group) {
		if f.mayBeAnywhere(h.standing) {
			s.roaming += h.pods
		}
		if h.node == Nowhere || !nodes.Has(h.node) || h.presence == Terminating {
			continue
		}

		domain := s.counted.domainOf[h.node]
		s.most[domain] += h.pods
		if f.counts(h.standing) {
			s.fewest[domain] += h.pods
		}
	}

	// When the first pod is made again, all the others may still be where they were.
	s.lingering = map[int]int{}
	for _, own := range f.replacedIn(group) {
		if own.node != Nowhere && nodes.Has(own.node) {
			domain := int(s.counted.domainOf[own.node])
			s.lingering[domain] = min(s.lingering[domain]+1, f.count-1)
		}
	}

	return s
}

// nodesForSpread returns the nodes that a constraint counts. One that lacks the label
// of any of the pod's constraints is left out of them all.
func (f *filter) nodesForSpread(c spreadConstraint) NodeSet {
	var topologies []*topology
	for _, other := range f.pod.spread {
		topologies = append(topologies, f.topology(other.topologyKey))
	}

	nodes := NewNodeSet(len(f.nodes))
	for node := range f.question.Allowed(c.honorsAffinity, c.honorsTaints).All() {
		if !slices.ContainsFunc(topologies, func(t *topology) bool { return t.domainOf[node] == noDomain }) {
			nodes.Add(node)
		}
	}

	return nodes
}

// limit returns how many of the pods each domain can take. gains is how many each
// has room for, were it not for the spread, and may be nil.
func (s *spread) limit(gains []int, pods int) limit {
	emptiest := s.emptiest(gains, pods)

	allowed := make([]int, s.counted.domains)
	for domain := range allowed {
		spare := s.maxSkew + emptiest - s.fewest[domain]
		switch {
		case s.countsItself:
			allowed[domain] = max(spare, 0)
		case spare >= 0:
			allowed[domain] = pods
		}
	}

	return limit{
		topology: s.counted.topology,
		obstacle: Obstacle{
			Cause:  Spread,
			Reason: "its topology spread allows no more pods " + inTheSame(s.topologyKey),
		},
		allowed: allowed,
	}
}

// emptiest returns the most pods that the emptiest domain can have when the last of the pods is scheduled.
func (s *spread) emptiest(gains []int, pods int) int {
	least := math.MaxInt32
	domains := 0
	for domain, isCounted := range s.counted.has {
		if !isCounted {
			continue
		}

		most := s.most[domain] + s.lingering[domain] + s.roaming
		if gains != nil {
			most += min(gains[domain], pods-1)
		}
		least = min(least, most)
		domains++
	}

	if domains < s.minDomains {
		return 0
	}

	return least
}

// inTheSame returns a phrase such as "in the same zone".
func inTheSame(key string) string {
	if key == corev1.LabelHostname {
		return "on the same node"
	}

	return "in the same " + domainNoun(key)
}

// domainNoun is what a message calls a domain of a topology.
func domainNoun(key string) string {
	switch key {
	case corev1.LabelHostname:
		return "node"
	case corev1.LabelTopologyZone:
		return "zone"
	}

	return "domain of " + key
}
