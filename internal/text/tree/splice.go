package tree

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// Rewrite returns the document's text, changed as little as it takes to read as
// next, which is a revision of Root. It parses its own result, and refuses
// unless that is exactly next.
func (d *Document) Rewrite(next *Node) (string, *source.Error) {
	s := splicer{text: d.text, start: d.Start, layout: d.layout()}
	if root := d.Root; !s.revise(root, next) {
		text := s.layout.flow(next, "")
		if root.Style == Block {
			s.layout.newline = s.newlineAt(root.End)
			text = s.layout.block(next, spaces(s.column(root.body)))
		}
		s.replace(root.body, root.End, text)
	}
	// A new "|" scalar at the very end needs its final break.
	if last := lastLeaf(next); last.isLiteral() && last.End == 0 && d.Root.Style == Block && source.LineEnd(d.text, d.Root.End) == len(d.text) {
		s.insert(len(d.text), s.newlineAt(len(d.text)))
	}
	s.keepComments(d.Root)
	text := s.apply()
	switch {
	case d.readsAs(text, next, s.edits):
		return text, nil
	case s.shared == nil && s.isOpenEnded(d.Root) && source.LineEnd(d.text, d.Root.End) == len(d.text):
		return "", &source.Error{At: len(d.text), Err: source.Unsupported(
			`a line cannot be added without changing the "|" text that ends the file; add a final newline first`)}
	case s.shared != nil:
		return "", &source.Error{At: s.shared.Start, Err: source.Unsupported(
			"this value is shared through a YAML anchor, alias or merge key, so editing it would change something else; write it out in full")}
	}
	return "", &source.Error{At: cmp.Or(s.touched, d.Root).Start, Err: source.Unsupported(
		"this YAML cannot be edited safely in place; write it in plain block style")}
}

// Begin is Rewrite for a text that has no document yet, such as one of comments.
func Begin(text string, root *Node) (string, *source.Error) {
	s := splicer{text: text, layout: defaultLayout()}
	s.layout.newline = s.newlineAt(len(text))
	if source.LineStart(text, len(text)) < len(text) {
		text += s.layout.newline
	}
	text += s.layout.block(root, "") + s.layout.newline
	if got, _ := Parse(text); got == nil || !Equal(got.Root, root) {
		return "", &source.Error{At: SkipGap(s.text, 0), Err: source.Unsupported(
			"nothing can be added to this empty document; delete what it holds first")}
	}
	return text, nil
}

// An entry is a map's pair, or a list's item, which has no key.
type entry struct{ key, value *Node }

// A slot is an entry of the source, with what becomes of it.
type slot struct {
	entry
	start int     // of its key or its dash
	next  *Node   // nil deletes the entry
	after []entry // new entries that follow it
}

type edit struct {
	from, to int
	text     string
}

type splicer struct {
	text   string
	start  int
	layout layout
	edits  []edit

	shared  *Node // the first anchor, alias or merge that the change ran into
	touched *Node // the last collection that was edited
}

func (s *splicer) replace(from, to int, text string) {
	s.edits = append(s.edits, edit{from, to, text})
}

func (s *splicer) insert(at int, text string) { s.replace(at, at, text) }

// sortEdits keeps edits at one offset in the order they were made, so that what
// is added to an inner collection comes before what is added to an outer one.
func (s *splicer) sortEdits() {
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
}

func (s *splicer) apply() string {
	s.sortEdits()
	var b strings.Builder
	b.Grow(len(s.text) - s.start + 256)
	at := s.start
	for _, e := range s.edits {
		b.WriteString(s.text[at:max(at, e.from)])
		b.WriteString(e.text)
		at = max(at, e.to)
	}
	b.WriteString(s.text[at:])
	return b.String()
}

// revise edits inside old, and reports false if old has to be replaced whole.
func (s *splicer) revise(old, next *Node) bool {
	if old == next {
		return true
	}
	if old.alias || old.anchored {
		s.shared = cmp.Or(s.shared, old)
	}
	if next.origin == old && old.Kind == Scalar {
		s.reviseLiteral(old, next)
		return true
	}
	if next.origin != old || len(next.Kids) == 0 || len(old.Kids) == 0 || old.Style == Plain {
		return false
	}
	if old.alias {
		// Right only if the anchor is edited alike, which Rewrite finds out.
		return true
	}
	s.touched = old
	before, slots := s.slots(old, next)
	if old.Style == Flow {
		return s.reviseFlow(old, before, slots)
	}
	s.reviseBlock(old, before, slots)
	return true
}

// slots lines next up with old. It returns the new entries that come before all
// old ones separately.
func (s *splicer) slots(old, next *Node) (before []entry, slots []slot) {
	if old.Kind == Map {
		return nil, s.mapSlots(old, next)
	}
	index := make(map[*Node]int, len(old.Kids))
	end := old.body
	for i, item := range old.Kids {
		start := item.Start
		if old.Style == Block {
			start = SkipGap(s.text, end)
		}
		slots = append(slots, slot{entry: entry{value: item}, start: start})
		index[item] = i
		end = item.End
	}
	last := -1
	for _, item := range next.Kids {
		switch i, ok := index[cmp.Or(item.origin, item)]; {
		case ok && i > last:
			slots[i].next = item
			last = i
		case last < 0:
			before = append(before, entry{value: item})
		default:
			slots[last].after = append(slots[last].after, entry{value: item})
		}
	}
	return before, slots
}

func (s *splicer) mapSlots(old, next *Node) (slots []slot) {
	wanted := make(map[*Node]*Node, len(next.Kids)/2)
	for key, value := range next.Pairs() {
		wanted[key] = value
	}
	for i := 0; i < len(old.Kids); i += 2 {
		key := old.Kids[i]
		value := old.Kids[i+1]
		slots = append(slots, slot{entry: entry{key, value}, start: key.Start, next: wanted[key]})
		if key.isMerge() {
			slots[len(slots)-1].next = value
			s.shared = cmp.Or(s.shared, s.changedMerge(key, value, wanted))
		}
	}
	for key := range old.Pairs() {
		delete(wanted, key)
	}
	// New fields go last, unless a line there would become part of a "|" scalar.
	host := len(slots) - 1
	for host > 0 && (slots[host].next == nil || s.isOpenEnded(slots[host].value)) {
		host--
	}
	for key, value := range next.Pairs() {
		if wanted[key] != nil {
			slots[host].after = append(slots[host].after, entry{key, value})
		}
	}
	return slots
}

// changedMerge returns key if a field that it brings in is meant to change.
func (s *splicer) changedMerge(key, value *Node, wanted map[*Node]*Node) *Node {
	merged := Node{Kind: Map, Kids: []*Node{key, value}, merges: true}
	for k, v := range merged.Pairs() {
		if wanted[k] != v {
			return key
		}
	}
	return nil
}

// isOpenEnded reports whether n ends in a block scalar whose value depends on
// the line breaks after its last word.
func (s *splicer) isOpenEnded(n *Node) bool {
	n = lastLeaf(n)
	if n.Kind != Scalar || n.Style != Block || n.alias {
		return false
	}
	trailing := n.Text[len(strings.TrimRight(n.Text, " \t\n")):]
	return source.LineEnd(s.text, n.End) == len(s.text) || strings.Contains(strings.TrimSuffix(trailing, "\n"), "\n") || trailing == n.Text
}

// lastLeaf returns the node on the last line of a block collection.
func lastLeaf(n *Node) *Node {
	for len(n.Kids) > 0 && n.Style == Block && !n.alias {
		n = n.Kids[len(n.Kids)-1]
	}
	return n
}
