package workload

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
)

// Scope says which workloads a pass is about.
type Scope struct {
	Catalog      *site.Catalog
	Targets      []Target // any of them; with none, every workload of a known kind
	ExcludeKinds []string
	TolerateOnly []string // the kinds of which only the tolerations change
	Origin       Origin

	// PathsArePrefixes is set if the targets' paths are keys of a chart's values. They then lead
	// to a placement only in objects that the catalog does not know.
	PathsArePrefixes bool

	// TargetsAreDestinations is set if the targets say where to write, and so need match nothing.
	TargetsAreDestinations bool
}

// Origin is patch.Origin. It says where a text comes from.
type Origin int

// The origins.
const (
	AnyOrigin Origin = iota
	NamedFile        // the user asked for this very file
	FoundFile        // the file was found in a folder
	PatchFile        // a kustomization lists the file as a patch
)

// Excludes reports whether a kind is left out.
func (s Scope) Excludes(kind string) bool {
	return hasKind(s.ExcludeKinds, kind)
}

// OnlyTolerates reports whether a kind keeps its selector and its affinity.
func (s Scope) OnlyTolerates(kind string) bool {
	return hasKind(s.TolerateOnly, kind)
}

func hasKind(kinds []string, kind string) bool {
	return slices.ContainsFunc(kinds, func(listed string) bool { return strings.EqualFold(listed, kind) })
}

// ChangeFor returns as much of a change as an object is to get. A Pod goes by its owner's kind too.
func (s Scope) ChangeFor(o manifest.Object, c Change) Change {
	isListed := func(id manifest.ID) bool { return s.OnlyTolerates(id.Kind) }
	if isListed(o.ID) || slices.ContainsFunc(o.Owners, isListed) {
		return c.TolerationsOnly()
	}

	return c
}

// leavesOut reports whether the kind of an object, or of one of its owners, is left out.
func (s Scope) leavesOut(o manifest.Object) bool {
	isExcluded := func(id manifest.ID) bool { return s.Excludes(id.Kind) }

	return isExcluded(o.ID) || slices.ContainsFunc(o.Owners, isExcluded)
}
