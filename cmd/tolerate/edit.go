package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// editJob is one run of add or remove.
type editJob struct {
	*app
	placement            placementFlags
	manifests            manifestFlags
	inPlace, diff, check bool
	chart, release       string
	charts               []string
	output               string
	removes              bool

	// The results wait here until every file has been edited, so that an error leaves no partial output.
	edited  []replace.File
	changes []byte // what --check or --diff prints
	changed []changedWorkload
}

func (a *app) addCommand() *cobra.Command {
	j := &editJob{app: a}

	cmd := j.command("add", "Add tolerations, a node selector or a node affinity to manifests")
	cmd.Example = `  tolerate add -t pool=batch:NoSchedule --node-selector pool=batch -i manifests/
  tolerate add -t '*' --kind DaemonSet --diff all.yaml
  helm template ./chart | tolerate add --placement pool.yaml
  tolerate add --placement pool.yaml --charts charts/ --tolerate-only DaemonSet -i repo/
  tolerate add --placement pool.yaml --chart podinfo-6.9.0.tgz -i release.yaml`
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		placement, err := j.placement.readToAdd(a, j.manifests.target.onlyDaemonSets())
		if err != nil {
			return err
		}
		return j.run(patch.Add(placement), paths)
	}

	return cmd
}

func (a *app) removeCommand() *cobra.Command {
	j := &editJob{app: a, removes: true}

	cmd := j.command("remove", "Remove tolerations, a node selector or a node affinity from manifests")
	cmd.Example = `  tolerate remove -t pool=batch:NoSchedule --node-selector pool=batch -i manifests/
  tolerate remove -t '*' --check manifests/`
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		placement, err := j.placement.read(a)
		if err != nil {
			return err
		}
		return j.run(patch.Remove(placement), paths)
	}

	return cmd
}

const editHelp = `Comments and formatting stay as they are. The result goes to standard output, unless you
give -i. A PATH is a file, a folder or - for standard input, which is also the default.
Without a TARGET, every workload of a known kind is edited.

With --chart, PATH is a values file, a HelmRelease or an Argo CD Application. Helm renders
the chart to find the values that reach its workloads, and as few as possible are edited.

With --charts, the same is done for every HelmRelease, Application, chart and entry of
helmCharts in the PATHs, and the other manifests are edited in the same run.

Exit status:
  0  The edit succeeded.
  1  --check found a change, or a chart has no value that reaches one of its workloads.
  2  The input or the command line is wrong. No file is changed.`

// command returns the help and the flags that add and remove share.
func (j *editJob) command(name, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name + " PLACEMENT [--chart CHART | --charts DIR] [TARGET] [-i | --diff | --check] [PATH...]",
		Short: short,
		Long:  short + ".\n\n" + editHelp,
	}

	j.placement.register(cmd)
	j.manifests.register(cmd)
	j.manifests.target.registerTolerateOnly(cmd)

	flags := cmd.Flags()
	flags.Var(once(&j.chart), "chart",
		"edit the values for this `chart`, which is a folder or an archive")
	flags.Var(repeatable(&j.charts), "charts",
		"also edit the values of every release, and find their charts in this `folder`; repeatable")
	flags.Var(once(&j.release), "release", releaseUsage)
	flags.BoolVarP(&j.inPlace, "in-place", "i", false, "edit the files in place; if one fails, no file is changed")
	flags.BoolVar(&j.diff, "diff", false, "print a unified diff instead of the manifests")
	flags.BoolVar(&j.check, "check", false, "list what would change, and exit with 1 if anything would")
	cmd.MarkFlagsMutuallyExclusive("in-place", "diff", "check")
	cmd.MarkFlagsMutuallyExclusive("chart", "charts")

	j.output = "text"
	registerChoice(cmd, &j.output, "output", "o",
		"what to print (json is a report of the changes)", "text", "json")

	return cmd
}

func (j *editJob) run(change patch.Change, paths []string) error {
	j.warnings.keepsAll = true

	switch {
	case j.diff && j.output == "json":
		return errors.New("--diff and -o json both print a result; give one of them")
	case j.inPlace && readsStdin(paths):
		return errors.New("-i needs files; it cannot replace standard input")
	case j.chart != "":
		return j.editValues(change, paths)
	case j.release != "":
		return errors.New("--release needs --chart")
	}

	return j.editManifests(change, paths)
}

func readsStdin(paths []string) bool {
	return len(paths) == 0 || slices.Contains(paths, walk.Stdin)
}

const nothingRemoved = "nothing was removed, since no workload has these entries; " +
	"an entry must be the same in its key, operator, value and effect"

var errNoWorkload = errors.New("there is no workload of a known kind; " +
	"for a custom resource, give --crds or --path; for a chart's values, give --chart or --path")

// collect keeps what deliver needs of one edited file, and no more, since a repository may be large.
func (j *editJob) collect(f replace.File, report patch.Report) error {
	// Whoever names one kind alone, and gets this warning, means to place DaemonSets.
	findings := slices.DeleteFunc(report.Findings, func(found patch.Finding) bool {
		return found.Code == finding.NarrowedDaemon && len(j.manifests.target.kinds) == 1
	})
	j.warn(f.Path, findings)

	for _, target := range report.Changed {
		j.changed = append(j.changed, changedWorkload{File: displayName(f.Path), Workload: target})
	}

	switch {
	case j.check:
		for _, target := range report.Changed {
			j.changes = fmt.Appendf(j.changes, "%s: %s would change\n", shell.Printable(displayName(f.Path)), target)
		}

	case j.diff:
		text, err := unifiedDiff(f)
		if err != nil {
			return err
		}
		j.changes = append(j.changes, text...)

	case j.inPlace:
		if !bytes.Equal(f.Before, f.After) {
			j.edited = append(j.edited, f)
		}

	case j.output != "json":
		j.edited = append(j.edited, replace.File{Path: f.Path, After: f.After})
	}

	return nil
}

// deliver writes or prints what was collected.
func (j *editJob) deliver() error {
	switch {
	case j.output == "json":
		return j.deliverJSON()
	case j.inPlace:
		return j.replaceFiles(j.edited)
	case j.check && len(j.changes) > 0:
		return cmp.Or(j.print(j.changes), errAnswerIsNo)
	case j.diff:
		return j.print(j.changes)
	}

	text, err := joinStreams(j.edited)
	if err != nil {
		return err
	}

	return j.print(text)
}

// changedWorkload is a workload, or a patch to some, that an edit has altered.
type changedWorkload struct {
	File     string       `json:"file"` // that was edited for it
	Workload patch.Target `json:"workload"`
}

// deliverJSON is deliver with a report in place of the manifests.
func (j *editJob) deliverJSON() error {
	if j.inPlace {
		if err := j.replaceFiles(j.edited); err != nil {
			return err
		}
	}

	err := j.printJSON(struct {
		Changed    []changedWorkload `json:"changed"`
		PassedOver []remark          `json:"passedOver"`
		Warnings   []remark          `json:"warnings"`
	}{
		Changed:    append([]changedWorkload{}, j.changed...),
		PassedOver: append([]remark{}, j.warnings.passedOver...),
		Warnings:   append([]remark{}, j.warnings.others...),
	})
	if err == nil && j.check && len(j.changed) > 0 {
		return errAnswerIsNo
	}

	return err
}
