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
	Steps []string // from the release's root
}

// Spec returns the steps to an Application's spec, which an ApplicationSet has in its template.
func (r Release) Spec() []string {
	if r.Kind == "ApplicationSet" {
		return []string{"spec", "template", "spec"}
	}
	return []string{"spec"}
}

// sources returns those that Argo CD makes manifests from. There is at least one, or an error.
func (r Release) sources() ([]Source, error) {
	spec := r.Root.At(r.Spec()...)
	if hydrator := spec.At("sourceHydrator"); !hydrator.IsNull() {
		return nil, r.Errorf(hydrator, errors.ErrUnsupported,
			"its manifests come from a source hydrator; edit the files of its dry source instead")
	}

	var all []Source
	for i, n := range spec.At("sources").Items() {
		onlyLendsFiles := n.At("ref") != nil && n.At("path") == nil && n.At("chart") == nil
		if !onlyLendsFiles {
			all = append(all, Source{Node: n, Steps: append(r.Spec(), "sources", strconv.Itoa(i))})
		}
	}

	// Argo CD ignores "source" once there are "sources".
	if n := spec.At("source"); spec.At("sources").IsEmpty() && n.Is(tree.Map) {
		all = append(all, Source{Node: n, Steps: append(r.Spec(), "source")})
	}

	if len(all) == 0 {
		return nil, r.Errorf(spec, nil, "it has no source")
	}
	return all, nil
}

// Tool returns what the source says makes its manifests: "helm", "kustomize",
// "directory" or "plugin". It returns "" if Argo CD goes by the source's files.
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

// isChart reports whether the source is the chart of a name, in a registry or in a folder.
func (s Source) isChart(name string) bool {
	return path.Base(cmp.Or(s.TextAt("chart"), s.TextAt("path"))) == name
}

// SourceFor returns the one source that a tool may be given settings for, and
// warns of the others. chart is the name of the chart that is meant, if one is.
//
// Among several, the chart's name counts first, and then that a source names the tool.
func (r Release) SourceFor(tool, chart string) (Source, manifest.Faults, error) {
	all, err := r.sources()
	if err != nil {
		return Source{}, nil, err
	}

	candidates := filter(all, func(s Source) bool { return s.Tool() == tool || s.Tool() == "" })
	if len(candidates) == 0 {
		return Source{}, nil, r.WrongTool(all[0], all[0].Tool())
	}

	candidates = prefer(candidates, func(s Source) bool { return s.isChart(chart) })
	candidates = prefer(candidates, func(s Source) bool { return s.Tool() == tool })
	if len(candidates) > 1 {
		return Source{}, nil, r.Errorf(candidates[1].Node, toleration.ErrAmbiguous,
			"several of its sources could take the change; give each its own Application, or edit their files instead")
	}
	chosen := candidates[0]

	var warnings manifest.Faults
	for _, s := range all {
		if s.Node != chosen.Node {
			warnings.Warn(s.Node, manifest.FieldPath(s.Steps), finding.Release,
				"is another source, whose workloads are not placed")
		}
	}
	return chosen, warnings, nil
}

func filter(all []Source, keep func(Source) bool) []Source {
	return slices.DeleteFunc(slices.Clone(all), func(s Source) bool { return !keep(s) })
}

// prefer returns the sources that are better, or all of them if none is.
func prefer(all []Source, isBetter func(Source) bool) []Source {
	if better := filter(all, isBetter); len(better) > 0 {
		return better
	}
	return all
}

// WrongTool is the error for a source that some other tool makes, which is one of
// those that [Source.Tool] returns. Argo CD refuses a source with settings for two.
func (r Release) WrongTool(s Source, tool string) error {
	advice := map[string]string{
		"helm":      "its source is a Helm chart, which cannot take patches; edit the chart's values instead",
		"kustomize": "its source is a kustomization, which has no values; give it a patch instead",
		"directory": "its source is a plain directory, which takes neither patches nor values; edit its files instead",
		"plugin":    "a plugin makes its manifests, and takes neither patches nor values; edit its files instead",
	}
	return r.Errorf(s.Node, errors.ErrUnsupported, "%s", advice[tool])
}
