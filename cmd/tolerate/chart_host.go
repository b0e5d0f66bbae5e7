package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// The library sees only a file's text. This is what its name and the files around it add.

// isOwnValues reports whether a file is the values.yaml in a chart's folder.
func isOwnValues(file, chartPath string) bool {
	return walk.IsRegular(file) && walk.RealPath(file) == walk.RealPath(filepath.Join(chartPath, "values.yaml"))
}

// checkHost refuses a file in which values for a chart would have no effect, or would do harm.
func (j *editJob) checkHost(host replace.File, chartName string) error {
	sources, err := helm.Sources(host.Before)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return checkValuesFile(host.Path, chartName)
	}

	picked := patch.Host{Text: host.Before, Release: j.release}.Releases()
	sources = slices.DeleteFunc(sources, func(s helm.Source) bool {
		return len(picked) != 1 || s.Object.String() != picked[0].String()
	})

	// Among an Application's sources, the library takes the one with the chart's name, and else one that says "helm".
	isOtherChart := func(s helm.Source) bool { return filepath.Base(cmp.Or(s.Chart, s.Path)) != chartName }
	if named := slices.DeleteFunc(slices.Clone(sources), isOtherChart); len(named) > 0 {
		sources = named
	}
	if len(sources) != 1 || !sources[0].ByFiles {
		return nil
	}

	return j.checkSourceFolder(host.Path, sources[0].Path)
}

// checkValuesFile refuses a file whose name says that it is not a chart's values, or is another chart's.
func checkValuesFile(path, chartName string) error {
	name, folder := filepath.Base(path), filepath.Dir(path)

	switch {
	case walk.IsKustomization(path):
		return errors.New("this is a Kustomization without helmCharts, so it has no values; use patch --into")
	case name == "Chart.yaml":
		return errors.New("this describes a chart, and holds no values; give the values.yaml beside it")
	case strings.HasPrefix(name, "helmfile."):
		return errors.New("this is a helmfile; give a values file that its release lists")
	case name != "values.yaml" || !chart.IsChart(folder):
		return nil
	}

	// A chart gives a dependency only the values below that one's name.
	owner, err := chart.Open(folder)
	if err != nil || owner.Name == chartName {
		return err
	}

	return fmt.Errorf("these are the values of the chart %s, and not of %s; give its folder, as in --chart %s",
		shell.Printable(owner.Name), shell.Printable(chartName), shell.Quote(folder))
}

// checkSourceFolder refuses an Application whose path Argo CD does not take for a chart,
// since values would turn it into one. The path starts from the root of a repository, so it is
// looked for in each folder above the file.
func (a *app) checkSourceFolder(file, sourcePath string) error {
	folder, isFound := findAbove(filepath.Dir(walk.RealPath(file)), sourcePath)

	switch {
	case !isFound:
		a.note("warning: the Application's path %s was not found, and its source does not say that it is a chart; "+
			"check that the folder has a Chart.yaml and no kustomization", shell.Quote(sourcePath))
		return nil
	case walk.IsRegular(walk.KustomizationPath(folder)):
		return fmt.Errorf(
			"its path %s is a kustomization, which has no values; use patch --into",
			shell.Quote(sourcePath),
		)
	case !chart.IsChart(folder):
		return fmt.Errorf("its path %s has no Chart.yaml, so it takes no values; place the files in it",
			shell.Quote(sourcePath))
	default:
		return nil
	}
}

// findAbove looks for a relative path in a folder, and in those above it up to the root of a Git repository.
func findAbove(folder, path string) (found string, ok bool) {
	for {
		_, err := os.Stat(filepath.Join(folder, ".git"))
		isRoot := err == nil

		// Every folder has ".", so only the root tells what that means.
		found = filepath.Join(folder, path)
		if walk.IsFolder(found) && (isRoot || found != filepath.Clean(folder)) {
			return found, true
		}
		if isRoot || folder == filepath.Dir(folder) {
			return "", false
		}

		folder = filepath.Dir(folder)
	}
}
