package tree

// arena hands out the nodes of one document from a few blocks, since allocating
// each on its own would cost more than reading it.
type arena struct {
	nodes     []Node  // what is left of the current block of nodes
	kids      []*Node // what is left of the current block of pointers
	blockSize int
}

// newArena sizes the blocks for a text. A node takes about ten bytes of it, so a
// short document needs two blocks or so, and wastes little of the last.
func newArena(textLength int) arena {
	return arena{blockSize: min(4+textLength/16, 128)}
}

func (a *arena) newNode() *Node {
	if len(a.nodes) == 0 {
		a.nodes = make([]Node, a.blockSize)
	}

	n := &a.nodes[0]
	a.nodes = a.nodes[1:]
	return n
}

// newKids returns a slice with no spare capacity, so that appending to it cannot
// overwrite the kids of another node.
func (a *arena) newKids(length int) []*Node {
	if length > len(a.kids) {
		a.kids = make([]*Node, max(length, a.blockSize))
	}

	kids := a.kids[:length:length]
	a.kids = a.kids[length:]
	return kids
}
