package site

import (
	"slices"

	"tolerate.example/tolerate/internal/text/tree"
)

// Edit is a new value for one field of an object.
type Edit struct {
	Path  []string   // from the object's root
	Value *tree.Node // nil deletes the field
	// Site is how many steps of Path lead to the site.
	Site int
	// Keep is how many steps of Path stay even if a deletion leaves them empty.
	Keep int
}

// Edit returns the edit that makes a field read as after. before is the encoding
// of what was understood of the field; all that the two share keeps its spelling.
func (p *Place) Edit(f Field, before, after *tree.Node) Edit {
	e := Edit{Path: p.PathTo(f), Value: tree.Rebase(p.Node.At(p.Fields[f]...), before, after), Site: len(p.Steps), Keep: p.Required}
	// An emptied affinity or nodePlacement goes, but a spec stays.
	for i, step := range slices.Backward(e.Path[:len(e.Path)-1]) {
		if step == "spec" {
			e.Keep = max(e.Keep, i+1)
			break
		}
	}
	return e
}

// CopyFrom returns the place as it is with a field of an outer one, and all that
// goes with that field, together with the edit that makes it so.
func (p *Place) CopyFrom(outer *Place, f Field) (Place, Edit) {
	unit := p.Fields[f][:1]
	value := outer.Node.At(outer.Fields[f][0])
	filled := *p
	filled.Node = p.Node.With(unit, value)
	return filled, Edit{Path: slices.Concat(p.Steps, unit), Value: value, Site: len(p.Steps)}
}

// Revise is the one way in which edits are applied to an object. It returns root
// itself if there are none.
func Revise(root *tree.Node, edits []Edit) *tree.Node {
	d := tree.Draft{Root: root}
	for _, e := range edits {
		d.Set(e.Path, e.Value)
		if e.Value != nil {
			continue
		}
		for parent := e.Path[:len(e.Path)-1]; len(parent) > e.Keep && d.Root.At(parent...).IsEmpty(); parent = parent[:len(parent)-1] {
			d.Set(parent, nil)
		}
	}
	return d.Root
}
