// Package manifest is the one reader of Kubernetes objects: YAML or JSON, from
// bytes or from a stream.
//
// The text is first cut into parts that parse on their own (split.go): whole
// documents, or the items of a long list (longjson.go, longyaml.go). The parts
// are parsed on all cores, and come back in order. So memory follows the largest
// part, and a list of any length reads as a short one does.
package manifest

import (
	"iter"

	"tolerate.example/tolerate/internal/text/parallel"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Document is a part of a stream, parsed. Its nodes' offsets are within its Piece.
type Document struct {
	source.Piece
	Root *tree.Node

	parsed *tree.Document
	list   *tree.Node // set for items of a long list: that list, without them
}

// Rewrite returns the document's text, changed as little as it takes to read as next.
func (d *Document) Rewrite(next *tree.Node) (string, *source.Error) {
	switch {
	case d.IsEncrypted():
		return "", &source.Error{At: d.Root.Start, Err: source.Unsupported(
			"SOPS has encrypted this file, and could not decrypt it after an edit; decrypt it first, or leave it out")}
	case d.IsNew():
		return tree.Begin(d.Text, next)
	}
	return d.parsed.Rewrite(next)
}

// IsEncrypted reports whether SOPS has signed the document.
func (d *Document) IsEncrypted() bool {
	return d.Root.At("sops", "mac") != nil || d.list.At("sops", "mac") != nil
}

// Empty returns an empty map in place of a text that has no document, such as one of comments.
func Empty(text source.Piece) *Document { return &Document{Piece: text, Root: tree.NewMap()} }

// IsNew reports whether the document comes from Empty.
func (d *Document) IsNew() bool { return d.parsed == nil }

// Read yields the documents of a stream, less the empty ones. It stops after an error.
func Read(in *source.Stream) iter.Seq2[*Document, *source.Located] {
	return func(yield func(*Document, *source.Located) bool) {
		done := 0 // the offset up to which the text has been dealt with
		size := func(p part) int { return len(p.Text) }
		for r := range parallel.Map(parts(in), size, parse) {
			if r.wholeList != nil && r.Start < done {
				continue
			}
			if r.wholeList != nil && r.wholeList.cannotCutAfter(r) {
				r = parse(r.wholeList.from(r.part))
			}
			done = r.End()
			if r.err != nil {
				yield(nil, r.err)
				return
			}
			if !r.parsed.Root.IsNull() && !yield(&Document{r.Piece, r.parsed.Root, r.parsed, r.list}, nil) {
				return
			}
		}
	}
}

// CheckAlone returns an error if a file has any document but its first.
func CheckAlone(file source.File, first *Document) *source.Located {
	if first == nil || tree.IsBlank(file.Text[first.End():]) {
		return nil
	}
	for d, err := range Read(file.Stream()) {
		switch {
		case err != nil:
			return err
		case d.Start != first.Start:
			return d.Locate(source.Errorf(d.Root.Start, "", "expected one document, but here is another"))
		}
	}
	return nil
}

// result is a part with its tree, or with the reason why it has none.
type result struct {
	part
	parsed *tree.Document
}

func parse(p part) result {
	r := result{part: p}
	if p.err != nil {
		return r
	}
	var fault *source.Error
	r.parsed, fault = p.read()
	if fault != nil {
		r.err = p.Locate(fault)
	}
	return r
}
