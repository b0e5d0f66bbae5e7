package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// openChart reads a chart's folder or archive.
func (a *app) openChart(path string) (helm.Chart, error) {
	info, err := os.Stat(path)
	if err != nil {
		return helm.Chart{}, fmt.Errorf(`%w; give a chart's folder or archive, as "helm pull" makes`, blame(path, err))
	}
	var c helm.Chart
	if info.IsDir() {
		c, err = chart.ReadFolder(path)
	} else {
		err = a.stream(path, func(r io.Reader) (err error) { c, err = chart.ReadArchive(r); return err })
	}
	if err != nil {
		return c, blame(path, err)
	}
	c.Render = func(values []byte, r helm.Release) ([]byte, error) {
		a.progress.show("rendering %s", shell.Printable(filepath.Base(path)))
		return chart.Template(path, values, r)
	}
	return c, nil
}

// runChart is add or remove, through the values of a chart.
func (j *editJob) runChart(c patch.Change, paths []string) error {
	if len(paths) > 1 {
		return errors.New("--chart takes one file: values, a HelmRelease or an Application")
	}
	opened, err := j.openChart(j.chart)
	if err != nil {
		return err
	}
	e := edited{Path: stdinPath}
	if len(paths) == 1 {
		e.Path, err = j.findRelease(paths[0], &j.target, &j.release)
	}
	if err != nil {
		return err
	}
	e.Before, err = j.read(e.Path, mostManifest)
	if err != nil {
		return blame(e.Path, err)
	}
	picking, err := j.target.read(j.app)
	if err != nil {
		return err
	}
	var report helm.Report
	e.After, report, err = helm.Edit(e.Before, opened, c, &helm.Options{Scope: picking.scope, Release: j.release})
	switch {
	case errors.As(err, new(chart.HelmError)):
		return err
	case err != nil:
		return blameHost(e.Path, err)
	}
	picking.record(report.Report)
	j.passOver(j.chart, report.PassedOver)
	if err := picking.conclude(j.app); err != nil {
		return err
	}
	if report.Picked == 0 {
		return errors.New("the chart renders no workload of a known kind with these values")
	}
	return j.deliverChart(e, report)
}

func (j *editJob) deliverChart(e edited, report helm.Report) error {
	var results editResults
	if err := j.collect(&results, e, report.Report); err != nil {
		return err
	}
	verdict := j.deliver(results)
	if verdict != nil && !errors.Is(verdict, errNo) {
		return verdict
	}
	summary := fmt.Sprintf("%d of %d workloads placed", report.Placed, report.Picked)
	for _, key := range report.Keys {
		var names []string
		for _, t := range key.Workloads {
			names = append(names, t.String())
		}
		summary += fmt.Sprintf("\n  %s: %s", strings.Join(key.Path, "."), strings.Join(names, ", "))
	}
	j.note("%s", summary)
	if report.Placed < report.Picked {
		return errNo
	}
	return verdict
}
