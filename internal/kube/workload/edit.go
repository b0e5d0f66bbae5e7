package workload

import (
	"cmp"
	"iter"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/parallel"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Open decodes manifests that are given as bytes.
func Open(src []byte) (source.File, error) {
	file, err := source.DecodeManifest(src)
	if err != nil {
		return file, (*toleration.ParseError)(err)
	}

	return file, nil
}

// Edit applies a change to the workloads of a file, and keeps every other byte. The result is of
// no use if the pass has an error afterwards.
//
// The change runs on the caller's goroutine. Documents are parsed before it, and spliced and
// verified after it, on all cores.
func (p *Pass) Edit(file source.File, c Change) []byte {
	out, err := Splice(file, p.rewrites(file, c))

	// Splicing runs behind the change, so its error is the earlier one in the text.
	p.Err = cmp.Or(err, p.Err)

	return out
}

// rewrites yields the documents of a file that a change alters.
func (p *Pass) rewrites(file source.File, c Change) iter.Seq[Rewrite] {
	return func(yield func(Rewrite) bool) {
		for d := range p.Documents(file.Stream()) {
			draft := tree.Draft{Root: d.Root}
			for revision := range p.Revisions(d, c) {
				if revision.Changed() {
					draft.Set(revision.Path, revision.Next)
				}
			}

			if p.Err != nil || draft.Root == d.Root {
				continue
			}

			if !yield(Rewrite{Document: d, Next: draft.Root}) {
				return
			}
		}
	}
}

// Rewrite is a document, and what it is to read as.
type Rewrite struct {
	*manifest.Document
	Next *tree.Node
}

// Splice returns a file with some of its documents rewritten, in its own encoding. The rewrites
// come in the order of the text.
func Splice(file source.File, rewrites iter.Seq[Rewrite]) ([]byte, error) {
	type spliced struct {
		old  source.Piece
		text string
		err  *source.Error
	}

	size := func(r Rewrite) int { return len(r.Text) }
	splice := func(r Rewrite) spliced {
		text, err := r.Rewrite(r.Next)

		return spliced{old: r.Piece, text: text, err: err}
	}

	out := make([]byte, 0, len(file.Text)+len(file.Text)/2)
	copied := 0

	for document := range parallel.Map(rewrites, size, splice) {
		if document.err != nil {
			return nil, (*toleration.ParseError)(document.old.Locate(document.err))
		}

		out = append(out, file.Text[copied:document.old.Start]...)
		out = append(out, document.text...)
		copied = document.old.End()
	}

	return file.Encode(append(out, file.Text[copied:]...)), nil
}
