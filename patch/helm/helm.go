package helm

import (
	"errors"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// Chart is what [Edit] needs to know about a Helm chart. Only Render is required.
type Chart struct {
	// Name is the name in Chart.yaml. If a file has several sources or helmCharts, Edit
	// changes the one with this name.
	Name string

	// Defaults are the chart's own values. Edit looks in them for keys to try.
	Defaults Defaults

	// APIVersions are the APIs that the chart's templates look for in .Capabilities.APIVersions.
	// With them, Edit also places workloads that exist only on a cluster with these APIs.
	APIVersions []string

	// Render returns the chart's manifests, hooks included, as "helm template -f" does
	// for these values. It should use every field of r.
	//
	// Edit also calls Render with values that it is only trying out. It takes an error for
	// those to mean that the chart refuses them, and goes on. To stop the edit, return
	// [context.Canceled] or [context.DeadlineExceeded].
	Render func(values []byte, r Release) ([]byte, error)
}

// Release holds the settings to render a chart with. If the name or the namespace is
// not known, it is the default of "helm template".
type Release struct {
	Name, Namespace string
	Upgrade         bool // as with --is-upgrade

	KubeVersion          string // as with --kube-version, unless it is empty
	APIVersions          string // as with --api-versions, so with commas between them
	SkipSchemaValidation bool   // as with --skip-schema-validation
	IncludeCRDs          bool   // as with --include-crds

	// OwnValues repeats [Options.OwnValues]. If it is set, use the values in place of
	// the chart's values.yaml, and do not merge the two.
	OwnValues bool
}

// Options adjust [Edit]. A nil *Options means the defaults.
type Options struct {
	// Scope picks among the rendered workloads. By default all are picked, except Helm's tests.
	Scope patch.Scope

	// Release picks a release in a file that has several, as "name", "namespace/name" or
	// "Kind/name". For a values file, it is the "name" or "namespace/name" to render the chart with.
	Release string

	// Source picks a chart in the file by its [Source.Number]. Use it in place of Release.
	Source int

	// OwnValues says that the file is the chart's own values.yaml, as when you edit an
	// umbrella chart. Edit can then delete a default, where it would otherwise override it.
	OwnValues bool
}

// Report says what [Edit] did. All went well if Placed equals Picked.
//
// PassedOver names each workload that is not placed, and gives the reason under the code
// "no-key". It is about the rendered manifests, so it has no lines or columns.
//
// Findings are warnings. They name values in other files that Edit could not read, an
// upgrade that the chart refused to render, and keys that no workload reads. If a workload
// is not placed, they also name anything that cut the search for keys short.
type Report struct {
	patch.Report

	// Placed counts the picked workloads that have all of the change, including those that had it before.
	Placed int
	// Keys are the keys that Edit wrote.
	Keys []Key
}

// Key is a key of the values that [Edit] wrote.
type Key struct {
	Path      []string       // such as {"controller", "tolerations"}
	Workloads []patch.Target // the workloads that get the change through this key
}

// Edit changes the values in src so that the chart's workloads get a change. It keeps
// every other byte. src is one of these:
//
//   - a values file, which may be empty
//   - manifests with a Flux HelmRelease, or an Argo CD Application or ApplicationSet
//   - a kustomization with helmCharts
//
// A workload gets all of the change or none of it. It gets none if no key reaches it, or
// if its keys would also change something that must stay. That is not an error, so compare
// the report's Placed with Picked.
//
// When a change removes something, Edit deletes any key that is left empty, or left as a
// copy of the chart's default. So [patch.Remove] undoes [patch.Add] byte for byte.
//
// Edit calls c several times: for each workload, and for the value of each key. Calls to
// Edit share no state, so several may run at once.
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
