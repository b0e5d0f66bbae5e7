package main

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// repository is what the files of a walk say about where releases come from. It reads them as they
// are written. Only a build shows what patches make of them, and that is for verify.
type repository struct {
	paths      []string                // that were walked
	objects    map[string][]repoObject // Flux's and Argo CD's, by kind and name
	chartFiles []*editedFile           // the Chart.yaml of each chart that is no subchart
}

type repoObject struct {
	*unstructured.Unstructured
	file *editedFile
}

// textAt returns the string at a path, or "" if there is none.
func textAt(fields map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(fields, path...) //nolint:errcheck // what is no string says nothing
	return value
}

// mapsAt returns the map at a path, or those in the list that is there.
func mapsAt(fields map[string]any, path ...string) []map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...) //nolint:errcheck // as in textAt
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}

	var found []map[string]any
	for _, item := range items {
		if m, isMap := item.(map[string]any); isMap {
			found = append(found, m)
		}
	}

	return found
}

func (e *walkEdit) surveyRepository() (*repository, error) {
	r := &repository{paths: e.paths, objects: map[string][]repoObject{}}

	for _, f := range e.files {
		folder := filepath.Dir(walk.RealPath(f.Path))
		isSubchart := filepath.Base(filepath.Dir(folder)) == "charts" &&
			chart.IsChart(filepath.Dir(filepath.Dir(folder)))
		if f.isChartFile() && !isSubchart {
			r.chartFiles = append(r.chartFiles, f)
		}

		if !mentionsAny(f.Before, "toolkit.fluxcd.io", "argoproj.io") {
			continue
		}
		for o, err := range patch.Objects(bytes.NewReader(f.Before)) {
			if err != nil {
				return nil, blame(f.Path, err)
			}

			group := o.GroupVersionKind().Group
			if strings.HasSuffix(group, ".toolkit.fluxcd.io") || group == "argoproj.io" {
				key := o.GetKind() + "/" + o.GetName()
				r.objects[key] = append(r.objects[key], repoObject{Unstructured: o, file: f})
			}
		}
	}

	return r, nil
}

// nearest returns the objects that a reference in a file may mean, less those that are further from it than others.
func (r *repository) nearest(from *editedFile, ref patch.Target) []repoObject {
	var best []repoObject
	bestRank := -1

	for _, o := range r.objects[ref.Kind+"/"+ref.Name] {
		// An object without a namespace gets one when it is built.
		if o.GetNamespace() != ref.Namespace && o.GetNamespace() != "" && ref.Namespace != "" {
			continue
		}

		rank := sharedSteps(from.Path, o.file.Path)
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, o)
		}
	}

	return best
}

// sharedSteps returns how many names two paths start with alike.
func sharedSteps(a, b string) int {
	as, bs := strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator))

	n := 0
	for n < min(len(as), len(bs)) && as[n] == bs[n] {
		n++
	}

	return n
}

// followChartRef fills in the chart of a HelmRelease that leaves it to an OCIRepository or a HelmChart.
func (r *repository) followChartRef(f *editedFile, s helm.Source) (helm.Source, error) {
	if s.Chart != "" || s.Path != "" || s.Ref.Kind == "" {
		return s, nil
	}

	found := r.nearest(f, s.Ref)
	if len(found) == 0 {
		return s, fmt.Errorf(
			"its chart is named by %s, which is not among the files; give the file that has it too",
			s.Ref,
		)
	}

	var first helm.Source
	for i, o := range found {
		next, err := chartIn(o, s)
		if err != nil {
			return s, fmt.Errorf("%s %w", s.Ref, err)
		}
		if i == 0 {
			first = next
		}

		if next.Chart != first.Chart || next.Version != first.Version || next.Path != first.Path {
			return s, fmt.Errorf("there is more than one %s; give the paths of one cluster at a time", s.Ref)
		}
	}

	return first, nil
}

// chartIn returns a source with the chart that an OCIRepository or a HelmChart names.
func chartIn(o repoObject, s helm.Source) (_ helm.Source, err error) {
	spec := func(path ...string) string { return textAt(o.Object, append([]string{"spec"}, path...)...) }
	s.Ref = patch.Target{Kind: spec("sourceRef", "kind"), Namespace: o.GetNamespace(), Name: spec("sourceRef", "name")}

	switch {
	case o.GetKind() == "OCIRepository":
		s.Chart, s.Version, err = deploy.ChartOfArtifact(
			spec("url"), spec("ref", "semver"), spec("ref", "tag"), spec("ref", "digest"))
	case s.Ref.Kind == "GitRepository" || s.Ref.Kind == "Bucket":
		s.Path = spec("chart")
	default:
		s.Chart = spec("chart")
		s.Version = spec("version")
	}

	return s, err
}

