// Package kustomization keeps this module's entries up to date among the
// patches of a kustomization.yaml, or of a release. The file that holds the
// patches is the host. An entry is an inline patch named "tolerate-placement".
//
// An entry replaces a workload's whole list of tolerations, so it must be made
// from the list as it stands when the entry applies. It must also select that
// workload alone, by the name that it has then. Say that the toleration "new" is
// to be added in this overlay:
//
//	base/web.yaml               Deployment web, which tolerates "own"
//	base/kustomization.yaml     namePrefix: shop-, and a patch that appends "base"
//	overlay/kustomization.yaml  resources: [../base], namePrefix: prod-
//
// The entry must select shop-web, and list "own", "base" and "new". Yet the user
// may give the source, which is named web and lacks "base". Or they may give the
// built output, which is named prod-shop-web and may have an earlier entry's
// effect already.
//
// So [Merged] works in four steps:
//
//  1. It follows each workload from its file to the host, as far as names, labels
//     and patches go (build.go, layer.go, patch.go, jsonpatch.go).
//  2. It finds the given manifests among those resources (inventory.go).
//  3. It applies the host's other patches, which gives what the change starts from (trace.go).
//  4. It writes the difference that the change makes as an entry (merged.go).
//
// This is not a second kustomize. Where it cannot follow, it warns or refuses,
// and asks for the built output (doubt.go).
//
// [Blind] sees no workloads, and writes an entry for each target as it is given.
//
// [EditPatches] makes no entries. It applies a change to the patches that are there, anyone's,
// so that they do not undo what the same change does to their bases (inline.go, operations.go).
// An entry that is then left with nothing to do is deleted (retire.go).
package kustomization
