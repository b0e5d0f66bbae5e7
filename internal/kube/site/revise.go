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

	// Keep is how many steps of Path stay, even if a deletion leaves them empty.
	Keep int
}

// Edit returns the edit that makes a field read as after. before is the encoding of what was
// understood of the field. All that the two have in common keeps its spelling.
func (p *Place) Edit(f Field, before, after *tree.Node) Edit {
	path := p.PathTo(f)

	return Edit{
		Path:  path,
		Value: tree.Rebase(p.Node.At(p.Fields[f]...), before, after),
		Site:  len(p.Steps),
		// An emptied affinity or nodePlacement goes, but a spec stays.
		Keep: max(p.Required, stepsToLastSpec(path[:len(path)-1])),
	}
}

// stepsToLastSpec returns how many steps there are up to the last that is "spec".
func stepsToLastSpec(steps []string) int {
	for i, step := range slices.Backward(steps) {
		if step == "spec" {
			return i + 1
		}
	}

	return 0
}

// CopyFrom copies a field from an outer place, with all that goes with it: for a node affinity,
// the whole affinity. It returns the place as it then is, and the edit that makes it so.
func (p *Place) CopyFrom(outer *Place, f Field) (Place, Edit) {
	firstStep := p.Fields[f][:1]
	value := outer.Node.At(outer.Fields[f][0])

	filled := *p
	filled.Node = p.Node.With(firstStep, value)

	return filled, Edit{Path: slices.Concat(p.Steps, firstStep), Value: value, Site: len(p.Steps)}
}

// Revise is the one way in which edits are applied to an object. It leaves root as it is, and
// returns root itself if there are no edits.
func Revise(root *tree.Node, edits []Edit) *tree.Node {
	draft := tree.Draft{Root: root}
	for _, edit := range edits {
		draft.Set(edit.Path, edit.Value)

		// A deletion takes the maps with it that it leaves empty.
		for depth := len(edit.Path) - 1; depth > edit.Keep; depth-- {
			parent := edit.Path[:depth]
			if !draft.Root.At(parent...).IsEmpty() {
				break
			}

			draft.Set(parent, nil)
		}
	}

	return draft.Root
}
