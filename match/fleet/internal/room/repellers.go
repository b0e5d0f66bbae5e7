package room

// Anti-affinity counts both ways: a resident's term keeps away the pods that it
// selects, whatever their own terms say.

// repeller is one term of anti-affinity, with all the residents that have it.
type repeller struct {
	podGroup
	topologyKey string
	holders     censusTaker
}

type repellerID struct {
	groupID
	topologyKey string
}

// repellerIndex finds the terms that may select a pod, without trying every one.
type repellerIndex struct {
	byID map[repellerID]*repeller
	// A term is listed under the label that it requires, or under no label, and under
	// its own namespace, or under none if it names others.
	byLabel map[repellerLabel][]*repeller
}

type repellerLabel struct{ namespace, key, value string }

func (s *Snapshot) repellerIndex() *repellerIndex {
	if s.repellers != nil {
		return s.repellers
	}

	s.repellers = &repellerIndex{byID: map[repellerID]*repeller{}, byLabel: map[repellerLabel][]*repeller{}}
	for _, r := range s.residents {
		for _, t := range r.antiAffinity {
			s.repellers.find(t, r.Pod).holders.add(standingOf(r, yes), 1)
		}
	}

	return s.repellers
}

// find returns the repeller for a term of a pod, and adds it if it is new.
func (x *repellerIndex) find(t affinityTerm, pod *Pod) *repeller {
	group := t.groupFor(pod)
	id := repellerID{groupID: group.id(), topologyKey: t.topologyKey}
	if known := x.byID[id]; known != nil {
		return known
	}

	r := &repeller{podGroup: group, topologyKey: t.topologyKey}
	x.byID[id] = r

	key, values := group.requiredLabel()
	if values == nil {
		values = []string{""}
	}
	for _, value := range values {
		label := repellerLabel{namespace: group.ownNamespace, key: key, value: value}
		x.byLabel[label] = append(x.byLabel[label], r)
	}

	return r
}

func (x *repellerIndex) candidates(pod *Pod) []*repeller {
	var found []*repeller
	for _, namespace := range []string{pod.Namespace, ""} {
		found = append(found, x.byLabel[repellerLabel{namespace: namespace}]...)
		for key, value := range pod.Labels {
			found = append(found, x.byLabel[repellerLabel{namespace: namespace, key: key, value: value}]...)
		}
	}

	return found
}

// repelledFrom returns the domains that the residents' anti-affinity closes to all of the pods.
func (f *filter) repelledFrom() []domainSet {
	index := f.repellerIndex()

	gone := map[*repeller][]standing{}
	for _, i := range f.question.Replaces {
		r := f.residents[i]
		for _, t := range r.antiAffinity {
			theirs := index.find(t, r.Pod)
			gone[theirs] = append(gone[theirs], standingOf(r, yes))
		}
	}

	var all []domainSet
	for _, r := range index.candidates(f.pod) {
		selectsAll := yes
		for _, pod := range f.question.Pods {
			selectsAll = min(selectsAll, f.isIn(r.podGroup, pod))
		}

		switch selectsAll {
		case yes:
			all = append(all, f.domainsOf(r.holders.census.without(gone[r]), r.topologyKey))
		case maybe:
			f.unjudged = append(f.unjudged, PodAntiAffinity+unknownNamespace)
		}
	}

	return all
}
