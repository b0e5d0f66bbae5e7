package tree

import (
	"iter"
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/source"
)

// Document is a piece of a stream that parses on its own.
type Document struct {
	Root *Node
	// List is set when the piece is only some items of a long "kind: List".
	// It is that list without its items.
	List *Node
	// Start and End bound the piece in the stream.
	Start, End int

	text string
}

// Documents yields the documents of a YAML or JSON stream, one at a time so
// that memory follows the largest and not the sum. It stops after an error.
func Documents(text string) iter.Seq2[*Document, *source.Error] {
	return func(yield func(*Document, *source.Error) bool) {
		s := stream{text, yield}
		for start := 0; start < len(text); {
			from, to, next := nextDocument(text, start)
			if !s.document(from, to) {
				return
			}
			start = next
		}
	}
}

// Parse returns the root of the only document in text, or nil if there is none.
func Parse(text string) (*Document, *source.Error) {
	var only *Document
	for d, err := range Documents(text) {
		switch {
		case err != nil:
			return nil, err
		case only != nil || d.List != nil:
			return nil, source.Errorf(d.Root.Start, "", "expected one document, but here is another")
		}
		only = d
	}
	return only, nil
}

type stream struct {
	text  string
	yield func(*Document, *source.Error) bool
}

func (s stream) send(root, list *Node, start, end int, err *source.Error) bool {
	if err != nil {
		s.yield(nil, err)
		return false
	}
	return root.IsNull() || s.yield(&Document{Root: root, List: list, Start: start, End: end, text: s.text[:end]}, nil)
}

func (s stream) document(start, end int) bool {
	text := s.text[:end]
	at := skipGap(text, start)
	// YAML refuses a control character even in a comment, and ends one at any Unicode break.
	if strings.ContainsFunc(text[start:at], func(c rune) bool { return isControl(c) || c >= utf8.RuneSelf && isBreak(c) }) {
		return s.yaml(start, end)
	}
	for at < end {
		stop, ok := jsonEnd(text, at)
		if !ok {
			return s.yaml(start, end)
		}
		next := skipGap(text, stop)
		if next < end && text[next] != '{' && text[next] != '[' {
			return s.yaml(start, end)
		}
		if !s.json(at, stop) {
			return false
		}
		start = stop
		at = next
	}
	return true
}

// nextDocument returns the bounds of the document at start, and where the next
// one starts. Markers at the start of a line always end a document, even inside
// quotes, so no parsing is needed.
func nextDocument(text string, start int) (from, to, next int) {
	from = start
	if at := skipMark(text, start); at != start {
		from = at
	} else if isMarker(text, start, "---") && endsLine(text, start+3) {
		// A byte-order mark may follow, left by joining files.
		from = skipMark(text, source.NextLine(text, start))
		start = source.NextLine(text, start)
		if at := skipMark(text, start); isMarker(text, at, "---") || isMarker(text, at, "...") {
			return start, start, start
		}
	}
	directives := strings.HasPrefix(text[skipGap(text, from):], "%")
	for line := start; line < len(text); line = source.NextLine(text, line) {
		at := skipMark(text, line)
		switch {
		case isMarker(text, at, "...") && endsLine(text, at+3):
			return min(from, line), line, source.NextLine(text, line)
		case !isMarker(text, at, "---"):
		case directives:
			directives = false
		case at != line && line == start:
			return at, at, at
		case line > start:
			return from, line, line
		}
	}
	return from, len(text), len(text)
}

func skipMark(text string, at int) int {
	if strings.HasPrefix(text[at:], source.BOM) {
		return at + len(source.BOM)
	}
	return at
}

func isMarker(text string, at int, marker string) bool {
	rest, ok := strings.CutPrefix(text[at:], marker)
	return ok && (rest == "" || source.IsSpace(rest[0]))
}

// endsLine reports whether nothing but blanks and a comment follow at.
func endsLine(text string, at int) bool {
	at = skipBlanks(text, at)
	return at == len(text) || text[at] == '#' || source.IsSpace(text[at])
}

// startsLine reports whether nothing but blanks precede at.
func startsLine(text string, at int) bool {
	for at > 0 && (text[at-1] == ' ' || text[at-1] == '\t') {
		at--
	}
	return at == 0 || source.IsSpace(text[at-1])
}
