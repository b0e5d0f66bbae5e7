package tree

// arena hands out the nodes of one document from a few blocks, since allocating
// each on its own would cost more than reading it.
type arena struct {
	nodes []Node
	kids  []*Node
	block int
}

// newArena sizes the blocks for a text, of which a node takes about ten bytes.
func newArena(textLength int) arena { return arena{block: min(4+textLength/16, 128)} }

func (a *arena) node() *Node {
	if len(a.nodes) == 0 {
		a.nodes = make([]Node, a.block)
	}
	n := &a.nodes[0]
	a.nodes = a.nodes[1:]
	return n
}

func (a *arena) slice(length int) []*Node {
	if length > len(a.kids) {
		a.kids = make([]*Node, max(length, a.block))
	}
	kids := a.kids[:length:length]
	a.kids = a.kids[length:]
	return kids
}
