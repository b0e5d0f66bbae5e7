// Package chart reads a Helm chart's default values, and has Helm render it.
//
// It does not link Helm. Of a chart's folder or archive it notes the [Conditions] in the
// templates, and keeps only the files that say what the values are, at every level:
//
//	Chart.yaml                    dependencies: [{name: redis, alias: cache}]
//	values.yaml
//	charts/redis-1.0.0.tgz        with a Chart.yaml and a values.yaml of its own
//
// The defaults of this chart are its values.yaml, and under the key "cache" those
// of redis. Everything else is left to the program that a [Renderer] runs.
package chart

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch/helm"
)

// The limits on a chart.
const (
	maxBytes   = 128 << 20 // unpacked
	maxDepth   = 10        // of subcharts within subcharts
	maxFolders = 10000     // of subcharts and templates; links can make many of a few
)

var (
	errTooLarge = errors.New("the chart is larger than 128 MiB, which is the limit")
	errTooDeep  = errors.New("the chart's subcharts are nested more than 10 deep, which is the limit")
	errTooMany  = errors.New("the chart has more than 10,000 folders, which is the limit")
	errLoop     = errors.New("is a link to a folder that it is inside of; remove it")
)

// Chart is what the files of a chart say about its values.
type Chart struct {
	Name, Version string
	Defaults      helm.Defaults
	// KubeVersion is the range of Kubernetes versions that it allows, or empty for any.
	KubeVersion string
	// APIVersions are the custom APIs that its templates, or those of a subchart, ask the cluster about.
	APIVersions []string
	// IsLibrary is whether it only lends templates to other charts, and cannot be installed.
	IsLibrary bool
	// HasRemoteSchema is whether its schema, or that of a subchart, has a part that Helm would fetch.
	HasRemoteSchema bool
	// Lacking are the dependencies that are not in its charts folder. See [Catalog.Complete].
	Lacking []Dependency
	// Conditions are those of its templates, and of its subcharts'.
	Conditions Conditions
	// Unread are the files whose names and aliases could not be read, so that Defaults
	// may lack a subchart's. They are no error here, since it is for Helm to refuse a chart.
	Unread []Unread
}

// Unread is a file of a chart's metadata that is not YAML.
type Unread struct {
	Path string // within the chart
	Err  error
}

// IsChart reports whether a folder is a chart.
func IsChart(folder string) bool {
	return walk.IsRegular(filepath.Join(folder, "Chart.yaml"))
}

// Open reads a chart's folder or archive.
func Open(path string) (Chart, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Chart{}, err
	case info.IsDir():
		return ReadFolder(path)
	case !info.Mode().IsRegular():
		return Chart{}, errors.New("this is not a chart, since it is neither a folder nor a regular file")
	}

	f, err := os.Open(path)
	if err != nil {
		return Chart{}, err
	}

	chart, err := ReadArchive(f)

	return chart, cmp.Or(err, f.Close())
}

// ReadFolder reads an unpacked chart. Its subcharts may be folders or archives.
func ReadFolder(folder string) (Chart, error) {
	l := newLoader()
	if err := l.addFolder(folder, ""); err != nil {
		return Chart{}, err
	}

	return l.chart()
}

// ReadArchive reads a chart in the form that "helm package" makes.
func ReadArchive(r io.Reader) (Chart, error) {
	l := newLoader()
	if err := l.addArchive(r, ""); err != nil {
		return Chart{}, err
	}

	return l.chart()
}

// files holds texts by their paths in a chart. A subchart's archive counts as a
// folder, as in "charts/redis-1.0.0.tgz/values.yaml".
type files map[string][]byte

// loader collects the files of a chart. Its methods take a prefix, which is the
// path of a chart within the top one: "", or a folder with a slash at its end.
type loader struct {
	files      files
	conditions Conditions
	bytesLeft  int64
	folders    int      // how many were entered
	around     []string // the real paths of the folder that is being read, and of those that it is inside of
}

