package manifest

import (
	"iter"

	"tolerate.example/tolerate/internal/text/parallel"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// longDocument is the size in bytes past which a list is read an item at a time.
const longDocument = 256 << 10

// Read yields the documents of a stream, except the empty ones. It stops after an error.
func Read(in *source.Stream) iter.Seq2[*Document, *source.Located] {
	return read(in, longDocument)
}

// read is Read with any size in place of longDocument.
func read(in *source.Stream, longSize int) iter.Seq2[*Document, *source.Located] {
	return func(yield func(*Document, *source.Located) bool) {
		readUpTo := 0 // an offset in the whole text

		for next := range parallel.Map(split(in, longSize), part.size, parse) {
			// A YAML list is cut by indentation alone. Where a cut proves wrong, the rest of the list is parsed in
			// one piece, and the items that were cut from it are then skipped.
			if list := next.yamlList; list != nil {
				if next.Start < readUpTo {
					continue
				}
				if list.needsWhatFollows(next) {
					next = parse(list.restFrom(next.part))
				}
				readUpTo = next.End()
			}

			if next.err != nil {
				yield(nil, next.err)
				return
			}
			if next.parsed.Root.IsNull() {
				continue
			}
			if !yield(next.document(), nil) {
				return
			}
		}
	}
}

// CheckAlone returns an error if a file has any document besides first, which is the first that [Read] gave for it.
func CheckAlone(file source.File, first *Document) *source.Located {
	// Most files end with their first document, and need not be parsed again.
	if first == nil || tree.IsBlank(file.Text[first.End():]) {
		return nil
	}

	for document, err := range Read(file.Stream()) {
		if err != nil {
			return err
		}
		if document.Start != first.Start {
			another := source.Errorf(document.Root.Start, "", "expected one document, but here is another")
			return document.Locate(another)
		}
	}
	return nil
}
