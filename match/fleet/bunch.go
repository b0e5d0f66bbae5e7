package fleet

import (
	"cmp"
	"iter"
	"slices"
)

// bunch is the nodes that have the same two verdicts.
type bunch struct {
	rank
	first        int32
	labelVerdict int32

	// Its nodes are some that the pod singles out, and those of one crowd that it does not.
	// The former are listed only for a bunch that is shown.
	singled []int32
	crowd   []int32
}

// verdictPair is the numbers of a bunch's two verdicts.
type verdictPair struct{ byLabels, byTaints int32 }

// findBunches fills in the bunches. Of the crowds that the pod leaves as they are, it takes
// only the nearest few, and returns how many it has left out.
func (h *hearing) findBunches(mostCrowds int) (omitted int) {
	h.bunches = h.bunches[:0]
	h.bunchNumbers = numbering[verdictPair]{}

	// leavers counts the nodes that are singled out from each crowd.
	leavers := map[int32]int{}
	for node := range h.singledOut.All() {
		class := &h.taints.classes[h.taints.classOf[node]]
		pair := verdictPair{byLabels: h.verdictOfClass[h.labelClassOf[node]], byTaints: class.verdict}

		h.bunchOf[node] = h.addToBunch(pair, int32(node), 1)
		leavers[class.crowd]++
	}

	// A crowd that such nodes may join has to be counted too, even if none leaves it.
	for pair := range h.bunchNumbers {
		_, isListed := leavers[pair.byTaints]
		if !isListed && int(pair.byTaints) < len(h.taints.crowds) {
			leavers[pair.byTaints] = 0
		}
	}

	for crowd, gone := range leavers {
		h.addCrowd(crowd, gone)
	}

	omitted = len(h.taints.crowds) - len(leavers)
	for _, crowd := range h.taints.nearestCrowds {
		if mostCrowds == 0 {
			break
		}
		if _, isAdded := leavers[crowd]; !isAdded {
			h.addCrowd(crowd, 0)
			mostCrowds--
			omitted--
		}
	}

	return omitted
}

// addCrowd adds the nodes of a crowd that are not singled out to their bunch.
func (h *hearing) addCrowd(crowd int32, singledOut int) {
	nodes := h.taints.crowds[crowd]
	if singledOut == len(nodes) {
		return
	}

	first := slices.IndexFunc(nodes, func(node int32) bool { return !h.singledOut.Has(int(node)) })
	pair := verdictPair{byLabels: h.verdictOfClass[0], byTaints: crowd}

	number := h.addToBunch(pair, nodes[first], len(nodes)-singledOut)
	h.bunches[number].crowd = nodes[first:]
}

// addToBunch counts some nodes in the bunch of their verdicts, and returns its number.
func (h *hearing) addToBunch(pair verdictPair, first int32, nodes int) int32 {
	number, isNew := h.bunchNumbers.of(pair)
	if isNew {
		verdict := &h.labelVerdicts[pair.byLabels]
		h.bunches = append(h.bunches, bunch{
			rank:         rankOf(len(verdict.reasons), len(verdict.instead), h.taints.verdictSizes[pair.byTaints]),
			first:        first,
			labelVerdict: pair.byLabels,
		})
	}

	b := &h.bunches[number]
	b.first = min(b.first, first)
	b.nodes += int32(nodes)

	return number
}

func (j *judge) compareBunches(a, b int32) int {
	one, other := &j.bunches[a], &j.bunches[b]

	return cmp.Or(one.compare(&other.rank), cmp.Compare(one.first, other.first))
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

	if j.compareBunches(number, nearest[most-1]) > 0 {
		return nearest
	}
	place, _ := slices.BinarySearchFunc(nearest, number, j.compareBunches)

	return slices.Insert(nearest[:most-1], place, number)
}

// listSingledOut lists the nodes that the pod singles out, in some bunches. The bunch -1 is ignored.
func (j *judge) listSingledOut(numbers []int32) {
	isListed := make([]bool, len(j.bunches))
	for _, number := range numbers {
		if number >= 0 {
			isListed[number] = true
		}
	}

	for node := range j.singledOut.All() {
		if number := j.bunchOf[node]; isListed[number] {
			j.bunches[number].singled = append(j.bunches[number].singled, int32(node))
		}
	}
}

// members yields the nodes of a bunch in order.
func (j *judge) members(b *bunch) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		singled, crowd := b.singled, b.crowd

		for len(singled)+len(crowd) > 0 {
			var next int32
			if len(crowd) == 0 || len(singled) > 0 && singled[0] < crowd[0] {
				next, singled = singled[0], singled[1:]
			} else {
				next, crowd = crowd[0], crowd[1:]
				if j.singledOut.Has(int(next)) {
					continue
				}
			}

			if !yield(next) {
				return
			}
		}
	}
}

// firstMembers returns at most so many of a bunch's nodes.
func (j *judge) firstMembers(b *bunch, most int) []int32 {
	first := make([]int32, 0, min(most, int(b.nodes)))
	for node := range j.members(b) {
		first = append(first, node)
		if len(first) == most {
			break
		}
	}

	return first
}
