package owner

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// outline is how a site looked before the first owner came, in the ways that a placement cannot express.
// The last owner to leave puts it back. It is stored in records.
type outline struct {
	// Created is how many steps at the end of the site's path did not exist.
	Created int `json:"created,omitempty"`

	// Empty has the fields that were there but empty, by their dotted paths, each with its JSON.
	Empty map[string]string `json:"empty,omitempty"`

	// Inherited names the fields that came from an outer site, and that a change here has to copy first.
	Inherited []site.Field `json:"inherited,omitempty"`
}

// outlineOf returns the outline of a place. leftToOuter is the fields that are changed at an outer place, and not here.
func outlineOf(root *tree.Node, at *site.Place, leftToOuter []site.Field) outline {
	var o outline
	for steps := at.Steps; len(steps) > 0 && root.At(steps...).IsNull(); steps = steps[:len(steps)-1] {
		o.Created++
	}

	for _, f := range codec.Fields() {
		if at.Source(f) != nil && !slices.Contains(leftToOuter, f) {
			o.Inherited = append(o.Inherited, f)
		}

		// Each step of the way may be the empty one: "affinity", or "nodeAffinity" in it.
		for depth := range at.Fields[f] {
			path := at.Fields[f][:depth+1]
			if n := at.Node.At(path...); n != nil && n.IsEmpty() {
				o.noteEmpty(path, n)
			}
		}
	}
	return o
}

func (o *outline) noteEmpty(path []string, n *tree.Node) {
	if o.Empty == nil {
		o.Empty = map[string]string{}
	}
	o.Empty[strings.Join(path, ".")] = n.JSON()
}

// emptyValue returns the node for a value of outline.Empty, or nil if the text spells no empty value.
func emptyValue(text string) *tree.Node {
	switch text {
	case "{}":
		return tree.NewMap()
	case "[]":
		return tree.NewList()
	case "null":
		return tree.NewNull()
	}
	return nil
}

// fits reports whether a stored outline can be that of a site with this path.
func (o outline) fits(path []string) bool {
	for _, text := range o.Empty {
		if emptyValue(text) == nil {
			return false
		}
	}
	return 0 <= o.Created && o.Created <= len(path)
}

// restore returns the edits that give a site its outline back, once no owner holds it any more.
// root has every other edit already.
func (o outline) restore(root *tree.Node, at *site.Place) []site.Edit {
	var edits []site.Edit
	for _, f := range codec.Fields() {
		fieldPath := at.Fields[f]

		// A copy of an inherited value goes, so that the site follows the outer one again.
		isCopy := slices.Contains(o.Inherited, f) && equalsOuter(root, at, f)
		if isCopy {
			existed := max(len(at.Steps)-o.Created, at.Required)
			path := slices.Concat(at.Steps, fieldPath[:1])
			edits = append(edits, site.Edit{Path: path, Site: len(at.Steps), Keep: existed})
		}

		for depth := range fieldPath {
			empty := emptyValue(o.Empty[strings.Join(fieldPath[:depth+1], ".")])
			if empty == nil {
				continue
			}

			// What the user has written there since is left alone.
			path := slices.Concat(at.Steps, fieldPath[:depth+1])
			if isCopy || root.At(path...) == nil {
				edits = append(edits, site.Edit{Path: path, Value: empty, Site: len(at.Steps)})
			}
		}
	}
	return edits
}

// equalsOuter reports whether a place has for a field just what it would inherit. For a node affinity it compares the
// whole of "affinity", since that is inherited as one.
func equalsOuter(root *tree.Node, at *site.Place, f site.Field) bool {
	if at.Fields[f] == nil {
		return false
	}
	outer := at.Hidden(f)
	if outer == nil {
		return false
	}

	own := root.At(at.Steps...).At(at.Fields[f][0])
	inherited := root.At(outer.Steps...).At(outer.Fields[f][0])
	return tree.Equal(own, inherited)
}
