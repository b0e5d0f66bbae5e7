package chart

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// What follows from a part of a release that the chart is rendered without.
const (
	replacesTheirs  = "a list that is written here replaces theirs, so copy any that they set into it"
	winsOverOurs    = "they win over what is written here, so see that they set no placement"
	hidesSomeOutput = "workloads that depend on them were not seen"
)

// openRelease finds the values in a HelmRelease, an Application or an ApplicationSet.
func openRelease(file source.File, r release.Release, chartName string) (*Host, error) {
	h := &Host{file: file, document: r.Document, id: r.ID, warnings: r.Doubts()}

	open := h.openApplication
	if r.IsHelmRelease() {
		open = h.openHelmRelease
	}
	if err := open(r, chartName); err != nil {
		return nil, err
	}

	h.Name = nameIfValid(h.Name)
	h.Namespace = nameIfValid(h.Namespace)

	return h, nil
}

// nameIfValid takes a name that Helm would refuse as one that is not known. A generator
// or Flux fills such a name in later, as it does "{{cluster}}" or "${env}".
func nameIfValid(name string) string {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return ""
	}

	return name
}

func (h *Host) openHelmRelease(r release.Release, chartName string) error {
	spec := r.Root.At("spec")

	// Flux puts the target namespace in front of a release's default name.
	targetNamespace := spec.TextAt("targetNamespace")
	defaultName := r.Name
	if targetNamespace != "" {
		defaultName = targetNamespace + "-" + r.Name
	}
	h.Name = cmp.Or(spec.TextAt("releaseName"), defaultName)
	h.Namespace = cmp.Or(targetNamespace, r.Namespace)

	h.warnOfOtherChart(spec.At("chart", "spec", "chart"), chartName)
	h.warnOfUnseen(r, []string{"spec", "valuesFrom"}, replacesTheirs)
	h.warnOfUnseen(r, []string{"spec", "chart", "spec", "valuesFiles"}, replacesTheirs)
	if renderers := spec.At("postRenderers"); renderers != nil && codec.IsMentioned(renderers.JSON()) {
		h.warnings.Warn(renderers, nil, finding.OtherPatch,
			"a post-renderer also sets a placement, and its lists replace those from the values")
	}

	return h.openMap(r, []string{"spec", "values"})
}

func (h *Host) openApplication(r release.Release, chartName string) error {
	chartSource, otherSources, err := r.SourceFor("helm", chartName)
	if err != nil {
		return err
	}

	// In an ApplicationSet, the Application is the template.
	specPath := r.Spec()
	application := r.Root.At(specPath[:len(specPath)-1]...)
	h.Name = cmp.Or(chartSource.TextAt("helm", "releaseName"), application.TextAt("metadata", "name"))
	h.Namespace = application.TextAt("spec", "destination", "namespace")

	helmPath := below(chartSource.Steps, "helm")
	h.warnings = append(h.warnings, otherSources...)
	h.warnOfOtherChart(chartSource.At("chart"), chartName)
	h.warnOfUnseen(r, below(helmPath, "apiVersions"), hidesSomeOutput)
	h.warnOfUnseen(r, below(helmPath, "valueFiles"), replacesTheirs)
	h.warnOfUnseen(r, below(helmPath, "parameters"), winsOverOurs)
	h.warnOfUnseen(r, below(helmPath, "fileParameters"), winsOverOurs)

	// Once there is a valuesObject, Argo CD drops the whole of values. So none is added beside them.
	helm := chartSource.At("helm")
	if helm.At("valuesObject").IsNull() && !helm.At("values").IsNull() {
		return h.openText(r, below(helmPath, "values"))
	}

	return h.openMap(r, below(helmPath, "valuesObject"))
}

// openMap takes the values from a map in a release, which may be absent.
func (h *Host) openMap(r release.Release, steps []string) error {
	h.path = slices.Concat(r.Path, steps)
	if values := r.Root.At(steps...); !values.IsNull() {
		h.Values = values
	}

	return r.Expect(steps, tree.Object)
}

// openText takes the values from a string of YAML in a release.
func (h *Host) openText(r release.Release, steps []string) error {
	if err := r.Expect(steps, tree.Text); err != nil {
		return err
	}

	h.path = slices.Concat(r.Path, steps)
	h.text = r.Root.At(steps...)

	document, fault := tree.Parse(h.text.Text)
	if fault != nil {
		return h.errorInText(fault)
	}
	if document == nil {
		return nil
	}
	if fault := checkIsMap(document.Root); fault != nil {
		return h.errorInText(fault)
	}

	h.textDocument = document
	h.Values = document.Root

	return nil
}

// warnOfOtherChart warns if a release names another chart than the one that is rendered.
func (h *Host) warnOfOtherChart(named *tree.Node, chartName string) {
	if named.TextAt() == "" || chartName == "" {
		return
	}

	// A chart in a Git repository is named by its path. A name with a variable may turn out to be any.
	theirs := path.Base(named.TextAt())
	if theirs == chartName || strings.Contains(theirs, "{") {
		return
	}

	h.warnings.Warn(named, nil, finding.OtherChart,
		"its chart is %s, but the keys were found in %s", source.Clip(theirs), chartName)
}

// warnOfUnseen names the items of a list in a release that the chart is rendered without.
func (h *Host) warnOfUnseen(r release.Release, steps []string, consequence string) {
	list := r.Root.At(steps...)
	if list.IsEmpty() {
		return
	}

	var names []string
	for _, item := range list.Items() {
		names = append(names, cmp.Or(item.TextAt("name"), item.TextAt()))
	}

	h.warnings.Warn(list, manifest.FieldPath(steps), finding.UnseenValues,
		"the chart was rendered without %s; %s", source.Clip(strings.Join(names, ", ")), consequence)
}