// folderOfFluxSource is folderOf for a path in one of Flux's sources.
func (r *repository) folderOfFluxSource(f *editedFile, ref patch.Target, inSource string) (string, bool) {
	if ref.Kind != "GitRepository" {
		return "", false
	}
	if ref.Name == deploy.BootstrapName {
		return findAbove(filepath.Dir(walk.RealPath(f.Path)), deploy.CleanPath(inSource))
	}

	url := ""
	if found := r.nearest(f, ref); len(found) > 0 {
		url = textAt(found[0].Object, "spec", "url")
	}

	return r.folderOf(f, url, inSource)
}

// folderOf returns where a path of some repository is on disk, if that repository is this one.
// Another may well have the same path, so that decides only if no URL of this one is known.
func (r *repository) folderOf(f *editedFile, url, inSource string) (string, bool) {
	inSource = deploy.CleanPath(inSource)
	folder, isFound := findAbove(filepath.Dir(walk.RealPath(f.Path)), inSource)
	if !isFound || f.Path == walk.Stdin {
		return "", false
	}

	var ownURLs []string
	for _, o := range r.objects["GitRepository/"+deploy.BootstrapName] {
		ownURLs = append(ownURLs, textAt(o.Object, "spec", "url"))
	}

	top := filepath.Clean(strings.TrimSuffix(folder, filepath.FromSlash(inSource)))
	isOwn, isKnown := deploy.IsCloneOf(top, url, ownURLs)
	if isOwn || !isKnown && inSource != "." {
		return folder, true
	}

	return "", false
}

// isWalked reports whether all the files in a folder were taken in, but for those that the walk has named.
func (r *repository) isWalked(folder string) bool {
	return slices.ContainsFunc(
		r.paths,
		func(walked string) bool { return walked != walk.Stdin && isWithin(folder, walked) },
	)
}

// accountsFor reports whether the workloads of a release that was passed over are placed or named by other means.
func (r *repository) accountsFor(f *editedFile, found patch.Finding, hasCharts bool) bool {
	var release repoObject
	for _, o := range r.objects[found.Target.Kind+"/"+found.Target.Name] {
		if o.file == f && o.GetNamespace() == found.Target.Namespace {
			release = o
		}
	}

	switch {
	case release.file == nil:
		// A finding about a whole kustomization is for its helmCharts.
		return hasCharts && found.Field == "" && mentionsAny(f.Before, "helmCharts") && isKustomizeKind(found.Target)
	case release.GetKind() == "HelmRelease":
		return hasCharts
	case release.GetKind() == "Kustomization":
		ref := patch.Target{
			Kind:      textAt(release.Object, "spec", "sourceRef", "kind"),
			Namespace: cmp.Or(textAt(release.Object, "spec", "sourceRef", "namespace"), release.GetNamespace()),
			Name:      textAt(release.Object, "spec", "sourceRef", "name"),
		}
		folder, isOwn := r.folderOfFluxSource(f, ref, textAt(release.Object, "spec", "path"))

		return isOwn && r.isWalked(folder)
	default:
		return r.accountsForApplication(release, hasCharts)
	}
}

func isKustomizeKind(t patch.Target) bool {
	return t.Kind == "" || strings.HasPrefix(t.APIVersion, "kustomize.config.k8s.io/")
}

// accountsForApplication is accountsFor for each source of an Application or an ApplicationSet.
func (r *repository) accountsForApplication(app repoObject, hasCharts bool) bool {
	specs := slices.Concat(mapsAt(app.Object, "spec", "template", "spec"), mapsAt(app.Object, "spec"))
	if len(specs) == 0 || specs[0]["sourceHydrator"] != nil {
		return false
	}

	sources := mapsAt(specs[0], "sources")
	if len(sources) == 0 {
		sources = mapsAt(specs[0], "source")
	}

	return len(sources) > 0 && !slices.ContainsFunc(sources, func(source map[string]any) bool {
		switch {
		case source["ref"] != nil && source["path"] == nil && source["chart"] == nil:
			return false // it only lends files
		case source["chart"] != nil || source["helm"] != nil:
			return !hasCharts
		case source["plugin"] != nil:
			return true
		}

		return slices.ContainsFunc(pathsOf(app, source), func(inSource string) bool {
			folder, isOwn := r.folderOf(app.file, textAt(source, "repoURL"), inSource)
			if !isOwn {
				return true
			}
			isEdited := r.isWalked(folder) || hasCharts && isChartFolder(folder)

			return !isEdited
		})
	})
}

// pathsOf returns the path of a source or, if an ApplicationSet takes that from Git, the folders that it looks in.
func pathsOf(app repoObject, source map[string]any) []string {
	given := textAt(source, "path")
	if variable := strings.ReplaceAll(given, " ", ""); variable != "{{path}}" && variable != "{{.path.path}}" {
		return []string{given}
	}

	var folders []string
	for _, generator := range mapsAt(app.Object, "spec", "generators") {
		directories := mapsAt(generator, "git", "directories")
		if len(directories) == 0 {
			return []string{given}
		}

		for _, directory := range directories {
			folder, _ := doublestar.SplitPattern(textAt(directory, "path"))
			folders = append(folders, folder)
		}
	}

	if len(folders) == 0 {
		return []string{given}
	}

	return folders
}
