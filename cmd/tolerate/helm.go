package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
)

// helmTemplate runs the Helm on PATH, which reads only the chart and the values.
func (a *app) helmTemplate(chart string, values []byte, r helm.Release) ([]byte, error) {
	// An absolute path is neither a flag nor the name of a chart in some repository.
	chart, err := filepath.Abs(chart)
	if err != nil {
		return nil, err
	}
	a.progress.show("rendering %s", shell.Printable(filepath.Base(chart)))
	cmd := exec.Command("helm", "template", "--values=-", "--namespace="+r.Namespace, "--", r.Name, chart)
	if r.Upgrade {
		cmd.Args = slices.Insert(cmd.Args, 2, "--is-upgrade")
	}
	cmd.Stdin = bytes.NewReader(values)
	out, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		return nil, helmError{fmt.Errorf("helm template: %s", cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error()))}
	case err != nil:
		return nil, helmError{fmt.Errorf("--chart needs Helm: %w", err)}
	}
	return out, nil
}

// helmError is one that no file of the user's is to blame for.
type helmError struct{ error }

// runChart is add or remove, through the values of a chart.
func (j *editJob) runChart(c patch.Change, paths []string) error {
	if len(paths) > 1 {
		return errors.New("--chart takes one file: values, a HelmRelease or an Application")
	}
	chart, err := j.openChart(j.chart)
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
	e.After, report, err = helm.Edit(e.Before, chart, c, &helm.Options{Scope: picking.scope, Release: j.release})
	switch {
	case errors.As(err, new(helmError)):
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
