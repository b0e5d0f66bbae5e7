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

// EditKustomization puts an inline patch for each target into the text of a
// kustomization.yaml, and keeps every other byte. A later call with the same
// target replaces that entry, which it knows by the patch's name,
// "tolerate-placement". An empty src starts a file. It may also be any other [Host].
//
// The patches replace the workloads' tolerations, as [Kustomize] does. To keep
// those, use [EditKustomizationFrom].
func EditKustomization(src []byte, p Placement, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Targets: ts}.EditKustomization(Host{Text: src}, p))
}

// EditKustomizationFrom is [EditKustomization] for workloads that can be seen.
// It applies a change to those in manifests that the targets pick, as [EditYAML]
// would, and writes the difference as a patch for each, so nothing is lost. What
// the kustomization's other inline patches do is kept too; a [Host] also lets it
// follow patch files, bases and components.
//
// The manifests may be the sources, and then the change replaces that of an
// earlier call, whose entry is deleted if none is needed. Or they may be the
// built output, and then it adds to it. Repeating a call changes nothing either way.
func EditKustomizationFrom(src, manifests []byte, c Change, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Targets: ts}.EditKustomizationFrom(Host{Text: src}, manifests, c))
}

// KustomizationNames returns the file names that kustomize looks for in a folder, the usual one first.
func KustomizationNames() []string {
	return kustomization.FileNames()
}

// Host is a file that holds kustomize patches: a kustomization.yaml, or manifests
// with a release among them. That is Flux's Kustomization; its HelmRelease, whose
// last post-renderer takes them; or Argo CD's Application or ApplicationSet, unless
// its source is a Helm chart.
type Host struct {
	Text []byte

	// ReadFile returns a file that Text refers to, by its path from the folder
	// of Text, as [os.ReadFile] would. If it is nil, only inline patches are taken
	// into account.
	ReadFile func(path string) ([]byte, error)

	// Release picks one of several, as "name", "namespace/name" or "Kind/name".
	Release string
}

// Releases returns the HelmReleases, Flux Kustomizations and Applications in Text
// that h.Release picks, or all of them if that is empty. It returns none for a text
// that cannot be read; an edit of that text says why.
func (h Host) Releases() (picked []Target) {
	for _, id := range kustomization.Releases(h.Text) {
		if h.Release == "" || release.IsNamed(id, h.Release) {
			picked = append(picked, Target(workload.TargetOf(id)))
		}
	}

	return picked
}

// PatchFiles returns the files that a kustomization.yaml applies as patches, by
// their paths from its folder. It returns none for any other text.
func (h Host) PatchFiles() []string {
	return kustomization.PatchFiles(kustomization.Host(h))
}

// EditPatches applies a change to the inline patches of a host, so that they do not undo
// what [Scope.EditYAML] does to their bases. Text may also be a file with a JSON patch. Any
// other text comes back as it is, and h.Release is not used.
//
// A patch is edited in the fields that it sets already. One that touches a placement and
// cannot be edited is in the report's PassedOver. Picked counts the patches that were taken in.
//
// An entry of [EditKustomization] or [EditKustomizationFrom] is deleted once the change
// has left it with nothing to add to its workload, so [Remove] undoes those. To tell that,
// h.ReadFile should return the files as they are after the same change.
func (s Scope) EditPatches(h Host, c Change) ([]byte, Report, error) {
	return runPass(bridge.Scope(s), h.Text, func(pass *workload.Pass, file source.File) ([]byte, error) {
		return kustomization.EditPatches(kustomization.Host(h), pass, file, bridge.Change(c))
	})
}

// EditKustomization is the package's [EditKustomization], with a report.
func (s Scope) EditKustomization(h Host, p Placement) ([]byte, Report, error) {
	scope := bridge.Scope(s)
	scope.TargetsAreDestinations = true

	return runPass(scope, nil, func(pass *workload.Pass, _ source.File) ([]byte, error) {
		return kustomization.Blind(kustomization.Host(h), pass, codec.Placement(p))
	})
}

// EditKustomizationFrom is the package's [EditKustomizationFrom], with a report.
// Its findings have positions in the host, and what is passed over in the
// manifests. An error in the host is a [*toleration.ParseError], and one in the
// manifests wraps one, and [ErrInManifests].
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
