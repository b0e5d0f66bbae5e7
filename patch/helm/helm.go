package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// Chart is a Helm chart, as far as [Edit] needs it.
type Chart struct {
	// Name picks among the sources of an Application that has several. It may be empty.
	Name     string
	Defaults Defaults
	// Render returns the chart's manifests, hooks included, as "helm template"
	// does with a file that holds values.
	Render func(values []byte, r Release) ([]byte, error)
}

// Defaults are a chart's own values.
type Defaults struct {
	Values []byte // the text of values.yaml
	// Subcharts are by the key that holds their values: the alias, or else the name.
	Subcharts map[string]Defaults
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
	o = cmp.Or(o, &Options{})
	if ch.Render == nil || c == nil {
		return nil, Report{}, errors.New("the chart's Render function or the change is nil")
	}
	host, err := chart.Open(src, o.Release, ch.Name)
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
	lab := chart.Lab{
		Defaults: defaults, Values: host.Values, Pass: pass,
		Change: bridge.Change(c),
	}
	release := Release{Name: cmp.Or(host.Name, "release-name"), Namespace: cmp.Or(host.Namespace, metav1.NamespaceDefault)}
	lab.Render = func(text []byte, upgrade bool) ([]byte, error) {
		return ch.Render(text, Release{release.Name, release.Namespace, upgrade})
	}
	if host.Name == "" {
		lab.Guesses = append(lab.Guesses, release.Name)
	}
	if host.Namespace == "" {
		lab.Guesses = append(lab.Guesses, strconv.Quote(release.Namespace))
	}
	result, err := lab.Run()
	if err != nil {
		return nil, Report{}, err
	}
	out, err := host.Write(result.Values)
	if err != nil {
		return nil, Report{}, err
	}
	return out, reportOf(pass, host, result), nil
}

// merged returns the values of a chart with those of its subcharts.
func (d Defaults) merged(depth int) (*tree.Node, error) {
	if depth > tree.MaxDepth {
		return nil, tree.TooDeep(0).Err
	}
	own, err := chart.Parse(d.Values)
	if err != nil {
		// The position is in no file of the caller's, so the error is no ParseError.
		return nil, errors.New("the chart's values.yaml: " + err.Error())
	}
	below := tree.NewMap()
	for _, name := range slices.Sorted(maps.Keys(d.Subcharts)) {
		inner, err := d.Subcharts[name].merged(depth + 1)
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", name, err)
		}
		below.Add(name, inner)
	}
	return chart.Merge(below, own), nil
}

func reportOf(pass *workload.Pass, host *chart.Host, result chart.Result) Report {
	inner := workload.Report{
		Picked:       result.Picked,
		Findings:     append(host.Warnings(), result.Findings...),
		PassedOver:   result.PassedOver,
		TargetErrors: pass.Report().TargetErrors,
	}
	r := Report{Report: bridge.Report[patch.Report](inner), Placed: result.Placed}
	r.Changed = targetsOf(result.Changed)
	for _, k := range result.Keys {
		r.Keys = append(r.Keys, Key{k.Path, targetsOf(k.Workloads)})
	}
	return r
}

func targetsOf(ids []manifest.ID) (ts []patch.Target) {
	for _, id := range ids {
		ts = append(ts, patch.Target(workload.TargetOf(id)))
	}
	return ts
}
