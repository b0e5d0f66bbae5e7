package manifest

import (
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Document is a parsed part of a stream: a YAML document, a JSON value, or items of a long list.
// The offsets in its nodes count from the start of its Piece.
type Document struct {
	source.Piece
	Root *tree.Node

	parsed     *tree.Document // nil in a document that comes from Empty
	listHeader *tree.Node     // for items of a long list: that list, without them
	endsList   bool
}

// Empty returns an empty map in place of a text that has no document, such as one with only comments.
func Empty(text source.Piece) *Document {
	return &Document{Piece: text, Root: tree.NewMap()}
}

// IsNew reports whether the document comes from [Empty].
func (d *Document) IsNew() bool {
	return d.parsed == nil
}

// EndedList returns the list object that ends with this document, or nil. That is the document itself, or the
// long list whose last item it is. Only the fields beside the items may be read, and their positions mean nothing.
func (d *Document) EndedList() *tree.Node {
	switch {
	case d.endsList:
		return d.listHeader
	case isList(d.Root):
		return d.Root
	}
	return nil
}

// IsEncrypted reports whether SOPS has signed the document, or the list that it is an item of.
// The signature covers the values that are not encrypted too, so any edit breaks it.
func (d *Document) IsEncrypted() bool {
	return d.Root.At("sops", "mac") != nil || d.listHeader.At("sops", "mac") != nil
}

// Rewrite returns the document's text, changed as little as it takes to read as next, which is a revision of Root.
func (d *Document) Rewrite(next *tree.Node) (string, *source.Error) {
	if d.IsEncrypted() {
		err := source.Unsupported("SOPS has encrypted this file, and an edit would make it impossible to decrypt; " +
			"decrypt it first, or leave it out")
		return "", &source.Error{At: d.Root.Start, Err: err}
	}

	if d.IsNew() {
		return tree.WriteFirst(d.Text, next)
	}
	return d.parsed.Rewrite(next)
}
