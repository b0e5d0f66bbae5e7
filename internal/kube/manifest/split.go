package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Nodes take some thirty times the memory of their text, and kubectl prints a
// whole cluster as one list. So a list past this size is read an item at a time.
const longDocument = 256 << 10

// part is text that parses on its own, or the error that ends the stream.
type part struct {
	source.Piece
	syntax    syntax
	list      *tree.Node
	wholeList *yamlList // set for an item of a long YAML list
	err       *source.Located
}

type syntax int

const (
	yamlSyntax syntax = iota
	jsonSyntax
	likelyJSON // not yet validated, since that is work for the other cores
)

func (p part) read() (*tree.Document, *source.Error) {
	if p.syntax == jsonSyntax || p.syntax == likelyJSON && json.Valid([]byte(p.Text)) {
		return tree.ReadJSON(p.Text, 0)
	}
	return tree.ReadYAML(p.Text, 0)
}

// splitter cuts a stream into parts. Its methods report whether to go on.
type splitter struct {
	in    *source.Stream
	yield func(part) bool
}

func parts(in *source.Stream) iter.Seq[part] {
	return func(yield func(part) bool) {
		// JSON is taken as it comes, and so may be of any length. YAML is held whole.
		s := splitter{in, yield}
		if !s.leadingJSON() {
			return
		}
		for in.More() {
			continue
		}
		if in.Err != nil {
			s.fail(in.Err)
			return
		}
		start := in.Start
		for from, to := range tree.Bounds(in.Text) {
			in.Take(start + from - in.Start)
			document := splitter{in.Take(to - from).Stream(), yield}
			if !document.leadingJSON() || !document.yaml() {
				return
			}
		}
	}
}

// fail ends the stream with an error. One from reading comes first, since it is
// the cause of whatever looks cut short.
func (s splitter) fail(err *source.Located) bool {
	if s.in.Err != nil {
		err = s.in.Err
	}
	s.yield(part{err: err})
	return false
}

// leadingJSON takes the JSON values that the text starts with.
func (s splitter) leadingJSON() bool {
	for {
		for len(s.in.Text) < 2*longDocument && s.in.More() {
			continue
		}
		if s.in.Err != nil {
			return s.fail(s.in.Err)
		}
		start, opens := tree.OpensJSON(s.in.Text, 0)
		if !opens {
			return true
		}
		head := s.in.Text[:min(len(s.in.Text), start+longDocument)]
		switch end := tree.SkipJSON(head, start); {
		case tree.IsJSONDocument(s.in.Text, start, end):
			s.in.Take(start)
			if !s.yield(part{Piece: s.in.Take(end - start), syntax: jsonSyntax}) {
				return false
			}
		case end == start+longDocument && isStartOfJSON(head[start:]):
			s.in.Take(start)
			if !s.longJSON() {
				return false
			}
		default:
			return true
		}
	}
}

func isStartOfJSON(text string) bool {
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// yaml takes the rest of a document.
func (s splitter) yaml() bool {
	if tree.IsBlank(s.in.Text) {
		return true
	}
	if list := longYAMLList(s.in.Piece); list != nil {
		return list.yieldItems(s.yield)
	}
	return s.yield(part{Piece: s.in.Piece})
}
