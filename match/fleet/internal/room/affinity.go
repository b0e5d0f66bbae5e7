package room

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// affinityTerm is a required term of a pod affinity or of a pod anti-affinity.
type affinityTerm struct {
	podSelector
	topologyKey string
}

func compileTerms(terms []corev1.PodAffinityTerm) ([]affinityTerm, error) {
	var compiled []affinityTerm
	for _, t := range terms {
		selector, err := compileSelector(t)
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, affinityTerm{podSelector: selector, topologyKey: t.TopologyKey})
	}

	return compiled, nil
}

// attraction is where one term of a pod affinity lets the pod go.
type attraction struct {
	domainSet
	// anywhere is set if any domain will do. The node must still have the label.
	anywhere bool
}

func (a attraction) allows(node int) bool {
	if a.anywhere {
		return a.domainOf[node] != noDomain
	}

	return a.hasDomainOf(node)
}

// attractions returns one for each term. The scheduler takes a pod for a partner
// only if it matches all of the terms, and not just the one.
func (f *filter) attractions() []attraction {
	if len(f.pod.affinity) == 0 {
		return nil
	}

	var groups []podGroup
	for _, t := range f.pod.affinity {
		groups = append(groups, t.groupFor(f.pod))
	}
	partners := f.othersIn(groups...)

	// The first of some pods that attract each other may go anywhere.
	mayBeFirst := !slices.ContainsFunc(partners, func(h headcount) bool { return f.holdsInPlace(h.standing) })
	anywhere := mayBeFirst &&
		slices.ContainsFunc(f.question.Pods, func(pod *Pod) bool { return f.isInAll(groups, pod) != no })

	if slices.ContainsFunc(partners, func(h headcount) bool { return f.mayBeAnywhere(h.standing) }) {
		anywhere = true
	}

	// An old pod is a partner of the new ones for as long as it takes to stop.
	partners = slices.DeleteFunc(slices.Clone(f.censusOf(groups)), func(h headcount) bool { return h.node == Nowhere })
	if len(partners) == 0 && !anywhere && !f.knowsPodsOf(groups[0]) {
		f.unjudged = append(f.unjudged, PodAffinity)
		anywhere = true
	}

	var all []attraction
	for _, t := range f.pod.affinity {
		a := attraction{domainSet: f.newDomainSet(t.topologyKey), anywhere: anywhere}
		for _, h := range partners {
			a.addDomainOf(h.node)
		}
		all = append(all, a)
	}

	if slices.ContainsFunc(partners, func(h headcount) bool { return h.doubtful }) {
		f.unjudged = append(f.unjudged, PodAffinity+unknownNamespace)
	}

	return all
}

// holdsInPlace reports whether a partner is sure to stay, in a domain of one of the terms.
func (f *filter) holdsInPlace(s standing) bool {
	return f.counts(s) && slices.ContainsFunc(f.pod.affinity, func(t affinityTerm) bool {
		return f.topology(t.topologyKey).domainOf[s.node] != noDomain
	})
}

// knowsPodsOf reports whether it means anything that a group has no pod. It does not
// if its pods were probably left out of the input.
func (f *filter) knowsPodsOf(g podGroup) bool {
	// A pod that is running had a partner when it was scheduled.
	if slices.ContainsFunc(f.question.Replaces, f.isOnANode) {
		return false
	}

	namespaces := g.namedNamespaces()
	if namespaces == nil {
		namespaces = []string{anyNamespace}
	}

	return !slices.ContainsFunc(namespaces, func(namespace string) bool {
		return !slices.ContainsFunc(f.residentsOf(namespace), f.isOnANode)
	})
}

func (s *Snapshot) isOnANode(resident int) bool {
	return s.residents[resident].Node != Nowhere
}

// repulsions returns the domains that the pod's own anti-affinity rules out, for each term.
func (f *filter) repulsions() []domainSet {
	var all []domainSet
	for _, t := range f.pod.antiAffinity {
		all = append(all, f.domainsOf(f.othersIn(t.groupFor(f.pod)), t.topologyKey))
	}

	return all
}

// domainsOf returns the domains in which some of the counted pods are sure to be.
func (f *filter) domainsOf(pods census, topologyKey string) domainSet {
	domains := f.newDomainSet(topologyKey)
	for _, h := range pods {
		if f.counts(h.standing) {
			domains.addDomainOf(h.node)
		}
		if h.doubtful {
			f.unjudged = append(f.unjudged, PodAntiAffinity+unknownNamespace)
		}
	}

	return domains
}

const unknownNamespace = " (a Namespace that it selects by labels was not given)"

// keepApart returns a limit for each term by which the pods repel each other.
func (f *filter) keepApart() []limit {
	var limits []limit
	for _, t := range f.pod.antiAffinity {
		if !f.takesInAll(t.podSelector) {
			continue
		}

		topology := f.topology(t.topologyKey)
		limits = append(limits, limit{
			topology: topology,
			obstacle: Obstacle{
				Cause:  AntiAffinity,
				Reason: "its anti-affinity allows one pod for each " + domainNoun(t.topologyKey),
			},
			allowed: slices.Repeat([]int{1}, topology.domains),
		})
	}

	return limits
}

// takesInAll reports whether a selector of the pods selects all of them.
func (f *filter) takesInAll(selector podSelector) bool {
	group := selector.groupFor(f.pod)

	return !slices.ContainsFunc(f.question.Pods, func(pod *Pod) bool { return f.isIn(group, pod) != yes })
}
