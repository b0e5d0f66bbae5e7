package site

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
)

// kindSet holds the kinds that a catalog was taught. It is never changed in place, so a
// copy costs nothing and is independent. That rules out a map, and a list is too slow for
// the thousands of kinds of a cloud's providers.
type kindSet struct {
	root *namesakes
	// puts is how many kinds have been put into it.
	puts int
}

// namesakes are the kinds of one name, and a branch of a tree. The bits of a name's
// checksum lead to it.
type namesakes struct {
	name  string // in lower case
	kinds []Kind
	// order is the set's count of puts when the name first came.
	order int
	below [2]*namesakes
}

// named returns the kinds of a name, in any letter case.
func (s kindSet) named(name string) []Kind {
	if s.root == nil {
		return nil
	}

	name = strings.ToLower(name)
	way := wayTo(name)
	for branch := s.root; branch != nil; branch, way = branch.below[way%2], way/2 {
		if branch.name == name {
			return branch.kinds
		}
	}

	return nil
}

// with returns the set with one more kind, in place of any with its name and API version.
func (s kindSet) with(k Kind) kindSet {
	name := strings.ToLower(k.Name)

	// Only the branches on the way are copied.
	place := &s.root
	for way := wayTo(name); ; way /= 2 {
		branch := *cmp.Or(*place, &namesakes{name: name, order: s.puts})
		*place = &branch

		if branch.name == name {
			others := slices.DeleteFunc(slices.Clone(branch.kinds), k.hasSameName)
			branch.kinds = append(others, k)
			s.puts++

			return s
		}

		place = &branch.below[way%2]
	}
}

func wayTo(name string) uint32 {
	return crc32.ChecksumIEEE([]byte(name))
}

// all returns the kinds, in the order in which their names first came.
func (s kindSet) all() []Kind {
	branches := s.root.appendTo(nil)
	slices.SortFunc(branches, func(a, b *namesakes) int { return a.order - b.order })

	var kinds []Kind
	for _, branch := range branches {
		kinds = append(kinds, branch.kinds...)
	}

	return kinds
}

func (n *namesakes) appendTo(branches []*namesakes) []*namesakes {
	if n == nil {
		return branches
	}

	for _, below := range n.below {
		branches = below.appendTo(branches)
	}

	return append(branches, n)
}
