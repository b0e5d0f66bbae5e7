package chart

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
	"tolerate.example/tolerate/toleration"
)

// helmCharts is the field of a kustomization that lists charts. It also serves as the kind of its entries.
const helmCharts = "helmCharts"

// isKustomization reports whether a document is a kustomization, which need not have a type.
// Values often have "resources" too, but as a map.
func isKustomization(root *tree.Node) bool {
	if manifest.Group(root.TextAt("apiVersion")) == "kustomize.config.k8s.io" {
		return true
	}

	for _, list := range []string{helmCharts, "resources", "bases", "components", "patches", "patchesStrategicMerge"} {
		first := root.At(list, "0")
		namesFiles := first.Type() == tree.Text || cmp.Or(first.At("path"), first.At("patch")) != nil
		if namesFiles || list == helmCharts && first != nil {
			return hasOnlyFields(root, release.IsKustomizationField)
		}
	}

	return false
}

// helmChartsIn returns the charts of a kustomization.
func helmChartsIn(d *manifest.Document) []Source {
	home := cmp.Or(d.Root.TextAt("helmGlobals", "chartHome"), "charts")

	var sources []Source
	for i, entry := range d.Root.At(helmCharts).Items() {
		s := Source{
			Chart:      entry.TextAt("name"),
			Version:    entry.TextAt("version"),
			Repository: entry.TextAt("repo"),
			Release: Release{
				Name:        entry.TextAt("releaseName"),
				Namespace:   cmp.Or(entry.TextAt("namespace"), d.Root.TextAt("namespace")),
				KubeVersion: settled(entry.TextAt("kubeVersion")),
				APIVersions: apiVersionsIn(entry.At("apiVersions")),
			},
			steps: []string{helmCharts, strconv.Itoa(i)},
		}
		s.ID = manifest.ID{Kind: helmCharts, Namespace: s.Release.Namespace, Name: cmp.Or(s.Release.Name, s.Chart)}
		s.in = release.Release{Object: manifest.Object{ID: s.ID, Root: d.Root}, Document: d}

		// kustomize keeps each version that it pulls in a folder of its own.
		s.Path = path.Join(home, s.Chart)
		if s.Repository != "" && s.Version != "" {
			s.Path = path.Join(home, s.Chart+"-"+s.Version, s.Chart)
		}

		sources = append(sources, s)
	}

	return sources
}

// openKustomization finds the values of the one entry of helmCharts that is meant.
func openKustomization(file source.File, d *manifest.Document, choice Choice) (*Host, error) {
	all := helmChartsIn(d)
	if len(all) == 0 {
		err := source.Tagged(errors.ErrUnsupported,
			"this is a Kustomization without helmCharts, so it has no values; edit its manifests, or add a patch")
		return nil, (*toleration.ParseError)(d.Locate(&source.Error{At: d.Root.Start, Err: err}))
	}

	named := filter(all, func(s Source) bool { return choice.Release == "" || release.IsNamed(s.ID, choice.Release) })
	if ofChart := filter(named, func(s Source) bool { return path.Base(s.Chart) == choice.Chart }); len(ofChart) > 0 {
		named = ofChart
	}

	switch len(named) {
	case 0:
		return nil, source.Tagged(
			workload.ErrNoMatch,
			"no release is named %q; there is %s",
			choice.Release,
			namesOf(all),
		)
	case 1:
		return openSource(file, named[0], choice.Chart)
	default:
		return nil, fmt.Errorf("%w: there are several releases; name one: %s", toleration.ErrAmbiguous, namesOf(named))
	}
}

func namesOf(sources []Source) string {
	const most = 10

	var names []string
	for _, s := range sources {
		names = append(names, workload.TargetOf(s.ID).String())
	}

	return spell.Or(spell.Few(names, most))
}

func (h *Host) openHelmChart(s Source, chartName string) error {
	entry := s.node()
	h.merge = cmp.Or(entry.TextAt("valuesMerge"), "override")

	h.warnOfOtherChart(entry.At("name"), chartName)
	h.warnOfUnseen(s.in, below(s.steps, "additionalValuesFiles"), winsOverOurs)

	if file := entry.At("valuesFile"); file.TextAt() != "" {
		steps := below(s.steps, "valuesFile")

		switch h.merge {
		case "merge":
			h.warnOfItems(s.in, steps, []*tree.Node{file}, winsOverOurs)
		case "replace":
			// The file counts only for as long as there are no inline values.
			if entry.At("valuesInline").IsEmpty() {
				return s.in.Errorf(
					file,
					errors.ErrUnsupported,
					"with valuesMerge: replace, inline values would override its whole valuesFile; edit that file instead",
				)
			}
		default:
			h.warnOfItems(s.in, steps, []*tree.Node{file}, replacesTheirs)
		}
	}

	for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		if patches := s.in.Root.At(field); patches != nil && codec.IsMentioned(patches.JSON()) {
			h.warnings.Warn(patches, nil, finding.OtherPatch,
				"a patch also sets a placement, and its lists replace those from the values")
		}
	}

	return h.openMap(s.in, below(s.steps, "valuesInline"))
}
