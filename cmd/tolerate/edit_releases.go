package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// This file finds the chart of each release in a walk. What has none is placed through its files, or is named.

// noChart is the code for a release whose chart was not given, or cannot be told.
const noChart = "no-chart"

// mayConcernReleases reports whether a file may be a release, or say where the chart of one is.
func mayConcernReleases(f *editedFile) bool {
	return f.isChartFile() || f.isChartsValues() ||
		mentionsAny(f.Before, "toolkit.fluxcd.io", "argoproj.io", "helmCharts")
}

func (f *editedFile) isChartFile() bool {
	return filepath.Base(f.Path) == "Chart.yaml"
}

func (f *editedFile) isChartsValues() bool {
	return filepath.Base(f.Path) == "values.yaml" && chart.IsChart(filepath.Dir(f.Path))
}

// editReleases places the releases among the files if there are charts, and names those that are
// left. It reports whether every workload that a chart has rendered has the change.
func (e *walkEdit) editReleases() (isWhole bool, err error) {
	repo, err := e.surveyRepository()
	if err != nil {
		return false, err
	}

	isWhole = true
	if len(e.charts) > 0 {
		isWhole, err = e.editCharts(repo)
	} else {
		e.nameCharts(repo)
	}

	for _, f := range e.files {
		e.passOver(f.Path, slices.DeleteFunc(f.pending, func(found patch.Finding) bool {
			return found.Code == finding.Release && repo.accountsFor(f, found, len(e.charts) > 0)
		}))
	}

	return isWhole, err
}

// nameCharts names the charts in the walk, for a run that renders none.
func (e *walkEdit) nameCharts(repo *repository) {
	for _, f := range repo.chartFiles {
		// A chart that cannot be read is named like any other. With --charts, the reason is given.
		if contents, err := chart.Open(filepath.Dir(f.Path)); err != nil || !contents.IsLibrary {
			e.leaveChart(f.Path, patch.Target{}, finding.Release,
				"is a chart, so its workloads are not edited; give --charts, with a folder that has its dependencies")
		}
	}
}

// leftAlone starts a sentence about a chart or a release that does not get the change.
func (j *editJob) leftAlone() string {
	if j.removes {
		return "is not edited"
	}

	return "is not placed"
}

// leaveChart names a chart or a release that is not placed.
func (e *walkEdit) leaveChart(file string, object patch.Target, code, message string) {
	e.passOver(file, []patch.Finding{{Target: object, Severity: patch.SeverityWarning, Code: code, Message: message}})
}

func (e *walkEdit) editCharts(repo *repository) (isWhole bool, err error) {
	catalog, err := chart.ReadCatalog(e.charts)
	if err != nil {
		return false, err
	}
	for _, unread := range catalog.Unread {
		e.warnOfUnread(unread.Path, unread.Err, "it is not among the charts")
	}

	var edits []*chartEdit
	for _, f := range e.files {
		more, err := e.releasesIn(f, repo, catalog)
		if err != nil {
			return false, blame(f.Path, err)
		}
		edits = append(edits, more...)
	}

	own, err := e.ownCharts(repo, catalog, edits)
	if err != nil {
		return false, err
	}

	return e.runChartEdits(append(edits, own...), catalog)
}

// releasesIn returns an edit for each chart that a file's releases use, and names those that have none.
func (e *walkEdit) releasesIn(f *editedFile, repo *repository, catalog *chart.Catalog) ([]*chartEdit, error) {
	if !mayConcernReleases(f) || f.isChartFile() || f.isChartsValues() {
		return nil, nil
	}

	sources, err := helm.Sources(f.After)
	if err != nil {
		return nil, err
	}

	var edits []*chartEdit
	for _, s := range sources {
		isExcluded := func(kind string) bool { return strings.EqualFold(kind, s.Object.Kind) }
		if slices.ContainsFunc(e.selected.scope.ExcludeKinds, isExcluded) {
			continue
		}

		found, err := repo.chartOf(f, s, catalog)
		switch {
		case err != nil:
			e.leaveChart(f.Path, s.Object, noChart, e.leftAlone()+": "+err.Error())
		case found != "":
			edits = append(edits, &chartEdit{file: f, source: s, chart: found})
		}
	}

	return edits, nil
}

