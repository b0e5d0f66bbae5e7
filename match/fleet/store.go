package fleet

import (
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// stored is what a cluster keeps of one object. It is never changed, so a question may go
// on reading it while the cluster replaces it.
type stored interface {
	addTo(*contents)
}

// objectID names an object.
type objectID struct{ kind, namespace, name string }

// idOf has the group too, since other projects have kinds that are named like the built-in ones.
func idOf(id manifest.ID) objectID {
	kind := id.Kind
	if group := manifest.Group(id.APIVersion); strings.Contains(group, ".") {
		kind += "." + group
	}

	return objectID{kind: kind, namespace: id.Namespace, name: id.Name}
}

// entry is an object in a store.
type entry struct {
	id     objectID
	object stored // nil once it is deleted
	// isTwin is set if it stands beside the others of its name, and does not replace them.
	// The manifests for several places may each have a Deployment of one name.
	isTwin bool
}

// store is a cluster's objects, in the order in which they were given.
type store struct {
	entries []entry
	// places has the first entry of each name, and twins the later ones.
	places map[objectID]int
	twins  map[objectID][]int
	// gaps is how many of the entries are deleted.
	gaps int

	nodes, workloads int
	// poolHolders has the object that each pool comes from, by the pool's name.
	poolHolders map[string]objectID
}

// find returns the object of a name. It reports whether there is an entry, which may have no object.
func (s *store) find(id objectID) (object stored, hasEntry bool) {
	place, hasEntry := s.places[id]
	if !hasEntry {
		return nil, false
	}

	return s.entries[place].object, true
}

// put adds an entry, or replaces the one of its name where that stands.
func (s *store) put(e entry) {
	if s.places == nil {
		s.places = map[objectID]int{}
		s.twins = map[objectID][]int{}
		s.poolHolders = map[string]objectID{}
	}

	place, isKnown := s.places[e.id]
	switch {
	case !isKnown:
		s.places[e.id] = len(s.entries)
		s.entries = append(s.entries, e)
	case e.isTwin || e.id.name == "":
		s.twins[e.id] = append(s.twins[e.id], len(s.entries))
		s.entries = append(s.entries, e)
	default:
		s.dropTwins(e.id)
		s.count(s.entries[place], -1)
		s.entries[place] = e
	}

	s.count(e, 1)
}

// remove deletes the objects of a name, if there are any.
func (s *store) remove(id objectID) {
	place, isKnown := s.places[id]
	if !isKnown {
		return
	}

	s.dropTwins(id)
	s.drop(place)
	delete(s.places, id)

	// Closing the gaps only once they are half of all keeps a deletion cheap on average.
	if s.gaps > len(s.entries)/2 {
		var compact store
		compact.take(*s)
		*s = compact
	}
}

func (s *store) dropTwins(id objectID) {
	for _, place := range s.twins[id] {
		s.drop(place)
	}
	delete(s.twins, id)
}

func (s *store) drop(place int) {
	s.count(s.entries[place], -1)
	s.entries[place] = entry{}
	s.gaps++
}

// take puts the entries of another store into s. One without an object deletes those of its name.
func (s *store) take(more store) {
	for _, e := range more.entries {
		switch {
		case e.object != nil:
			s.put(e)
		case e.id != objectID{}:
			s.remove(e.id)
		}
	}
}

// count keeps the totals up to date, as an entry comes (1) or goes (-1).
func (s *store) count(e entry, sign int) {
	switch object := e.object.(type) {
	case *node:
		s.nodes += sign

	case storedWorkload:
		if object[0].isPicked {
			s.workloads += sign * len(object)
		}

	case storedPools:
		s.nodes += sign * len(object)
		for _, p := range object {
			if sign > 0 {
				s.poolHolders[p.Name] = e.id
			} else if s.poolHolders[p.Name] == e.id {
				delete(s.poolHolders, p.Name)
			}
		}
	}
}
