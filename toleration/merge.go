package toleration

// Merge returns l followed by the entries of m that l lacks. If an entry of m differs from
// an entry of l only in its seconds, the seconds are updated in place.
//
// If one list has several entries that differ only in their seconds, the first of them
// counts, as it does for eviction.
func (l List) Merge(m List) List {
	merged := newMerger(l)
	merged.merge(m)

	return merged.list
}

// merger is a list that others are merged into, each at the cost of its own length.
type merger struct {
	list  List
	first map[Toleration]int // where each identity first occurs in the list
}

func newMerger(l List) merger {
	m := merger{list: l.Clone(), first: make(map[Toleration]int, len(l))}
	for i := len(l) - 1; i >= 0; i-- {
		m.first[From(l[i]).identity()] = i
	}

	return m
}

func (m *merger) merge(more List) {
	seen := make(map[Toleration]bool, len(more))

	for i, t := range more.All() {
		id := t.identity()
		if seen[id] {
			continue
		}
		seen[id] = true

		if at, found := m.find(id); found {
			m.list[at].TolerationSeconds = t.Core().TolerationSeconds
			continue
		}
		m.first[id] = len(m.list)
		m.list = append(m.list, *more[i].DeepCopy())
	}
}

// find returns the position of the first entry with an identity. It checks the
// entry itself, since a flag's user may have changed it in place.
func (m *merger) find(id Toleration) (at int, found bool) {
	at, found = m.first[id]

	return at, found && From(m.list[at]).identity() == id
}

// holds reports whether l is the very slice that m has made, and not just an equal one.
func (m *merger) holds(l List) bool {
	return len(l) > 0 && len(l) == len(m.list) && &l[0] == &m.list[0]
}
