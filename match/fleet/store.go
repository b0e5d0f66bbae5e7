package fleet

// stored is what a cluster keeps of one object.
type stored interface {
	addTo(*contents)
}

// objectID names an object. The zero value is for one that may be given many times,
// as the manifests for several places may each have a Deployment of one name.
type objectID struct{ kind, namespace, name string }

// entry is an object in a store.
type entry struct {
	id     objectID
	object stored
}

// store is a cluster's objects, in the order in which they were given.
type store struct {
	entries []entry
	places  map[objectID]int
	size    size
}

// size is what [Cluster.Size] returns.
type size struct{ nodes, workloads int }

func (s *store) find(id objectID) stored {
	if place, has := s.places[id]; has {
		return s.entries[place].object
	}

	return nil
}

// put adds an object, or replaces the one of its name where that stands.
func (s *store) put(e entry) {
	s.size.add(e.object, 1)

	if place, has := s.places[e.id]; has {
		s.size.add(s.entries[place].object, -1)
		s.entries[place] = e

		return
	}

	if e.id.name != "" {
		if s.places == nil {
			s.places = map[objectID]int{}
		}
		s.places[e.id] = len(s.entries)
	}
	s.entries = append(s.entries, e)
}

// take moves the objects of another store into s.
func (s *store) take(more store) {
	if len(s.entries) == 0 {
		*s = more
		return
	}

	for _, e := range more.entries {
		s.put(e)
	}
}

func (s *size) add(object stored, sign int) {
	switch object := object.(type) {
	case *node, storedPool:
		s.nodes += sign
	case storedWorkload:
		if object[0].isPicked {
			s.workloads += sign * len(object)
		}
	}
}
