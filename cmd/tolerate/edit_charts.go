package main

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"
)

// chartEdit is the change to one release's values, or to a chart's own.
type chartEdit struct {
	file   *editedFile
	source helm.Source // its number is 0 for a chart's own values
	chart  string      // the path of the folder or the archive

	isUmbrella  bool // the chart is there to install others
	isTakenOver bool // the release only points at a chart whose own values are edited

	opened *openedChart
	before []byte // the text that after was made from
	after  []byte
	report helm.Report
	err    error
}

// openedChart is a chart with its dependencies, which all of its releases share.
type openedChart struct {
	helm.Chart
	err error
}

// runChartEdits renders the charts side by side, and then puts the results into the files in order.
func (e *walkEdit) runChartEdits(edits []*chartEdit, catalog *chart.Catalog) (isWhole bool, err error) {
	edits = slices.DeleteFunc(edits, func(edit *chartEdit) bool { return edit.isTakenOver })

	charts := map[string]*openedChart{}
	for _, edit := range edits {
		if charts[edit.chart] == nil {
			opened, remove := e.openWithDependencies(edit.chart, catalog)
			defer remove()
			charts[edit.chart] = opened
		}
		edit.opened = charts[edit.chart]
	}

	done := 0
	program.Each(edits, e.runChartEdit, func(*chartEdit) {
		done++
		e.progress.show("rendered %d of %s", done, count(len(edits), "release"))
	})

	isWhole = true
	var failed []*chartEdit
	rendered := map[string]bool{}
	for _, edit := range edits {
		// An earlier release has changed the same file. The renders are remembered, so this is quick.
		if edit.err == nil && !bytes.Equal(edit.before, edit.file.After) {
			e.runChartEdit(edit)
		}

		switch {
		case edit.err == nil:
			e.takeChartEdit(edit)
			isWhole = isWhole && edit.report.Placed == edit.report.Picked
			rendered[walk.RealPath(edit.chart)] = true
		case errors.Is(edit.err, program.ErrMissing):
			return false, edit.err
		case errors.Is(edit.err, chart.ErrNotGiven):
			e.leaveChart(edit.file.Path, edit.source.Object, noChart, e.leftAlone()+": "+oneLine(edit.err))
		case edit.source.Number == 0 && !edit.isUmbrella && errors.As(edit.err, new(chart.HelmError)):
			// Many a chart needs values that only its users have.
			e.leaveChart(edit.file.Path, patch.Target{}, noChart,
				e.leftAlone()+", since its chart does not render with these values alone: "+oneLine(edit.err))
		default:
			failed = append(failed, edit)
		}
	}

	e.forgetTemplatesOf(rendered)

	return isWhole, failureOf(failed)
}

// forgetTemplatesOf takes back that the templates of some charts were skipped, since Helm has rendered them.
func (e *walkEdit) forgetTemplatesOf(charts map[string]bool) {
	e.warnings.passedOver = slices.DeleteFunc(e.warnings.passedOver, func(r remark) bool {
		if r.Code != string(template) {
			return false
		}

		for path := walk.RealPath(r.File); path != filepath.Dir(path); path = filepath.Dir(path) {
			if charts[path] {
				e.tally.skipped[template]--
				return true
			}
		}

		return false
	})

	if e.tally.skipped[template] == 0 {
		delete(e.tally.skipped, template)
	}
}

// failureOf returns an error with a line for each cause, or nil if no edit has failed.
func failureOf(failed []*chartEdit) error {
	if len(failed) == 0 {
		return nil
	}

	var groups []*warningGroup
	byCause := map[string]*warningGroup{}
	for _, edit := range failed {
		if group := byCause[edit.err.Error()]; group != nil {
			name := strings.TrimPrefix(edit.source.Object.Name+" in "+edit.file.Path, " in ")
			group.others = append(group.others, name)
			continue
		}

		group := &warningGroup{line: edit.blame().Error()}
		byCause[edit.err.Error()] = group
		groups = append(groups, group)
	}

	var lines []string
	for _, group := range groups {
		lines = append(lines, group.String())
	}

	return fmt.Errorf("%s\nnothing was changed; to go on without these, leave them out with --exclude",
		strings.Join(lines, "\n"))
}

func oneLine(err error) string {
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}

// blame puts the file and the release on the edit's error.
func (edit *chartEdit) blame() error {
	// An error with a position names its release itself, if it is about one.
	if edit.source.Number == 0 || errors.As(edit.err, new(*toleration.ParseError)) {
		return blame(edit.file.Path, edit.err)
	}

	return blame(edit.file.Path, fmt.Errorf("%s: %s", edit.source.Object, oneLine(edit.err)))
}

// openWithDependencies returns a chart that can be rendered until remove is called.
func (e *walkEdit) openWithDependencies(path string, catalog *chart.Catalog) (_ *openedChart, remove func()) {
	complete, remove, err := catalog.Complete(path)
	if err != nil {
		return &openedChart{err: err}, func() {}
	}

	contents, err := chart.Open(complete)
	render := func(values []byte, release helm.Release) ([]byte, error) {
		return e.renderChart(complete, values, release)
	}

	return &openedChart{Chart: e.chartForLibrary(path, contents, render), err: err}, remove
}

// runChartEdit writes to nothing but the edit, so several may run at once.
func (e *walkEdit) runChartEdit(edit *chartEdit) {
	edit.before = edit.file.After
	edit.err = edit.opened.err
	if edit.err != nil {
		return
	}

	options := &helm.Options{Scope: e.selected.scope, Source: edit.source.Number, OwnValues: edit.source.Number == 0}
	edit.after, edit.report, edit.err = helm.Edit(edit.before, edit.opened.Chart, e.change, options)
}

// takeChartEdit puts the result of an edit into its file.
func (e *walkEdit) takeChartEdit(edit *chartEdit) {
	f, report := edit.file, edit.report

	f.After = edit.after
	f.report.Changed = append(f.report.Changed, report.Changed...)
	f.report.Findings = append(f.report.Findings, report.Findings...)

	if !e.removes && edit.source.Object.Kind == "HelmRelease" {
		advisePostRenderer(report.PassedOver)
	}
	e.passOver(f.Path, report.PassedOver)
	e.selected.record(report.Report)
	e.tally.workloads += report.Placed
	e.tally.releases++
	e.takenIn += report.Picked
}
