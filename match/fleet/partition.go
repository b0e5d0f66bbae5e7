package fleet

import "tolerate.example/tolerate/match/fleet/internal/room"

// partition sorts nodes into classes, which are numbered from zero. A class may be empty.
type partition struct {
	classOf []int32
	classes int
	// moved gets each node that leaves class zero.
	moved room.NodeSet
}

// splitOff gives some nodes, from each class that they are in, a new class of their own.
// Its cost follows the nodes that are named, and not all of the nodes.
func (p *partition) splitOff(nodes []int32) {
	newClassOf := map[int32]int32{}

	// Most nodes in a row are of one class, which spares looking it up.
	from, to := int32(-1), int32(-1)
	for _, node := range nodes {
		if p.classOf[node] != from {
			from = p.classOf[node]
			if _, seen := newClassOf[from]; !seen {
				newClassOf[from] = int32(p.classes)
				p.classes++
			}
			to = newClassOf[from]
		}
		p.classOf[node] = to
		p.moved.Add(int(node))
	}
}

// numbering gives each distinct key the next number.
type numbering[K comparable] map[K]int32

func (n numbering[K]) of(key K) (number int32, isNew bool) {
	number, seen := n[key]
	if !seen {
		number = int32(len(n))
		n[key] = number
	}

	return number, !seen
}
