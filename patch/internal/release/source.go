package release

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Source is one of an Application's sources.
type Source struct {
	*tree.Node
	Steps []string
}

// Spec returns the steps to an Application's spec, which an ApplicationSet has in its template.
func (r Release) Spec() []string {
	if r.Kind == "ApplicationSet" {
		return []string{"spec", "template", "spec"}
	}
	return []string{"spec"}
}

// sources returns those that Argo CD makes manifests from.
func (r Release) sources() (all []Source, _ error) {
	spec := r.Root.At(r.Spec()...)
	if hydrator := spec.At("sourceHydrator"); !hydrator.IsNull() {
		return nil, r.Errorf(hydrator, errors.ErrUnsupported, "its manifests come from a source hydrator; place the dry source's own files")
	}
	for i, n := range spec.At("sources").Items() {
		// A source that is only referred to lends its files to another.
		if n.At("ref") == nil || n.At("path") != nil || n.At("chart") != nil {
			all = append(all, Source{n, append(r.Spec(), "sources", strconv.Itoa(i))})
		}
	}
	if n := spec.At("source"); spec.At("sources").IsEmpty() && n.Is(tree.Map) {
		all = append(all, Source{n, append(r.Spec(), "source")})
	}
	if len(all) == 0 {
		return nil, r.Errorf(spec, nil, "it has no source")
	}
	return all, nil
}

// Tool returns what the source says makes its manifests, or "" if Argo CD goes by its files.
func (s Source) Tool() string {
	if s.TextAt("chart") != "" {
		return "helm"
	}
	for _, tool := range []string{"helm", "kustomize", "directory", "plugin"} {
		if !s.At(tool).IsNull() {
			return tool
		}
	}
	return ""
}

// SourceFor returns the one source that a tool may be given settings for, and
// warns of the others. chart is the name of the chart that is meant, if one is.
func (r Release) SourceFor(tool, chart string) (Source, manifest.Faults, error) {
	all, err := r.sources()
	if err != nil {
		return Source{}, nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(all), func(s Source) bool { return s.Tool() != tool && s.Tool() != "" })
	for _, isBetter := range []func(Source) bool{
		func(s Source) bool {
			return chart != "" && path.Base(cmp.Or(s.TextAt("chart"), s.TextAt("path"))) == chart
		},
		func(s Source) bool { return s.Tool() == tool },
	} {
		if slices.ContainsFunc(candidates, isBetter) {
			candidates = slices.DeleteFunc(candidates, func(s Source) bool { return !isBetter(s) })
		}
	}
	switch {
	case len(candidates) == 0:
		return Source{}, nil, r.WrongTool(all[0], all[0].Tool())
	case len(candidates) > 1:
		return Source{}, nil, r.Errorf(candidates[1].Node, toleration.ErrAmbiguous, "several of its sources could take this; give each an Application of its own, or place their own files")
	}
	var warnings manifest.Faults
	for _, s := range all {
		if s.Node != candidates[0].Node {
			warnings.Warn(s.Node, manifest.FieldPath(s.Steps), finding.Release, "is another source, whose workloads are not placed")
		}
	}
	return candidates[0], warnings, nil
}

// WrongTool is the error for a source that some other tool makes. Argo CD refuses one with two.
func (r Release) WrongTool(s Source, tool string) error {
	return r.Errorf(s.Node, errors.ErrUnsupported, "%s", map[string]string{
		"helm":      "its source is a Helm chart, which cannot take patches; place the chart's values instead",
		"kustomize": "its source is a kustomization, which has no values; give it a patch instead",
		"directory": "its source is a plain directory, which takes neither patches nor values; place its own files",
		"plugin":    "a plugin makes its manifests, and takes neither patches nor values; place its own files",
	}[tool])
}
