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

// Edit applies a change to the workloads of a file, and keeps every other byte.
// The change runs here; documents are parsed before it, and spliced and
// verified after it, on all cores.
func (p *Pass) Edit(file source.File, c Change) []byte {
	revised := func(yield func(Rewrite) bool) {
		for d := range p.Documents(file.Stream()) {
			draft := tree.Draft{Root: d.Root}
			for rev := range p.Revisions(d, c) {
				if rev.Changed() {
					draft.Set(rev.Path, rev.Next)
				}
			}
			if p.Err == nil && draft.Root != d.Root && !yield(Rewrite{d, draft.Root}) {
				return
			}
		}
	}
	out, err := Splice(file, revised)
	p.Err = cmp.Or(err, p.Err)
	return out
}

// Rewrite is a document, and what it is to read as.
type Rewrite struct {
	*manifest.Document
	Next *tree.Node
}

// Splice returns a file with some of its documents rewritten, in its own encoding.
func Splice(file source.File, rewrites iter.Seq[Rewrite]) ([]byte, error) {
	type spliced struct {
		old  source.Piece
		text string
		err  *source.Error
	}
	size := func(r Rewrite) int { return len(r.Text) }
	splice := func(r Rewrite) spliced {
		text, err := r.Rewrite(r.Next)
		return spliced{r.Piece, text, err}
	}
	out := make([]byte, 0, len(file.Text)+len(file.Text)/2)
	copied := 0
	for s := range parallel.Map(rewrites, size, splice) {
		if s.err != nil {
			return nil, (*toleration.ParseError)(s.old.Locate(s.err))
		}
		out = append(out, file.Text[copied:s.old.Start]...)
		out = append(out, s.text...)
		copied = s.old.End()
	}
	return file.Encode(append(out, file.Text[copied:]...)), nil
}

// Open decodes manifests that are given as bytes.
func Open(src []byte) (source.File, error) {
	file, err := source.DecodeManifest(src)
	if err != nil {
		return file, (*toleration.ParseError)(err)
	}
	return file, nil
}
