package site

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// Locate finds the places of some sites in an object of the kind k, each once and with its
// outer places. It notes whatever on the way has the wrong type.
func Locate(root *tree.Node, k Kind, sites []Site, faults *manifest.Faults) []Place {
	var places []Place
	for _, s := range sites {
		places = appendPlaces(places, root, s, faults)
	}

	places = Distinct(places)

	outers := outerPlaces{root: root, kind: k, faults: faults}
	for i := range places {
		k.applyOwnRules(&places[i])
		outers.link(&places[i])
	}

	return places
}

// applyOwnRules is for an inheriting place that a wildcard found among free keys. Some of those
// keys have a site of their own, whose rules differ, as "osd" has among Rook's daemons.
func (k Kind) applyOwnRules(place *Place) {
	if len(place.Outer) == 0 || place.Path[len(place.Path)-1].Kind != Every {
		return
	}

	if own := k.siteCovering(ParsePath(place.Steps)); own != nil {
		place.takeRules(own)
	}
}

// Distinct keeps the first of the places that are the same, in place.
func Distinct(places []Place) []Place {
	if len(places) < 2 {
		return places
	}

	seen := map[string]bool{}

	return slices.DeleteFunc(places, func(p Place) bool {
		key := p.Key()
		isRepeat := seen[key]
		seen[key] = true

		return isRepeat
	})
}

// locator follows the path of one site through an object.
type locator struct {
	site   Site
	faults *manifest.Faults
	found  []Place
}

// appendPlaces appends the places of one site, without their outer places.
func appendPlaces(places []Place, root *tree.Node, s Site, faults *manifest.Faults) []Place {
	l := locator{site: s, faults: faults, found: places}
	l.descend(root, root, make([]string, 0, len(s.Path)))

	return l.found
}

// descend goes on from the node n, which steps lead to. near is the last key or item that exists.
func (l *locator) descend(n, near *tree.Node, steps []string) {
	depth := len(steps)
	mustExist := l.site.Required > 0 && depth <= l.site.Required
	if mustExist && n.IsNull() {
		return
	}

	// The site itself is a map, as if one more key followed.
	next := Step{Kind: Key}
	if depth < len(l.site.Path) {
		next = l.site.Path[depth]
	}

	want := next.goesInto(n)
	if !n.IsNull() && n.Type() != want {
		l.faults.Expect(n, manifest.FieldPath(steps), want)

		return
	}

	switch {
	case depth == len(l.site.Path):
		l.found = append(l.found, Place{Site: l.site, Steps: slices.Clone(steps), Node: n, Near: near})
	case want == tree.Array:
		l.descendList(n, next, steps)
	case next.Kind == Every:
		l.descendMap(n, steps)
	default:
		key, value := l.faults.Lookup(n, steps, next.Name)
		l.descend(value, cmp.Or(key, near), append(steps, next.Name))
	}
}

func (l *locator) descendList(list *tree.Node, next Step, steps []string) {
	for i, item := range list.Items() {
		index := strconv.Itoa(i)
		if next.isWildcard() || next.Name == index {
			l.descend(item, item, append(steps, index))
		}
	}
}

// descendMap goes into every field of a map with free keys. A scalar there is some other
// setting, such as "enabled: true", and no mistake.
func (l *locator) descendMap(n *tree.Node, steps []string) {
	for key, value := range n.Pairs() {
		if value.Kind != tree.Scalar {
			l.descend(value, key, append(steps, strings.Clone(key.Name())))
		}
	}
}

// outerPlaces finds the outer places in one object. It follows each outer path once, however
// many places inherit from it.
type outerPlaces struct {
	root   *tree.Node
	kind   Kind
	faults *manifest.Faults
	found  []outerSite
}

// outerSite has the places of one outer path, by the key of their steps up to the last list.
type outerSite struct {
	path  Path
	byKey map[string]*Place
}

// link gives a place its outer ones. Where an outer path goes through a list, the outer place
// is the one in the same item.
func (o *outerPlaces) link(place *Place) {
	if place.IsCutOff(o.root) {
		return
	}

	for _, path := range place.Outer {
		item := keyOf(place.Steps[:path.Fixed()])
		if outer := o.at(path)[item]; outer != nil {
			place.Outers = append(place.Outers, outer)
		}
	}
}

func (o *outerPlaces) at(path Path) map[string]*Place {
	for _, known := range o.found {
		if slices.Equal(known.path, path) {
			return known.byKey
		}
	}

	places := appendPlaces(nil, o.root, o.kind.SiteAt(path), o.faults)

	byKey := map[string]*Place{}
	for i := range places {
		byKey[keyOf(places[i].Steps[:path.Fixed()])] = &places[i]
	}

	o.found = append(o.found, outerSite{path: path, byKey: byKey})

	return byKey
}
