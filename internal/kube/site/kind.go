package site

import "slices"

// Kind is a kind of object that places pods.
type Kind struct {
	// APIVersion is the usual one. Other versions of the same group are read alike.
	APIVersion string
	Name       string

	// Builtin is set for a kind of Kubernetes itself, and not for a custom resource.
	Builtin bool

	// Taught is set for a kind that was learned or defined, and is not in the table.
	Taught bool

	// OnEveryNode is set for a kind that puts a pod on each node that it may run on.
	OnEveryNode bool

	Sites []Site

	// Shared are sites that make no pods, and whose fields the operator puts on top of those of
	// every other site. They are read and checked, but edited only if a path names them.
	Shared []Site

	// Uneditable leads to the tolerations in the kind's schema that no site can hold.
	Uneditable []Path

	// Declared leads to the fields in the kind's schema for which [IsPodsList] holds, whether or
	// not they are at a site.
	Declared []Path
}

// SiteAt returns the site at a path that a user gave. If that is one of the kind's sites, the
// result follows the rules of that site. Any other path leads to a pod spec.
func (k Kind) SiteAt(path Path) Site {
	given := At(path)
	if known := k.siteCovering(path); known != nil {
		given.takeRules(known)
	}

	return given
}

// siteCovering returns the site that a path belongs to, or nil. A site with that very path wins
// over one with a wildcard.
func (k Kind) siteCovering(path Path) *Site {
	var covering *Site

	for _, sites := range [][]Site{k.Sites, k.Shared} {
		for i := range sites {
			if slices.Equal(sites[i].Path, path) {
				return &sites[i]
			}

			if covering == nil && sites[i].Path.Covers(path) {
				covering = &sites[i]
			}
		}
	}

	return covering
}

// takeRules copies what the operator does with another site. It leaves out what may be created,
// since a user who gives a path has decided that.
func (s *Site) takeRules(from *Site) {
	s.Fields = from.Fields
	s.Outer = from.Outer
	s.Adds = from.Adds
	s.Unless = from.Unless
	s.Hazard = from.Hazard
}

// RunsEverywhere reports whether the kinds of this name put a pod on each node that they may.
func RunsEverywhere(name string) bool {
	kinds := table()
	for i := range kinds {
		if kinds[i].Name == name {
			return kinds[i].OnEveryNode
		}
	}

	return false
}

// hasSameName reports whether two kinds have the same name and API version.
func (k Kind) hasSameName(other Kind) bool {
	return k.Name == other.Name && k.APIVersion == other.APIVersion
}
