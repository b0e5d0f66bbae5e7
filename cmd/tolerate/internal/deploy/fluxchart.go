package deploy

import (
	"errors"
	"fmt"
	"path"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// fluxChart is the spec of a HelmChart, which a HelmRelease may hold itself.
type fluxChart struct {
	Chart                    string    `json:"chart"`
	Version                  string    `json:"version"`
	SourceRef                sourceRef `json:"sourceRef"`
	ValuesFile               string    `json:"valuesFile"`
	ValuesFiles              []string  `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool      `json:"ignoreMissingValuesFiles"`
}

// chartOfRelease returns a release's chart, and the values that stand for its valuesFiles.
func (b *builder) chartOfRelease(n *node, release Object, spec helmRelease) (openChart, values, error) {
	if spec.ChartRef == nil {
		return b.openFluxChart(n, release, spec.Chart.Spec)
	}

	source, err := b.find(n, release, spec.ChartRef.from(release))
	if errors.Is(err, errNotFound) {
		return openChart{}, nil, fmt.Errorf("chartRef: %w; give a file with it as one more path", err)
	}
	if err != nil {
		return openChart{}, nil, err
	}
	n.report(source.unknownVariablesError())

	var wanted fluxChart
	switch source.Kind {
	case "HelmChart":
		wanted, err = specOf[fluxChart](source)
	case "OCIRepository":
		wanted, err = chartOfArtifact(source)
	default:
		err = fmt.Errorf("its chart comes from %s, which is never fetched; render it, and verify the output", source)
	}
	if err != nil {
		return openChart{}, nil, err
	}

	return b.openFluxChart(n, source, wanted)
}

// chartOfArtifact returns the chart that an OCIRepository names.
func chartOfArtifact(repository Object) (fluxChart, error) {
	spec, err := specOf[struct {
		URL string `json:"url"`
		Ref struct {
			Tag    string `json:"tag"`
			SemVer string `json:"semver"`
			Digest string `json:"digest"`
		} `json:"ref"`
	}](repository)
	if err != nil {
		return fluxChart{}, err
	}

	name, version, err := ChartOfArtifact(spec.URL, spec.Ref.SemVer, spec.Ref.Tag, spec.Ref.Digest)
	if err != nil {
		return fluxChart{}, fmt.Errorf("%s %w", repository, err)
	}

	return fluxChart{Chart: name, Version: version}, nil
}

// openFluxChart finds a chart in this repository or in the catalog. The source is in the namespace of owner.
func (b *builder) openFluxChart(n *node, owner Object, wanted fluxChart) (openChart, values, error) {
	if wanted.Chart == "" {
		return openChart{}, nil, errors.New("it names no chart; if it is a patch, no kustomization here applies it")
	}

	chartPath, top, err := b.locateFluxChart(n, owner, wanted)
	if err != nil {
		return openChart{}, nil, err
	}

	c, err := b.charts.open(n, chartPath)
	files := wanted.ValuesFiles
	if wanted.ValuesFile != "" {
		files = append([]string{wanted.ValuesFile}, files...)
	}
	if err != nil || len(files) == 0 {
		return c, nil, err
	}

	defaults, err := parseValues(c.Defaults.Values)
	if err != nil {
		return c, nil, fmt.Errorf("the chart's values.yaml: %w", err)
	}

	// Together, the files take the place of the chart's values.yaml.
	var merged values
	for _, file := range files {
		onDisk := below(top, file)

		more := defaults
		switch {
		case walk.IsRegular(top) && path.Clean(file) == "values.yaml":
		case walk.IsRegular(top):
			return c, nil, packedValuesError(file)
		case wanted.IgnoreMissingValuesFiles && !walk.IsRegular(onDisk):
			continue
		default:
			n.uses = append(n.uses, walk.RealPath(onDisk))
			if more, err = b.readValues(onDisk); err != nil {
				return c, nil, err
			}
		}
		merged = merged.with(more)
	}

	return c, merged.insteadOf(defaults), nil
}

func packedValuesError(file string) error {
	return fmt.Errorf(`its values are in the chart's %s; give the chart as a folder, as "helm pull --untar" makes it`,
		file)
}

// locateFluxChart returns the path of a chart, and the one that its valuesFiles are below.
func (b *builder) locateFluxChart(n *node, owner Object, wanted fluxChart) (chartPath, top string, err error) {
	version := wanted.Version

	// In a repository or a bucket, the chart is a path, and has whichever version is there.
	if kind := wanted.SourceRef.Kind; kind == "GitRepository" || kind == "Bucket" {
		version = ""

		top, err := b.locateInFluxSource(n, owner, wanted.SourceRef.from(owner), wanted.Chart)
		if kind == "GitRepository" && !errors.Is(err, errElsewhere) {
			return below(top, wanted.Chart), top, err
		}
	}

	entry, err := b.Charts.Find(path.Base(wanted.Chart), version)

	return entry.Path, entry.Path, err
}
