// Package chart reads a Helm chart's default values, and has Helm render it.
//
// It does not link Helm. Of a chart's folder or archive it reads only the files
// that say what the values are, at every level:
//
//	Chart.yaml                    dependencies: [{name: redis, alias: cache}]
//	values.yaml
//	charts/redis-1.0.0.tgz        with a Chart.yaml and a values.yaml of its own
//
// The defaults of this chart are its values.yaml, and under the key "cache" those
// of redis. Everything else is left to the program that [Template] runs.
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
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch/helm"
)

// The limits on a chart.
const (
	maxBytes = 128 << 20 // unpacked
	maxDepth = 10        // of subcharts within subcharts
)

var errTooLarge = errors.New("the chart is larger than 128 MiB or nested more than 10 deep, which are the limits")

// Chart is what the files of a chart say about its values.
type Chart struct {
	Name     string
	Defaults helm.Defaults
	// Unread are the files whose names and aliases could not be read, so that Defaults
	// may lack a subchart's. They are no error here, since it is for Helm to refuse a chart.
	Unread []Unread
}

// Unread is a file of a chart's metadata that is not YAML.
type Unread struct {
	Path string // within the chart
	Err  error
}

// ReadFolder reads an unpacked chart. Its subcharts may be folders or archives.
func ReadFolder(folder string) (Chart, error) {
	l := newLoader()
	if err := l.addFolder(folder, ""); err != nil {
		return Chart{}, err
	}

	return l.files.chart()
}

// ReadArchive reads a chart in the form that "helm package" makes.
func ReadArchive(r io.Reader) (Chart, error) {
	l := newLoader()
	if err := l.addArchive(r, ""); err != nil {
		return Chart{}, err
	}

	return l.files.chart()
}

// files holds texts by their paths in a chart. A subchart's archive counts as a
// folder, as in "charts/redis-1.0.0.tgz/values.yaml".
type files map[string][]byte

// loader collects the files of a chart. Its methods take a prefix, which is the
// path of a chart within the top one: "", or a folder with a slash at its end.
type loader struct {
	files     files
	bytesLeft int64
}

func newLoader() *loader {
	return &loader{files: files{}, bytesLeft: maxBytes}
}

// depthOf returns how many charts are around the one at prefix. Each adds two steps, as in "charts/redis/".
func depthOf(prefix string) int {
	return strings.Count(prefix, "/") / 2
}

func (l *loader) addFolder(folder, prefix string) error {
	// The limit also ends a loop of symbolic links.
	if depthOf(prefix) > maxDepth {
		return errTooLarge
	}

	return l.addEntries(folder, prefix, func(onDisk, name string) error {
		if path.Base(name) != "charts" {
			return nil // templates and the like are for Helm to read
		}
		return l.addEntries(onDisk, name, l.addFolder)
	})
}

// addEntries adds the files in a folder, and gives each of the folders in it to enter.
func (l *loader) addEntries(folder, prefix string, enter func(folder, prefix string) error) error {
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
		return errTooLarge
	}

	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("this is no chart's archive: %w", err)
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

	switch base {
	case "Chart.yaml", "requirements.yaml", "values.yaml":
		// One byte past the limit is enough for the library to refuse the text.
		text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
		l.files[name] = text
		return err
	}

	return nil
}
