package site

import (
	"cmp"
	"slices"
	"strconv"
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

// Locate finds the places of some sites in an object, each once. It notes
// whatever on the way has the wrong type.
func Locate(root *tree.Node, k Kind, sites []Site, faults *manifest.Faults) []Place {
	var places []Place
	for _, s := range sites {
		first := len(places)
		l := locator{s, faults, &places}
		l.descend(root, root, make([]string, 0, len(s.Path)))
		for _, outer := range s.Outer {
			link(places[first:], root, k, outer)
		}
	}
	return Distinct(places)
}

// Distinct keeps the first of the places that are the same, in place.
func Distinct(places []Place) []Place {
	if len(places) < 2 {
		return places
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(places, func(p Place) bool {
		repeated := seen[p.Key()]
		seen[p.Key()] = true
		return repeated
	})
}

// Key tells the places of one object apart.
func (p *Place) Key() string { return keyOf(p.Steps) }

func keyOf(steps []string) string { return strings.Join(steps, "\x00") }

// link gives each place its outer one at a path. If that path goes through a
// list, it is the one that encloses the place.
func link(places []Place, root *tree.Node, k Kind, path Path) {
	var ignored manifest.Faults // they are noted if the outer site is read too
	var outers []Place
	l := locator{k.SiteAt(path), &ignored, &outers}
	l.descend(root, root, nil)
	depth := path.Fixed()
	byKey := map[string]*Place{}
	for i := range outers {
		byKey[keyOf(outers[i].Steps[:depth])] = &outers[i]
	}
	for i := range places {
		if outer := byKey[keyOf(places[i].Steps[:depth])]; outer != nil {
			places[i].Outers = append(places[i].Outers, outer)
		}
	}
}

type locator struct {
	site   Site
	faults *manifest.Faults
	found  *[]Place
}

func (l locator) descend(n, near *tree.Node, steps []string) {
	depth := len(steps)
	if n.IsNull() && 0 < l.site.Required && depth <= l.site.Required {
		return
	}
	var next Step
	if depth < len(l.site.Path) {
		next = l.site.Path[depth]
	}
	want := tree.Object
	if next.Kind == EveryItem || next.Kind != Key && !n.Is(tree.Map) {
		want = tree.Array
	}
	switch {
	case !n.IsNull() && n.Type() != want:
		l.faults.Expect(n, manifest.FieldPath(steps), want)
	case depth == len(l.site.Path):
		*l.found = append(*l.found, Place{Site: l.site, Steps: slices.Clone(steps), Node: n, Near: near})
	case want == tree.Array:
		for i, item := range n.Items() {
			if name := strconv.Itoa(i); next.isWildcard() || next.Name == name {
				l.descend(item, item, append(steps, name))
			}
		}
	case next.Kind == Every:
		for key, value := range n.Pairs() {
			if value.Kind != tree.Scalar {
				l.descend(value, key, append(steps, strings.Clone(key.Name())))
			}
		}
	default:
		key, value := l.faults.Lookup(n, steps, next.Name)
		l.descend(value, cmp.Or(key, near), append(steps, next.Name))
	}
}

// Value returns the node of a field, or nil if it is absent or null.
func (p *Place) Value(f Field, faults *manifest.Faults) *tree.Node {
	if p.Fields[f] == nil {
		return nil
	}
	return faults.Follow(p.Node, p.Steps, p.Fields[f])
}

// PathTo returns the steps from the object's root to a field.
func (p *Place) PathTo(f Field) []string { return slices.Concat(p.Steps, p.Fields[f]) }

// Sets reports whether the place sets a field, or something that goes with it,
// so that it inherits nothing there.
func (p *Place) Sets(f Field) bool {
	return p.Fields[f] != nil && !p.Node.At(p.Fields[f][0]).IsEmpty()
}

// Source returns the outer place from which a field is inherited, or nil.
func (p *Place) Source(f Field) *Place {
	if p.Sets(f) {
		return nil
	}
	return p.Hidden(f)
}

// Hidden returns the outer place that would give the field if p did not set it, or nil.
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

// Exactly returns a site that leads to this place alone.
func (p *Place) Exactly() Site {
	s := p.Site
	s.Path = slices.Clone(s.Path)
	for i, step := range s.Path {
		if step.isWildcard() {
			s.Path[i] = Step{Index, p.Steps[i]}
		}
	}
	return s
}
