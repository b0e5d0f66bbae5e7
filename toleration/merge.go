package toleration

// Merge returns l followed by the entries of m that it lacks. An entry that
// differs only in seconds is updated where it stands. Among entries of one list
// that differ only in seconds, the first counts, as it does for eviction.
func (l List) Merge(m List) List {
	merger := newMerger(l)
	merger.merge(m)
	return merger.list
}

// merger is a list that others are merged into, each at the cost of its own length.
type merger struct {
	list  List
	first map[Toleration]int // by the entry without its seconds
}

func newMerger(l List) merger {
	m := merger{l.Clone(), make(map[Toleration]int, len(l))}
	for i := len(l) - 1; i >= 0; i-- {
		m.first[From(l[i]).timeless()] = i
	}
	return m
}

func (m *merger) merge(l List) {
	merged := make(map[Toleration]bool, len(l))
	for j, t := range l.All() {
		id := t.timeless()
		if merged[id] {
			continue
		}
		merged[id] = true
		if i, ok := m.first[id]; ok && From(m.list[i]).timeless() == id {
			m.list[i].TolerationSeconds = t.Core().TolerationSeconds
		} else {
			m.first[id] = len(m.list)
			m.list = append(m.list, *l[j].DeepCopy())
		}
	}
}

// holds reports whether l is the very list that m has made.
func (m *merger) holds(l List) bool {
	return len(l) > 0 && len(l) == len(m.list) && &l[0] == &m.list[0]
}
