package tree

// arena hands out the nodes of one document from a few blocks, since allocating
// each on its own would cost more than reading it.
type arena struct {
	nodes []Node
	kids  []*Node
}

const arenaBlock = 64

func (a *arena) node() *Node {
	if len(a.nodes) == 0 {
		a.nodes = make([]Node, arenaBlock)
	}
	n := &a.nodes[0]
	a.nodes = a.nodes[1:]
	return n
}

func (a *arena) slice(length int) []*Node {
	if length > len(a.kids) {
		a.kids = make([]*Node, max(length, arenaBlock))
	}
	kids := a.kids[:length:length]
	a.kids = a.kids[length:]
	return kids
}
