package tree

import "cmp"

// An entry is a map's pair, or a list's item, which has no key.
type entry struct{ key, value *Node }

// A slot is an entry of the source, with what becomes of it.
type slot struct {
	entry
	start int     // the offset of its key, its dash, or its item in brackets
	next  *Node   // the new value; nil deletes the entry
	after []entry // the new entries that follow it
}

func (s slot) stays() bool { return s.next != nil }

// slots lines next up with old, and returns a slot for each old entry. The new
// entries that come before all of those have no slot to follow, and are leading.
func (s *splicer) slots(old, next *Node) (leading []entry, slots []slot) {
	if old.Kind == Map {
		return nil, s.mapSlots(old, next)
	}
	return s.listSlots(old, next)
}

func (s *splicer) listSlots(old, next *Node) (leading []entry, slots []slot) {
	indexOf := make(map[*Node]int, len(old.Kids))
	previousEnd := old.body
	for i, item := range old.Kids {
		start := item.Start
		if old.Style == Block {
			start = SkipGap(s.text, previousEnd)
		}

		slots = append(slots, slot{entry: entry{value: item}, start: start})
		indexOf[item] = i
		previousEnd = item.End
	}

	// Text is never moved. An item that is now out of order is deleted, and written anew.
	lastKept := -1
	for _, item := range next.Kids {
		i, isOld := indexOf[cmp.Or(item.origin, item)]
		switch {
		case isOld && i > lastKept:
			slots[i].next = item
			lastKept = i
		case lastKept < 0:
			leading = append(leading, entry{value: item})
		default:
			slots[lastKept].after = append(slots[lastKept].after, entry{value: item})
		}
	}
	return leading, slots
}

// mapSlots matches entries by the nodes of their keys, which a revision shares with its origin.
func (s *splicer) mapSlots(old, next *Node) []slot {
	wanted := make(map[*Node]*Node, len(next.Kids)/2)
	for key, value := range next.Pairs() {
		wanted[key] = value
	}

	var slots []slot
	for i := 0; i < len(old.Kids); i += 2 {
		pair := entry{key: old.Kids[i], value: old.Kids[i+1]}
		newValue := wanted[pair.key]

		// A revision has the merged fields in place of the "<<", whose text always stays.
		if pair.key.isMerge() {
			newValue = pair.value
			s.noteChangedMerge(pair, wanted)
		}
		slots = append(slots, slot{entry: pair, start: pair.key.Start, next: newValue})
	}

	// What is left after this are the new fields.
	for key := range old.Pairs() {
		delete(wanted, key)
	}
	last := &slots[s.slotForNewFields(slots)]
	for key, value := range next.Pairs() {
		if wanted[key] != nil {
			last.after = append(last.after, entry{key: key, value: value})
		}
	}
	return slots
}

// slotForNewFields returns the index of the slot that new fields follow. It is the
// last that stays, unless a line there would change a "|" scalar. Failing all
// others, it is the first.
func (s *splicer) slotForNewFields(slots []slot) int {
	for i := len(slots) - 1; i > 0; i-- {
		if slots[i].stays() && !s.isOpenEnded(slots[i].value) {
			return i
		}
	}
	return 0
}

// noteChangedMerge records a "<<" as shared if a field that it brings in is meant to change.
func (s *splicer) noteChangedMerge(merge entry, wanted map[*Node]*Node) {
	merged := Node{Kind: Map, Kids: []*Node{merge.key, merge.value}, merges: true}
	for key, value := range merged.Pairs() {
		if wanted[key] != value {
			s.noteShared(merge.key)
		}
	}
}
