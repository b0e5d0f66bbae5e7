package tree

import "slices"

// Rebase carries a change over to the tree as it was found. before is the
// encoding of what was understood of found, and after is the encoding of the
// changed value. Whatever the change does not touch keeps its node, and with it
// its spelling, its comments and any fields that were not understood:
//
//	found:  {key: 'a', value: x, extra: 1}
//	before: {key: "a", value: "x"}
//	after:  {key: "a", value: "y"}
//	result: {key: 'a', value: "y", extra: 1}
//
// A list in before must have an item for each item in found.
func Rebase(found, before, after *Node) *Node {
	switch {
	case Equal(before, after):
		return found
	case before == nil:
		return after
	case found.Is(Map) && after.Is(Map):
		return rebaseMap(found, before, after)
	case found.Is(List) && after.Is(List):
		return rebaseList(found, before.Kids, after.Kids)
	}
	return after
}

func rebaseMap(found, before, after *Node) *Node {
	foundFields, beforeFields, afterFields := found.Fields(), before.Fields(), after.Fields()

	var kids []*Node
	for key, value := range found.Pairs() {
		value = Rebase(value, beforeFields[key.Name()], afterFields[key.Name()])
		if value != nil {
			kids = append(kids, key, value)
		}
	}

	// A field that both encodings have alike, and that was not found, is a default. It stays unwritten.
	for key, value := range after.Pairs() {
		name := key.Name()
		if foundFields[name] == nil && !Equal(beforeFields[name], value) {
			kids = append(kids, key, value)
		}
	}
	return found.revised(kids)
}

// rebaseList keeps the items that are unchanged. The changed items between two
// of those are matched with the old items that stood between the same two.
func rebaseList(found *Node, before, after []*Node) *Node {
	oldIndexes := map[string][]int{}
	for i, item := range before {
		text := item.JSON()
		oldIndexes[text] = append(oldIndexes[text], i)
	}
	hasShrunk := len(after) < len(before)

	var kids, changed []*Node
	next := 0 // the first old item that has been neither kept nor passed
	for i, item := range after {
		equal := oldIndexes[item.JSON()]
		passed, _ := slices.BinarySearch(equal, next)
		equal = equal[passed:]
		if len(equal) == 0 {
			changed = append(changed, item)
			continue
		}

		// An item that stayed at its index stays itself, even if an earlier one was equal to it.
		kept := equal[0]
		if _, stayed := slices.BinarySearch(equal, i); stayed && !hasShrunk {
			kept = i
		}

		kids = appendChanged(kids, changed, found.Kids, before[:kept], next)
		kids = append(kids, found.Kids[kept])
		changed = nil
		next = kept + 1
	}

	return found.revised(appendChanged(kids, changed, found.Kids, before, next))
}

// appendChanged appends changed items to kids, matching them in order with
// before[next:]. A map revises the next old item if both have the same "key"
// field, or if neither has one. Any other item is new.
func appendChanged(kids, changed, found, before []*Node, next int) []*Node {
	for _, item := range changed {
		canRevise := next < len(before) && item.Kind == Map
		if canRevise && item.TextAt("key") == before[next].TextAt("key") {
			item = Rebase(found[next], before[next], item)
			next++
		}
		kids = append(kids, item)
	}
	return kids
}
