package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// A line is added or deleted together with the break before it, and not the one
// after it, so that a file without a final newline stays without one.

// reviseBlock makes the edits for the slots of an indented collection.
func (s *splicer) reviseBlock(old *Node, leading []entry, slots []slot) {
	first := &slots[0]
	indent := spaces(s.column(first.start))

	// New items look like the last one.
	l := s.layout
	if old.Kind == List {
		last := slots[len(slots)-1]
		l.flowItems = last.value.Style == Flow && !last.value.alias
		l.learnDash(s.text, last.start, last.value)
	}

	// If no entry of a map can be followed by a line, the new fields go on top.
	if old.Kind == Map && s.isOpenEnded(first.value) {
		leading = first.after
		first.after = nil
	}
	for _, e := range leading {
		s.insertAbove(first.start, e, l, indent)
	}

	for i, slot := range slots {
		if slot.next == slot.value && len(slot.after) == 0 {
			continue
		}

		l.newline = s.newlineAt(slot.value.End)
		switch {
		case slot.stays():
			s.reviseBlockEntry(slot, l, indent)
		case i == 0 && !s.hasOwnBreak(slot.start):
			s.deleteFirst(slots, len(leading) > 0)
		default:
			s.deleteLines(slot.start, slot.value)
		}

		for _, e := range slot.after {
			s.insert(s.entryEnd(slot.value, len(indent)), l.newline+indent+l.blockEntry(e, indent))
		}
	}
}

// hasOwnBreak reports whether a line break comes before the entry at an offset. A
// first entry has none if it follows a dash, as in "- a: 1", or starts the document.
func (s *splicer) hasOwnBreak(at int) bool {
	return startsLine(s.text, at) && source.LineStart(s.text, at) > s.start
}

// insertAbove writes a new entry before the first one, which starts at an offset.
func (s *splicer) insertAbove(at int, e entry, l layout, indent string) {
	l.newline = s.newlineAt(at)
	text := l.blockEntry(e, indent)

	if s.hasOwnBreak(at) {
		s.insert(s.breakBefore(at), l.newline+indent+text)
	} else {
		s.insert(at, text+l.newline+indent)
	}
}

// reviseBlockEntry edits inside the value of a slot that stays, or else replaces it.
func (s *splicer) reviseBlockEntry(slot slot, l layout, indent string) {
	revised := s.revise(slot.value, slot.next)
	if revised {
		return
	}

	if slot.key != nil {
		s.replaceValue(slot, l, indent)
	} else {
		s.replaceLines(slot.start, slot.value, l.blockEntry(entry{value: slot.next}, indent))
	}
}

// deleteFirst deletes a first entry that has no line break of its own. The second
// moves up into its place if it can. Otherwise the dash stays alone on its line.
func (s *splicer) deleteFirst(slots []slot, hasLeading bool) {
	first := slots[0]
	if s.secondCanMoveUp(slots) {
		s.remove(first.start, slots[1].start)
		return
	}

	// Leave no blanks after a lone dash.
	from := first.start
	if !hasLeading {
		from = max(s.start, len(strings.TrimRight(s.text[:from], lex.Blanks)))
	}
	s.replaceLines(from, first.value, "")
}

// secondCanMoveUp reports whether the second entry stays, with neither a new entry
// nor a comment line between it and the first.
func (s *splicer) secondCanMoveUp(slots []slot) bool {
	if len(slots) < 2 {
		return false
	}

	first, second := slots[0], slots[1]
	if !second.stays() || len(first.after) > 0 {
		return false
	}

	// Odd YAML, such as "? a" without a value, can make both seem to share a line.
	firstEnd := min(source.LineEnd(s.text, first.value.End), second.start)
	return !strings.Contains(s.text[firstEnd:second.start], "#")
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

// replaceValue writes a new value after a key, keeping a comment on the key's line.
func (s *splicer) replaceValue(slot slot, l layout, indent string) {
	old := slot.value
	keptEnd, oldStart := s.valueGap(slot)
	keyLineEnd := source.LineEnd(s.text, keptEnd)
	oldIsBelow := oldStart > keyLineEnd

	text := l.afterColon(slot.next, indent)
	newIsBelow := strings.HasPrefix(text, l.newline)

	// One scalar takes the very place of another, so that aligned values stay aligned.
	canSwap := old.Kind == Scalar && oldStart > keptEnd && !slot.next.isLiteral()

	switch {
	case newIsBelow && oldIsBelow:
		s.insert(keyLineEnd, text)
		s.deleteLines(oldStart, old)
	case newIsBelow:
		s.remove(keptEnd, old.End)
		s.insert(s.entryEnd(old, len(indent)), text)
	case canSwap:
		s.replace(oldStart, old.End, strings.TrimPrefix(text, " "))
	case oldIsBelow && old.Kind != Scalar:
		s.insert(keptEnd, text)
		s.deleteLines(oldStart, old)
	default:
		s.replace(keptEnd, old.End, text)
	}
}

// valueGap returns where the text that stays of a map's entry ends, and where the
// value that goes starts. The key and its colon stay. So does an anchor, unless it
// comes with a tag, which may not suit the new value.
func (s *splicer) valueGap(slot slot) (keptEnd, valueStart int) {
	old := slot.value
	if old.anchored {
		end, _ := skipProperties(s.text, old.Start)
		if !strings.Contains(s.text[old.Start:end], "!") {
			return end, old.body
		}
	}
	return pastIndicator(s.text, slot.key.End), old.Start
}

// deleteLines deletes the lines from start to the end of n. Lines that hold
// only a comment stay: they may be an entry that someone has put aside.
func (s *splicer) deleteLines(start int, n *Node) {
	if n.anchored {
		s.noteShared(n)
	}

	for at := start; ; at = source.NextLine(s.text, at) {
		end := source.LineEnd(s.text, at)
		if !commentFollows(s.text, at) {
			s.remove(s.breakBefore(at), end)
		}
		if end >= n.End {
			return
		}
	}
}

// entryEnd returns the end of an entry's last line. A comment below the entry
// counts as part of it if it is indented further than the entry itself.
func (s *splicer) entryEnd(value *Node, indent int) int {
	end := source.LineEnd(s.text, value.End)
	for {
		next := skipSpace(s.text, end)
		if !commentFollows(s.text, next) || s.column(next) <= indent {
			return end
		}
		end = source.LineEnd(s.text, next)
	}
}
