package chart

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// mostSubcharts is the limit on how deep charts are nested.
const mostSubcharts = 10

// chartFiles are the files of a chart that say what its values are, by their paths in it.
type chartFiles map[string][]byte

func (c chartFiles) addFolder(folder, prefix string, budget *int64) error {
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		path := filepath.Join(folder, e.Name())
		switch isChart := strings.HasSuffix(prefix, "charts/"); {
		case err != nil:
		case walk.IsRegular(path):
			err = c.addFile(path, prefix+e.Name(), budget)
		case (isChart || e.Name() == "charts") && strings.Count(prefix, "charts/") <= mostSubcharts:
			err = c.addFolder(path, prefix+e.Name()+"/", budget)
		}
	}
	return err
}

func (c chartFiles) addFile(path, name string, budget *int64) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(c.add(f, name, budget), f.Close())
}

// addArchive leaves out the one folder that an archive has at its top.
func (c chartFiles) addArchive(r io.Reader, prefix string, budget *int64) error {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("this is no chart's archive: %w", err)
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		*budget -= header.Size
		if *budget < 0 || strings.Count(prefix, "charts/") > mostSubcharts {
			return errChartTooLarge
		}
		_, name, _ := strings.Cut(strings.TrimPrefix(header.Name, "./"), "/")
		if err := c.add(archive, prefix+name, budget); err != nil {
			return err
		}
	}
}

var errChartTooLarge = errors.New("the chart is larger than 128 MiB or nested more than 10 deep, which are the limits")

func (c chartFiles) add(r io.Reader, name string, budget *int64) (err error) {
	switch folder, base := path.Split(name); {
	case strings.HasSuffix(folder, "charts/") && strings.HasSuffix(base, ".tgz"):
		return c.addArchive(r, name+"/", budget)
	case base == "Chart.yaml" || base == "requirements.yaml" || base == "values.yaml":
		c[name], err = io.ReadAll(io.LimitReader(r, mostBytes+1))
	}
	return err
}

type chartMetadata struct {
	name    string
	aliases map[string][]string // the keys of each dependency's values
}

// metadata leaves what is wrong with the files for Helm to say.
func (c chartFiles) metadata(prefix string) chartMetadata {
	m := chartMetadata{aliases: map[string][]string{}}
	for _, file := range []string{"Chart.yaml", "requirements.yaml"} {
		for u, err := range patch.Objects(bytes.NewReader(c[prefix+file])) {
			if err != nil {
				break
			}
			name, _ := u.Object["name"].(string)
			m.name = cmp.Or(m.name, name)
			dependencies, _ := u.Object["dependencies"].([]any)
			for _, dependency := range dependencies {
				fields, _ := dependency.(map[string]any)
				name, _ := fields["name"].(string)
				alias, _ := fields["alias"].(string)
				m.aliases[name] = append(m.aliases[name], cmp.Or(alias, name))
			}
		}
	}
	return m
}

func (c chartFiles) defaults(prefix string) helm.Defaults {
	d := helm.Defaults{Values: c[prefix+"values.yaml"], Subcharts: map[string]helm.Defaults{}}
	aliases := c.metadata(prefix).aliases
	for _, file := range slices.Sorted(maps.Keys(c)) {
		if isSubchart, _ := path.Match("charts/*/Chart.yaml", strings.TrimPrefix(file, prefix)); !isSubchart || !strings.HasPrefix(file, prefix) {
			continue
		}
		folder := path.Dir(file) + "/"
		name := c.metadata(folder).name
		keys := aliases[name]
		if keys == nil {
			keys = []string{name}
		}
		for _, key := range keys {
			d.Subcharts[key] = c.defaults(folder)
		}
	}
	return d
}

const mostBytes = 128 << 20

func ReadFolder(path string) (helm.Chart, error) {
	files, budget := chartFiles{}, int64(mostBytes)
	return files.chart(files.addFolder(path, "", &budget))
}

func ReadArchive(r io.Reader) (helm.Chart, error) {
	files, budget := chartFiles{}, int64(mostBytes)
	return files.chart(files.addArchive(r, "", &budget))
}

func (c chartFiles) chart(err error) (helm.Chart, error) {
	if err == nil && c["Chart.yaml"] == nil {
		err = errors.New("this is no chart, since it has no Chart.yaml")
	}
	if err != nil {
		return helm.Chart{}, err
	}
	return helm.Chart{Name: c.metadata("").name, Defaults: c.defaults("")}, nil
}
