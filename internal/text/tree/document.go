package tree

import (
	"iter"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// Document is a tree with the text that it was read from.
type Document struct {
	Root *Node // nil if the text holds only comments
	// Start and End bound the document in that text, which its nodes' offsets refer to.
	Start, End int

	// Anchors are the names of the document's YAML anchors.
	Anchors []string

	text string
}

// ReadYAML reads the one document in text[start:].
func ReadYAML(text string, start int) (*Document, *source.Error) {
	r := yamlReader{arena: newArena(len(text) - start), text: text, start: start}
	root, err := r.readDocument()
	if err != nil {
		return nil, err
	}
	return &Document{Root: root, Start: start, End: len(text), Anchors: r.names, text: text}, nil
}

// ReadJSON reads text[start:], which must be one valid JSON value.
func ReadJSON(text string, start int) (*Document, *source.Error) {
	root, err := readJSON(text, start)
	if err != nil {
		return nil, err
	}
	return &Document{Root: root, Start: start, End: len(text), text: text}, nil
}

// Documents yields the documents of a short YAML or JSON stream, less the empty
// ones. It stops after an error.
func Documents(text string) iter.Seq2[*Document, *source.Error] {
	return func(yield func(*Document, *source.Error) bool) {
		send := func(d *Document, err *source.Error) bool {
			if err != nil {
				yield(nil, err)
				return false
			}
			return d.Root.IsNull() || yield(d, nil)
		}
		for from, to := range Bounds(text) {
			for {
				start, opens := OpensJSON(text[:to], from)
				end := SkipJSON(text[:to], start)
				if !opens || !IsJSONDocument(text[:to], start, end) {
					break
				}
				if !send(ReadJSON(text[:end], start)) {
					return
				}
				from = end
			}
			if !IsBlank(text[from:to]) && !send(ReadYAML(text[:to], from)) {
				return
			}
		}
	}
}

// IsBlank reports whether text is only white space.
func IsBlank(text string) bool { return strings.TrimLeft(text, lex.Blanks+lex.Breaks) == "" }

// Parse returns the only document in text, or nil if there is none.
func Parse(text string) (*Document, *source.Error) {
	var only *Document
	for d, err := range Documents(text) {
		switch {
		case err != nil:
			return nil, err
		case only != nil:
			return nil, source.Errorf(d.Root.Start, "", "expected one document, but here is another")
		}
		only = d
	}
	return only, nil
}

// Bounds yields the start and the end of what stands between a stream's markers.
func Bounds(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for start := 0; start < len(text); {
			from, to, next := nextDocument(text, start)
			if from < to && !yield(from, to) {
				return
			}
			start = next
		}
	}
}

// ItemBounds returns where each item of a block list under a top-level key
// starts, and then where the last one ends. It goes by indentation alone.
func ItemBounds(text, key string) (bounds []int) {
	key += ":"
	line := 0
	for line < len(text) && (!strings.HasPrefix(text[line:], key) || !endsLine(text, line+len(key))) {
		line = source.NextLine(text, line)
	}
	indent := -1
	for line = source.NextLine(text, line); line < len(text); line = source.NextLine(text, line) {
		at := skipBlanks(text, line)
		if endsLine(text, at) {
			continue
		}
		if indent < 0 {
			indent = at - line
		}
		if at-line == indent && isMarker(text, at, "-") {
			bounds = append(bounds, line)
		} else if at-line <= indent {
			break
		}
	}
	return append(bounds, line)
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
	directives := strings.HasPrefix(text[SkipGap(text, from):], "%")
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
