package fleet

import (
	"cmp"
	"slices"
)

// bunch is the nodes that have the same two verdicts.
type bunch struct {
	rank
	first        int32
	labelVerdict int32
}

func (j *judge) compareBunches(a, b int32) int {
	return cmp.Or(j.bunches[a].compare(&j.bunches[b].rank), cmp.Compare(a, b))
}

// keepNearest adds a bunch to some others. Once there are too many, it keeps them in
// order, so that one comparison turns most bunches away.
func (j *judge) keepNearest(nearest []int32, number int32, most int) []int32 {
	if len(nearest) < most {
		nearest = append(nearest, number)
		if len(nearest) == most {
			slices.SortFunc(nearest, j.compareBunches)
		}

		return nearest
	}

	if j.bunches[number].compare(&j.bunches[nearest[most-1]].rank) >= 0 {
		return nearest
	}
	place, _ := slices.BinarySearchFunc(nearest, number, j.compareBunches)

	return slices.Insert(nearest[:most-1], place, number)
}

// membersOf returns the nodes of each of some bunches. The bunch -1 has none.
func (j *judge) membersOf(numbers []int32) [][]int32 {
	members := make([][]int32, len(numbers))

	placeOf := j.clearedTable(len(j.bunches))
	for place, number := range numbers {
		if number >= 0 {
			placeOf[number] = int32(place) + 1
			members[place] = make([]int32, 0, j.bunches[number].nodes)
		}
	}

	for node, number := range j.bunchOf {
		if place := placeOf[number] - 1; place >= 0 {
			members[place] = append(members[place], int32(node))
		}
	}

	return members
}

func (j *judge) clearedTable(size int) []int32 {
	j.bunchTable = slices.Grow(j.bunchTable[:0], size)[:size]
	clear(j.bunchTable)

	return j.bunchTable
}

// findBunches fills in the bunches, in the order of their first nodes, and each node's bunch.
func (h *hearing) findBunches(labelVerdictOf []int32) {
	// A table is several times as fast as a map, and small unless both halves have many verdicts.
	width := len(h.labelVerdicts)
	var table []int32
	sparse := map[int]*int32{}
	if size := width * len(h.taints.verdictSizes); size <= 16*len(h.nodes) {
		table = h.clearedTable(size)
	}

	bunches := h.bunches[:0]
	for node, labelClass := range h.labelClassOf {
		byLabels := labelVerdictOf[labelClass]
		byTaints := h.taintVerdicts[h.taints.classOf[node]]

		// A slot has the bunch's number plus one, and so zero for none.
		var slot *int32
		if pair := int(byTaints)*width + int(byLabels); table != nil {
			slot = &table[pair]
		} else {
			slot = slotIn(sparse, pair)
		}

		if *slot == 0 {
			verdict := &h.labelVerdicts[byLabels]
			bunches = append(bunches, bunch{
				rank:         rankOf(len(verdict.reasons), len(verdict.instead), h.taints.verdictSizes[byTaints]),
				first:        int32(node),
				labelVerdict: byLabels,
			})
			*slot = int32(len(bunches))
		}

		h.bunchOf[node] = *slot - 1
		bunches[*slot-1].nodes++
	}
	h.bunches = bunches
}

func slotIn(slots map[int]*int32, pair int) *int32 {
	if slots[pair] == nil {
		slots[pair] = new(int32)
	}

	return slots[pair]
}
