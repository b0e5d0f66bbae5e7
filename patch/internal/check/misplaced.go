package check

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// affinity is the key under which a pod spec has its node affinity, beside its pod affinities.
const affinity = "affinity"

// checkMisplaced finds the placement fields that the server would drop: those that are misspelt,
// at the wrong level, or not supported at their site.
func (c *checker) checkMisplaced(kind site.Kind, places, shared []site.Place) {
	if len(places) == 0 {
		return
	}

	index := indexPlaces(kind, places, shared)
	names := codec.Names()

	c.Root.Walk(func(parent []string, key, value *tree.Node) bool {
		// A scalar is some other setting with such a name.
		if value.Kind == tree.Scalar {
			return false
		}

		meant := spell.Nearest(key.Text, names)
		if meant == "" {
			return !manifest.IsFreeForm(key.Text)
		}

		where := tree.PathString(parent)
		if place := index.placeFor(where, meant); place != nil {
			c.checkNameAt(place, key, value, meant)

			return false
		}

		// The key may be a site itself, as spec.affinity is in CloudNativePG.
		if index.at[where+"."+key.Text] != nil {
			return true
		}

		// Away from a site, a similar name is more likely another field than a typo.
		if home := index.homeFor(parent); home != nil && key.Text == meant {
			c.noteMisplaced(home, parent, key)
		}

		return false
	})
}

// placeIndex finds the places of an object by the paths of its maps.
type placeIndex struct {
	at        map[string]*site.Place
	shared    map[string]*site.Place
	below     map[string]*site.Place // the first place below each map on the way to one
	first     *site.Place
	isBuiltin bool
}

func indexPlaces(kind site.Kind, places, shared []site.Place) placeIndex {
	index := placeIndex{
		at:        map[string]*site.Place{},
		shared:    map[string]*site.Place{},
		below:     map[string]*site.Place{},
		first:     &places[0],
		isBuiltin: kind.Builtin,
	}

	for i := range slices.Backward(places) {
		place := &places[i]
		index.at[tree.PathString(place.Steps)] = place

		for depth := range len(place.Steps) {
			index.below[tree.PathString(place.Steps[:depth])] = place
		}
	}

	for i := range shared {
		index.shared[tree.PathString(shared[i].Steps)] = &shared[i]
	}

	return index
}

// placeFor returns the place at a path that answers for a key, or nil. A shared place answers only
// for its own fields, since the others belong at the places that it serves.
func (index placeIndex) placeFor(path, key string) *site.Place {
	if shared := index.shared[path]; shared != nil && shared.Fields[fieldOfKey(key)] != nil {
		return shared
	}

	return index.at[path]
}

// homeFor returns the place that a field in the map at a path was meant for, or nil if it may be
// right where it is. A custom resource may have such fields in places that the table lacks. So
// there only containers, a doubled spec, and the maps on the way to a site are judged.
func (index placeIndex) homeFor(path []string) *site.Place {
	if place := index.below[tree.PathString(path)]; place != nil {
		return place
	}

	if index.isBuiltin || isContainer(path) || workload.IsSpecDoubled(path) {
		return index.first
	}

	return nil
}

// isContainer reports whether a path leads to an item of containers, initContainers or the like.
func isContainer(path []string) bool {
	return len(path) > 1 && strings.HasSuffix(strings.ToLower(path[len(path)-2]), "containers")
}

// checkNameAt judges a key at a place that is, or resembles, the placement field meant.
func (c *checker) checkNameAt(place *site.Place, key, value *tree.Node, meant string) {
	name := key.Text
	steps := place.Fields[fieldOfKey(name)]

	switch {
	case name != meant:
		path := manifest.FieldPath(place.Steps).Child(source.Clip(name))
		c.Note(key, path, finding.UnknownField, "unknown field").Suggestion = meant
	case steps == nil || steps[0] != name:
		c.noteMisplaced(place, place.Steps, key)
	case name == affinity:
		c.checkNamesInAffinity(place, value)
	}
}

func (c *checker) checkNamesInAffinity(place *site.Place, n *tree.Node) {
	known := append([]string{string(site.NodeAffinity)}, codec.PodAffinities()...)
	steps := append(slices.Clip(place.Steps), affinity)

	for key := range n.Pairs() {
		f := site.Field(key.Text)

		switch {
		case f == site.Tolerations || f == site.NodeSelector:
			c.noteMisplaced(place, steps, key)
		case !slices.Contains(known, key.Text):
			path := manifest.FieldPath(steps).Child(key.Word().String())
			fault := c.Note(key, path, finding.UnknownField, "unknown field; expected %s", spell.Or(known))
			fault.Suggestion = spell.Nearest(key.Text, known)
		}
	}
}

// fieldOfKey returns the field that one of a pod spec's keys holds.
func fieldOfKey(key string) site.Field {
	if key == affinity {
		return site.NodeAffinity
	}

	return site.Field(key)
}

// noteMisplaced notes that a key in the map at parent is ignored, and says where in home it belongs.
func (c *checker) noteMisplaced(home *site.Place, parent []string, key *tree.Node) {
	f := fieldOfKey(key.Text)
	path := manifest.FieldPath(parent).Child(key.Text)

	if home.Fields[f] == nil {
		c.Note(key, path, finding.MisplacedField, "is ignored: %v", home.CannotHold(home.Steps, f))

		return
	}

	// A whole affinity belongs one level above the node affinity, if the site has that level.
	proper := home.PathTo(f)
	if key.Text == affinity {
		proper = proper[:len(home.Steps)+1]
	}

	c.Note(key, path, finding.MisplacedField, "is ignored at %s; it belongs at %s", path, tree.PathString(proper))
}
