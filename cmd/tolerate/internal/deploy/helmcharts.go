package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// With --enable-helm, kustomize pulls a chart that it lacks into the repository, and lets Helm fetch
// a schema. So a kustomization's helmCharts are rendered here, and become resources of a copy of it.

// helmChartsEntry is an item of helmCharts.
type helmChartsEntry struct {
	Name                  string   `json:"name"`
	Version               string   `json:"version"`
	Repo                  string   `json:"repo"`
	ReleaseName           string   `json:"releaseName"`
	NameTemplate          string   `json:"nameTemplate"`
	Namespace             string   `json:"namespace"`
	ValuesFile            string   `json:"valuesFile"`
	AdditionalValuesFiles []string `json:"additionalValuesFiles"`
	ValuesInline          values   `json:"valuesInline"`
	ValuesMerge           string   `json:"valuesMerge"`
	IncludeCRDs           bool     `json:"includeCRDs"`
	SkipHooks             bool     `json:"skipHooks"`
	SkipTests             bool     `json:"skipTests"`
	APIVersions           []string `json:"apiVersions"`
	KubeVersion           string   `json:"kubeVersion"`
	Debug                 bool     `json:"debug"`
	Devel                 bool     `json:"devel"`
}

func helmChartsOf(k fields) ([]helmChartsEntry, error) {
	text, err := json.Marshal(k.list("helmCharts"))
	if err != nil {
		return nil, err
	}

	var entries []helmChartsEntry
	if err := yaml.UnmarshalStrict(text, &entries); err != nil {
		return nil, fmt.Errorf("helmCharts: %w", err)
	}

	return entries, nil
}

// localFolder returns where kustomize looks for an entry's chart before it pulls one.
func (e helmChartsEntry) localFolder(folder string, k fields) string {
	globals, _ := k[k.key("helmGlobals")].(map[string]any)
	home := resolve(folder, cmp.Or(fields(globals).text("chartHome"), "charts"))

	if e.Repo != "" && e.Version != "" {
		return filepath.Join(home, e.Name+"-"+e.Version, e.Name)
	}

	return filepath.Join(home, e.Name)
}

// helmChartsUses returns the charts and the files of values that a kustomization's helmCharts use.
func helmChartsUses(folder string, k fields) []string {
	entries, err := helmChartsOf(k)
	if err != nil {
		return nil // inflate reports it
	}

	var uses []string
	for _, e := range entries {
		uses = append(uses, filesOfChart(e.localFolder(folder, k))...)

		for _, file := range append([]string{e.ValuesFile}, e.AdditionalValuesFiles...) {
			if path := resolve(folder, file); walk.IsRegular(path) {
				uses = append(uses, walk.RealPath(path))
			}
		}
	}

	return uses
}

// inflate takes the helmCharts out of a kustomization, and returns what they render.
func (b *builder) inflate(n *node, folder string, k fields) (documents, error) {
	entries, err := helmChartsOf(k)
	if err != nil {
		return nil, b.layout.blame(folder, err)
	}

	var all documents
	var problems []error
	for _, e := range entries {
		docs, err := b.inflateOne(n, folder, k, e)
		all = append(all, docs...)
		problems = append(problems, err)
	}

	delete(k, k.key("helmCharts"))
	delete(k, k.key("helmGlobals"))

	return all, errors.Join(problems...)
}

func (b *builder) inflateOne(n *node, folder string, k fields, e helmChartsEntry) (documents, error) {
	path := e.localFolder(folder, k)
	if !chart.IsChart(path) {
		entry, err := b.Charts.Find(e.Name, e.Version)
		if err != nil {
			return nil, err
		}
		path = entry.Path
	}

	c, err := b.charts.open(n, path)
	if err != nil {
		return nil, err
	}

	request := chart.Request{
		Name:        cmp.Or(e.ReleaseName, e.NameTemplate, defaultReleaseName),
		Namespace:   cmp.Or(e.Namespace, k.text("namespace")),
		IncludeCRDs: e.IncludeCRDs,
		KubeVersion: e.KubeVersion,
		APIVersions: e.APIVersions,
	}

	merged, err := b.valuesOfEntry(folder, c, e)
	if err != nil {
		return nil, err
	}
	if request.Values, err = json.Marshal(merged); err != nil {
		return nil, err
	}

	// Kustomize tells Helm nothing of a cluster, and never upgrades, so one render shows all.
	r, err := b.charts.render(c, request)
	if err != nil {
		return nil, err
	}
	if e.SkipHooks {
		r.hooks = nil
	}

	// To whatever applies kustomize's output, a test is a Pod like any other.
	if e.SkipHooks || e.SkipTests {
		r.tests = nil
	}

	return slices.Concat(r.crds, r.plain, r.hooks, r.tests), nil
}

// valuesOfEntry returns the values that kustomize would give Helm.
func (b *builder) valuesOfEntry(folder string, c openChart, e helmChartsEntry) (values, error) {
	read := func(file string) (values, error) {
		if hasScheme(file) {
			return nil, remoteValuesError(file)
		}
		return b.readValues(resolve(folder, file))
	}

	base, err := parseValues(c.Defaults.Values)
	if e.ValuesFile != "" {
		base, err = read(e.ValuesFile)
	}
	if err != nil {
		return nil, err
	}

	// Kustomize's merge drops a key that is null, so Helm never sees it, and the chart's default comes back.
	switch {
	case len(e.ValuesInline) == 0:
	case e.ValuesMerge == "replace":
		base = e.ValuesInline
	case e.ValuesMerge == "merge":
		base = e.ValuesInline.with(base).withoutNulls()
	case e.ValuesMerge == "override" || e.ValuesMerge == "":
		base = base.with(e.ValuesInline).withoutNulls()
	default:
		return nil, fmt.Errorf("helmCharts: valuesMerge is %q; use override, merge or replace", e.ValuesMerge)
	}

	for _, file := range e.AdditionalValuesFiles {
		more, err := read(file)
		if err != nil {
			return nil, err
		}
		base = base.with(more)
	}

	return base, nil
}
