package owner

import (
	"cmp"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// nameFields are the fields that name an item in a list of sites. A record knows an item by its name, so that it
// follows the item when the list is reordered.
var nameFields = []string{"name", "groupName", "pipelineTaskName"}

// keyOf returns a path as a key for a map.
func keyOf(path []string) string {
	return strings.Join(path, "\x00")
}

// itemNames counts the items of each list by their names. A list is counted once, however many sites it holds.
type itemNames map[*tree.Node]map[string]int

// pathOf returns the steps from n to a place as a record has them. An item of a list is "[name=a]" if it has a name
// of its own, and otherwise its index, as in "[0]".
func (names itemNames) pathOf(n *tree.Node, steps []string) []string {
	path := make([]string, len(steps))
	for i, step := range steps {
		next := n.At(step)

		path[i] = step
		if n.Is(tree.List) {
			path[i] = "[" + cmp.Or(names.uniqueName(n, next), step) + "]"
		}
		n = next
	}
	return path
}

// uniqueName returns "" for an item that has no name, or shares it with another.
func (names itemNames) uniqueName(list, item *tree.Node) string {
	counts := names[list]
	if counts == nil {
		counts = map[string]int{}
		for _, sibling := range list.Items() {
			counts[nameOf(sibling)]++
		}
		names[list] = counts
	}

	if name := nameOf(item); counts[name] == 1 {
		return name
	}
	return ""
}

// nameOf returns the name of an item with the field that holds it, as in "groupName=a", or "".
func nameOf(item *tree.Node) string {
	for _, field := range nameFields {
		if name := item.TextAt(field); name != "" {
			return field + "=" + name
		}
	}
	return ""
}
