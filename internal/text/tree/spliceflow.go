package tree

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// Every entry that is added or deleted takes one comma with it, so the edits do
// not depend on each other.

// flowStyle is how the entries of one collection in brackets are written.
type flowStyle struct {
	layout
	indent string // of an entry, if each has a line of its own
	gap    string // between a comma and the next entry
}

// reviseFlow makes the edits for the slots of a collection in brackets. It makes
// none, and reports false, if no entry stays for the others to be placed by.
func (s *splicer) reviseFlow(old *Node, leading []entry, slots []slot) bool {
	firstKept := slices.IndexFunc(slots, slot.stays)
	if firstKept < 0 {
		return false
	}
	lastKept := len(slots) - 1
	for !slots[lastKept].stays() {
		lastKept--
	}

	style := s.flowStyleOf(old, slots[len(slots)-1].start, slots[lastKept].value)
	for _, e := range leading {
		s.insert(slots[firstKept].start, style.flowEntry(e, style.indent)+","+style.gap)
	}

	for i, slot := range slots {
		// An entry goes with the comma after it. Past the last that stays, it goes with the one before.
		switch {
		case slot.stays():
			s.reviseFlowEntry(slot, style)
		case i < lastKept:
			s.deleteFlow(slot, slot.value.End, slots[i+1].start)
		default:
			s.deleteFlow(slot, slots[i-1].value.End, slot.start)
		}

		if len(slot.after) > 0 {
			s.appendFlow(slot, style, i == len(slots)-1)
		}
	}
	return true
}

// flowStyleOf learns from a collection's last entry, which starts at lastStart,
// whether entries have a line each. A new item of a list is spread over several
// lines only if its sibling is.
func (s *splicer) flowStyleOf(old *Node, lastStart int, sibling *Node) flowStyle {
	style := flowStyle{layout: s.layout, gap: s.layout.space()}
	if !startsLine(s.text, lastStart) {
		style.flowIndent = ""
		return style
	}

	style.newline = s.newlineAt(lastStart)
	style.indent = indentAt(s.text, lastStart)
	style.gap = style.newline + style.indent

	if old.Kind == List && !strings.ContainsAny(s.text[sibling.Start:sibling.End], lex.Breaks) {
		style.flowIndent = ""
	}
	return style
}

// reviseFlowEntry edits inside the value of a slot that stays, or else replaces it.
func (s *splicer) reviseFlowEntry(slot slot, style flowStyle) {
	revised := s.revise(slot.value, slot.next)
	if revised {
		return
	}

	old := slot.value
	text := style.flow(slot.next, style.indent)

	// A key without a value may lack its colon too, as in {a, b}.
	if slot.key != nil && old.Start == old.End {
		s.replace(slot.key.End, old.End, ": "+text)
		return
	}
	s.replace(old.Start, old.End, text)
}

// appendFlow writes the new entries that follow a slot. Where entries have a line
// each, a comment after the last one stays on the line of the entry that it is about.
func (s *splicer) appendFlow(slot slot, style flowStyle, isLast bool) {
	var entries []string
	for _, e := range slot.after {
		entries = append(entries, style.gap+style.flowEntry(e, style.indent))
	}
	added := strings.Join(entries, ",")

	end := slot.value.End
	next := skipBlanks(s.text, end)
	hasComma := strings.HasPrefix(s.text[next:], ",")
	if hasComma {
		next++
	}

	goesBelowComment := isLast && style.indent != "" && commentFollows(s.text, next)
	switch {
	case !goesBelowComment:
		s.insert(end, ","+added)
	case hasComma:
		s.insert(source.LineEnd(s.text, next), added+",")
	default:
		s.insert(end, ",")
		s.insert(source.LineEnd(s.text, next), added)
	}
}

// deleteFlow deletes an entry and the gap, with its comma, on one side of it.
// Where a comment is near, only the comma goes from the gap, so that the comment
// neither is lost nor ends up beside another entry.
func (s *splicer) deleteFlow(slot slot, gapStart, gapEnd int) {
	start, end := slot.start, slot.value.End
	commentInGap := strings.Contains(s.text[gapStart:gapEnd], "#")
	if !commentInGap && !commentFollows(s.text, end) {
		s.remove(min(start, gapStart), max(end, gapEnd))
		return
	}

	comma := SkipGap(s.text, gapStart)
	s.remove(comma, comma+1)

	// An entry that has its lines to itself takes them along.
	afterEntry := end
	if comma == end {
		afterEntry++
	}
	if startsLine(s.text, start) && endsLine(s.text, afterEntry) {
		s.remove(s.breakBefore(start), source.LineEnd(s.text, end))
		return
	}
	s.remove(start, end)
}
