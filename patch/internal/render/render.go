// Package render writes placements for the tools that read them, with one file
// for each tool. A blind rendering knows only targets, and a merged one
// (merged.go) starts from the current objects.
package render

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// Format is one output.
type Format struct {
	Name string
	// Keeps is set if even the blind output keeps existing tolerations.
	Keeps bool

	blind  func(jobs []Job) (string, error)
	merged func(m merge) (string, error) // nil if package kustomization does it
}

// Formats returns all the formats.
func Formats() []Format {
	return []Format{
		{"strategic", false, strategic, patchOf(types.StrategicMergePatchType)},
		{"merge", false, mergePatch, patchOf(types.MergePatchType)},
		{"json", false, jsonPatch, patchOf(types.JSONPatchType)},
		{"apply", false, apply, eachWorkload(apply)},
		{"kustomize", false, kustomize, nil},
		{"kustomize-append", true, kustomizeAppend, needsNoObjects},
		{"helm", false, helmValues, mergedValues(helmValues)},
		{"helm-args", false, helmArgs, mergedValues(helmArgs)},
		{"terraform", false, terraform, oneWorkload(terraform)},
		{"terraform-kustomize", false, terraformKustomize, oneWorkload(terraformKustomize)},
		{"namespace", true, namespace, mergedNamespaces},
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
	jobs, err := BlindJobs(s, p)
	if err != nil {
		return "", err
	}
	return f.blind(jobs)
}

// Job is what is to be written for one target.
type Job struct {
	workload.Target
	Catalog   *site.Catalog
	Placement codec.Placement
	// Values has the fields to write. For one that is to be cleared it has an
	// empty list or map.
	Values map[site.Field]*tree.Node

	before codec.Placement // of the current object, if it was seen
}

// BlindJobs returns a job for each target, or an error if p is empty or invalid.
func BlindJobs(s workload.Scope, p codec.Placement) ([]Job, error) {
	if p.IsEmpty() {
		return nil, errors.New("the placement is empty; give tolerations, a node selector or node affinity")
	}
	targets := s.Targets
	if len(targets) == 0 {
		targets = []workload.Target{{}}
	}
	var jobs []Job
	for _, t := range targets {
		if t.Kind != "" && s.Excludes(t.Kind) {
			continue
		}
		jobs = append(jobs, Job{Target: t, Catalog: s.Catalog, Placement: p, Values: valuesOf(p)})
	}
	if len(jobs) == 0 {
		return nil, errors.New("every kind that is named is also left out")
	}
	return jobs, p.FirstError()
}

func valuesOf(p codec.Placement) map[site.Field]*tree.Node {
	values := map[site.Field]*tree.Node{}
	for _, f := range codec.Fields() {
		if p.Has(f) {
			values[f] = p.Encode(f)
		}
	}
	return values
}

// Header returns the start of a manifest.
func Header(apiVersion, kind string, metadata *tree.Node) *tree.Node {
	return tree.NewMap().Add("apiVersion", shape.Optional(apiVersion, tree.Keyword)).Add("kind", tree.Keyword(kind)).Add("metadata", metadata)
}

func optional(s string) *tree.Node { return shape.Optional(s, tree.String) }
