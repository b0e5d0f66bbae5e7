package tree

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// Rewrite returns the document's text, changed as little as it takes to read as
// next, which is a revision of Root. It parses its own result, and refuses with
// an errors.ErrUnsupported unless that is exactly next.
func (d *Document) Rewrite(next *Node) (string, *source.Error) {
	s := splicer{text: d.text, start: d.Start, layout: d.layout()}
	revised := s.revise(d.Root, next)
	if !revised {
		s.replaceRoot(d.Root, next)
	}
	s.endLastLiteral(d.Root, next)
	s.keepComments(d.Root)

	text := s.apply()
	if !d.readsAs(text, next, s.edits) {
		return "", s.refusal(d.Root)
	}
	return text, nil
}

// WriteFirst is Rewrite for a text that has no document yet, such as one of comments.
func WriteFirst(text string, root *Node) (string, *source.Error) {
	s := splicer{text: text, layout: defaultLayout()}
	s.layout.newline = s.newlineAt(len(text))

	if source.LineStart(text, len(text)) < len(text) {
		text += s.layout.newline
	}
	text += s.layout.block(root, "") + s.layout.newline

	// A syntax error would be about the new text, which nobody sees. The cause is what was there, such as "null".
	got, err := Parse(text)
	if err != nil || got == nil || !Equal(got.Root, root) {
		return "", unsupported(SkipGap(s.text, 0),
			"nothing can be added to this empty document; delete what it holds first")
	}
	return text, nil
}

// An edit puts text in place of a range of the source.
type edit struct {
	from, to int
	text     string
}

// splicer collects the edits to one document. All offsets are in the source,
// which stays as it is until apply.
type splicer struct {
	text   string // ends where the document does
	start  int    // where the document starts
	layout layout
	edits  []edit

	// These explain a refusal.
	shared  *Node // the first anchor, alias or merge that the change ran into
	touched *Node // the last collection that was edited
}

func (s *splicer) replace(from, to int, text string) {
	s.edits = append(s.edits, edit{from: from, to: to, text: text})
}

func (s *splicer) insert(at int, text string) { s.replace(at, at, text) }

func (s *splicer) remove(from, to int) { s.replace(from, to, "") }

// sortEdits keeps edits at one offset in the order they were made, so that what
// is added to an inner collection comes before what is added to an outer one.
func (s *splicer) sortEdits() {
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
}

// apply returns the edited document. Edits may overlap, as when two neighbours
// both delete the gap between them.
func (s *splicer) apply() string {
	s.sortEdits()

	const usualGrowth = 256
	var b strings.Builder
	b.Grow(len(s.text) - s.start + usualGrowth)

	at := s.start
	for _, e := range s.edits {
		b.WriteString(s.text[at:max(at, e.from)])
		b.WriteString(e.text)
		at = max(at, e.to)
	}
	b.WriteString(s.text[at:])

	return b.String()
}

// revise makes the edits inside old that turn it into next. It makes none, and
// reports false, if old has to be replaced whole.
func (s *splicer) revise(old, next *Node) bool {
	if old == next {
		return true
	}
	if old.alias || old.anchored {
		s.noteShared(old)
	}
	if next.origin != old {
		return false
	}

	switch {
	case old.Kind == Scalar:
		s.reviseLiteral(old, next)
		return true
	case len(old.Kids) == 0, len(next.Kids) == 0:
		// An empty collection has no entry to write beside, and can only be written in brackets.
		return false
	case old.Style == Plain:
		// The map in [a: b] cannot hold a second entry without braces.
		return false
	case old.alias:
		// Leaving it is right only if the anchor is edited alike, which Rewrite finds out.
		return true
	}

	s.touched = old
	leading, slots := s.slots(old, next)
	if old.Style == Flow {
		return s.reviseFlow(old, leading, slots)
	}
	s.reviseBlock(old, leading, slots)
	return true
}

// replaceRoot writes a whole new root, in the style of the old one.
func (s *splicer) replaceRoot(old, next *Node) {
	if old.Style != Block {
		s.replace(old.body, old.End, s.layout.flow(next, ""))
		return
	}

	s.layout.newline = s.newlineAt(old.End)
	s.replace(old.body, old.End, s.layout.block(next, spaces(s.column(old.body))))
}

// endLastLiteral gives a file the final newline that it lacks, if it now ends in a
// new "|" scalar. That line break is part of the scalar's value.
func (s *splicer) endLastLiteral(root, next *Node) {
	if root.Style != Block || !s.isOnUnendedLine(root.End) {
		return
	}

	last := lastLeaf(next)
	isNew := last.End == 0
	if isNew && last.isLiteral() {
		s.insert(len(s.text), s.newlineAt(len(s.text)))
	}
}

// noteShared records a node whose text is used elsewhere, or lies elsewhere.
func (s *splicer) noteShared(n *Node) { s.shared = cmp.Or(s.shared, n) }

// refusal gives the likeliest reason why the edited text did not read as the revision.
func (s *splicer) refusal(root *Node) *source.Error {
	if s.shared != nil {
		return unsupported(s.shared.Start, "this value is shared through a YAML anchor, alias or merge key, "+
			"so editing it would change something else; write it out in full")
	}
	if s.isOpenEnded(root) && s.isOnUnendedLine(root.End) {
		return unsupported(len(s.text),
			`a line cannot be added without changing the "|" text that ends the file; add a final newline first`)
	}
	return unsupported(cmp.Or(s.touched, root).Start,
		"this YAML cannot be edited safely in place; write it in plain block style")
}

func unsupported(at int, message string) *source.Error {
	return &source.Error{At: at, Err: source.Unsupported("%s", message)}
}

// isOpenEnded reports whether n ends in a block scalar whose value would change if
// a line were added after its last word.
func (s *splicer) isOpenEnded(n *Node) bool {
	last := lastLeaf(n)
	if !last.isBlock() {
		return false
	}

	words := strings.TrimRight(last.Text, " \t\n")
	trailing := strings.TrimSuffix(last.Text[len(words):], "\n")
	keepsEmptyLines := strings.Contains(trailing, "\n")

	return words == "" || keepsEmptyLines || s.isOnUnendedLine(last.End)
}

// lastLeaf returns the last node of a block collection that is not one itself.
func lastLeaf(n *Node) *Node {
	for len(n.Kids) > 0 && n.isBlock() {
		n = n.Kids[len(n.Kids)-1]
	}
	return n
}

// isOnUnendedLine reports whether an offset is on a last line that has no line break.
func (s *splicer) isOnUnendedLine(at int) bool { return source.LineEnd(s.text, at) == len(s.text) }

// breakBefore returns the offset of the break that ends the line above at.
func (s *splicer) breakBefore(at int) int {
	at = source.LineStart(s.text, at)
	if strings.HasSuffix(s.text[:at], "\r\n") {
		return at - 2
	}
	return max(at-1, 0)
}

// newlineAt returns the line break that is in use at an offset, since a file may
// mix them. That is the break of its own line, or else of the line above.
func (s *splicer) newlineAt(at int) string {
	if end := source.LineEnd(s.text, at); end < len(s.text) {
		return s.text[end:source.NextLine(s.text, end)]
	}

	above := s.text[s.breakBefore(at):source.LineStart(s.text, at)]
	return cmp.Or(above, "\n")
}

func (s *splicer) column(at int) int { return column(s.text, s.start, at) }
