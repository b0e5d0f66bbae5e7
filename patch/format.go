package patch

import (
	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/patch/internal/kustomization"
	"tolerate.example/tolerate/patch/internal/render"
)

// Format is an output of [Render].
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

// Replaces reports whether applying the output discards the tolerations that
// are already there. It is true for an unknown format, to be safe.
func (f Format) Replaces() bool {
	format, err := render.Lookup(string(f))
	if err != nil {
		return true
	}

	return !format.Keeps
}

// Render prints a placement for another tool, if it is valid with every feature
// on. It cannot see the current objects, so most formats replace their
// tolerations; see [Format.Replaces], and prefer [Diff] or [EditYAML] where they
// apply. Fields that p leaves empty are left out, and so are untouched.
//
// Patches need a target with a known kind, or with a path. Helm's formats take a
// target's path as the prefix of their keys, and NamespaceDefaults its namespace.
//
// AdmissionPolicy gives policies and their bindings for each target's namespace and
// labels. Without either they cover the whole cluster. Their rule is:
//
//   - A new Pod gets the tolerations as [Add] gives them. A live one is never touched.
//   - It gets the node selector only if it has not chosen its nodes. It has, if it has
//     a nodeName, is a DaemonSet's or a mirror pod, or selects or requires any label but
//     the operating system and the architecture. Nor does it get a selector that
//     contradicts it in those two.
//   - A DaemonSet's template gets the tolerations when it is created or updated, and
//     its pods keep their seconds.
//
// For that format, node affinity, seconds beyond 2^53, a name, a path, and any kind
// but Pod and DaemonSet are [errors.ErrUnsupported].
func Render(f Format, p Placement, ts ...Target) ([]byte, error) {
	return Scope{Targets: ts}.Render(f, p)
}

// RenderFrom is [Render] for objects that can be seen, so that nothing is lost.
// It applies a change to the workloads in current that the targets pick, and
// prints each field that the change sets, whole.
//
// The three patch formats give what [Diff] does, and so nil if nothing changes.
// They, and the formats for Helm and Terraform, are for one workload. For
// NamespaceDefaults, current holds the Namespaces, or objects that name them.
// KustomizeAppend and AdmissionPolicy lose nothing as it is, and are [errors.ErrUnsupported] here.
func RenderFrom(f Format, current []byte, c Change, ts ...Target) ([]byte, error) {
	return requireMatches(Scope{Targets: ts}.RenderFrom(f, current, c))
}

// Render is the package's [Render], for the scope's targets and kinds.
func (s Scope) Render(f Format, p Placement) ([]byte, error) {
	format, err := render.Lookup(string(f))
	if err != nil {
		return nil, err
	}

	return bytesOf(format.Blind(bridge.Scope(s), codec.Placement(p)))
}

// RenderFrom is the package's [RenderFrom], with a report.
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
