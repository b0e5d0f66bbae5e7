package site

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// Place is where a site leads in one object.
type Place struct {
	Site
	Steps []string   // from the object's root
	Node  *tree.Node // nil if it has yet to be created
	Near  *tree.Node // the deepest key on the way that exists, for positions

	// Outers are the places that this one inherits from, nearest first.
	Outers []*Place
}

// Key tells the places of one object apart.
func (p *Place) Key() string {
	return keyOf(p.Steps)
}

func keyOf(steps []string) string {
	return strings.Join(steps, "\x00")
}

// Value returns the node of a field, or nil if it is absent or null.
func (p *Place) Value(f Field, faults *manifest.Faults) *tree.Node {
	if p.Fields[f] == nil {
		return nil
	}

	return faults.Follow(p.Node, p.Steps, p.Fields[f])
}

// PathTo returns the steps from the object's root to a field.
func (p *Place) PathTo(f Field) []string {
	return slices.Concat(p.Steps, p.Fields[f])
}

// Sets reports whether the place sets a field, or something that goes with it, as a pod
// anti-affinity goes with the node affinity.
func (p *Place) Sets(f Field) bool {
	return p.Fields[f] != nil && !p.Node.At(p.Fields[f][0]).IsEmpty()
}

// Source returns the outer place whose field stands in for one that p does not set, or nil.
func (p *Place) Source(f Field) *Place {
	if p.Sets(f) {
		return nil
	}

	return p.Hidden(f)
}

// Hidden returns the outer place whose field is hidden as long as p sets that field, or nil.
func (p *Place) Hidden(f Field) *Place {
	if slices.Contains(p.Adds, f) {
		return nil
	}

	for _, outer := range p.Outers {
		if outer.Sets(f) {
			return outer
		}
	}

	return nil
}

// Givers returns the outer places whose field the pods of p get, nearest first. That is all that
// set the field if p adds to them, and otherwise at most one.
func (p *Place) Givers(f Field) []*Place {
	if outer := p.Source(f); outer != nil {
		return []*Place{outer}
	}

	if !slices.Contains(p.Adds, f) {
		return nil
	}

	return slices.DeleteFunc(slices.Clone(p.Outers), func(outer *Place) bool { return !outer.Sets(f) })
}

// Exactly returns a site that leads to this place alone.
func (p *Place) Exactly() Site {
	exact := p.Site
	exact.Path = slices.Clone(exact.Path)

	for i, step := range exact.Path {
		if step.isWildcard() {
			exact.Path[i] = Step{Kind: Index, Name: p.Steps[i]}
		}
	}

	return exact
}
