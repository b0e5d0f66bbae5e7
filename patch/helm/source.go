package helm

import (
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// Source is one use of a chart: a Flux HelmRelease, a source of an Argo CD
// Application or ApplicationSet, or an entry of a kustomization's helmCharts.
// Its texts are as the file has them, so they may hold variables.
type Source struct {
	// Number picks it in [Options]. The first in a file is 1, and Edit changes no numbers.
	Number int
	// Object is the HelmRelease, the Application or the ApplicationSet. For an entry of
	// helmCharts, its kind is "helmCharts", and its name is the release's or else the chart's.
	Object patch.Target

	// Chart and Version say which chart it is. Version may be a range, or empty for any.
	// Chart is empty if only Path or Ref tells.
	Chart, Version string
	// Path is the chart's folder or archive, if it is kept among files. It starts from the
	// root of a Git repository or a bucket, or for helmCharts from the kustomization's folder.
	Path string
	// Repository is the URL of the Helm or Git repository, if the file has it.
	Repository string
	// Ref is a HelmRelease's chartRef or sourceRef, with its namespace filled in.
	Ref patch.Target

	// ByFiles is set for a source of an Application that does not say that it is a chart.
	// Argo CD takes it for one only if Path has a Chart.yaml and no kustomization.
	// Check that before Edit, since values would make it a chart in any case.
	ByFiles bool

	// Release is what its host renders the chart as.
	Release Release
}

// Sources returns the charts that some manifests or a kustomization use, in the order
// of the file. A values file has none, and nor has an Application that some other tool builds.
func Sources(src []byte) ([]Source, error) {
	found, err := chart.Sources(src)
	if err != nil {
		return nil, err
	}

	var sources []Source
	for i, s := range found {
		release, _ := s.Release.WithDefaults()
		sources = append(sources, Source{
			Number:     i + 1,
			Object:     patch.Target(workload.TargetOf(s.ID)),
			Chart:      s.Chart,
			Version:    s.Version,
			Path:       s.Path,
			Repository: s.Repository,
			Ref:        patch.Target(workload.TargetOf(s.Ref)),
			ByFiles:    s.ByFiles,
			Release:    Release(release),
		})
	}

	return sources, nil
}
