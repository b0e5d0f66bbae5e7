package chart

import (
	"cmp"

	"tolerate.example/tolerate/patch/internal/release"
)

// argoSource returns the chart in one source of an Application or an ApplicationSet.
func argoSource(r release.Release, from release.Source) Source {
	// In an ApplicationSet, the Application is the template.
	specPath := r.Spec()
	application := r.Root.At(specPath[:len(specPath)-1]...)
	helm := from.At("helm")

	s := Source{
		ID:         r.ID,
		Chart:      from.TextAt("chart"),
		Repository: from.TextAt("repoURL"),
		ByFiles:    from.Tool() == "",
		Release: Release{
			Name: cmp.Or(helm.TextAt("releaseName"), application.TextAt("metadata", "name")),
			Namespace: cmp.Or(
				helm.TextAt("namespace"),
				application.TextAt("spec", "destination", "namespace"),
			),
			KubeVersion:          settled(helm.TextAt("kubeVersion")),
			APIVersions:          apiVersionsIn(helm.At("apiVersions")),
			SkipSchemaValidation: helm.At("skipSchemaValidation").IsTrue(),
		},
		in:    r,
		steps: from.Steps,
	}

	// Beside a path, the revision is one of Git's.
	if s.Chart == "" {
		s.Path = from.TextAt("path")
	} else {
		s.Version = from.TextAt("targetRevision")
	}

	return s
}

func (h *Host) openApplication(s Source, chartName string) error {
	r := s.in
	helmPath := below(s.steps, "helm")

	h.warnOfOtherChart(s.node().At("chart"), chartName)
	h.warnOfUnseen(r, below(helmPath, "valueFiles"), replacesTheirs)
	h.warnOfUnseen(r, below(helmPath, "parameters"), winsOverOurs)
	h.warnOfUnseen(r, below(helmPath, "fileParameters"), winsOverOurs)

	// Once there is a valuesObject, Argo CD drops the whole of values. So none is added beside them.
	helm := s.node().At("helm")
	if helm.At("valuesObject").IsNull() && !helm.At("values").IsNull() {
		return h.openText(r, below(helmPath, "values"))
	}

	h.optional = 2 // "helm" goes too

	return h.openMap(r, below(helmPath, "valuesObject"))
}
