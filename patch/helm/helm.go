package helm

import (
	"errors"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// defaultReleaseName is what "helm template" calls a release that is given no name.
const defaultReleaseName = "release-name"

// Chart is a Helm chart, as far as [Edit] needs it.
type Chart struct {
	// Name picks among the sources of an Application that has several. It may be empty.
	Name     string
	Defaults Defaults

	// Render returns the chart's manifests, hooks included, as "helm template"
	// does with a file that holds values.
	Render func(values []byte, r Release) ([]byte, error)
}

// Release is what a chart is rendered as. Where the name or the namespace is not
// known, it is the one that "helm template" uses by default.
type Release struct {
	Name, Namespace string
	Upgrade         bool // as with --is-upgrade
}

// Options adjust [Edit]. A nil *Options means the defaults.
type Options struct {
	// Scope picks among the rendered workloads. Helm's tests are never picked.
	Scope patch.Scope

	// Release picks one of several, as [patch.Host.Release] does. For a values
	// file, it is the "name" or "namespace/name" to render the chart with.
	Release string
}

// Report is what [Edit] did. PassedOver is about the rendered manifests, and has
// no positions; it says why a workload is not placed under the code "no-key".
//
// Findings warn of what was not seen, such as values in other files or an upgrade
// that the chart refuses to render. If a workload is not placed, they also name
// whatever cut the search for keys short.
type Report struct {
	patch.Report

	// Placed is how many of the picked workloads have all of the change, now or already.
	Placed int
	Keys   []Key
}

// Key is a key of the values that was written.
type Key struct {
	Path      []string
	Workloads []patch.Target // that it places
}

// Edit changes the values in src so that the chart's workloads get a change, and
// keeps every other byte. src is a values file, which may be empty, or manifests
// with a Flux HelmRelease or an Argo CD Application or ApplicationSet.
//
// It writes what it can. A workload that no key reaches, or none without harm to
// another, is no error: compare the report's Placed with Picked. The change is
// called several times: on each workload, and on what each key holds.
func Edit(src []byte, ch Chart, c patch.Change, o *Options) ([]byte, Report, error) {
	if ch.Render == nil || c == nil {
		return nil, Report{}, errors.New("the chart's Render function or the change is nil")
	}
	if o == nil {
		o = &Options{}
	}

	host, err := chart.OpenHost(src, o.Release, ch.Name)
	if err != nil {
		return nil, Report{}, err
	}

	defaults, err := ch.Defaults.merged(0)
	if err != nil {
		return nil, Report{}, err
	}

	pass, err := workload.NewPass(bridge.Scope(o.Scope))
	if err != nil {
		return nil, Report{}, err
	}

	release, placeholders := releaseOf(host)
	result, err := chart.Place(chart.Request{
		Defaults: defaults,
		Values:   host.Values,
		Render: func(values []byte, upgrade bool) ([]byte, error) {
			return ch.Render(values, Release{Name: release.Name, Namespace: release.Namespace, Upgrade: upgrade})
		},
		Pass:         pass,
		Change:       bridge.Change(c),
		Placeholders: placeholders,
	})
	if err != nil {
		return nil, Report{}, err
	}

	out, err := host.Write(result.Values)
	if err != nil {
		return nil, Report{}, err
	}

	return out, reportOf(host, result), nil
}

// releaseOf returns the release to render the chart as. Where the file does not say,
// Helm's defaults stand in, and the placeholders are how those show in JSON.
func releaseOf(host *chart.Host) (release Release, placeholders []string) {
	release = Release{Name: host.Name, Namespace: host.Namespace}

	if release.Name == "" {
		release.Name = defaultReleaseName
		placeholders = append(placeholders, release.Name)
	}
	if release.Namespace == "" {
		release.Namespace = metav1.NamespaceDefault
		// "default" is a part of many other names, so only the whole string counts.
		placeholders = append(placeholders, strconv.Quote(release.Namespace))
	}

	return release, placeholders
}

func reportOf(host *chart.Host, result chart.Result) Report {
	result.Findings = append(host.Warnings(), result.Findings...)

	report := Report{Report: bridge.Report[patch.Report](result.Report), Placed: result.Placed}
	for _, key := range result.Keys {
		report.Keys = append(report.Keys, Key{Path: key.Path, Workloads: bridge.Targets[patch.Target](key.Workloads)})
	}

	return report
}
