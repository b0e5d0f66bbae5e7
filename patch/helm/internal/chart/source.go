package chart

import (
	"cmp"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// Release has the fields of helm.Release, so that one converts to the other.
type Release struct {
	Name, Namespace string
	Upgrade         bool

	KubeVersion          string
	APIVersions          string
	SkipSchemaValidation bool
	IncludeCRDs          bool
	OwnValues            bool
}

// defaultReleaseName is what "helm template" calls a release that is given no name.
const defaultReleaseName = "release-name"

// WithDefaults returns the release to render a chart as. Where the file does not say,
// Helm's defaults stand in, and the placeholders are how those show in JSON.
//
// A name that Helm would refuse is not known either. A generator or Flux fills such a
// name in later, as it does "{{cluster}}" or "${env}".
func (r Release) WithDefaults() (_ Release, placeholders []string) {
	if !isName(r.Name) {
		r.Name = defaultReleaseName
		placeholders = append(placeholders, r.Name)
	}
	if !isName(r.Namespace) {
		r.Namespace = metav1.NamespaceDefault
		// "default" is a part of many other names, so only the whole string counts.
		placeholders = append(placeholders, strconv.Quote(r.Namespace))
	}

	return r, placeholders
}

func isName(name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0
}

func hasVariable(text string) bool {
	return strings.Contains(text, "{")
}

// settled returns a text of a release, or "" if a variable in it is filled in later.
func settled(text string) string {
	if hasVariable(text) {
		return ""
	}

	return text
}

// apiVersionsIn returns a list of APIs as Helm's flag takes it.
func apiVersionsIn(list *tree.Node) string {
	var apis []string
	for _, item := range list.Items() {
		if api := settled(item.TextAt()); api != "" {
			apis = append(apis, api)
		}
	}

	return strings.Join(apis, ",")
}

// Source is one use of a chart in a file. See helm.Source for its exported fields.
type Source struct {
	ID, Ref                          manifest.ID
	Chart, Version, Path, Repository string
	ByFiles                          bool
	Release                          Release

	in    release.Release // the object that it is a part of, which may be a kustomization
	steps []string        // lead from that object to an Application's source, or an entry of helmCharts
}

// Sources returns the charts that a file uses.
func Sources(src []byte) ([]Source, error) {
	file, err := workload.Open(src)
	if err != nil {
		return nil, err
	}

	releases, first, err := release.All(file)
	if err != nil {
		return nil, err
	}

	return sourcesIn(releases, first), nil
}

// sourcesIn is Sources for a file with some releases and a first document, which may be nil.
func sourcesIn(releases []release.Release, first *manifest.Document) []Source {
	if first != nil && isKustomization(first.Root) {
		return helmChartsIn(first)
	}

	var sources []Source
	for _, r := range releases {
		switch {
		case r.IsHelmRelease():
			sources = append(sources, fluxSource(r))
		case !r.IsKustomization():
			all, _ := r.ChartSources() //nolint:errcheck // It has no chart then, and OpenHost says why.
			for _, s := range all {
				sources = append(sources, argoSource(r, s))
			}
		}
	}

	return sources
}

// node returns the part of the file that s stands for.
func (s Source) node() *tree.Node {
	return cmp.Or(s.in.Root.At(s.steps...), s.in.Root)
}
