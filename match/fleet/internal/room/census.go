package room

import "fmt"

// census counts some residents by where they are. Many workloads may ask about the
// same pods, so it holds no more than a few numbers for each node.
type census []headcount

// headcount is how many residents are alike in all that a rule goes by.
type headcount struct {
	standing
	pods int
}

type standing struct {
	node     int
	priority int32
	presence Presence
	// doubtful is set if it is not known whether the pods' namespace is meant.
	doubtful bool
}

func standingOf(r Resident, belongs answer) standing {
	return standing{node: r.Node, priority: r.Priority, presence: r.Presence, doubtful: belongs == maybe}
}

// counts reports whether such pods are sure to count against another.
func (v view) counts(s standing) bool {
	return s.node != Nowhere && !s.doubtful && v.isInTheWay(s.node, s.priority, s.presence)
}

// mayBeAnywhere reports whether such pods may still be given some other node, as one that is preempted is.
func (v view) mayBeAnywhere(s standing) bool {
	if s.presence == Expected {
		return !v.rightNow
	}

	return s.node == Nowhere || s.presence == Moving || v.MayBePreempted(s.node, s.priority)
}

// censusTaker builds a census.
type censusTaker struct {
	census census
	places map[standing]int
}

func (t *censusTaker) add(s standing, pods int) {
	if t.places == nil {
		t.places = map[standing]int{}
	}

	place, seen := t.places[s]
	if !seen {
		place = len(t.census)
		t.places[s] = place
		t.census = append(t.census, headcount{standing: s})
	}
	t.census[place].pods += pods
}

// without returns the census less some residents that it has counted.
func (c census) without(gone []standing) census {
	if len(gone) == 0 {
		return c
	}

	fewer := map[standing]int{}
	for _, s := range gone {
		fewer[s]++
	}

	rest := make(census, 0, len(c))
	for _, h := range c {
		h.pods -= fewer[h.standing]
		if h.pods > 0 {
			rest = append(rest, h)
		}
	}

	return rest
}

// podIndex finds the residents that a selector is about, without trying every one.
type podIndex struct {
	byNamespace map[string][]int
	// byLabel is filled for a namespace and a key when they are first asked for.
	byLabel  map[labelInNamespace]map[string][]int
	censuses map[string]census
}

type labelInNamespace struct{ namespace, key string }

// anyNamespace is the key of podIndex under which all residents are listed.
const anyNamespace = "*"

func (s *Snapshot) residentsOf(namespace string) []int {
	if s.pods.byNamespace == nil {
		s.pods = podIndex{
			byNamespace: map[string][]int{},
			byLabel:     map[labelInNamespace]map[string][]int{},
			censuses:    map[string]census{},
		}
		for i, r := range s.residents {
			s.pods.byNamespace[r.Namespace] = append(s.pods.byNamespace[r.Namespace], i)
			s.pods.byNamespace[anyNamespace] = append(s.pods.byNamespace[anyNamespace], i)
		}
	}

	return s.pods.byNamespace[namespace]
}

func (s *Snapshot) residentsByValue(namespace, key string) map[string][]int {
	id := labelInNamespace{namespace: namespace, key: key}
	if known := s.pods.byLabel[id]; known != nil {
		return known
	}

	byValue := map[string][]int{}
	for _, i := range s.residentsOf(namespace) {
		if value, has := s.residents[i].Labels[key]; has {
			byValue[value] = append(byValue[value], i)
		}
	}
	s.pods.byLabel[id] = byValue

	return byValue
}

// candidates returns residents among which are all of a group's.
func (s *Snapshot) candidates(g podGroup) []int {
	namespaces := g.namedNamespaces()
	if namespaces == nil {
		namespaces = []string{anyNamespace}
	}
	key, values := g.requiredLabel()

	var found []int
	for _, namespace := range namespaces {
		if values == nil {
			found = append(found, s.residentsOf(namespace)...)
		}
		for _, value := range values {
			found = append(found, s.residentsByValue(namespace, key)[value]...)
		}
	}

	return found
}

// censusOf counts the residents that are in all of some groups.
func (s *Snapshot) censusOf(groups []podGroup) census {
	var key string
	for _, g := range groups {
		key += fmt.Sprintf("%q", g.id())
	}
	if known, ok := s.pods.censuses[key]; ok {
		return known
	}

	var taker censusTaker
	for _, i := range s.candidates(groups[0]) {
		r := s.residents[i]
		if belongs := s.isInAll(groups, r.Pod); belongs != no {
			taker.add(standingOf(r, belongs), 1)
		}
	}
	s.pods.censuses[key] = taker.census

	return taker.census
}

// othersIn counts the residents that are in all of some groups, less those that are being replaced.
func (f *filter) othersIn(groups ...podGroup) census {
	return f.censusOf(groups).without(f.replacedIn(groups...))
}

func (f *filter) replacedIn(groups ...podGroup) []standing {
	var found []standing
	for _, i := range f.question.Replaces {
		r := f.residents[i]
		if belongs := f.isInAll(groups, r.Pod); belongs != no {
			found = append(found, standingOf(r, belongs))
		}
	}

	return found
}
