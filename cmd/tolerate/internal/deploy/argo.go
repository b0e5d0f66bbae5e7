package deploy

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

type application struct {
	Source         *argoSource  `json:"source"`
	Sources        []argoSource `json:"sources"`
	SourceHydrator *struct {
		DrySource argoSource `json:"drySource"`
	} `json:"sourceHydrator"`
	Destination struct {
		Namespace string `json:"namespace"`
	} `json:"destination"`
}

type argoSource struct {
	RepoURL        string         `json:"repoURL"`
	Path           string         `json:"path"`
	Chart          string         `json:"chart"`
	TargetRevision string         `json:"targetRevision"`
	Ref            string         `json:"ref"`
	Helm           *argoHelm      `json:"helm"`
	Kustomize      *argoKustomize `json:"kustomize"`
	Plugin         map[string]any `json:"plugin"`
	Directory      struct {
		Recurse bool   `json:"recurse"`
		Include string `json:"include"`
		Exclude string `json:"exclude"`
	} `json:"directory"`
}

type argoKustomize struct {
	NamePrefix              string            `json:"namePrefix"`
	NameSuffix              string            `json:"nameSuffix"`
	Namespace               string            `json:"namespace"`
	CommonLabels            map[string]string `json:"commonLabels"`
	Patches                 []any             `json:"patches"`
	Components              []string          `json:"components"`
	IgnoreMissingComponents bool              `json:"ignoreMissingComponents"`
}

// sources returns those that count.
func (a application) sources() []argoSource {
	switch {
	case a.SourceHydrator != nil:
		return []argoSource{a.SourceHydrator.DrySource}
	case len(a.Sources) > 0:
		return a.Sources
	case a.Source != nil:
		return []argoSource{*a.Source}
	default:
		return nil
	}
}

// argoJob is the build of one source of an Application.
type argoJob struct {
	*builder
	node   *node
	name   string // of the Application
	app    application
	source argoSource
	top    string // of the repository, or of a chart from the catalog
	folder string
}

// buildApplication builds each source as Argo CD's repository server does.
func (b *builder) buildApplication(n *node, release Object) error {
	app, err := specOf[application](release)
	if err != nil {
		return err
	}
	if len(app.sources()) == 0 {
		return errors.New("it has no source; if it is a patch, no kustomization here applies it")
	}

	for _, source := range app.sources() {
		job := argoJob{builder: b, node: n, name: release.Name, app: app, source: source}
		n.report(job.build())
	}

	return nil
}

func (j *argoJob) build() error {
	s := j.source

	switch {
	case s.Plugin != nil:
		return errors.New("it is built by a plugin, and no plugin is run; build it yourself, and verify the output")
	case s.Chart != "":
		return j.buildGivenChart(s.Chart, s.TargetRevision)
	case strings.HasPrefix(s.RepoURL, "oci://"):
		return j.buildGivenChart(s.RepoURL, s.TargetRevision)
	case s.Path == "" && s.Ref != "":
		return nil // it only lends its files to the other sources
	}

	top, err := j.locate(j.node, location{url: s.RepoURL, path: s.Path})
	if err != nil {
		return err
	}

	j.top, j.folder = top, walk.RealPath(below(top, s.Path))
	if j.layout.excluded.has(kustomizationID(j.folder)) || j.layout.excluded.has(chartID(j.folder)) {
		return nil
	}

	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + j.name + ".yaml"} {
		if file := filepath.Join(j.folder, name); walk.IsRegular(file) {
			j.node.report(j.layout.blame(file, errors.New("it overrides the source, and was not applied")))
		}
	}

	switch {
	case s.Helm != nil:
		return j.buildChart()
	case s.Kustomize != nil:
		return j.buildKustomization()
	case s.Directory.Recurse || s.Directory.Include != "" || s.Directory.Exclude != "":
		return j.buildDirectory(s.Directory.Recurse)
	case walk.IsRegular(walk.KustomizationPath(j.folder)):
		return j.buildKustomization()
	case chart.IsChart(j.folder):
		return j.buildChart()
	default:
		return j.buildDirectory(false)
	}
}

func (j *argoJob) buildKustomization() error {
	k, err := readKustomization(j.folder)
	if err != nil {
		return j.layout.blame(j.folder, err)
	}

	options := cmp.Or(j.source.Kustomize, &argoKustomize{})
	k.set("namePrefix", options.NamePrefix)
	k.set("nameSuffix", options.NameSuffix)
	k.set("namespace", options.Namespace)
	k.append("patches", options.Patches...)
	addComponents(k, j.folder, options.Components, options.IgnoreMissingComponents)

	docs, err := j.kustomize(j.node, kustomizeJob{folder: j.folder, k: k, isEdited: j.source.Kustomize != nil})
	if err != nil {
		return err
	}
	docs.addLabels(options.CommonLabels)

	return j.emit(j.folder, docs)
}

func (j *argoJob) emit(source string, docs documents) error {
	docs.defaultNamespace(j.app.Destination.Namespace)

	objects, err := docs.objects()
	j.node.emit(j.layout.name(source), objects)

	return err
}

// buildDirectory takes the manifests in a folder. It pays no heed to the source's include and
// exclude, since a file that those leave out would be judged as a candidate of its own.
func (j *argoJob) buildDirectory(recurse bool) error {
	return filepath.WalkDir(j.folder, func(path string, entry os.DirEntry, err error) error {
		isLeftOut := j.layout.excluded.has(path) || entry != nil && entry.Name() == ".git"

		switch {
		case err != nil:
			return j.layout.blame(path, err)
		case entry.IsDir() && path != j.folder && (isLeftOut || !recurse):
			return filepath.SkipDir
		case entry.IsDir() || isLeftOut:
			return nil
		}

		if err := j.takeFile(path); err != nil {
			j.node.report(j.layout.blame(path, err))
		}

		return nil
	})
}

func (j *argoJob) takeFile(path string) error {
	switch filepath.Ext(path) {
	case ".jsonnet":
		return errors.New("it is Jsonnet, which is not run; run it yourself, and verify the output")
	case ".yaml", ".yml", ".json":
	default:
		return nil
	}

	// A kustomization or a chart that is taken for plain files is not thereby built.
	if walk.IsKustomization(path) || filepath.Base(path) == "Chart.yaml" {
		return nil
	}
	j.node.uses = append(j.node.uses, walk.RealPath(path))

	docs, err := readDocuments(path)
	if err != nil {
		return err
	}

	return j.emit(path, docs)
}
