package owner

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// outline is how a site looked before the first owner came, in what a placement
// cannot say. The last owner to leave puts it back.
type outline struct {
	// Created is how many steps at the end of the site's path did not exist.
	Created int `json:"created,omitempty"`
	// Empty has the fields that were there, but empty, by their dotted paths.
	Empty map[string]string `json:"empty,omitempty"`
	// Inherited names the fields that came from an outer site.
	Inherited []site.Field `json:"inherited,omitempty"`
}

// empties are the ways to spell nothing.
var empties = map[string]func() *tree.Node{"{}": tree.NewMap, "[]": func() *tree.Node { return tree.NewList() }, "null": tree.NewNull}

func outlineOf(root *tree.Node, at *site.Place, inherited []site.Field) (o outline) {
	for o.Created < len(at.Steps) && root.At(at.Steps[:len(at.Steps)-o.Created]...).IsNull() {
		o.Created++
	}
	for _, f := range codec.Fields() {
		if at.Source(f) != nil && !slices.Contains(inherited, f) {
			o.Inherited = append(o.Inherited, f)
		}
		for depth := range at.Fields[f] {
			path := at.Fields[f][:depth+1]
			n := at.Node.At(path...)
			if n == nil || !n.IsEmpty() {
				continue
			}
			if o.Empty == nil {
				o.Empty = map[string]string{}
			}
			o.Empty[strings.Join(path, ".")] = n.JSON()
		}
	}
	return o
}

func (o outline) fits(path []string) bool {
	for _, spelling := range o.Empty {
		if empties[spelling] == nil {
			return false
		}
	}
	return 0 <= o.Created && o.Created <= len(path)
}

// restore returns the edits that give a site, which no owner holds any more, its
// outline back. root has every other edit already.
func (o outline) restore(root *tree.Node, at *site.Place) (edits []site.Edit) {
	existed := max(len(at.Steps)-o.Created, at.Required)
	for _, f := range codec.Fields() {
		if at.Fields[f] == nil {
			continue
		}
		unit := slices.Concat(at.Steps, at.Fields[f][:1])
		outer := at.Hidden(f)
		isCopy := slices.Contains(o.Inherited, f) && outer != nil && tree.Equal(root.At(unit...), root.At(outer.PathTo(f)[:len(outer.Steps)+1]...))
		if isCopy {
			edits = append(edits, site.Edit{Path: unit, Site: len(at.Steps), Keep: existed})
		}
		for depth := range at.Fields[f] {
			path := at.Fields[f][:depth+1]
			whole := slices.Concat(at.Steps, path)
			if empty := empties[o.Empty[strings.Join(path, ".")]]; empty != nil && (isCopy || root.At(whole...) == nil) {
				edits = append(edits, site.Edit{Path: whole, Value: empty(), Site: len(at.Steps)})
			}
		}
	}
	return edits
}
