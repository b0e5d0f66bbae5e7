package chart

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// fluxSource returns the chart of a HelmRelease.
func fluxSource(r release.Release) Source {
	spec := r.Root.At("spec")
	template := spec.At("chart", "spec")
	s := Source{ID: r.ID, Release: fluxRelease(r), in: r}

	if ref := cmp.Or(spec.At("chartRef"), template.At("sourceRef")); ref != nil {
		s.Ref = manifest.ID{
			Kind:      ref.TextAt("kind"),
			Namespace: cmp.Or(ref.TextAt("namespace"), r.Namespace),
			Name:      ref.TextAt("name"),
		}
	}

	// Flux ignores the version of a chart that is kept among files.
	if s.Ref.Kind == "GitRepository" || s.Ref.Kind == "Bucket" {
		s.Path = template.TextAt("chart")
	} else {
		s.Chart = template.TextAt("chart")
		s.Version = template.TextAt("version")
	}

	return s
}

func fluxRelease(r release.Release) Release {
	spec := r.Root.At("spec")

	// Flux puts the target namespace in front of a release's default name.
	targetNamespace := spec.TextAt("targetNamespace")
	defaultName := r.Name
	if targetNamespace != "" {
		defaultName = targetNamespace + "-" + r.Name
	}

	return Release{
		Name:      shortenName(cmp.Or(spec.TextAt("releaseName"), defaultName)),
		Namespace: cmp.Or(targetNamespace, r.Namespace),
		SkipSchemaValidation: spec.At("install", "disableSchemaValidation").IsTrue() ||
			spec.At("upgrade", "disableSchemaValidation").IsTrue(),
	}
}

// shortenName does what Flux does to a name that is too long for Helm: it ends it in a hash of the whole.
func shortenName(name string) string {
	const longest, hashLength = 53, 12

	if len(name) <= longest || hasVariable(name) {
		return name
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))

	return name[:longest-hashLength-1] + "-" + hash[:hashLength]
}

func (h *Host) openHelmRelease(s Source, chartName string) error {
	r := s.in
	spec := r.Root.At("spec")

	h.warnOfOtherChart(spec.At("chart", "spec", "chart"), chartName)
	h.warnOfValuesFrom(r)
	h.warnOfUnseen(r, []string{"spec", "chart", "spec", "valuesFiles"}, replacesTheirs)
	if renderers := spec.At("postRenderers"); renderers != nil && codec.IsMentioned(renderers.JSON()) {
		h.warnings.Warn(renderers, nil, finding.OtherPatch,
			"a post-renderer also sets a placement, and its lists replace those from the values")
	}

	return h.openMap(r, []string{"spec", "values"})
}

// warnOfValuesFrom tells two sorts of entry apart. The inline values win over a whole
// file of values, but one value that has a targetPath wins over them.
func (h *Host) warnOfValuesFrom(r release.Release) {
	steps := []string{"spec", "valuesFrom"}

	var whole, single []*tree.Node
	var targets []string
	for _, entry := range r.Root.At(steps...).Items() {
		if target := entry.TextAt("targetPath"); target != "" {
			single = append(single, entry)
			targets = append(targets, target)
		} else {
			whole = append(whole, entry)
		}
	}

	h.warnOfItems(r, steps, whole, replacesTheirs)
	h.warnOfItems(r, steps, single, fmt.Sprintf(
		"a targetPath overrides the edited values, so check that no placement depends on %s",
		source.Clip(strings.Join(targets, ", "))))
}
