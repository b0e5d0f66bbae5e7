package chart

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
	"tolerate.example/tolerate/toleration"
)

// Host is a file that holds a user's values: a values file, or manifests with a
// Flux HelmRelease or an Argo CD Application or ApplicationSet.
type Host struct {
	Values *tree.Node // nil if there are none yet

	// Name and Namespace are those of the Helm release. Each is empty if it is not known.
	Name      string
	Namespace string

	file     source.File
	document *manifest.Document
	path     []string    // leads from the document's root to the values
	id       manifest.ID // of the HelmRelease or the Application
	warnings manifest.Faults

	// An Application may have its values as YAML in a string. Then text is that
	// string, and textDocument is what it holds, or nil if that is only comments.
	text         *tree.Node
	textDocument *tree.Document
}

// OpenHost finds the values in a file.
//
// releaseName picks one of several releases. For a values file, it is the "name" or
// "namespace/name" of the Helm release. chartName picks one of an Application's
// sources. Either may be empty.
func OpenHost(src []byte, releaseName, chartName string) (*Host, error) {
	file, err := workload.Open(src)
	if err != nil {
		return nil, err
	}

	releases, first, err := release.All(file)
	if err != nil {
		return nil, err
	}

	// Flux's Kustomization takes patches, but has no values.
	releases = slices.DeleteFunc(releases, release.Release.IsKustomization)
	if len(releases) == 0 {
		return openValuesFile(file, first, releaseName)
	}

	picked, err := release.Pick(releases, releaseName)
	if err != nil {
		return nil, err
	}

	return openRelease(file, picked, chartName)
}

// openValuesFile takes all of a file as values. first is its first document, or nil.
func openValuesFile(file source.File, first *manifest.Document, releaseName string) (*Host, error) {
	document := cmp.Or(first, manifest.Empty(file.Piece))
	if fault := checkIsValues(document.Root); fault != nil {
		return nil, (*toleration.ParseError)(document.Locate(fault))
	}
	if refusal := manifest.CheckAlone(file, first); refusal != nil {
		return nil, (*toleration.ParseError)(refusal)
	}

	h := &Host{Values: document.Root, Name: releaseName, file: file, document: document}
	if namespace, name, hasBoth := strings.Cut(releaseName, "/"); hasBoth {
		h.Namespace = namespace
		h.Name = name
	}

	return h, nil
}

// checkIsValues refuses a manifest or a kustomization that was given as values. Real
// values may have an apiVersion and a kind too, so it takes a third field to tell.
func checkIsValues(root *tree.Node) *source.Error {
	isTyped := root.At("apiVersion") != nil && root.At("kind") != nil
	hasBody := cmp.Or(root.At("metadata"), root.At("resources"), root.At("items")) != nil
	if isTyped && hasBody {
		return source.Errorf(root.Start, "", "this is a %s, and not a chart's values, a HelmRelease or an Application",
			source.Clip(root.TextAt("kind")))
	}

	return checkIsMap(root)
}

// Warnings returns what may keep the values from having their effect.
func (h *Host) Warnings() []workload.Finding {
	var findings []workload.Finding
	for _, warning := range h.warnings {
		findings = append(findings, workload.Finding{
			Fault:    warning,
			Position: h.document.Positions([]int{warning.Node.Start})[0],
			Target:   workload.TargetOf(h.id),
		})
	}

	return findings
}

// Write returns the file with a revision of its values, and with every other byte as it was.
func (h *Host) Write(next *tree.Node) ([]byte, error) {
	if next == h.Values {
		return h.file.Encode([]byte(h.file.Text)), nil
	}

	if h.text != nil {
		text, fault := h.rewriteText(next)
		if fault != nil {
			return nil, h.errorInText(fault)
		}
		next = h.text.WithText(text, h.document.Text)
	}

	rewrite := workload.Rewrite{Document: h.document, Next: h.document.Root.With(h.path, next)}

	return workload.Splice(h.file, slices.Values([]workload.Rewrite{rewrite}))
}

// rewriteText returns the string of values, changed to read as next.
func (h *Host) rewriteText(next *tree.Node) (string, *source.Error) {
	old := h.text.Text
	if d := h.textDocument; d != nil {
		text, fault := d.Rewrite(next)
		return old[:d.Start] + text + old[d.End:], fault
	}

	text, fault := tree.Begin(old, next)

	// A string that is written with "|-" has no line break at its end, and keeps that header.
	if old != "" && !strings.HasSuffix(old, "\n") {
		text = strings.TrimSuffix(text, "\n")
	}

	return text, fault
}

// errorInText gives an error in the string of values its position in the file.
func (h *Host) errorInText(fault *source.Error) error {
	fault.At = h.text.Within(h.document.Text, fault.At)
	return (*toleration.ParseError)(h.document.Locate(fault))
}
