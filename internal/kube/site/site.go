// Package site knows where objects keep their placement, finds those places,
// and revises their fields. It works on trees, and knows nothing of what the
// fields mean.
//
// A [Site] is a pattern in the [Catalog], and a [Place] is where it leads in
// one object.
package site

import (
	"slices"

	"tolerate.example/tolerate/internal/text/source"
)

// Field is something that a site may hold.
type Field string

// The fields.
const (
	Tolerations  Field = "tolerations"
	NodeSelector Field = "nodeSelector"
	NodeAffinity Field = "nodeAffinity"
	Taints       Field = "taints"
)

// Fields gives the path from a site to each field that it can hold.
type Fields map[Field][]string

// PodFields returns the fields of a pod spec.
func PodFields() Fields {
	return Fields{Tolerations: {"tolerations"}, NodeSelector: {"nodeSelector"}, NodeAffinity: {"affinity", "nodeAffinity"}}
}

// Site is a pattern for the maps that hold some fields.
type Site struct {
	Path   Path
	Fields Fields
	// Required is how many steps of Path must exist. The rest are created.
	Required int
	// Outer lists the sites that this one inherits from, nearest first. A field
	// that is set here replaces theirs, and with it all that shares its first
	// step: any affinity hides the whole of an outer one.
	Outer []Path
	// Adds lists the fields that add to the outer ones instead.
	Adds []Field
	// Defaults is set for a site that only gives defaults to others. A field that
	// it lacks is not created.
	Defaults bool
	// IfAbsent ends the warning for an object that lacks the site. Without it, a
	// missing optional part makes no pods and needs none.
	IfAbsent string
	// Learned is set for a site from a schema, which does not show what inherits from what.
	Learned bool
	// Preset lists the fields that the schema gives a default, which writing one would hide.
	Preset []Field
	// MostEntries and EntryFields are what the schema lets the tolerations have, if it says.
	MostEntries int64
	EntryFields []string
}

// At returns a site with the fields of a pod spec.
func At(path Path) Site { return Site{Path: path, Fields: PodFields(), Required: path.Fixed()} }

// CannotHold is the error for a field that the site at some steps lacks.
func (s Site) CannotHold(steps []string, f Field) error {
	advice := ""
	switch {
	case f == NodeSelector && s.Fields[NodeAffinity] != nil:
		advice = "; use node affinity instead"
	case f == NodeAffinity && s.Fields[NodeSelector] != nil:
		advice = "; use a node selector instead"
	}
	return source.Unsupported("%s cannot hold %s%s", Describe(steps), f, advice)
}

// Kind is a kind of object that places pods.
type Kind struct {
	APIVersion string // the usual one; other versions of the group are read alike
	Name       string
	Builtin    bool
	Sites      []Site
	// Uneditable leads to the tolerations in its schema that no site can hold.
	Uneditable []Path
}

// SiteAt returns the site of k at a path that a user gave, or else a pod spec there.
func (k Kind) SiteAt(path Path) Site {
	given := At(path)
	if i := slices.IndexFunc(k.Sites, func(s Site) bool { return s.Path.Covers(path) }); i >= 0 {
		given.Fields = k.Sites[i].Fields
		given.Outer = k.Sites[i].Outer
		given.Adds = k.Sites[i].Adds
	}
	return given
}

// RuntimeClassScheduling returns where a RuntimeClass has what it adds to pods.
func RuntimeClassScheduling() Site { return pod("scheduling").without(NodeAffinity) }
