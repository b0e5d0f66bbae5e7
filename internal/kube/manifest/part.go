package manifest

import (
	"encoding/json"
	"io"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// part is text that parses on its own, or else the error that ends the stream.
type part struct {
	source.Piece
	syntax     syntax
	listHeader *tree.Node // for an item of a long list: that list, without its items
	yamlList   *yamlList  // for an item of a long YAML list
	endsList   bool       // it is the last item of a long list, whose header is then whole
	err        *source.Located
}

func (p part) size() int {
	return len(p.Text)
}

// syntax is what is known about the language of a text.
type syntax int

const (
	yamlSyntax syntax = iota
	validJSON
	likelyJSON // not validated yet, since that is work for the other cores
)

// parse reads a text. What proves not to be JSON goes to the YAML reader, which accepts more and has better errors.
func (s syntax) parse(text string) (*tree.Document, *source.Error) {
	if s == validJSON {
		return tree.ReadJSON(text, 0)
	}
	if s == likelyJSON && json.Valid([]byte(text)) {
		return tree.ReadJSON(text, 0)
	}
	return tree.ReadYAML(text, 0)
}

// parsedPart is a part with its tree. If it has none, err says why.
type parsedPart struct {
	part
	parsed *tree.Document
}

// parse is the step that runs on all cores.
func parse(p part) parsedPart {
	if p.err != nil {
		return parsedPart{part: p}
	}

	parsed, err := p.syntax.parse(p.Text)
	if err != nil && isStartOfJSON(p.Text) {
		err.Err = source.Tagged(io.ErrUnexpectedEOF, "%v", err.Err)
	}
	if err != nil {
		p.err = p.Locate(err)
	}
	return parsedPart{part: p, parsed: parsed}
}

func (p parsedPart) document() *Document {
	return &Document{
		Piece:      p.Piece,
		Root:       p.parsed.Root,
		parsed:     p.parsed,
		listHeader: p.listHeader,
		endsList:   p.endsList,
	}
}
