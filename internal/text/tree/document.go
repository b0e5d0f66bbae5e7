package tree

import (
	"iter"

	"tolerate.example/tolerate/internal/text/source"
)

// Document is a tree with the text that it was read from.
type Document struct {
	// Root is nil if the text holds only comments.
	Root *Node
	// Start and End bound the document in that text, which its nodes' offsets refer to.
	Start, End int
	// Anchors are the names of the document's YAML anchors.
	Anchors []string

	text string // ends where the document does
}

// ReadYAML reads the one document in text[start:].
func ReadYAML(text string, start int) (*Document, *source.Error) {
	r := yamlReader{arena: newArena(len(text) - start), text: text, start: start}
	root, err := r.readDocument()
	if err != nil {
		return nil, err
	}
	return &Document{Root: root, Start: start, End: len(text), Anchors: r.anchorNames, text: text}, nil
}

// ReadJSON reads text[start:], which must be one valid JSON value.
func ReadJSON(text string, start int) (*Document, *source.Error) {
	root, err := readJSON(text, start)
	if err != nil {
		return nil, err
	}
	return &Document{Root: root, Start: start, End: len(text), text: text}, nil
}

// Parse returns the only document in text, or nil if there is none.
func Parse(text string) (*Document, *source.Error) {
	var only *Document
	for doc, err := range Documents(text) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, source.Errorf(doc.Root.Start, "", "expected one document, but here is another")
		}
		only = doc
	}
	return only, nil
}

// Documents yields the documents of a short YAML or JSON stream, less those that
// are empty or null. It stops after an error.
func Documents(text string) iter.Seq2[*Document, *source.Error] {
	return func(yield func(*Document, *source.Error) bool) {
		for from, to := range Bounds(text) {
			for !IsBlank(text[from:to]) {
				doc, err := readFirst(text[:to], from)
				if err != nil {
					yield(nil, err)
					return
				}

				from = doc.End
				if doc.Root.IsNull() {
					continue
				}
				if !yield(doc, nil) {
					return
				}
			}
		}
	}
}

// readFirst reads the first document of text[from:], which has no markers. JSON
// documents need none between them, whereas YAML takes all that is left.
func readFirst(text string, from int) (*Document, *source.Error) {
	start, opens := OpensJSON(text, from)
	if !opens {
		return ReadYAML(text, from)
	}

	end := SkipJSON(text, start)
	if !IsJSONDocument(text, start, end) {
		return ReadYAML(text, from)
	}
	return ReadJSON(text[:end], start)
}
