package helm

import (
	"errors"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// Chart is a Helm chart, as far as [Edit] needs it.
type Chart struct {
	// Name picks among the sources of an Application, or a kustomization's helmCharts. It may be empty.
	Name     string
	Defaults Defaults

	// APIVersions are those that its templates ask .Capabilities.APIVersions about.
	// Workloads that it makes only on a cluster with these APIs are placed too.
	APIVersions []string

	// Render returns the chart's manifests, hooks included, as "helm template"
	// does with a file that holds values. It should heed every field of r.
	//
	// An error for values that Edit is only trying means that the chart refuses them,
	// unless it is [context.Canceled] or [context.DeadlineExceeded]. Those end the edit.
	Render func(values []byte, r Release) ([]byte, error)
}

// Release is what a chart is rendered as. Where the name or the namespace is not
// known, it is the one that "helm template" uses by default.
type Release struct {
	Name, Namespace string
	Upgrade         bool // as with --is-upgrade

	KubeVersion          string // as with --kube-version, unless it is empty
	APIVersions          string // as with --api-versions, so with commas between them
	SkipSchemaValidation bool   // as with --skip-schema-validation
	IncludeCRDs          bool   // as with --include-crds

	// OwnValues is that of [Options]. The values then take the place of the chart's
	// values.yaml, and are not merged with it.
	OwnValues bool
}

// Options adjust [Edit]. A nil *Options means the defaults.
type Options struct {
	// Scope picks among the rendered workloads. Helm's tests are never picked.
	Scope patch.Scope

	// Release picks one of several, as [patch.Host.Release] does. For a values
	// file, it is the "name" or "namespace/name" to render the chart with.
	Release string

	// Source picks one of the file's [Sources] by its number, in place of Release.
	Source int

	// OwnValues says that the file is the chart's own values.yaml, as when an umbrella
	// chart is edited. What it holds can then be deleted, and need not be overridden.
	OwnValues bool
}

// Report is what [Edit] did. PassedOver is about the rendered manifests, and has
// no positions; it says why a workload is not placed under the code "no-key".
//
// Findings warn of what was not seen, such as values in other files or an upgrade
// that the chart refuses to render, and of keys that reach no workload. If a workload is not placed, they also name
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
// keeps every other byte. src is a values file, which may be empty, a kustomization
// with helmCharts, or manifests with a Flux HelmRelease or an Argo CD Application or
// ApplicationSet. Calls share nothing, so several may run at once.
//
// A workload gets all of the change or none of it. One that no key reaches, or none
// without harm to another, is no error: compare the report's Placed with Picked. The
// change is called several times: on each workload, and on what each key holds.
//
// If the change takes something away, a key that is left empty or as a mere copy of
// the chart's default is deleted. So [patch.Remove] undoes [patch.Add] byte for byte.
func Edit(src []byte, ch Chart, c patch.Change, o *Options) ([]byte, Report, error) {
	if ch.Render == nil || c == nil {
		return nil, Report{}, errors.New("the chart's Render function or the change is nil")
	}
	if o == nil {
		o = &Options{}
	}

	host, err := chart.OpenHost(src, chart.Choice{Release: o.Release, Chart: ch.Name, Source: o.Source})
	if err != nil {
		return nil, Report{}, err
	}

	if o.OwnValues {
		ch.Defaults.Values = nil
		host.Release.OwnValues = true
	}

	if host.KnowsAPIs() {
		ch.APIVersions = nil
	}

	defaults, err := ch.Defaults.merged(0)
	if err != nil {
		return nil, Report{}, err
	}

	pass, err := workload.NewPass(bridge.Scope(o.Scope))
	if err != nil {
		return nil, Report{}, err
	}

	release, placeholders := host.Release.WithDefaults()
	result, err := chart.Place(chart.Request{
		Defaults:  defaults,
		Values:    host.Values,
		Subcharts: ch.Defaults.subchartPaths(nil),
		Text:      host.Text(),
		Render: func(values *tree.Node, r chart.Release) ([]byte, error) {
			return ch.Render(host.ForHelm(values, defaults), Release(r))
		},
		Release:      release,
		APIVersions:  ch.APIVersions,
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

func reportOf(host *chart.Host, result chart.Result) Report {
	result.Findings = append(host.Warnings(result.Values), result.Findings...)

	report := Report{Report: bridge.Report[patch.Report](result.Report), Placed: result.Placed}
	for _, key := range result.Keys {
		report.Keys = append(report.Keys, Key{Path: key.Path, Workloads: bridge.Targets[patch.Target](key.Workloads)})
	}

	return report
}
