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

// Catalog is the kinds that are known. The zero value, and nil, know the
// built-in table, which is what the package's functions use. The table wins over
// what a catalog is taught, since it also knows which placement inherits from which.
// To use a catalog, put it into a [Scope] or into [Options].
//
// A Catalog is safe for concurrent use once Learn and Define have returned.
type Catalog struct {
	kinds //nolint:unused // It is read through a type parameter, which the linter cannot follow.
}

// kinds gives the embedded field a name that is not exported.
type kinds = bridge.Kinds //nolint:unused // As for the field.

// Learn finds where the kinds of some CustomResourceDefinitions, in YAML or JSON,
// keep tolerations, with the selector and the affinity beside them. Other objects
// are ignored, and so are the tolerations of devices and clusters.
//
// An edit goes to each such place that an object has. It creates one only where
// the schema shows that to be valid and to hide nothing; a [Report] names the rest.
// On an error the catalog is unchanged.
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

// Define says that each target's Kind has the fields of a pod spec at its Path,
// which an edit may create. Without an APIVersion, that holds in every group. On
// an error the catalog is unchanged.
func (c *Catalog) Define(ts ...Target) error {
	next := *bridge.Catalog(c)
	for _, t := range ts {
		if !isDefinition(t) {
			return fmt.Errorf("cannot define %s: "+
				"give a kind and a path with no empty step, and no name, namespace or labels", t)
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
