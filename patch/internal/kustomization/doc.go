// Package kustomization keeps this module's entries up to date among the
// patches of a kustomization.yaml, or of a release (release.go).
//
// An entry replaces a workload's whole list of tolerations, so it must be made
// from the list as it stands when the entry applies, and must select that
// workload alone, by the name that it has then. The manifests that a user gives
// may be the sources, which lack what other patches do, or the built output,
// which has other names and an earlier entry's effect.
//
// So this package follows each workload through the build, as far as names,
// labels and patches go (build.go, patch.go), finds the given manifests among
// those (given.go), and then writes the entries (merged.go). Where it cannot
// follow, it warns or refuses.
package kustomization
