package site

import (
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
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
	return Fields{
		Tolerations:  {"tolerations"},
		NodeSelector: {"nodeSelector"},
		NodeAffinity: {"affinity", "nodeAffinity"},
	}
}

// Site is a pattern for the maps that hold some fields.
type Site struct {
	Path   Path
	Fields Fields

	// Required is how many steps of Path must exist. The rest are created.
	Required int

	// IfAbsent ends the warning for an object that lacks the site. If it is empty, a
	// missing optional part makes no pods, and needs no warning.
	IfAbsent string

	// Outer lists the sites that this one inherits from, nearest first. A field that is set
	// here replaces theirs, together with all that shares its first step. So any affinity
	// hides the whole of an outer one.
	Outer []Path

	// Adds lists the fields that add to the outer ones, and do not replace them.
	Adds []Field

	// Unless leads from the object's root to a switch. While that is true, nothing is inherited.
	Unless []string

	// Overrides is set for a site that stands in for another one. An object that lacks it lacks nothing.
	Overrides bool

	// Defaults is set for a site that only gives defaults to others. A field that it lacks
	// is not created.
	Defaults bool

	// Hazard is what the kind's operator does with a change here that the manifest does not show.
	Hazard Hazard

	// Learned is set for a site from a schema, which does not show what inherits from what.
	// Only such a site has the fields below.
	Learned bool

	// Preset lists the fields to which the schema gives a default. Writing one hides that default.
	Preset []Field

	// MostEntries is how many tolerations the schema allows, or 0 if it has no limit.
	MostEntries int64

	// EntryFields are the fields that the schema lets a toleration have, or nil if it allows any.
	EntryFields []string
}

// Hazard is something surprising that an operator does with a site, and that deserves a warning.
type Hazard int

// The hazards.
const (
	NoHazard Hazard = iota

	// MergedByKey is for the spec of an Argo Workflow. Argo merges its tolerations with those
	// of a WorkflowTemplate or of templateDefaults by their keys alone.
	MergedByKey

	// OneSelectorOnly is for a Spark driver or executor. The operator refuses its nodeSelector
	// if the application has one too.
	OneSelectorOnly

	// SkippedByOSDs is for Rook's placement for all daemons, which a switch takes from the OSDs.
	SkippedByOSDs

	// ReplacesSpread is for an Elasticsearch node set. The operator gives it a pod anti-affinity,
	// but only while it has no affinity of its own.
	ReplacesSpread
)

// At returns a site with the fields of a pod spec.
func At(path Path) Site {
	return Site{Path: path, Fields: PodFields(), Required: path.Fixed()}
}

// RuntimeClassScheduling returns where a RuntimeClass has what it adds to pods.
func RuntimeClassScheduling() Site {
	return pod("scheduling").without(NodeAffinity)
}

// IsCutOff reports whether a switch in an object keeps the site from inheriting.
func (s Site) IsCutOff(root *tree.Node) bool {
	return root.At(s.Unless...).IsTrue()
}

// CannotHold returns the error for a field that the site lacks. steps lead to the place at fault.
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
