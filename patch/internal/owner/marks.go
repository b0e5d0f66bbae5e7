package owner

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// marks are digests of the values that only one item of a list has. They let a record find an item that has no name.
// Of the items {zone: a, size: 1} and {zone: b, size: 1}, the first is marked by "zone: a".
type marks []string

const (
	// maxMarks limits the size of a record. It is more than one so that an item can be edited and still be known.
	maxMarks = 8

	// An identifier is an item's only mark, and starts with this.
	identifierPrefix = "#"

	// Earlier releases refuse a record with a field that they do not know, but carry any key of outline.Empty along.
	// So that is where marks are stored, in a key such as "item 2: 5d41402abc4b 7d793037a076". No field has such a path.
	marksPrefix = "item "
)

// identifierFields are the fields that identify an item as a name would. They cannot go into a record's path,
// since owners with an earlier release look for the index there.
var identifierFields = []string{"id", "key", "uid", "metadata.name"}

func (m marks) isIdentifier() bool {
	return len(m) > 0 && strings.HasPrefix(m[0], identifierPrefix)
}

// value is one scalar in an item.
type value struct {
	digest string
	depth  int
}

// valuesOf returns an item's values, the outermost first. The last stands for all of them together.
func valuesOf(item *tree.Node) []value {
	values := appendValues(nil, item, "", 0)
	slices.SortFunc(values, func(a, b value) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), strings.Compare(a.digest, b.digest))
	})
	values = slices.Compact(values)

	return append(values, value{digest: digestOf(fmt.Sprint(values))})
}

// appendValues leaves indexes out of a value's path, since an entry that is added to a list shifts the others.
func appendValues(values []value, n *tree.Node, path string, depth int) []value {
	switch {
	case n.Is(tree.Map):
		for key, field := range n.Pairs() {
			values = appendValues(values, field, path+"."+key.Name(), depth+1)
		}
	case n.Is(tree.List):
		for _, item := range n.Items() {
			values = appendValues(values, item, path+"[]", depth+1)
		}
	case n.IsNull() || slices.Contains([]string{"", "0", "false"}, n.Text):
		// A typed object has these where an unstructured one has nothing.
	default:
		digest := digestOf(path + "\x00" + n.Text)
		if slices.Contains(identifierFields, strings.TrimPrefix(path, ".")) {
			digest = identifierPrefix + digest
		}
		values = append(values, value{digest: digest, depth: depth})
	}
	return values
}

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// marksOf returns the marks of each item of a list. An item has none if another is just like it.
func marksOf(list *tree.Node) []marks {
	var values [][]value
	counts := map[string]int{}
	for _, item := range list.Items() {
		own := valuesOf(item)
		for _, v := range own {
			counts[v.digest]++
		}
		values = append(values, own)
	}

	all := make([]marks, len(values))
	for i, own := range values {
		var unique marks
		for _, v := range own {
			if counts[v.digest] == 1 {
				unique = append(unique, v.digest)
			}
		}
		all[i] = unique.best()
	}
	return all
}

// best picks the marks to store, from all that an item has in the order of valuesOf.
func (m marks) best() marks {
	for i := range m {
		if m[i:].isIdentifier() {
			return m[i : i+1]
		}
	}

	// The digest of the whole changes with every edit, so it is the last resort.
	if len(m) > 1 {
		return m[:min(len(m)-1, maxMarks)]
	}
	return m
}

// markItems gives the records' sites the marks of the unnamed items on their paths, as these are in root.
func markItems(root *tree.Node, records []*record) {
	m := marker{lists: listings{}, marks: map[*tree.Node][]marks{}}
	for _, r := range records {
		for _, s := range r.Sites {
			s.marks = m.along(root, s.Path)
		}
	}
}

// marker works out the marks of each list once.
type marker struct {
	lists listings
	marks map[*tree.Node][]marks
}

// along returns the marks for a record's path, by the position of the step.
func (m marker) along(n *tree.Node, path []string) map[int]marks {
	found := map[int]marks{}
	for depth, step := range path {
		if !n.Is(tree.List) {
			n = n.At(step)
			continue
		}

		list := m.lists.of(n)
		index, isThere := list.find(step)
		if !isThere {
			break
		}

		if isIndexStep(step) && len(list.groupsWith(path[depth+1:])) != 1 {
			if m.marks[n] == nil {
				m.marks[n] = marksOf(n)
			}
			found[depth] = m.marks[n][index]
		}
		n = list.items[index]
	}
	return found
}

// withStoredMarks returns a copy of s as it is stored.
func (s *siteRecord) withStoredMarks() *siteRecord {
	stored := *s
	stored.Was.Empty = maps.Clone(s.Was.Empty) // owners share it
	for depth, m := range s.marks {
		if len(m) > 0 {
			key := marksPrefix + strconv.Itoa(depth) + ": " + strings.Join(m, " ")
			stored.Was.noteEmpty([]string{key}, tree.NewNull())
		}
	}
	return &stored
}

// takeStoredMarks is the reverse of withStoredMarks, in place.
func (s *siteRecord) takeStoredMarks() error {
	for key := range s.Was.Empty {
		text, isMarks := strings.CutPrefix(key, marksPrefix)
		if !isMarks {
			continue
		}

		number, digests, _ := strings.Cut(text, ": ")
		depth, err := strconv.Atoi(number)
		if err != nil || s.marks[depth] != nil {
			return errMalformedSite
		}

		if s.marks == nil {
			s.marks = map[int]marks{}
		}
		s.marks[depth] = strings.Fields(digests)
		delete(s.Was.Empty, key)
	}

	if len(s.Was.Empty) == 0 {
		s.Was.Empty = nil
	}
	return nil
}
