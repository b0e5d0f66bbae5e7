package helm

import (
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// Source is one use of a chart: a Flux HelmRelease, a source of an Argo CD Application
// or ApplicationSet, or an item of a kustomization's helmCharts. Its strings are copied
// from the file, so they may contain variables.
type Source struct {
	// Number identifies the source for [Options.Source]. The first source in a file is 1.
	// The numbers stay the same after an [Edit].
	Number int
	// Object is the HelmRelease, the Application or the ApplicationSet. For an item of helmCharts,
	// its kind is "helmCharts", and its name is the releaseName, or else the chart's name.
	Object patch.Target

	// Chart and Version say which chart is used. Version may be a range, or empty for any version.
	// Chart is empty if the file identifies the chart only by Path or Ref.
	Chart, Version string
	// Path is the chart's folder or archive, unless the chart comes from a Helm repository. It starts
	// at the root of a Git repository or a bucket. For helmCharts, it starts at the kustomization's folder.
	Path string
	// Repository is the URL of the Helm or Git repository, if the file has it.
	Repository string
	// Ref is a HelmRelease's chartRef or sourceRef, with its namespace filled in.
	Ref patch.Target

	// ByFiles is set if an Application's source does not say whether it is a chart. Argo CD
	// treats it as a chart only if Path has a Chart.yaml and no kustomization. Check that before
	// you call [Edit], because Argo CD treats any source that has values as a chart.
	ByFiles bool

	// Release holds the settings that Flux, Argo CD or kustomize renders the chart with.
	Release Release
}

// Sources lists the charts that some manifests or a kustomization use, in the order of the
// file. A values file has no sources. Neither does an Application that is built by a tool
// other than Helm.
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
