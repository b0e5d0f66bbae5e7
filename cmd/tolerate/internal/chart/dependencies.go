package chart

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// Dependency is a chart that another one lists.
type Dependency struct {
	Name, Version, Repository string
}

// Complete returns the path of a chart that has all of its dependencies, as after "helm dependency build".
//
// A chart in a repository seldom has them in its charts folder. They are taken from the catalog, or from
// their "file://" path, and put together with the chart in a scratch folder, which remove deletes.
// The chart's own folder is not changed. If nothing is lacking, the result is path itself.
func (c *Catalog) Complete(path string) (complete string, remove func(), err error) {
	chart, err := Open(path)
	if err != nil {
		return "", nil, err
	}
	if len(chart.Lacking) == 0 || !walk.IsFolder(path) {
		return path, func() {}, nil
	}

	scratch, remove, err := program.Scratch()
	if err != nil {
		return "", nil, err
	}

	complete = filepath.Join(scratch, filepath.Base(walk.RealPath(path)))
	if err := c.assemble(path, complete, 0); err != nil {
		remove()
		return "", nil, err
	}

	return complete, remove, nil
}

// assemble makes target stand for the chart at path, with its dependencies. Helm follows links.
func (c *Catalog) assemble(path, target string, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}

	chart, err := Open(path)
	if err != nil {
		return err
	}
	if len(chart.Lacking) == 0 || !walk.IsFolder(path) {
		return os.Symlink(walk.RealPath(path), target)
	}

	subcharts := filepath.Join(target, "charts")
	if err := os.MkdirAll(subcharts, 0o700); err != nil {
		return err
	}
	if err := linkEntries(path, target, "charts"); err != nil {
		return err
	}
	if err := linkEntries(filepath.Join(path, "charts"), subcharts, ""); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	// Every dependency that is lacking is named at once.
	var problems []error
	for i, dependency := range chart.Lacking {
		source, err := c.locate(path, dependency)
		if err == nil {
			err = c.assemble(source, filepath.Join(subcharts, subchartName(source, i)), depth+1)
		}
		if errors.Is(err, errTooDeep) {
			return err
		}
		problems = append(problems, err)
	}

	return errors.Join(problems...)
}

// Parts returns the paths of the charts that [Catalog.Complete] would add to one, at any depth.
// What cannot be found or read is left out here, and is an error there.
func (c *Catalog) Parts(path string) []string {
	paths := []string{walk.RealPath(path)}

	for i := 0; i < len(paths); i++ {
		chart, err := Open(paths[i])
		if err != nil {
			continue
		}

		for _, dependency := range chart.Lacking {
			part, err := c.locate(paths[i], dependency)
			if err == nil && !slices.Contains(paths, walk.RealPath(part)) {
				paths = append(paths, walk.RealPath(part))
			}
		}
	}

	return paths[1:]
}

// locate returns the path of a dependency of the chart in folder.
func (c *Catalog) locate(folder string, dependency Dependency) (string, error) {
	path, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	if isLocal && !filepath.IsAbs(path) {
		path = filepath.Join(walk.RealPath(folder), path)
	}
	if isLocal && IsChart(path) {
		return path, nil
	}

	entry, err := c.Find(dependency.Name, dependency.Version)

	return entry.Path, err
}

// subchartName names a dependency within a charts folder, where Helm tells archives by their ending.
func subchartName(source string, i int) string {
	if walk.IsFolder(source) {
		return fmt.Sprintf("dependency-%d", i)
	}

	return fmt.Sprintf("dependency-%d.tgz", i)
}

// linkEntries gives the folder to a link to each entry of the folder from, but for one.
func linkEntries(from, to, except string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}

	from = walk.RealPath(from)
	for _, entry := range entries {
		if entry.Name() == except {
			continue
		}
		if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}

	return nil
}

// Dependencies returns the paths of the charts that [Catalog.Complete] adds to the one in a folder.
// Those that are not found are left for Complete to name.
func (c *Catalog) Dependencies(folder string, chart Chart) []string {
	var paths []string
	for _, dependency := range chart.Lacking {
		if path, err := c.locate(folder, dependency); err == nil {
			paths = append(paths, path)
		}
	}

	return paths
}
