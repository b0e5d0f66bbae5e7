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

// Host is a file that holds a user's values: a values file, a kustomization with helmCharts,
// or manifests with a Flux HelmRelease or an Argo CD Application or ApplicationSet.
type Host struct {
	Values *tree.Node // nil if there are none yet

	// Release is as the file has it, so its name and namespace may be empty or hold variables.
	Release Release

	file     source.File
	document *manifest.Document
	path     []string    // leads from the document's root to the values
	optional int         // how many of the last steps of path go, if the values leave them empty
	id       manifest.ID // of the HelmRelease or the Application
	warnings manifest.Faults

	// isApplied is set if the values are a map in an object that is sent to the API server.
	isApplied bool
	// merge is how kustomize joins the values with the chart's own. It is empty for other hosts.
	merge string

	// An Application may have its values as YAML in a string. Then text is that
	// string, and textDocument is what it holds, or nil if that is only comments.
	text         *tree.Node
	textDocument *tree.Document
}

// Choice says which values in a file are meant. Any of its fields may be empty.
type Choice struct {
	// Release picks one of several releases. For a values file, it is the "name" or
	// "namespace/name" of the Helm release.
	Release string
	Chart   string // picks among an Application's sources, or a kustomization's helmCharts
	Source  int    // picks one of the file's Sources, from 1, whatever the other fields say
}

// OpenHost finds the values in a file.
func OpenHost(src []byte, choice Choice) (*Host, error) {
	file, err := workload.Open(src)
	if err != nil {
		return nil, err
	}

	releases, first, err := release.All(file)
	if err != nil {
		return nil, err
	}

	if choice.Source != 0 {
		sources := sourcesIn(releases, first)
		if choice.Source < 0 || choice.Source > len(sources) {
			return nil, source.Tagged(workload.ErrNoMatch,
				"there is no source number %d; the file has %d", choice.Source, len(sources))
		}

		return openSource(file, sources[choice.Source-1], choice.Chart)
	}

	if first != nil && isKustomization(first.Root) {
		return openKustomization(file, first, choice)
	}

	// Flux's Kustomization takes patches, but has no values.
	releases = slices.DeleteFunc(releases, release.Release.IsKustomization)
	if len(releases) == 0 {
		return openValuesFile(file, first, choice.Release)
	}

	picked, err := release.Pick(releases, choice.Release)
	if err != nil {
		return nil, err
	}

	return openRelease(file, picked, choice.Chart)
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

	h := &Host{Values: document.Root, Release: Release{Name: releaseName}, file: file, document: document}
	if namespace, name, hasBoth := strings.Cut(releaseName, "/"); hasBoth {
		h.Release.Namespace = namespace
		h.Release.Name = name
	}

	return h, nil
}

// checkIsValues refuses a file of another sort that was given as values.
func checkIsValues(root *tree.Node) *source.Error {
	// Real values may have an apiVersion and a kind too, so it takes a third field to tell.
	isTyped := root.At("apiVersion") != nil && root.At("kind") != nil
	hasBody := cmp.Or(root.At("metadata"), root.At("resources"), root.At("items")) != nil

	switch {
	case isTyped && hasBody:
		return source.Errorf(root.Start, "", "this is a %s, and not a chart's values, a HelmRelease or an Application",
			source.Clip(root.TextAt("kind")))
	case isChartFile(root):
		return source.Errorf(
			root.Start,
			"",
			"this describes a chart, and holds no values; give the values.yaml beside it",
		)
	case isHelmfile(root):
		return source.Errorf(root.Start, "", "this is a helmfile; give a values file that its release lists")
	default:
		return checkIsMap(root)
	}
}

// isChartFile reports whether a document is a Chart.yaml, or the lock or the requirements beside one.
func isChartFile(root *tree.Node) bool {
	if slices.Contains([]string{"v1", "v2", "v3"}, root.TextAt("apiVersion")) {
		return root.At("name") != nil && root.At("version") != nil
	}

	return root.At("dependencies", "0", "repository") != nil &&
		hasOnly(root, "dependencies digest generated name version description")
}

func isHelmfile(root *tree.Node) bool {
	const fields = "releases helmfiles repositories helmDefaults environments bases templates commonLabels " +
		"values hooks apiVersions kubeVersion helmBinary kustomizeBinary lockFilePath missingFileHandler"

	lists := cmp.Or(root.At("releases", "0"), root.At("helmfiles", "0"), root.At("helmDefaults"))

	return lists != nil && hasOnly(root, fields)
}

// hasOnly reports whether each field of a map is among some names, which have spaces between them.
func hasOnly(n *tree.Node, names string) bool {
	allowed := strings.Fields(names)

	return hasOnlyFields(n, func(name string) bool { return slices.Contains(allowed, name) })
}

func hasOnlyFields(n *tree.Node, isAllowed func(name string) bool) bool {
	for name := range n.Pairs() {
		if !isAllowed(name.Text) {
			return false
		}
	}

	return true
}

// Text returns what the values were read from.
func (h *Host) Text() string {
	if h.text != nil {
		return h.text.Text
	}

	return h.document.Text
}

// KnowsAPIs reports whether the file settles which APIs the chart sees. kustomize asks no cluster.
func (h *Host) KnowsAPIs() bool {
	return h.merge != "" || h.Release.APIVersions != ""
}

// ForHelm returns the text that the host gives to Helm for some values, which may be nil.
func (h *Host) ForHelm(values, defaults *tree.Node) []byte {
	values = cmp.Or(values, tree.NewMap())

	// kustomize merges the inline values with the chart's own first. A null is used up in
	// that, and Helm then brings the default back.
	switch h.merge {
	case "override":
		values = withoutNulls(values)
	case "merge":
		values = Merge(withoutNulls(values), defaults)
	}

	return []byte(values.Sorted().JSON())
}

// Warnings returns what may keep some new values from having their effect.
func (h *Host) Warnings(next *tree.Node) []workload.Finding {
	var findings []workload.Finding
	for _, warning := range slices.Concat(h.warnings, h.warnOfNulls(next)) {
		findings = append(findings, workload.Finding{
			Fault:    warning,
			Position: h.document.Positions([]int{warning.Node.Start})[0],
			Target:   workload.TargetOf(h.id),
		})
	}

	return findings
}