func newLoader() *loader {
	return &loader{files: files{}, bytesLeft: maxBytes}
}

func (l *loader) chart() (Chart, error) {
	c, err := l.files.chart()
	c.Conditions = l.conditions
	c.APIVersions = l.conditions.customAPIs()

	return c, err
}

// depthOf returns how many charts are around the one at prefix. Each adds two steps, as in "charts/redis/".
func depthOf(prefix string) int {
	return strings.Count(prefix, "/") / 2
}

func (l *loader) addFolder(folder, prefix string) error {
	if depthOf(prefix) > maxDepth {
		return errTooDeep
	}

	return l.addEntries(folder, prefix, func(onDisk, name string) error {
		switch path.Base(name) {
		case "charts":
			return l.addEntries(onDisk, name, l.addFolder)
		case "templates":
			return l.addTemplates(onDisk, name)
		default:
			return nil // the rest is for Helm to read
		}
	})
}

func (l *loader) addTemplates(folder, prefix string) error {
	return l.addEntries(folder, prefix, l.addTemplates)
}

// addEntries adds the files in a folder, and gives each of the folders in it to enter.
func (l *loader) addEntries(folder, prefix string, enter func(folder, prefix string) error) error {
	id := walk.RealPath(folder)
	l.folders++

	switch {
	case slices.Contains(l.around, id):
		return fmt.Errorf("%s %w", shell.Printable(path.Clean(prefix)), errLoop)
	case l.folders > maxFolders:
		return errTooMany
	}

	l.around = append(l.around, id)
	defer func() { l.around = l.around[:len(l.around)-1] }()

	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}

	for _, entry := range entries {
		onDisk := filepath.Join(folder, entry.Name())
		if walk.IsRegular(onDisk) {
			err = l.addFile(onDisk, prefix+entry.Name())
		} else {
			err = enter(onDisk, prefix+entry.Name()+"/")
		}
		if err != nil {
			return err
		}
	}

	return nil
}

func (l *loader) addFile(onDisk, name string) error {
	f, err := os.Open(onDisk)
	if err != nil {
		return err
	}

	err = l.add(f, name)

	return cmp.Or(err, f.Close())
}

func (l *loader) addArchive(r io.Reader, prefix string) error {
	if depthOf(prefix) > maxDepth {
		return errTooDeep
	}

	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("this is not a chart's archive: %w", err)
	}

	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}

		// Files that are not kept count too, since passing over one means unpacking it.
		l.bytesLeft -= header.Size
		if l.bytesLeft < 0 {
			return errTooLarge
		}

		// An archive has one folder at its top, whose name means nothing to Helm.
		_, name, _ := strings.Cut(strings.TrimPrefix(header.Name, "./"), "/")
		if err := l.add(archive, prefix+name); err != nil {
			return err
		}
	}
}

// add keeps a file if it bears on the values, and unpacks it if it is a subchart.
func (l *loader) add(r io.Reader, name string) error {
	folder, base := path.Split(name)
	if path.Base(folder) == "charts" && strings.HasSuffix(base, ".tgz") {
		return l.addArchive(r, name+"/")
	}

	if isTemplate(name) {
		text, err := io.ReadAll(io.LimitReader(r, maxBytes))
		l.conditions.add(text)
		return err
	}

	switch base {
	case "Chart.yaml", "requirements.yaml", "values.yaml", schemaFile:
		// One byte past the limit is enough for the library to refuse the text.
		text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
		l.files[name] = text
		return err
	}

	return nil
}

// isTemplate reports whether a path within a chart is that of a template which may make manifests.
func isTemplate(name string) bool {
	steps := strings.Split(name, "/")
	for len(steps) > 2 && steps[0] == "charts" {
		steps = steps[2:]
	}

	return steps[0] == "templates" && path.Base(name) != "NOTES.txt"
}
