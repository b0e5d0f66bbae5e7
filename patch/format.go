package patch

import (
	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/patch/internal/kustomization"
	"tolerate.example/tolerate/patch/internal/render"
)

// Format is a kind of output for another tool. [Render] and [RenderFrom] print it.
type Format string

// The formats.
const (
	StrategicMerge     Format = "strategic"           // for kubectl patch; built-in kinds only
	MergePatch         Format = "merge"               // for kubectl patch --type merge
	JSONPatch          Format = "json"                // for kubectl patch --type json; replaces the nodeSelector too
	ServerSideApply    Format = "apply"               // partial manifests; each target needs a name
	Kustomize          Format = "kustomize"           // a Kustomization with an inline patch for each target
	KustomizeAppend    Format = "kustomize-append"    // a Component that appends, whether or not the list exists
	HelmValues         Format = "helm"                // a values file
	HelmArgs           Format = "helm-args"           // --set-json arguments, quoted for a POSIX shell
	Terraform          Format = "terraform"           // toleration blocks and node_selector, for the Kubernetes provider
	TerraformKustomize Format = "terraform-kustomize" // the attribute kustomization = yamlencode({…})
	NamespaceDefaults  Format = "namespace"           // a Namespace whose annotations place all of its pods
	AdmissionPolicy    Format = "admission-policy"    // MutatingAdmissionPolicies that place new pods
)

// Formats returns all the formats.
func Formats() []Format {
	var all []Format
	for _, f := range render.Formats() {
		all = append(all, Format(f.Name))
	}

	return all
}

// Replaces reports whether applying the output of [Render] discards a workload's existing
// tolerations. It is true for an unknown format, to be safe.
func (f Format) Replaces() bool {
	format, err := render.Lookup(string(f))
	if err != nil {
		return true
	}

	return !format.Keeps
}

// Render prints a placement in a format for another tool. The placement must be valid with
// every feature on. A field that p leaves empty is left out, so the workload keeps its own.
//
// Render cannot see a workload's existing tolerations, so in most formats its output replaces
// them; see [Format.Replaces]. If you have the workload, use [RenderFrom], [Diff] or [EditYAML].
//
// What a target must have depends on the format:
//
//   - A patch needs a target with a known kind, or with a path.
//   - The Helm formats use the target's path as the prefix of their keys.
//   - [NamespaceDefaults] uses the target's namespace.
//   - [AdmissionPolicy] uses the target's namespace and label selector. With neither, the
//     policies cover the whole cluster.
//
// # Admission policies
//
// [AdmissionPolicy] prints MutatingAdmissionPolicies and their bindings, which do this:
//
//   - A new Pod gets the tolerations, merged as by [Add]. An existing Pod is never changed.
//   - A new Pod gets the node selector unless it has chosen its own nodes. It has chosen them
//     if it has a nodeName, belongs to a DaemonSet or is a mirror pod. It has also chosen them
//     if it selects or requires a label other than the operating system and the architecture.
//   - A Pod gets no part of a selector that contradicts its operating system or architecture.
//   - A DaemonSet's template gets the tolerations when the DaemonSet is created or updated.
//     Its pods keep their own tolerationSeconds.
//
// This format cannot hold node affinity or seconds above 2^53. Its targets cannot have a name,
// a path, or a kind other than Pod and DaemonSet. The error for these wraps [errors.ErrUnsupported].
func Render(f Format, p Placement, ts ...Target) ([]byte, error) {
	return Scope{Targets: ts}.Render(f, p)
}

// RenderFrom is like [Render], but it keeps what the workloads already have. It applies a
// change to the workloads that the targets pick in current, which holds YAML or JSON manifests.
// Then it prints the whole new value of each field that the change sets.
//
// Some formats have rules of their own:
//
//   - [StrategicMerge], [MergePatch] and [JSONPatch] give the same patch as [Diff], which is
//     nil if nothing changes.
//   - Those three, and the Helm and Terraform formats, take exactly one workload.
//   - For [NamespaceDefaults], current holds the Namespaces, or objects in those namespaces.
//   - [KustomizeAppend] and [AdmissionPolicy] keep existing tolerations anyway, so use Render
//     for them. Here their error wraps [errors.ErrUnsupported].
func RenderFrom(f Format, current []byte, c Change, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Targets: ts}.RenderFrom(f, current, c))
}

// Render is like the function [Render], for the scope's targets and kinds.
func (s Scope) Render(f Format, p Placement) ([]byte, error) {
	format, err := render.Lookup(string(f))
	if err != nil {
		return nil, err
	}

	return bytesOf(format.Blind(bridge.Scope(s), codec.Placement(p)))
}

// RenderFrom is like the function [RenderFrom], for the workloads that the scope selects. It also returns a report.
func (s Scope) RenderFrom(f Format, current []byte, c Change) ([]byte, Report, error) {
	format, err := render.Lookup(string(f))
	if err != nil {
		return nil, Report{}, err
	}

	scope := bridge.Scope(s)
	scope.PathsArePrefixes = f == HelmValues || f == HelmArgs
	scope.TargetsAreDestinations = f == NamespaceDefaults

	return runPass(scope, current, func(pass *workload.Pass, file source.File) ([]byte, error) {
		if f != Kustomize {
			return bytesOf(format.Merged(pass, file, bridge.Change(c)))
		}

		// A new kustomization is an empty one with the patches put in.
		out, err := kustomization.Merged(kustomization.Host{}, pass, file, bridge.Change(c))
		if err != nil {
			return nil, err
		}

		return out, pass.NothingPicked()
	})
}

// bytesOf returns nil for an empty text, which is how callers are told that nothing changes.
func bytesOf(text string, err error) ([]byte, error) {
	if err != nil || text == "" {
		return nil, err
	}

	return []byte(text), nil
}
