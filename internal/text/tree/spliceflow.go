package tree

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// Every entry that is added or deleted takes one comma with it, so the edits do
// not depend on each other.

func (s *splicer) reviseFlow(old *Node, before []entry, slots []slot) bool {
	stays := func(s slot) bool { return s.next != nil }
	first := slices.IndexFunc(slots, stays)
	if first < 0 {
		return false
	}
	last := len(slots) - 1
	for !stays(slots[last]) {
		last--
	}

	l := s.layout
	indent := ""
	gap := l.space()
	if at := slots[len(slots)-1].start; startsLine(s.text, at) {
		indent = s.text[source.LineStart(s.text, at):at]
		l.newline = s.newlineAt(at)
		gap = l.newline + indent
	} else {
		l.unit = ""
	}
	if sibling := slots[last].value; old.Kind == List && !strings.ContainsAny(s.text[sibling.Start:sibling.End], lex.Breaks) {
		l.unit = ""
	}

	for _, e := range before {
		s.insert(slots[first].start, l.flowEntry(e, indent)+","+gap)
	}
	for i, slot := range slots {
		switch {
		case slot.next == nil && i < last:
			s.deleteFlow(slot, slot.value.End, slots[i+1].start)
		case slot.next == nil:
			s.deleteFlow(slot, slots[i-1].value.End, slot.start)
		case s.revise(slot.value, slot.next):
		case slot.key != nil && slot.value.Start == slot.value.End:
			s.replace(slot.key.End, slot.value.End, ": "+l.flow(slot.next, indent))
		default:
			s.replace(slot.value.Start, slot.value.End, l.flow(slot.next, indent))
		}
		var added string
		for _, e := range slot.after {
			added += "," + gap + l.flowEntry(e, indent)
		}
		if added != "" {
			s.appendFlow(slot.value.End, added, i == len(slots)-1 && indent != "")
		}
	}
	return true
}

// appendFlow adds entries after the one that ends at end. Where entries have a
// line each, a comment stays on the line of the entry that it is about.
func (s *splicer) appendFlow(end int, added string, ownLines bool) {
	at := skipBlanks(s.text, end)
	comma := strings.HasPrefix(s.text[at:], ",")
	if comma {
		at = skipBlanks(s.text, at+1)
	}
	switch {
	case !ownLines || !strings.HasPrefix(s.text[at:], "#"):
		s.insert(end, added)
	case comma:
		s.insert(source.LineEnd(s.text, at), added[1:]+",")
	default:
		s.insert(end, ",")
		s.insert(source.LineEnd(s.text, at), added[1:])
	}
}

// deleteFlow deletes an entry and the gap, with its comma, on one side of it.
// Of a gap with a comment, only the comma goes.
func (s *splicer) deleteFlow(slot slot, gapStart, gapEnd int) {
	start := slot.start
	end := slot.value.End
	if !strings.Contains(s.text[gapStart:gapEnd], "#") && (gapStart == end || !s.commentFollows(end)) {
		s.replace(min(start, gapStart), max(end, gapEnd), "")
		return
	}
	comma := SkipGap(s.text, gapStart)
	s.replace(comma, comma+1, "")
	if startsLine(s.text, start) && (endsLine(s.text, end) || comma == end && endsLine(s.text, end+1)) {
		start = s.breakBefore(start)
		end = source.LineEnd(s.text, end)
	}
	s.replace(start, end, "")
}

func (s *splicer) commentFollows(at int) bool {
	return strings.HasPrefix(s.text[skipBlanks(s.text, at):], "#")
}