// chartOf returns the path of a source's chart. It is empty for a source that may be no chart, or is a mere patch.
func (r *repository) chartOf(f *editedFile, s helm.Source, catalog *chart.Catalog) (string, error) {
	if s.ByFiles {
		folder, isOwn := r.folderOf(f, s.Repository, s.Path)
		if !isOwn || !isChartFolder(folder) {
			return "", nil
		}
		return folder, nil
	}

	s, err := r.followChartRef(f, s)
	if err != nil {
		return "", err
	}

	var local string
	switch {
	case s.Chart == "" && s.Path == "":
		if f.origin == patch.PatchFile && !mentionsAny(f.After, "olerations", "odeSelector", "ffinity") {
			return "", nil
		}
		return "", errors.New("it names no chart; if it is a patch, check that its values keep the placement")
	case s.Object.Kind == "helmCharts":
		local = filepath.Join(filepath.Dir(f.Path), s.Path)
	case s.Path != "" && s.Ref.Kind != "":
		local, _ = r.folderOfFluxSource(f, s.Ref, s.Path)
	case s.Path != "":
		local, _ = r.folderOf(f, s.Repository, s.Path)
	}
	if local != "" && chart.IsChart(local) {
		return local, nil
	}

	entry, err := catalog.Find(path.Base(cmp.Or(s.Chart, s.Path)), s.Version)

	return entry.Path, err
}

// isChartFolder reports whether Argo CD takes a folder for a chart.
func isChartFolder(folder string) bool {
	return chart.IsChart(folder) && !walk.IsRegular(walk.KustomizationPath(folder))
}

// ownCharts returns an edit of the values.yaml of each chart in the walk that is installed as it is.
// It takes over from the Applications that only point at such a chart.
func (e *walkEdit) ownCharts(repo *repository, catalog *chart.Catalog, releases []*chartEdit) ([]*chartEdit, error) {
	// A chart that gets values from elsewhere is placed there. Its defaults stay, for its other users.
	getsValues, isPointedAt := map[string]bool{}, map[string]bool{}
	for _, edit := range releases {
		id := walk.RealPath(edit.chart)
		isPointedAt[id] = true
		getsValues[id] = getsValues[id] || !edit.source.ByFiles
	}

	contents := map[*editedFile]chart.Chart{}
	for _, f := range repo.chartFiles {
		opened, err := chart.Open(filepath.Dir(f.Path))
		if err != nil {
			return nil, blame(filepath.Dir(f.Path), err)
		}

		contents[f] = opened
		for _, dependency := range catalog.Dependencies(filepath.Dir(f.Path), opened) {
			getsValues[walk.RealPath(dependency)] = true
		}
	}

	var edits []*chartEdit
	isOwn := map[string]bool{}
	for _, f := range repo.chartFiles {
		folder := filepath.Dir(f.Path)
		id := walk.RealPath(folder)
		values, canEdit := e.valuesOf(folder)
		values.pending = nil

		switch {
		case contents[f].IsLibrary || getsValues[id]:
		case !isPointedAt[id] && e.isGivenChart(id):
			e.leaveChart(
				f.Path,
				patch.Target{},
				noChart,
				e.leftAlone()+": it is in --charts, but no release here uses it; "+
					"if you install it directly, use --chart",
			)
		case !canEdit:
			e.leaveChart(
				f.Path,
				patch.Target{},
				noChart,
				e.leftAlone()+": its values.yaml was left out, or cannot be edited",
			)
		default:
			isOwn[id] = true
			isUmbrella := !walk.IsFolder(filepath.Join(folder, "templates")) || len(contents[f].Lacking) > 0
			edits = append(edits, &chartEdit{file: values, chart: folder, isUmbrella: isUmbrella})
		}
	}

	for _, edit := range releases {
		edit.isTakenOver = isOwn[walk.RealPath(edit.chart)]
	}

	return edits, nil
}

// valuesOf returns the values.yaml of a chart's folder, which need not exist yet, and whether it may be edited.
func (e *walkEdit) valuesOf(folder string) (*editedFile, bool) {
	name := filepath.Join(folder, "values.yaml")
	if i := slices.IndexFunc(e.files, func(f *editedFile) bool { return filepath.Clean(f.Path) == name }); i >= 0 {
		return e.files[i], true
	}

	f := &editedFile{File: replace.File{Path: name}}
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return f, false
	}
	e.files = append(e.files, f)

	return f, true
}

// isGivenChart reports whether a folder is below one of --charts that is kept for charts, and is not the walk itself.
func (e *walkEdit) isGivenChart(folder string) bool {
	return slices.ContainsFunc(e.charts, func(charts string) bool {
		holds := func(path string) bool { return isWithin(path, charts) }
		return holds(folder) && !slices.ContainsFunc(e.paths, holds)
	})
}

// isWithin reports whether a path is a folder, or is below it.
func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(walk.RealPath(folder), walk.RealPath(path))

	return err == nil && filepath.IsLocal(relative)
}
