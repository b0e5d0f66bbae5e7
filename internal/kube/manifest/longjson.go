package manifest

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// These methods take offsets into the stream's text, and read on as they need to.

// longJSON takes the long value that the text starts with: item by item if it
// is a list, and otherwise whole.
func (s splitter) longJSON() bool {
	if s.in.Text[0] == '[' {
		s.in.Take(1)
		return s.jsonItems(&jsonList{complete: true}) && s.endOfJSON()
	}
	if items := s.member(0, "items"); s.byteAt(items) == '[' {
		list := &jsonList{before: strings.Clone(s.in.Text[:items])}
		list.readHeader("}")
		first := s.afterGap(items + 1)
		declared := isDeclared(func(name string) bool { return s.has(first, name) })
		if s.in.Whole() || !declared && list.header.At("kind") == nil {
			s.lookAhead(list, items+1)
		}
		if declared || isListKind(list.header) {
			s.in.Take(items + 1)
			return s.jsonItems(list) && s.afterItems() && s.endOfJSON()
		}
	}
	end := s.valueEnd(0)
	if s.in.Err != nil {
		return s.fail(s.in.Err)
	}
	return s.yield(part{Piece: s.in.Take(end), syntax: likelyJSON}) && s.endOfJSON()
}

// jsonList is the fields of a long list, less its items.
type jsonList struct {
	before   string // the text up to the items
	header   *tree.Node
	complete bool // header has the fields after the items too
}

func (l *jsonList) readHeader(after string) {
	if d, _ := (part{Piece: source.Piece{Text: l.before + "[]" + after}, syntax: likelyJSON}).read(); d != nil {
		l.header = d.Root
	}
}

// lookAhead reads the fields after the items, of which one starts at an offset.
// kubectl prints the kind there, so items that lack one are held until then.
func (s splitter) lookAhead(list *jsonList, at int) {
	end := s.closingBracket(at) + 1
	if last := s.closingBracket(end); last < len(s.in.Text) {
		list.readHeader(strings.Clone(s.in.Text[end : last+1]))
	}
	list.complete = true
}

// jsonItems takes the items of a list, and its closing bracket.
func (s splitter) jsonItems(list *jsonList) bool {
	for {
		s.in.Take(s.afterGap(0))
		if s.byteAt(0) == ']' {
			s.in.Take(1)
			return true
		}
		if !list.complete && (list.header.At("kind") == nil || list.header.At("apiVersion") == nil) && !s.has(0, "kind") {
			s.lookAhead(list, 0)
		}
		end := s.valueEnd(0)
		next := s.afterGap(end)
		separator := s.byteAt(next)
		if separator != ',' && separator != ']' || s.byteAt(0) == ',' {
			return s.unexpected(next, `"," or "]"`)
		}
		if !s.yield(part{Piece: s.in.Take(end), syntax: likelyJSON, list: list.header}) {
			return false
		}
		if separator == ',' {
			s.in.Take(next - end + 1)
		}
	}
}

// afterItems takes the rest of a list's object.
func (s splitter) afterItems() bool {
	last := s.closingBracket(0)
	if s.byteAt(last) != '}' {
		return s.unexpected(last, `"}"`)
	}
	const opening = `{"items":[]`
	rest := s.in.Take(last + 1)
	if _, err := (part{Piece: source.Piece{Text: opening + rest.Text}, syntax: likelyJSON}).read(); err != nil {
		err.At = max(0, err.At-len(opening))
		return s.fail(rest.Locate(err))
	}
	return true
}

func (s splitter) endOfJSON() bool {
	if next := s.afterGap(0); !tree.EndsDocument(s.in.Text, 0) {
		return s.unexpected(next, "the end of the document")
	}
	return true
}

func (s splitter) unexpected(at int, wanted string) bool {
	if at >= len(s.in.Text) {
		return s.fail(s.in.Locate(source.Errorf(at, "", "invalid JSON: unexpected EOF, as in a file that is cut short")))
	}
	return s.fail(s.in.Locate(source.Errorf(at, "", "invalid JSON: expected %s", wanted)))
}

// member returns the offset of a field's value in the object at an offset, or -1.
func (s splitter) member(object int, name string) int {
	if s.byteAt(object) != '{' {
		return -1
	}
	for at := s.nextValue(object + 1); s.byteAt(at) == '"'; {
		keyEnd := s.valueEnd(at)
		value := s.nextValue(keyEnd)
		if keyEnd-at == len(name)+2 && s.in.Text[at+1:keyEnd-1] == name {
			return value
		}
		at = s.nextValue(s.valueEnd(value))
	}
	return -1
}

func (s splitter) has(object int, name string) bool { return s.member(object, name) >= 0 }

// closingBracket returns the offset of the bracket that ends the collection
// which is open at an offset, or the length of the text.
func (s splitter) closingBracket(at int) int {
	for at = s.nextValue(at); at < len(s.in.Text) && s.in.Text[at] != ']' && s.in.Text[at] != '}'; {
		at = s.nextValue(s.valueEnd(at))
	}
	return min(at, len(s.in.Text))
}

func (s splitter) valueEnd(at int) int  { return s.scan(tree.SkipJSON, at) }
func (s splitter) nextValue(at int) int { return s.scan(tree.NextJSON, at) }
func (s splitter) afterGap(at int) int  { return s.scan(tree.SkipGap, at) }

// scan repeats a scan that runs into the end of the text, with more of it.
func (s splitter) scan(skip func(text string, at int) int, at int) int {
	end := skip(s.in.Text, at)
	for end >= len(s.in.Text) && s.in.More() {
		end = skip(s.in.Text, at)
	}
	return end
}

// byteAt is zero outside the text.
func (s splitter) byteAt(at int) byte {
	if at < 0 || at >= len(s.in.Text) {
		return 0
	}
	return s.in.Text[at]
}
