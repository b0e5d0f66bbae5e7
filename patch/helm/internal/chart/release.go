package chart

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// What follows from a part of a release that the chart is rendered without.
const (
	replacesTheirs = "an edited list replaces the same list there, so copy over any entries that you need"
	winsOverOurs   = "those values override the edited ones, so check that they set no placement"
)

// openSource finds the values of one use of a chart.
func openSource(file source.File, s Source, chartName string) (*Host, error) {
	h := &Host{Release: s.Release, file: file, document: s.in.Document, id: s.ID, warnings: s.in.Doubts()}

	open := h.openApplication
	switch {
	case s.in.IsHelmRelease():
		open = h.openHelmRelease
	case s.ID.Kind == helmCharts:
		open = h.openHelmChart
	}
	if err := open(s, chartName); err != nil {
		return nil, err
	}

	return h, nil
}

// openRelease finds the values in a HelmRelease, or in the source of an Application that has a chart.
func openRelease(file source.File, r release.Release, chartName string) (*Host, error) {
	if r.IsHelmRelease() {
		return openSource(file, fluxSource(r), chartName)
	}

	chartSource, otherSources, err := r.SourceFor("helm", chartName)
	if err != nil {
		return nil, err
	}

	h, err := openSource(file, argoSource(r, chartSource), chartName)
	if err != nil {
		return nil, err
	}
	h.warnings = append(otherSources, h.warnings...)

	return h, nil
}

// openMap takes the values from a map in a release, which may be absent.
func (h *Host) openMap(r release.Release, steps []string) error {
	h.path = slices.Concat(r.Path, steps)
	if values := r.Root.At(steps...); !values.IsNull() {
		h.Values = values
	}

	h.optional = max(h.optional, 1)
	h.isApplied = h.merge == ""

	return r.Expect(steps, tree.Object)
}

// warnOfNulls names the nulls that new values have and the old ones lack.
func (h *Host) warnOfNulls(next *tree.Node) manifest.Faults {
	var paths []string
	next.Walk(func(parent []string, key, value *tree.Node) bool {
		path := below(parent, key.Name())
		old := h.Values.At(path...)
		if value.IsNull() && (old == nil || !old.IsNull()) {
			paths = append(paths, site.Dotted(path))
		}

		return value.Is(tree.Map)
	})

	var warnings manifest.Faults
	if h.isApplied && len(paths) > 0 {
		warnings.Warn(cmp.Or(h.Values, h.document.Root), nil, finding.DroppedNull,
			"a client-side apply drops the null at %s, and the chart's default then stays; "+
				"apply this object server-side", source.Clip(strings.Join(paths, ", ")))
	}

	return warnings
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
	if theirs == chartName || hasVariable(theirs) {
		return
	}

	h.warnings.Warn(
		named,
		nil,
		finding.OtherChart,
		"it uses the chart %s, but the chart that you gave is %s; check that their keys are the same",
		source.Clip(theirs),
		chartName,
	)
}

// warnOfUnseen names the items of a list in a release that the chart is rendered without.
func (h *Host) warnOfUnseen(r release.Release, steps []string, consequence string) {
	h.warnOfItems(r, steps, r.Root.At(steps...).Items(), consequence)
}

// warnOfItems is warnOfUnseen for some items of the list.
func (h *Host) warnOfItems(r release.Release, steps []string, items []*tree.Node, consequence string) {
	if len(items) == 0 {
		return
	}

	var names []string
	for _, item := range items {
		names = append(names, cmp.Or(item.TextAt("name"), item.TextAt()))
	}

	h.warnings.Warn(r.Root.At(steps...), manifest.FieldPath(steps), finding.UnseenValues,
		"the chart was rendered without %s; %s", source.Clip(strings.Join(names, ", ")), consequence)
}
