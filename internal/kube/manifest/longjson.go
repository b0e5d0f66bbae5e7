package manifest

import (
	"io"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// jsonList is what is known about a long JSON list while its items are taken.
type jsonList struct {
	opening string     // the text before the "[" of the items
	header  *tree.Node // the list without its items; nil for a bare array

	// complete is set once the fields after the items have been looked for. Doing so holds all the items' text in
	// memory, so it is put off until an item needs it.
	complete bool
}

// takeLongJSON takes the long value that the text starts with: item by item if it is a list, and otherwise whole.
func (s splitter) takeLongJSON() bool {
	if s.byteAt(0) == '[' {
		s.in.Take(1)
		return s.takeItems(&jsonList{complete: true})
	}

	if list := s.findList(); list != nil {
		s.in.Take(len(list.opening) + len("["))
		if !s.takeItems(list) {
			return false
		}
		return s.takeFieldsAfterItems()
	}

	end := s.valueEnd(0)
	if s.in.Err != nil {
		return s.fail(s.in.Err)
	}
	return s.yield(part{Piece: s.in.Take(end), syntax: likelyJSON})
}

// findList is isList for the map that the text starts with. It returns nil if the map is to be parsed whole.
func (s splitter) findList() *jsonList {
	items := s.findField(0, "items")
	if s.byteAt(items) != '[' {
		return nil
	}

	// The clone lets go of the stream's buffer, which the header would otherwise keep alive.
	list := &jsonList{opening: strings.Clone(s.in.Text[:items])}
	list.readHeader("}")
	if list.header == nil {
		// The fields before the items are broken, and parsing the whole map will say where.
		return nil
	}

	firstItem := s.afterGap(items + 1)
	itemsAreObjects := declaresKind(func(name string) bool { return s.hasField(firstItem, name) })

	// Looking ahead costs no memory if all the text is here already. That is so for a file that is to be edited,
	// where a SOPS signature after the items matters.
	needsKind := !itemsAreObjects && list.header.At("kind") == nil
	if needsKind || s.in.Whole() {
		s.completeHeader(list, items+1)
	}

	if !itemsAreObjects && !hasListKind(list.header) {
		return nil
	}
	return list
}

// readHeader parses the list without its items, given the text that follows them.
func (l *jsonList) readHeader(closing string) {
	// An error here has no true position. The same text is parsed again where it stands, and the error is reported
	// then: see findList for the opening, and takeFieldsAfterItems for the closing.
	if header, err := likelyJSON.parse(l.opening + "[]" + closing); err == nil {
		l.header = header.Root
	}
}

// completeHeader adds the fields after the items to the header, given the offset of an item.
// kubectl sorts the fields by name, so it prints "kind" after "items".
func (s splitter) completeHeader(list *jsonList, item int) {
	list.complete = true

	afterItems := s.closingBracket(item) + 1
	lastBrace := s.closingBracket(afterItems)
	if lastBrace == len(s.in.Text) {
		// The text is cut short, which is reported when the taking gets that far.
		return
	}
	list.readHeader(s.in.Text[afterItems : lastBrace+1])
}

// takeItems takes the items of a list, and the "]" after them.
func (s splitter) takeItems(list *jsonList) bool {
	for {
		s.in.Take(s.afterGap(0))
		if s.byteAt(0) == ']' {
			s.in.Take(1)
			return true
		}

		if list.mayNameTypeLater() && !s.hasField(0, "kind") {
			s.completeHeader(list, 0)
		}
		if !s.takeItem(list) {
			return false
		}
	}
}

// mayNameTypeLater reports whether the list's kind or API version may yet be found after the items.
func (l *jsonList) mayNameTypeLater() bool {
	if l.complete {
		return false
	}
	return l.header.At("kind") == nil || l.header.At("apiVersion") == nil
}

// takeItem takes the item that the text starts with, and the comma after it if there is one.
func (s splitter) takeItem(list *jsonList) bool {
	end := s.valueEnd(0)
	next := s.afterGap(end)

	isMissing := s.byteAt(0) == ','
	hasComma := s.byteAt(next) == ','
	isEnded := hasComma || s.byteAt(next) == ']'
	if isMissing || !isEnded {
		return s.failExpecting(next, `"," or "]"`)
	}

	if !hasComma && !list.complete {
		// No more items need be held to see the fields after them.
		s.completeHeader(list, 0)
	}

	item := s.in.Take(end)
	if hasComma {
		s.in.Take(next + 1 - end)
	}
	return s.yield(part{Piece: item, syntax: likelyJSON, listHeader: list.header, endsList: !hasComma})
}

// takeFieldsAfterItems takes the rest of a list's map. It parses that text only to find errors in it.
func (s splitter) takeFieldsAfterItems() bool {
	lastBrace := s.closingBracket(0)
	if s.byteAt(lastBrace) != '}' {
		return s.failExpecting(lastBrace, `"}"`)
	}

	const opening = `{"items":[]`
	rest := s.in.Take(lastBrace + 1)
	if _, err := likelyJSON.parse(opening + rest.Text); err != nil {
		err.At = max(0, err.At-len(opening))
		return s.fail(rest.Locate(err))
	}
	return true
}

// expectEndOfDocument fails if the text after a long value is neither another document nor the end.
func (s splitter) expectEndOfDocument() bool {
	next := s.afterGap(0)
	if !tree.EndsDocument(s.in.Text, 0) {
		return s.failExpecting(next, "the end of the document")
	}
	return true
}

// failExpecting is fail for a syntax error at an offset.
func (s splitter) failExpecting(at int, wanted string) bool {
	if at >= len(s.in.Text) {
		cut := source.Errorf(at, "", "invalid JSON: %w, as in a file that is cut short", io.ErrUnexpectedEOF)
		return s.fail(s.in.Locate(cut))
	}
	return s.fail(s.in.Locate(source.Errorf(at, "", "invalid JSON: expected %s", wanted)))
}
