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

// depthOf returns how many charts are around the one at prefix.
func depthOf(prefix string) int {
	return strings.Count(prefix, "charts/")
}

// addFolder reads a chart's folder, or the folder "charts" in it.
func (l *loader) addFolder(folder, prefix string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}

	holdsSubcharts := strings.HasSuffix(prefix, "charts/")
	for _, entry := range entries {
		onDisk := filepath.Join(folder, entry.Name())
		name := prefix + entry.Name()

		switch {
		case walk.IsRegular(onDisk):
			err = l.addFile(onDisk, name)
		case depthOf(prefix) > maxDepth:
		case holdsSubcharts, entry.Name() == "charts":
			err = l.addFolder(onDisk, name+"/")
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
	if strings.HasSuffix(folder, "charts/") && strings.HasSuffix(base, ".tgz") {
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
