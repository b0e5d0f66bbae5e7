package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// editValues is add or remove with --chart. It changes the values in one file.
func (j *editJob) editValues(change patch.Change, paths []string) error {
	if len(paths) > 1 {
		return errors.New("--chart takes one file: values, a HelmRelease or an Application")
	}

	helmChart, err := j.openChart(j.chart)
	if err != nil {
		return err
	}

	host, err := j.readValuesHost(paths)
	if err != nil {
		return err
	}

	selected, err := j.manifests.target.read(j.app)
	if err != nil {
		return err
	}

	if err := j.checkHost(host, helmChart.Name); err != nil {
		return blame(host.Path, err)
	}

	var report helm.Report
	options := &helm.Options{Scope: selected.scope, Release: j.release, OwnValues: isOwnValues(host.Path, j.chart)}
	host.After, report, err = helm.Edit(host.Before, helmChart, change, options)
	switch {
	case errors.As(err, new(chart.HelmError)):
		return err
	case err != nil:
		return blameHost(host.Path, err)
	}

	if !j.removes && isHelmRelease(patch.Host{Text: host.Before, Release: j.release}) {
		advisePostRenderer(report.PassedOver)
	}
	j.passOver(j.chart, report.PassedOver)
	selected.record(report.Report)
	if err := selected.checkMatches(j.app); err != nil {
		return err
	}
	if report.Picked == 0 {
		return errors.New("the chart renders no workload of a known kind with these values")
	}

	return j.deliverValues(host, report)
}

// openChart reads a chart's folder or archive, and has Helm render it.
func (a *app) openChart(path string) (helm.Chart, error) {
	info, err := os.Stat(path)
	if err != nil {
		return helm.Chart{}, fmt.Errorf(`%w; give a chart's folder, or an archive from "helm pull"`, blame(path, err))
	}

	var contents chart.Chart
	if info.IsDir() {
		contents, err = chart.ReadFolder(path)
	} else {
		err = a.stream(path, func(r io.Reader) (err error) {
			contents, err = chart.ReadArchive(r)
			return err
		})
	}
	if err != nil {
		return helm.Chart{}, blame(path, err)
	}

	render := func(values []byte, release helm.Release) ([]byte, error) {
		a.progress.show("rendering %s", shell.Printable(filepath.Base(path)))
		return a.renderChart(path, values, release)
	}

	return a.chartForLibrary(path, contents, render), nil
}

// chartForLibrary returns the chart at path as the library takes it, and warns of what could not be read.
func (a *app) chartForLibrary(
	path string, contents chart.Chart, render func([]byte, helm.Release) ([]byte, error),
) helm.Chart {
	for _, file := range contents.Unread {
		a.warnOfUnread(filepath.Join(path, file.Path), file.Err, "the defaults of a subchart may be missed")
	}

	return helm.Chart{
		Name:        contents.Name,
		Defaults:    contents.Defaults,
		APIVersions: contents.APIVersions,
		Render:      render,
	}
}

// readValuesHost reads the file that holds the values: a values file, or one with a release.
func (j *editJob) readValuesHost(paths []string) (replace.File, error) {
	path := walk.Stdin
	if len(paths) == 1 {
		path = paths[0]
	}

	path, err := j.findRelease(path, &j.manifests.target, &j.release)
	if err != nil {
		return replace.File{}, err
	}

	text, err := j.readManifests(path)
	if err != nil {
		return replace.File{}, blame(path, err)
	}

	return replace.File{Path: path, Before: text}, nil
}

// deliverValues writes or prints the new values, even if they place only some of the workloads.
func (j *editJob) deliverValues(host replace.File, report helm.Report) error {
	if err := j.collect(host, report.Report); err != nil {
		return err
	}

	verdict := j.deliver()
	if verdict != nil && !errors.Is(verdict, errAnswerIsNo) {
		return verdict
	}

	if j.removes && len(report.Changed) == 0 && report.Placed == report.Picked {
		j.note(nothingRemoved)
		return verdict
	}

	j.note("%s", describeKeys(report, j.removes))
	if report.Placed < report.Picked {
		return errAnswerIsNo
	}

	return verdict
}

// describeKeys says how many workloads have the change, and through which keys of the values.
func describeKeys(report helm.Report, removes bool) string {
	outcome := "placed"
	if removes {
		// The count includes workloads that never had the placement, so this does not say "removed from".
		outcome = "are now without the placement"
	}

	lines := []string{fmt.Sprintf("%d of %d workloads %s", report.Placed, report.Picked, outcome)}

	for _, key := range report.Keys {
		var workloads []string
		for _, target := range key.Workloads {
			workloads = append(workloads, target.String())
		}
		lines = append(lines, fmt.Sprintf("  %s: %s", strings.Join(key.Path, "."), strings.Join(workloads, ", ")))
	}

	return strings.Join(lines, "\n")
}
