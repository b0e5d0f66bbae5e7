package main

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// adviceFor returns what to append to the message of a finding in some file. The
// library says what is wrong, and knows nothing of the flags that would mend it.
func (a *app) adviceFor(path string, f patch.Finding) string {
	switch f.Code {
	case finding.NarrowedDaemon:
		return "; to keep them there, add --exclude-kind " + shell.Quote(f.Target.Kind) +
			", or --tolerate-only " + shell.Quote(f.Target.Kind)
	case finding.UnknownKind:
		return " (--crds, or --kind and --path)" + a.adviceForLaterPods()
	case finding.OtherKey:
		if f.Field != "" {
			return "" // the message says to use that key
		}
		return a.adviceForLaterPods()
	case finding.NoSite, finding.OperatorUnplaced:
		return a.adviceForLaterPods()
	case finding.NoKind:
		return " (--path)"
	case finding.Fragment:
		return a.adviceForPatch(f.Target)
	case finding.Release:
		return adviceForRelease(path, f.Target) + a.adviceForCharts(f)
	default:
		return ""
	}
}

// adviceForLaterPods is for pods that no edit may reach. It is of no use to someone who removes a
// placement, or asks about one.
func (a *app) adviceForLaterPods() string {
	if !a.addsPlacement {
		return ""
	}

	return "; to place pods when they are created, use patch --format " + string(patch.AdmissionPolicy)
}

// adviceForCharts is for a release with a chart, in a walk that is being edited.
func (a *app) adviceForCharts(f patch.Finding) string {
	hasChart := isEditableRelease(f.Target) && f.Target.Kind != "Kustomization" ||
		isKustomizeKind(f.Target) && f.Field == "" && f.Line > 0 // its helmCharts
	if !hasChart || !a.tally.walked || !a.warnings.keepsAll {
		return ""
	}

	return "; to edit all releases in one run, give --charts"
}

// adviceForPatch is for an object that was left alone since it looks like a patch to another.
func (a *app) adviceForPatch(target patch.Target) string {
	switch {
	case target.Kind == "HelmRelease":
		return "" // the message itself says to place the other one
	case a.judgesWorkloads:
		return "; give the output of kustomize build, or to judge the file anyway, give it as an argument"
	default:
		return "; to edit the file anyway, give it as an argument"
	}
}

// adviceForRelease is for an object whose workloads are made from a chart or from other files.
// It names --chart and --into only if they take that object.
func adviceForRelease(path string, target patch.Target) string {
	isEditable := isEditableRelease(target)

	// A kustomization.yaml need not have an apiVersion and a kind.
	isKustomization := walk.IsKustomization(path) || strings.HasPrefix(target.APIVersion, "kustomize.config.k8s.io/")

	switch {
	case isEditable && target.Kind == "Kustomization": // Flux's, which has no chart
		return "; edit the files that it builds, or use patch --into"
	case isEditable:
		return "; use add --chart, or patch --into"
	case isKustomization: // its patches reach what its helmCharts render
		return "; use patch --into"
	default:
		return ""
	}
}

// isEditableRelease asks the library, which has the one list of the kinds of release that it can edit.
func isEditableRelease(target patch.Target) bool {
	stub := fmt.Appendf(nil, "apiVersion: %q\nkind: %q\n", target.APIVersion, target.Kind)

	return len(patch.Host{Text: stub}.Releases()) > 0
}

// advisePostRenderer adds the way to a post-renderer to the findings about workloads that no key
// of a chart reaches. Of the files that hold values, only a HelmRelease takes one from --into.
func advisePostRenderer(findings []patch.Finding) {
	for i, f := range findings {
		if f.Code == finding.NoKey {
			findings[i].Message += " (patch --into)"
		}
	}
}

func isHelmRelease(host patch.Host) bool {
	return slices.ContainsFunc(host.Releases(), func(t patch.Target) bool { return t.Kind == "HelmRelease" })
}
