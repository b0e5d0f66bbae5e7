package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// split cuts a stream into parts. A list of more than longSize bytes is cut into its items.
func split(in *source.Stream, longSize int) iter.Seq[part] {
	return func(yield func(part) bool) {
		s := splitter{in: in, longSize: longSize, yield: yield}
		if s.takeLeadingJSON() {
			s.takeDocuments()
		}
	}
}

// splitter takes text from the front of a stream, and yields it as parts.
//
// The methods whose names start with "take" report whether to go on. They return false once they have yielded an
// error, or when the caller wants no more parts.
type splitter struct {
	in       *source.Stream
	longSize int
	yield    func(part) bool
}

// takeLeadingJSON takes the JSON values that the text starts with, if there are any. It reads only a little ahead.
func (s splitter) takeLeadingJSON() bool {
	for {
		// This is enough to hold a short value, and to show what follows it.
		s.readAtLeast(2 * s.longSize)
		if s.in.Err != nil {
			return s.fail(s.in.Err)
		}

		start, opens := tree.OpensJSON(s.in.Text, 0)
		if !opens {
			return true
		}

		limit := start + s.longSize
		head := s.in.Text[:min(len(s.in.Text), limit)]
		end := tree.SkipJSON(head, start)

		var goOn bool
		switch {
		case tree.IsJSONDocument(s.in.Text, start, end):
			s.in.Take(start)
			goOn = s.yield(part{Piece: s.in.Take(end - start), syntax: validJSON})
		case end == limit && isStartOfJSON(head[start:]):
			s.in.Take(start)
			goOn = s.takeLongJSON() && s.expectEndOfDocument()
		default:
			// The brackets are YAML's, or the JSON is broken. The YAML reader deals with both.
			return true
		}
		if !goOn {
			return false
		}
	}
}

// isStartOfJSON reports whether text is valid JSON, except that it stops too early.
func isStartOfJSON(text string) bool {
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// takeDocuments reads the rest of the stream, and takes the documents that stand between its "---" lines.
func (s splitter) takeDocuments() bool {
	s.readAtLeast(math.MaxInt)
	if s.in.Err != nil {
		return s.fail(s.in.Err)
	}

	taken := 0
	for from, to := range tree.Bounds(s.in.Text) {
		s.in.Take(from - taken)
		document := s
		document.in = s.in.Take(to - from).Stream()
		taken = to

		if !document.takeLeadingJSON() {
			return false
		}
		if !document.takeYAML() {
			return false
		}
	}
	return true
}

// takeYAML takes the rest of a document.
func (s splitter) takeYAML() bool {
	if tree.IsBlank(s.in.Text) {
		return true
	}

	if len(s.in.Text) > s.longSize {
		if list := cutYAMLList(s.in.Piece); list != nil {
			return list.yieldItems(s.yield)
		}
	}
	return s.yield(part{Piece: s.in.Piece})
}

// readAtLeast reads on until the text has this size, or the stream ends or fails.
func (s splitter) readAtLeast(size int) {
	for len(s.in.Text) < size {
		if !s.in.More() {
			return
		}
	}
}

// fail ends the stream with an error, and returns false. If reading has failed, that error is given instead, since it
// is the reason why the text looks cut short.
func (s splitter) fail(err *source.Located) bool {
	if s.in.Err != nil {
		err = s.in.Err
	}

	s.yield(part{err: err})
	return false
}
