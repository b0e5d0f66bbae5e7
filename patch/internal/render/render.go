// Package render writes placements for the tools that read them, with one file
// for each tool.
//
// Every format can be rendered in two ways. A blind rendering knows only its
// targets, so the list of tolerations that it prints replaces the one that is
// there. A merged rendering (merged.go) reads the current objects first, and
// prints what a change makes of them. Take a Pod that tolerates "old", and the
// placement "new", as a merge patch:
//
//	blind:  {"spec":{"tolerations":[{"key":"new",…}]}}
//	merged: {"spec":{"tolerations":[{"key":"old",…},{"key":"new",…}]}}
//
// Both ways make a [Job] for each target. Most formats then settle where in an
// object the job's values go, as a [Destination], and print them there.
package render

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// Format is one output.
type Format struct {
	Name string
	// Keeps is set if even the blind output keeps existing tolerations.
	Keeps bool

	blind  jobPrinter
	merged mergePrinter // nil if package kustomization does it

	// fromScope takes the place of blind for a format that settles the scope's kinds by itself.
	fromScope func(s workload.Scope, p codec.Placement) (string, error)
}

// jobPrinter prints one job or more.
type jobPrinter func(jobs []Job) (string, error)

// mergePrinter prints what a change makes of the current objects.
type mergePrinter func(m merge) (string, error)

// Formats returns all the formats.
func Formats() []Format {
	return []Format{
		{Name: "strategic", blind: strategicPatch, merged: patchOf(types.StrategicMergePatchType)},
		{Name: "merge", blind: mergePatch, merged: patchOf(types.MergePatchType)},
		{Name: "json", blind: jsonPatch, merged: patchOf(types.JSONPatchType)},
		{Name: "apply", blind: apply, merged: eachWorkload(apply)},
		{Name: "kustomize", blind: kustomize},
		{Name: "kustomize-append", Keeps: true, blind: kustomizeAppend, merged: refuseCurrentObjects},
		{Name: "helm", blind: helmValues, merged: mergedValues(helmValues)},
		{Name: "helm-args", blind: helmArgs, merged: mergedValues(helmArgs)},
		{Name: "terraform", blind: terraform, merged: oneWorkload(terraform)},
		{Name: "terraform-kustomize", blind: terraformKustomize, merged: oneWorkload(terraformKustomize)},
		{Name: "namespace", Keeps: true, blind: blindNamespaces, merged: mergedNamespaces},
		{Name: "admission-policy", Keeps: true, fromScope: admissionPolicies, merged: refuseObjectsForPolicy},
	}
}

// Lookup finds a format by its name.
func Lookup(name string) (Format, error) {
	var names []string
	for _, f := range Formats() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}

	if meant := spell.Nearest(name, names); meant != "" {
		return Format{}, fmt.Errorf("unknown format %q; did you mean %q?", name, meant)
	}
	return Format{}, fmt.Errorf("unknown format %q; use %s", name, spell.Or(names))
}

// Blind prints a placement for the scope's targets.
func (f Format) Blind(s workload.Scope, p codec.Placement) (string, error) {
	if f.fromScope != nil {
		return f.fromScope(s, p)
	}

	jobs, err := BlindJobs(s, p)
	if err != nil {
		return "", err
	}
	return f.blind(jobs)
}

// Merged prints what a change makes of the workloads in a file. It is empty if
// the format is a patch, and nothing changes.
//
// It must not be called for the format "kustomize", whose entries depend on each
// other. Package kustomization writes those.
func (f Format) Merged(pass *workload.Pass, file source.File, c workload.Change) (string, error) {
	return f.merged(merge{pass: pass, file: file, change: c})
}

// documentSeparator goes between the documents of a YAML stream.
const documentSeparator = "---\n"

// header returns the start of a manifest. An empty apiVersion and a nil metadata are left out.
func header(apiVersion, kind string, metadata *tree.Node) *tree.Node {
	return tree.NewMap().
		Add("apiVersion", shape.Optional(apiVersion, tree.Keyword)).
		Add("kind", tree.Keyword(kind)).
		Add("metadata", metadata)
}
