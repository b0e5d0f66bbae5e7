package tree

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// keepComments gives each comment that the edits would delete a line of its own.
// Edits on neighbouring lines form a run, and their comments all go above it.
func (s *splicer) keepComments(root *Node) {
	if !slices.ContainsFunc(s.edits, s.mayDeleteComment) {
		return
	}

	s.sortEdits()
	comments := findComments(s.text, s.start, root)

	var kept []edit
	var runStart, runEnd int
	for _, e := range s.edits {
		if e.from == e.to {
			continue
		}

		line := s.firstLineOf(e)
		if runEnd == 0 || s.breakBefore(line) > runEnd {
			runStart = line
		}
		runEnd = max(runEnd, e.to)

		for len(comments) > 0 && comments[0].At < e.to {
			if comments[0].At >= e.from {
				kept = append(kept, s.commentAbove(runStart, comments[0].Text))
			}
			comments = comments[1:]
		}
	}

	// At one offset, a comment follows what is inserted and precedes what is deleted.
	s.edits = append(s.edits, kept...)
	slices.SortStableFunc(s.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
}

func (s *splicer) mayDeleteComment(e edit) bool {
	return strings.Contains(s.text[e.from:e.to], "#")
}

// firstLineOf returns the start of the first line from which an edit deletes text.
// An edit that deletes whole lines starts earlier, with the break before them.
func (s *splicer) firstLineOf(e edit) int {
	first := e.to - len(strings.TrimLeft(s.text[e.from:e.to], lex.Breaks))
	return max(s.start, source.LineStart(s.text, first))
}

// commentAbove returns the edit that writes a comment above a line, indented alike.
func (s *splicer) commentAbove(line int, comment string) edit {
	newline := s.newlineAt(line)
	indent := s.text[line:skipBlanks(s.text, line)]

	// The document's first line has no break before it.
	if line == s.start {
		return edit{from: line, to: line, text: indent + comment + newline}
	}

	at := s.breakBefore(line)
	return edit{from: at, to: at, text: newline + indent + comment}
}

// findComments returns the comments of the document at start, in order. A comment
// is whatever starts with "#" outside the scalars.
func findComments(text string, start int, root *Node) []lex.Word {
	finder := commentFinder{text: text, at: start}
	finder.visit(root)
	finder.scanTo(len(text))
	return finder.found
}

type commentFinder struct {
	text  string
	at    int // all before this has been scanned or skipped
	found []lex.Word
}

// visit scans up to the last scalar in n, and skips the scalars themselves.
func (f *commentFinder) visit(n *Node) {
	if n.Kind != Scalar && !n.alias {
		for _, kid := range n.Kids {
			f.visit(kid)
		}
		return
	}

	// The header of a block scalar may have a comment.
	contentStart := n.body
	if n.isBlock() {
		contentStart = source.LineEnd(f.text, n.body)
	}
	f.scanTo(contentStart)
	f.at = max(f.at, n.End)
}

func (f *commentFinder) scanTo(end int) {
	for ; f.at < end; f.at++ {
		if f.text[f.at] == '#' {
			start := f.at
			f.at = source.LineEnd(f.text, start)
			f.found = append(f.found, lex.Word{Text: f.text[start:f.at], At: start})
		}
	}
}
