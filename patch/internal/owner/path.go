package owner

import (
	"cmp"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// nameFields are those by which the items of a list of sites go. A record knows
// an item by its name, so that it follows the item when the list is reordered.
var nameFields = []string{"name", "groupName", "pipelineTaskName"}

func keyOf(path []string) string { return strings.Join(path, "\x00") }

// itemNames counts the items of each list by their names.
type itemNames map[*tree.Node]map[string]int

// pathOf returns the steps to a place as a record has them.
func (names itemNames) pathOf(n *tree.Node, steps []string) []string {
	path := make([]string, len(steps))
	for i, step := range steps {
		path[i] = step
		if n.Is(tree.List) {
			path[i] = "[" + cmp.Or(names.unique(n, n.At(step)), step) + "]"
		}
		n = n.At(step)
	}
	return path
}

// unique returns "" for an item that has no name, or shares it.
func (names itemNames) unique(list, item *tree.Node) string {
	if names[list] == nil {
		names[list] = map[string]int{}
		for _, sibling := range list.Items() {
			names[list][nameOf(sibling)]++
		}
	}
	if name := nameOf(item); names[list][name] == 1 {
		return name
	}
	return ""
}

func nameOf(item *tree.Node) string {
	for _, field := range nameFields {
		if name := item.TextAt(field); name != "" {
			return field + "=" + name
		}
	}
	return ""
}
