package tree

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// keepComments gives each comment that the edits would delete a line of its own,
// above the line on which its edit starts.
func (s *splicer) keepComments(root *Node) {
	if !slices.ContainsFunc(s.edits, func(e edit) bool { return strings.Contains(s.text[e.from:e.to], "#") }) {
		return
	}
	s.sortEdits()
	comments := s.comments(root)
	var kept []edit
	var lead, indent string // of the first line in a run of edits
	var above, end int      // where that run's comments go, and where it ends
	for _, e := range s.edits {
		if e.from == e.to {
			continue
		}
		// An edit that deletes lines starts with the break before them.
		first := e.to - len(strings.TrimLeft(s.text[e.from:e.to], lex.Breaks))
		line := max(s.start, source.LineStart(s.text, first))
		if end == 0 || s.breakBefore(line) > end {
			lead = s.newlineAt(line)
			indent = s.text[line:skipBlanks(s.text, line)]
			above = s.breakBefore(line)
			if line == s.start {
				above = line
			}
		}
		end = max(end, e.to)
		for ; len(comments) > 0 && comments[0].At < e.to; comments = comments[1:] {
			switch c := comments[0]; {
			case c.At < e.from:
			case above == s.start && source.LineEnd(s.text, above) > above:
				kept = append(kept, edit{above, above, indent + c.Text + lead})
			default:
				kept = append(kept, edit{above, above, lead + indent + c.Text})
			}
		}
	}
	// At one offset, a comment follows what is inserted and precedes what is deleted.
	s.edits = append(s.edits, kept...)
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
}

// comments returns the document's comments, which is what starts with "#" between its scalars.
func (s *splicer) comments(root *Node) (found []lex.Word) {
	at := s.start
	scanTo := func(end int) {
		for ; at < end; at++ {
			if s.text[at] == '#' {
				start := at
				at = source.LineEnd(s.text, at)
				found = append(found, lex.Word{Text: s.text[start:at], At: start})
			}
		}
	}
	var visit func(n *Node)
	visit = func(n *Node) {
		switch {
		case n.Kind != Scalar && !n.alias:
			for _, kid := range n.Kids {
				visit(kid)
			}
			return
		case n.Style == Block && !n.alias:
			scanTo(source.LineEnd(s.text, n.body))
		default:
			scanTo(n.body)
		}
		at = max(at, n.End)
	}
	visit(root)
	scanTo(len(s.text))
	return found
}
