package patch

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/toleration"
)

// Catalog records where each kind of object keeps its placement. Use one to work with
// custom resources that the package does not know. Teach it with [Catalog.Learn] or
// [Catalog.Define], and then put it into a [Scope] or into [Options].
//
// Every Catalog knows the built-in kinds, and the zero value and nil know only those. A
// built-in kind cannot be overridden, because the package knows more about it than a CRD
// can say, such as which pod spec inherits from which.
//
// A Catalog is safe for concurrent use once Learn and Define have returned.
type Catalog struct {
	kinds //nolint:unused // It is read through a type parameter, which the linter cannot follow.
}

// kinds gives the embedded field a name that is not exported.
type kinds = bridge.Kinds //nolint:unused // As for the field.

// Learn reads CustomResourceDefinitions, in YAML or JSON. It finds where each kind keeps
// its tolerations, and the node selector and the affinity beside them. It ignores other
// objects, and tolerations that are for devices or clusters and not for pods.
//
// A later edit changes each such map that an object has. It creates a missing map only if
// the schema shows that the new map is valid and hides no other setting. A [Report] names
// the maps that were not created.
//
// If Learn returns an error, the catalog is unchanged.
func (c *Catalog) Learn(crds []byte) error {
	file, err := workload.Open(crds)
	if err != nil {
		return err
	}

	// A copy does the learning, so that an error in a later document changes nothing.
	next := *bridge.Catalog(c)
	for d, refusal := range manifest.Read(file.Stream()) {
		if refusal != nil {
			return (*toleration.ParseError)(refusal)
		}

		for o := range d.Objects() {
			next.Learn(o)
		}
	}
	*bridge.Catalog(c) = next

	return nil
}

// Define teaches the catalog kinds without their CRDs. In each target, Path leads to the map
// where objects of that Kind keep tolerations, nodeSelector and affinity, as a pod spec does.
// An edit creates that map if it is missing. A target without an APIVersion defines the kind
// in every API group.
//
// If Define returns an error, the catalog is unchanged.
func (c *Catalog) Define(ts ...Target) error {
	next := *bridge.Catalog(c)
	for _, t := range ts {
		if !isDefinition(t) {
			return fmt.Errorf("cannot define %s: "+
				"a definition needs a kind and a path with no empty step, and takes no name, namespace or labels", t)
		}
		if err := next.Define(t.APIVersion, t.Kind, site.ParsePath(t.Path)); err != nil {
			return err
		}
	}
	*bridge.Catalog(c) = next

	return nil
}

// isDefinition reports whether a target gives a path for all the objects of a kind.
func isDefinition(t Target) bool {
	hasPath := len(t.Path) > 0 && !slices.Contains(t.Path, "")
	isForAll := t.Name == "" && t.Namespace == "" && t.LabelSelector == ""

	return t.Kind != "" && hasPath && isForAll
}

// Find is the package's [Find], for the catalog's kinds.
//
// Deprecated: Use [Scope.Find] with [Scope.Catalog], which also reports what it passed over.
func (c *Catalog) Find(src []byte, ts ...Target) ([]Workload, error) {
	return Scope{Catalog: c, Targets: ts}.findAllTargets(src)
}

// Check is the package's [Check], for the catalog's kinds.
//
// Deprecated: Use [Scope.Check] with [Scope.Catalog], which also reports what it passed over.
func (c *Catalog) Check(src []byte, f toleration.Features) ([]Finding, error) {
	report, err := Scope{Catalog: c}.Check(src, f)
	return report.Findings, err
}

// EditYAML is the package's [EditYAML], for the catalog's kinds.
//
// Deprecated: Use [Scope.EditYAML] with [Scope.Catalog], which also reports what it passed over.
func (c *Catalog) EditYAML(src []byte, change Change, ts ...Target) (out []byte, changed []Target, err error) {
	return Scope{Catalog: c, Targets: ts}.editAllTargets(src, change)
}

// RenderFrom is the package's [RenderFrom], for the catalog's kinds.
//
// Deprecated: Use [Scope.RenderFrom] with [Scope.Catalog], which also reports what it passed over.
func (c *Catalog) RenderFrom(f Format, current []byte, change Change, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Catalog: c, Targets: ts}.RenderFrom(f, current, change))
}

// EditKustomizationFrom is the package's [EditKustomizationFrom], for the catalog's kinds.
//
// Deprecated: Use [Scope.EditKustomizationFrom] with [Scope.Catalog], which also reports what it passed over.
func (c *Catalog) EditKustomizationFrom(src, manifests []byte, change Change, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Catalog: c, Targets: ts}.EditKustomizationFrom(Host{Text: src}, manifests, change))
}
