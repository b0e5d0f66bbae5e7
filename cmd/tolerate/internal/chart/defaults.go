package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

func (f files) chart() (Chart, error) {
	if f["Chart.yaml"] == nil {
		return Chart{}, errors.New("this is not a chart, since it has no Chart.yaml")
	}

	c := f.chartAt("")
	c.HasRemoteSchema = f.hasRemoteSchema()

	return c, nil
}

// chartAt returns the chart at prefix, with the defaults of its subcharts.
func (f files) chartAt(prefix string) Chart {
	meta := f.metadata(prefix)
	c := Chart{
		Name:        meta.name,
		Version:     meta.version,
		KubeVersion: meta.kubeVersion,
		IsLibrary:   meta.isLibrary,
		Defaults:    helm.Defaults{Values: f[prefix+"values.yaml"], Subcharts: map[string]helm.Defaults{}},
		Unread:      meta.unread,
	}

	present := map[string]bool{}
	for _, folder := range f.subchartsOf(prefix) {
		subchart := f.chartAt(folder)
		present[subchart.Name] = true
		c.Unread = append(c.Unread, subchart.Unread...)

		// Helm also renders a subchart that no dependency lists.
		keys, listed := meta.keys[subchart.Name]
		if !listed {
			keys = []string{subchart.Name}
		}
		for _, key := range keys {
			c.Defaults.Subcharts[key] = subchart.Defaults
		}
	}

	for _, dependency := range meta.dependencies {
		if !present[dependency.Name] && !slices.Contains(c.Lacking, dependency) {
			c.Lacking = append(c.Lacking, dependency)
		}
	}

	return c
}

// subchartsOf returns the prefixes of the charts directly within the one at prefix, in order.
func (f files) subchartsOf(prefix string) []string {
	var folders []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		below, isInside := strings.CutPrefix(name, prefix+"charts/")
		_, file, _ := strings.Cut(below, "/")
		if isInside && file == "Chart.yaml" {
			folders = append(folders, strings.TrimSuffix(name, file))
		}
	}

	return folders
}

// metadata is what a chart says about itself.
type metadata struct {
	name, version string
	kubeVersion   string
	isLibrary     bool
	dependencies  []Dependency
	// keys has the keys of each dependency's values. A chart that is listed twice, under aliases, has two.
	keys   map[string][]string
	unread []Unread
}

// metadata reads Chart.yaml, and requirements.yaml, where charts of apiVersion v1 list their dependencies.
func (f files) metadata(prefix string) metadata {
	meta := metadata{keys: map[string][]string{}}

	for _, file := range []string{"Chart.yaml", "requirements.yaml"} {
		for doc, err := range patch.Objects(bytes.NewReader(f[prefix+file])) {
			if err != nil {
				meta.unread = append(meta.unread, Unread{Path: prefix + file, Err: err})
				break
			}
			meta.add(doc.Object)
		}
	}

	return meta
}

// add takes the fields of one file. Helm refuses those of a wrong type when it renders the chart.
func (m *metadata) add(fields map[string]any) {
	name, _ := fields["name"].(string)
	m.name = cmp.Or(m.name, name)
	m.version = cmp.Or(m.version, versionText(fields["version"]))
	m.kubeVersion = cmp.Or(m.kubeVersion, versionText(fields["kubeVersion"]))
	m.isLibrary = m.isLibrary || fields["type"] == "library"

	dependencies, _ := fields["dependencies"].([]any)
	for _, item := range dependencies {
		dependency, _ := item.(map[string]any)
		name, _ := dependency["name"].(string)
		alias, _ := dependency["alias"].(string)

		m.keys[name] = append(m.keys[name], cmp.Or(alias, name))

		if name != "" {
			repository, _ := dependency["repository"].(string)
			version := versionText(dependency["version"])
			m.dependencies = append(m.dependencies, Dependency{Name: name, Version: version, Repository: repository})
		}
	}
}

// versionText returns a version as text. Helm takes a number too, as in "version: 1.2".
func versionText(version any) string {
	if version == nil {
		return ""
	}

	return fmt.Sprint(version)
}
