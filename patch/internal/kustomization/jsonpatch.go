package kustomization

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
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
//
// It goes on past an operation that it cannot apply. That is harmless away from
// the placement, where lists are not followed exactly and so an index may well be
// out of range. Otherwise it also returns an error, for the first such operation.
func applyJSONPatch(r *resource, root, operations *tree.Node, maybeAgain bool) (*tree.Node, error) {
	var skipped error
	for _, n := range operations.Items() {
		op := readOperation(n)
		next, ok := op.apply(r, root, maybeAgain)
		if ok {
			root = next
		} else if skipped == nil && op.reachesPlacement() {
			skipped = fmt.Errorf("its %q at %q was not applied", op.name, n.TextAt("path"))
		}
	}
	return root, skipped
}

// reachesPlacement reports whether the operation's paths lead into a placement, or to the whole object.
func (op operation) reachesPlacement() bool {
	return len(op.path) == 0 || slices.ContainsFunc(slices.Concat(op.path, op.from), codec.IsMentioned)
}

// apply returns root with the operation, and whether it could be followed.
func (op operation) apply(r *resource, root *tree.Node, maybeAgain bool) (*tree.Node, bool) {
	if op.name == "test" {
		// It changes nothing. If it fails, kustomize says so and builds nothing.
		return root, true
	}
	if maybeAgain && op.isPositional() {
		// If it is about the placement, the manifest is taken as it is given, with a warning of its own.
		return root, true
	}

	value := op.value
	if op.name == "copy" || op.name == "move" {
		value = root.At(op.from...)
	}
	lacksValue := value == nil && op.name != "remove"
	if lacksValue || len(op.path) == 0 {
		return nil, false
	}

	if maybeAgain {
		// An item that is in the list already may have come from this very operation.
		if hasItem(root.At(op.path[:len(op.path)-1]...), value) {
			return root, true
		}
	} else if slices.Equal(op.path, []string{"metadata", "name"}) {
		r.current.Name = value.TextAt()
	}

	if op.name == "move" {
		var ok bool
		root, ok = operateAt(root, "remove", op.from, nil)
		if !ok {
			return nil, false
		}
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
// operation sets a field of a map, or inserts an item into a list. It also reports
// whether the path leads to a place where that can be done.
func operateAt(root *tree.Node, op string, path []string, value *tree.Node) (*tree.Node, bool) {
	if len(path) == 0 {
		return nil, false
	}
	if op == "remove" {
		value = nil
	}

	parentPath := path[:len(path)-1]
	parent := root.At(parentPath...)
	if parent.Is(tree.Map) {
		return root.With(path, value), true
	}
	if !parent.Is(tree.List) {
		return nil, false
	}

	items, ok := operateOnItems(parent.Items(), op, path[len(path)-1], value)
	if !ok {
		return nil, false
	}
	return root.With(parentPath, parent.WithItems(items)), true
}

// operateOnItems returns a copy of a list's items with an operation at a step,
// and whether the step is a place in the list. Kustomize also counts a negative
// index from the end, which the RFC does not allow and which is not followed.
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
