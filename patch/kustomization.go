package patch

import (
	"errors"
	"fmt"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/patch/internal/kustomization"
	"tolerate.example/tolerate/patch/internal/release"
	"tolerate.example/tolerate/toleration"
)

// EditKustomization adds an inline patch for each target to src, the text of a kustomization.yaml.
// It keeps every other byte. If src is empty, it starts a new file. src may also be any other file
// that a [Host] describes.
//
// The patches are named "tolerate-placement". A later call with the same target finds the earlier
// patch by that name, and replaces it.
//
// EditKustomization cannot see the workloads, so its patches replace their tolerations. To keep
// those, use [EditKustomizationFrom].
func EditKustomization(src []byte, p Placement, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Targets: ts}.EditKustomization(Host{Text: src}, p))
}

// EditKustomizationFrom is like [EditKustomization], but it keeps what the workloads already have.
// It applies a change to the workloads that the targets pick in manifests, as [EditYAML] would.
// Then it writes a patch into src for each workload that changed.
//
// The patches also keep what the kustomization's other inline patches do. To take patch files,
// bases and components into account too, call [Scope.EditKustomizationFrom] with a [Host].
//
// The manifests may be the kustomization's sources, or its built output:
//
//   - With the sources, the change replaces that of an earlier call. If a workload no longer
//     needs a patch, the earlier patch is deleted.
//   - With the built output, the change adds to that of an earlier call.
//
// Either way, repeating a call changes nothing.
func EditKustomizationFrom(src, manifests []byte, c Change, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Targets: ts}.EditKustomizationFrom(Host{Text: src}, manifests, c))
}

// Host is a file that holds kustomize patches. It is a kustomization.yaml, or manifests that
// include one of these objects, which are called releases:
//
//   - a Flux Kustomization
//   - a Flux HelmRelease, where the patches go into the last post-renderer
//   - an Argo CD Application or ApplicationSet whose source is not a Helm chart
type Host struct {
	// Text is the content of the file.
	Text []byte

	// ReadFile reads a file that Text refers to, as [os.ReadFile] would. The path starts at the
	// folder that holds Text. If ReadFile is nil, only inline patches are taken into account.
	ReadFile func(path string) ([]byte, error)

	// Release picks a release in a file that has several, as "name", "namespace/name" or "Kind/name".
	Release string
}

// Releases returns the releases in Text that h.Release picks, or all of them if h.Release is empty.
// If the text cannot be read, it returns none. An edit of that text returns the reason as an error.
func (h Host) Releases() (picked []Target) {
	for _, id := range kustomization.Releases(h.Text) {
		if h.Release == "" || release.IsNamed(id, h.Release) {
			picked = append(picked, Target(workload.TargetOf(id)))
		}
	}

	return picked
}

// PatchFiles returns the paths of the files that a kustomization.yaml applies as patches. The
// paths start at its folder. For any other text, PatchFiles returns none.
func (h Host) PatchFiles() []string {
	return kustomization.PatchFiles(kustomization.Host(h))
}

// EditPatches applies a change to the inline patches in h.Text. Call it along with [Scope.EditYAML]
// when you edit a repository, because a patch that sets tolerations would undo the edit of its base.
// h.Text may also be a file with a JSON patch. Any other text is returned as it is. h.Release is
// not used.
//
// A patch is edited only in the fields that it already sets. If a patch touches a placement but
// cannot be edited, the report names it in PassedOver. Picked counts the patches that the scope selected.
//
// A patch from [EditKustomization] or [EditKustomizationFrom] is deleted if the change leaves it with
// nothing to add to its workload. So [Remove] undoes those functions. For that to work, h.ReadFile
// should return the files as they are after the same change.
func (s Scope) EditPatches(h Host, c Change) ([]byte, Report, error) {
	return runPass(bridge.Scope(s), h.Text, func(pass *workload.Pass, file source.File) ([]byte, error) {
		return kustomization.EditPatches(kustomization.Host(h), pass, file, bridge.Change(c))
	})
}

// EditKustomization is like the function [EditKustomization], for the scope's targets. It also returns a report.
func (s Scope) EditKustomization(h Host, p Placement) ([]byte, Report, error) {
	scope := bridge.Scope(s)
	scope.TargetsAreDestinations = true

	return runPass(scope, nil, func(pass *workload.Pass, _ source.File) ([]byte, error) {
		return kustomization.Blind(kustomization.Host(h), pass, codec.Placement(p))
	})
}

// EditKustomizationFrom is like the function [EditKustomizationFrom], for the workloads that the
// scope selects. It also returns a report.
//
// In the report, the lines of Findings are in h.Text, and the lines of PassedOver are in manifests.
// An error in h.Text is a [*toleration.ParseError]. An error in manifests wraps both a ParseError
// and [ErrInManifests].
func (s Scope) EditKustomizationFrom(h Host, manifests []byte, c Change) ([]byte, Report, error) {
	hostWasRead := false
	merge := func(pass *workload.Pass, file source.File) ([]byte, error) {
		hostWasRead = true
		return kustomization.Merged(kustomization.Host(h), pass, file, bridge.Change(c))
	}

	out, report, err := runPass(bridge.Scope(s), manifests, merge)

	// Manifests that are not even text are refused before the merge, which tags all later errors itself.
	if !hostWasRead && errors.As(err, new(*toleration.ParseError)) {
		err = fmt.Errorf("%w: %w", ErrInManifests, err)
	}

	return out, report, err
}
