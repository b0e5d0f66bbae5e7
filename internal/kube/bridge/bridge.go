// Package bridge converts between the exported types of patch and the inner ones,
// for the packages that are built on top of patch.
package bridge

import (
	"cmp"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch"
)

// Scope returns a scope as a pass takes it, with a catalog that the pass may add to.
func Scope(s patch.Scope) workload.Scope {
	catalog := site.Catalog(*cmp.Or(s.Catalog, &patch.Catalog{}))
	scope := workload.Scope{Catalog: &catalog, ExcludeKinds: s.ExcludeKinds}
	if s.Origin == patch.PatchFile {
		scope.Origin = workload.PatchFile
	}
	for _, t := range s.Targets {
		scope.Targets = append(scope.Targets, workload.Target(t))
	}
	return scope
}

// Warnings returns findings as warnings, whatever they would be to Check.
func Warnings(all []workload.Finding) (warnings []patch.Finding) {
	for _, f := range all {
		warnings = append(warnings, patch.Finding{
			Target: patch.Target(f.Target), Line: f.Line, Column: f.Column,
			Severity: patch.SeverityWarning, Code: f.Code, Field: f.Field, Message: f.Text(),
		})
	}
	return warnings
}
