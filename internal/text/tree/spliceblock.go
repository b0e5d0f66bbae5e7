package tree

import (
	"cmp"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// A line is added or deleted together with the break before it, and not the one
// after it, so that a file without a final newline stays without one.

func (s *splicer) reviseBlock(old *Node, before []entry, slots []slot) {
	first := slots[0]
	// The first entry may share its line with a dash, or have no line above it.
	glued := !startsLine(s.text, first.start) || source.LineStart(s.text, first.start) <= s.start
	indent := spaces(s.column(first.start))
	l := s.layout
	if old.Kind == List {
		last := slots[len(slots)-1]
		l.flowItems = last.value.Style == Flow && !last.value.alias
		l.learnDash(s.text, last.start, last.value)
	}
	if old.Kind == Map && len(first.after) > 0 && s.isOpenEnded(first.value) {
		before = first.after
		slots[0].after = nil
	}
	for _, e := range before {
		l.newline = s.newlineAt(first.start)
		if glued {
			s.insert(first.start, l.blockEntry(e, indent)+l.newline+indent)
		} else {
			s.insert(s.breakBefore(first.start), l.newline+indent+l.blockEntry(e, indent))
		}
	}
	for i, slot := range slots {
		if slot.next == slot.value && len(slot.after) == 0 {
			continue
		}
		l.newline = s.newlineAt(slot.value.End)
		switch {
		case slot.next == nil && i == 0 && glued:
			s.deleteGlued(slots, len(before) == 0)
		case slot.next == nil:
			s.deleteLines(slot.start, slot.value)
		case s.revise(slot.value, slot.next):
		case slot.key != nil:
			s.replaceValue(slot, l, indent)
		default:
			s.replaceLines(slot.start, slot.value, l.blockEntry(entry{value: slot.next}, indent))
		}
		for _, e := range slot.after {
			s.insert(s.entryEnd(slot.value, len(indent)), l.newline+indent+l.blockEntry(e, indent))
		}
	}
}

// deleteGlued deletes a first entry that shares its line with a dash. The next
// entry moves up, unless something stands between them; then the dash stays alone.
func (s *splicer) deleteGlued(slots []slot, nothingBefore bool) {
	first := slots[0]
	if len(slots) > 1 && slots[1].next != nil && len(first.after) == 0 {
		if below := s.text[source.LineEnd(s.text, first.value.End):slots[1].start]; !strings.Contains(below, "#") {
			s.replace(first.start, slots[1].start, "")
			return
		}
	}
	from := first.start
	if nothingBefore {
		from = max(s.start, len(strings.TrimRight(s.text[:from], lex.Blanks)))
	}
	s.replaceLines(from, first.value, "")
}

// replaceLines puts text in place of the rest of a line, and deletes the
// further lines of n.
func (s *splicer) replaceLines(from int, n *Node, text string) {
	end := source.LineEnd(s.text, from)
	s.replace(from, end, text)
	if end < n.End {
		s.deleteLines(source.NextLine(s.text, end), n)
	}
}

// replaceValue writes a new value after a key, keeping a comment on its line.
func (s *splicer) replaceValue(slot slot, l layout, indent string) {
	old := slot.value
	colon := pastIndicator(s.text, slot.key.End)
	text := l.afterColon(slot.next, indent)
	start := old.Start
	// An anchor stays, but not a tag, which may not suit the new value.
	if end, _ := skipProperties(s.text, start); old.anchored && !strings.Contains(s.text[start:end], "!") {
		colon = end
		start = old.body
	}
	keyLineEnd := source.LineEnd(s.text, colon)
	switch {
	case !strings.HasPrefix(text, l.newline) && old.Kind == Scalar && start > colon && !slot.next.isLiteral():
		s.replace(start, old.End, text[1:])
	case !strings.HasPrefix(text, l.newline) && old.Kind != Scalar && start > keyLineEnd:
		s.insert(colon, text)
		s.deleteLines(start, old)
	case !strings.HasPrefix(text, l.newline):
		s.replace(colon, old.End, text)
	case start > keyLineEnd:
		s.insert(keyLineEnd, text)
		s.deleteLines(start, old)
	default:
		s.replace(colon, old.End, "")
		s.insert(s.entryEnd(old, len(indent)), text)
	}
}

// deleteLines deletes the lines from start to the end of n. Lines that hold
// only a comment stay: they may be an entry that someone has put aside.
func (s *splicer) deleteLines(start int, n *Node) {
	if n.anchored {
		s.shared = cmp.Or(s.shared, n)
	}
	for at := start; ; {
		end := source.LineEnd(s.text, at)
		if first := skipBlanks(s.text, at); first == end || s.text[first] != '#' {
			s.replace(s.breakBefore(at), end, "")
		}
		if end >= n.End {
			return
		}
		at = source.NextLine(s.text, end)
	}
}

// entryEnd returns the end of an entry's last line, counting the comments below
// it that are indented as its content.
func (s *splicer) entryEnd(value *Node, indent int) int {
	end := source.LineEnd(s.text, value.End)
	for {
		at := len(s.text) - len(strings.TrimLeft(s.text[end:], lex.Blanks+lex.Breaks))
		if at == len(s.text) || s.text[at] != '#' || s.column(at) <= indent {
			return end
		}
		end = source.LineEnd(s.text, at)
	}
}

// breakBefore returns the offset of the break that ends the line above at.
func (s *splicer) breakBefore(at int) int {
	at = source.LineStart(s.text, at)
	if strings.HasSuffix(s.text[:at], "\r\n") {
		return at - 2
	}
	return max(at-1, 0)
}

// newlineAt returns the line end that is in use at an offset.
func (s *splicer) newlineAt(at int) string {
	if end := source.LineEnd(s.text, at); end < len(s.text) {
		return s.text[end:source.NextLine(s.text, end)]
	}
	return cmp.Or(s.text[s.breakBefore(at):source.LineStart(s.text, at)], "\n")
}

func (s *splicer) column(at int) int { return at - max(s.start, source.LineStart(s.text, at)) }
