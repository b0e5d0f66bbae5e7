package owner

import (
	"strconv"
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

// listing is a list with its items' names. A name is spelt as a step of a record's path, as in "[name=a]".
type listing struct {
	items []*tree.Node
	named map[string][]int

	// groups is for a list of lists, such as a Workflow's steps. For each name it has the lists that hold such an item.
	groups map[string][]int
}

// listings goes through each list once, however many sites it holds.
type listings map[*tree.Node]*listing

func (all listings) of(list *tree.Node) *listing {
	if l := all[list]; l != nil {
		return l
	}

	l := &listing{items: list.Items(), named: map[string][]int{}, groups: map[string][]int{}}
	for i, item := range l.items {
		if name := nameOf(item); name != "" {
			l.named[name] = append(l.named[name], i)
		}

		for _, inner := range item.Items() {
			if name := nameOf(inner); name != "" {
				l.groups[name] = append(l.groups[name], i)
			}
		}
	}

	all[list] = l
	return l
}

// pathOf returns the steps from n to a place as a record has them.
func (all listings) pathOf(n *tree.Node, steps []string) []string {
	path := make([]string, len(steps))
	for i, step := range steps {
		path[i] = step
		if index, err := strconv.Atoi(step); err == nil && n.Is(tree.List) {
			path[i] = all.of(n).stepTo(index)
		}
		n = n.At(step)
	}
	return path
}

// stepTo returns "[name=a]" for an item that has a name of its own, and otherwise its index, as in "[0]".
func (l *listing) stepTo(index int) string {
	if name := nameOf(l.items[index]); len(l.named[name]) == 1 {
		return name
	}
	return "[" + strconv.Itoa(index) + "]"
}

// find is the reverse of stepTo.
func (l *listing) find(step string) (index int, isThere bool) {
	if named := l.named[step]; len(named) == 1 {
		return named[0], true
	}

	index, isIndex := indexOf(step)
	return index, isIndex && index < len(l.items)
}

// groupsWith returns the inner lists that hold the item which is named at the start of a path.
func (l *listing) groupsWith(path []string) []int {
	if len(path) == 0 {
		return nil
	}
	return l.groups[path[0]]
}

// indexOf returns the index in a step such as "[0]".
func indexOf(step string) (index int, isIndex bool) {
	digits := strings.Trim(step, "[]")
	index, err := strconv.Atoi(digits)
	return index, err == nil && tree.IsIndex(digits)
}

func isIndexStep(step string) bool {
	_, isIndex := indexOf(step)
	return isIndex
}

func isItemStep(step string) bool {
	return strings.HasPrefix(step, "[")
}

// nameOf returns the name of an item with the field that holds it, as in "[groupName=a]", or "".
func nameOf(item *tree.Node) string {
	for _, field := range nameFields {
		if name := item.TextAt(field); name != "" {
			return "[" + field + "=" + name + "]"
		}
	}
	return ""
}
