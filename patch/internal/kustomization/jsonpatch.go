package kustomization

import (
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// operation is one operation of a JSON patch, as RFC 6902 has them.
type operation struct {
	name  string // such as "add"
	path  []string
	from  []string // of a copy or a move
	value *tree.Node
}

func readOperation(n *tree.Node) operation {
	return operation{
		name:  n.TextAt("op"),
		path:  tree.PointerSteps(n.TextAt("path")),
		from:  tree.PointerSteps(n.TextAt("from")),
		value: n.At("value"),
	}
}

// applyJSONPatch is [patch.apply] for a list of operations.
func applyJSONPatch(r *resource, root, operations *tree.Node, maybeAgain bool) *tree.Node {
	for _, n := range operations.Items() {
		root = readOperation(n).apply(r, root, maybeAgain)
	}
	return root
}

// apply returns root with the operation.
func (op operation) apply(r *resource, root *tree.Node, maybeAgain bool) *tree.Node {
	if op.name == "test" {
		return root
	}
	if maybeAgain && op.isPositional() {
		return root
	}

	value := op.value
	if op.name == "copy" || op.name == "move" {
		value = root.At(op.from...)
	}
	lacksValue := value == nil && op.name != "remove"
	if lacksValue || len(op.path) == 0 {
		return root
	}

	if maybeAgain {
		// An item that is in the list already may have come from this very operation.
		if hasItem(root.At(op.path[:len(op.path)-1]...), value) {
			return root
		}
	} else if slices.Equal(op.path, []string{"metadata", "name"}) {
		r.current.Name = value.TextAt()
	}

	if op.name == "move" {
		root = operateAt(root, "remove", op.from, nil)
	}
	return operateAt(root, op.name, op.path, value)
}

// isPositional reports whether the operation would do something else the second time.
func (op operation) isPositional() bool {
	steps := op.path
	switch op.name {
	case "test":
		return false
	case "move":
		return true
	case "add":
		// An item that has been inserted is known by its value, wherever it went.
		steps = steps[:max(0, len(steps)-1)]
	}
	return slices.ContainsFunc(steps, tree.IsIndex)
}

// operateAt returns root with the value at a path removed or replaced. Any other
// operation sets a field of a map, or inserts an item into a list.
func operateAt(root *tree.Node, op string, path []string, value *tree.Node) *tree.Node {
	if len(path) == 0 {
		return root
	}
	if op == "remove" {
		value = nil
	}

	parentPath := path[:len(path)-1]
	parent := root.At(parentPath...)
	if parent.Is(tree.Map) {
		return root.With(path, value)
	}
	if !parent.Is(tree.List) {
		return root
	}

	items, ok := operateOnItems(parent.Items(), op, path[len(path)-1], value)
	if !ok {
		return root
	}
	return root.With(parentPath, parent.WithItems(items))
}

// operateOnItems returns a copy of a list's items with an operation at a step,
// and whether the step is a place in the list.
func operateOnItems(items []*tree.Node, op, step string, value *tree.Node) ([]*tree.Node, bool) {
	if step == "-" {
		step = strconv.Itoa(len(items))
	}
	i, err := strconv.Atoi(step)
	if err != nil || i < 0 || i > len(items) {
		return nil, false
	}

	items = slices.Clone(items)
	inserts := op != "remove" && op != "replace"
	switch {
	case inserts:
		return slices.Insert(items, i, value), true
	case i == len(items):
		return nil, false
	case op == "remove":
		return slices.Delete(items, i, i+1), true
	}
	items[i] = value
	return items, true
}

// hasItem reports whether list is a list with an item that equals want.
func hasItem(list, want *tree.Node) bool {
	return slices.ContainsFunc(list.Items(), func(item *tree.Node) bool { return tree.Equal(item, want) })
}

// goesByPosition reports whether p changes a resource's placement by an operation that cannot be repeated.
func (p *patch) goesByPosition(r *resource, root *tree.Node) bool {
	for _, body := range p.bodiesFor(r, root) {
		for _, n := range body.Items() {
			if readOperation(n).isPositional() && mentionsPlacement(n) {
				return true
			}
		}
	}
	return false
}

// onlyAppends reports whether p is a JSON patch that does no more to a placement than add to its lists.
func (p *patch) onlyAppends() bool {
	if len(p.bodies) != 1 || !p.bodies[0].Is(tree.List) {
		return false
	}

	for _, n := range p.bodies[0].Items() {
		appends := n.TextAt("op") == "add" && strings.HasSuffix(n.TextAt("path"), "/-")
		if mentionsPlacement(n) && !appends {
			return false
		}
	}
	return true
}
