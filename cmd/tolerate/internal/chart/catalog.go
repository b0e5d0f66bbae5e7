package chart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
)

// ErrNotGiven is wrapped by the error for a chart that a [Catalog] does not have.
var ErrNotGiven = errors.New("was not given")

// Catalog is the charts that the user gave with --charts. The zero value has none.
// It is safe for concurrent use.
type Catalog struct {
	// Unread are the folders and archives that look like charts, and could not be read.
	Unread []Unread

	byName map[string][]Entry
	seen   map[string]bool // real paths, so that a loop of links ends
}

// Entry is a chart in a [Catalog].
type Entry struct {
	Path          string // of its folder or archive
	Name, Version string // as in its Chart.yaml
}

// ReadCatalog finds the charts at or below some paths, as folders or archives. Subcharts are not listed.
func ReadCatalog(paths []string) (*Catalog, error) {
	c := &Catalog{byName: map[string][]Entry{}, seen: map[string]bool{}}

	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf(`--charts: %w; give a folder that holds charts from "helm pull"`, err)
		}

		if walk.IsFolder(path) {
			c.search(path)
		} else {
			c.add(path)
		}
	}

	return c, nil
}

func (c *Catalog) search(folder string) {
	id := walk.RealPath(folder)
	if c.seen[id] {
		return
	}
	c.seen[id] = true

	if IsChart(folder) {
		c.add(folder)
		return
	}

	entries, err := os.ReadDir(folder)
	if err != nil {
		c.Unread = append(c.Unread, Unread{Path: folder, Err: err})
	}

	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case entry.Name() == ".git":
		case walk.IsFolder(path):
			c.search(path)
		case strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz"):
			c.add(path)
		}
	}
}

func (c *Catalog) add(path string) {
	chart, err := Open(path)
	if err == nil && chart.Name == "" {
		err = errors.New("its Chart.yaml gives no name")
	}
	if err != nil {
		c.Unread = append(c.Unread, Unread{Path: path, Err: err})
		return
	}

	c.byName[chart.Name] = append(c.byName[chart.Name], Entry{Path: path, Name: chart.Name, Version: chart.Version})
}

// Find returns the chart of a name and a version. As for Helm, Flux and Argo CD, the version may be
// a range such as "1.x" or ">=1.2 <2", of which the newest is taken, and "" is any that is no pre-release.
// Of two charts that are alike, the one that was given first is taken.
func (c *Catalog) Find(name, version string) (Entry, error) {
	entries := c.byName[name]

	// The tag of an OCI artifact has "_" for "+".
	exact := strings.ReplaceAll(version, "_", "+")
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Version == exact }); i >= 0 {
		return entries[i], nil
	}

	if entry, found := newestIn(entries, exact); found {
		return entry, nil
	}

	wanted := shell.Printable(strings.TrimSpace(name + " " + version))
	if len(entries) == 0 {
		return Entry{}, fmt.Errorf(`the chart %s %w; "helm pull" it into a folder, and give that with --charts`,
			wanted, ErrNotGiven)
	}

	var versions []string
	for _, entry := range entries {
		versions = append(versions, shell.Printable(entry.Version))
	}

	return Entry{}, fmt.Errorf(`the chart %s %w: --charts has only %s; "helm pull" that version too`,
		wanted, ErrNotGiven, strings.Join(versions, ", "))
}

// newestIn returns the newest of the entries that are in a range of versions.
func newestIn(entries []Entry, versions string) (best Entry, found bool) {
	var newest *semver.Version
	for _, entry := range entries {
		version, isIn := versionIn(entry.Version, versions)
		if isIn && (newest == nil || version.GreaterThan(newest)) {
			best, newest = entry, version
		}
	}

	return best, newest != nil
}

// versionIn reports whether a version is in a range. What is no version, or no range, has no match.
func versionIn(version, versions string) (*semver.Version, bool) {
	if versions == "" {
		versions = "*"
	}

	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return nil, false
	}

	parsed, err := semver.NewVersion(version)

	return parsed, err == nil && constraint.Check(parsed)
}
