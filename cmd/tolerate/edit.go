package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// editJob is one run of add or remove.
type editJob struct {
	*app
	placement            placementFlags
	target               targetFlags
	walk                 walkFlags
	inPlace, diff, check bool
	chart, release       string
}

func (a *app) addCommand() *cobra.Command {
	j := &editJob{app: a}
	return j.command("add", "Add a placement to manifests, changing no other byte",
		`  tolerate add -t pool=batch:NoSchedule --node-selector pool=batch -i manifests/
  tolerate add -t '*' --kind DaemonSet --diff all.yaml
  helm template ./chart | tolerate add --placement pool.yaml
  tolerate add --placement pool.yaml --chart podinfo-6.9.0.tgz -i release.yaml`,
		func() (patch.Change, error) {
			p, err := j.placement.readToAdd(a, j.target.onlyDaemonSets())
			return patch.Add(p), err
		})
}

func (a *app) removeCommand() *cobra.Command {
	j := &editJob{app: a}
	return j.command("remove", "Remove a placement from manifests, changing no other byte",
		`  tolerate remove -t pool=batch:NoSchedule --node-selector pool=batch -i manifests/
  tolerate remove -t '*' --check manifests/`,
		func() (patch.Change, error) {
			p, err := j.placement.read(a)
			return patch.Remove(p), err
		})
}

const chartHelp = `With --chart, PATH is a values file, a HelmRelease or an Application. Helm renders the
chart to find the keys that reach its workloads, and the fewest of them are written.
The exit status is 1 if no key reaches some workload.`

func (j *editJob) command(name, short, example string, change func() (patch.Change, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use:     name + " PLACEMENT [--chart CHART] [TARGET] [-i | --diff | --check] [PATH...]",
		Short:   short,
		Long:    short + ".\n\nA PATH is a file, a folder or -; with none, standard input is read. With no target,\nevery workload of a known kind is edited.\n\n" + chartHelp,
		Example: example,
		RunE: func(_ *cobra.Command, paths []string) error {
			c, err := change()
			switch {
			case err != nil:
				return err
			case j.inPlace && isPiped(paths):
				return errors.New("-i needs files; it cannot replace standard input")
			case j.chart != "":
				return j.runChart(c, paths)
			case j.release != "":
				return errors.New("--release needs --chart")
			}
			return j.run(c, paths)
		},
	}
	j.placement.register(cmd)
	j.target.register(cmd)
	j.walk.register(cmd)
	cmd.Flags().Var(once{&j.chart}, "chart", "place the workloads of the chart in this `folder or archive`, through its values")
	cmd.Flags().Var(once{&j.release}, "release", releaseUsage)
	cmd.Flags().BoolVarP(&j.inPlace, "in-place", "i", false, "replace the files; if one cannot be edited, none is")
	cmd.Flags().BoolVar(&j.diff, "diff", false, "print a unified diff, and not the manifests")
	cmd.Flags().BoolVar(&j.check, "check", false, "name what would change, and exit with 1 if anything would")
	cmd.MarkFlagsMutuallyExclusive("in-place", "diff", "check")
	return cmd
}

func isPiped(paths []string) bool { return len(paths) == 0 || slices.Contains(paths, stdinPath) }

func (j *editJob) run(c patch.Change, paths []string) error {
	picking, err := j.target.read(j.app)
	if err != nil {
		return err
	}
	files, err := j.expand(paths, j.walk)
	if err != nil {
		return err
	}
	j.learnFromFiles(picking, files)
	var results editResults
	for _, f := range files {
		e, report, err := j.editFile(picking, f, c)
		err = j.handle(f, report, err)
		if err == nil {
			picking.record(report)
			err = j.collect(&results, e, report)
		}
		if err != nil && !errors.Is(err, errSkipped) {
			return err
		}
	}
	if err := picking.conclude(j.app); err != nil {
		return err
	}
	switch {
	case j.tally.workloads > 0:
	case isPiped(paths):
		// As a filter, such as a post-renderer, it may well be given no workload.
		j.note("warning: there is no workload of a known kind")
	default:
		return errNoWorkload
	}
	return j.deliver(results)
}

var errNoWorkload = errors.New("there is no workload of a known kind; for another kind, give --path or --crds, and for a values file, --path or --chart")

func (j *editJob) editFile(picking *picking, f walk.File, c patch.Change) (e edited, report patch.Report, err error) {
	e.Path = f.Path
	e.Before, err = j.read(f.Path, mostManifest)
	if err == nil {
		picking.learnOnce(f, e.Before)
		e.After, report, err = picking.in(f).EditYAML(e.Before, c)
	}
	return e, report, err
}

// editResults is held until every file has been edited.
type editResults struct {
	files  []edited
	report []byte // of --check or --diff
}

func (j *editJob) collect(results *editResults, e edited, report patch.Report) error {
	// Whoever names the DaemonSet kind alone means to place it.
	j.warn(e.Path, slices.DeleteFunc(report.Findings, func(f patch.Finding) bool {
		return f.Code == finding.NarrowedDaemon && len(j.target.kinds) == 1
	}))
	switch {
	case j.check:
		for _, t := range report.Changed {
			results.report = fmt.Appendf(results.report, "%s: %s would change\n", shell.Printable(displayName(e.Path)), t)
		}
	case j.diff:
		text, err := e.unifiedDiff()
		results.report = append(results.report, text...)
		return err
	case !j.inPlace:
		results.files = append(results.files, edited{Path: e.Path, After: e.After})
	case len(report.Changed) > 0:
		results.files = append(results.files, e)
	}
	return nil
}

func (j *editJob) deliver(results editResults) error {
	switch {
	case j.inPlace:
		return j.replaceFiles(results.files)
	case j.check && len(results.report) > 0:
		return cmp.Or(j.print(results.report), errNo)
	case j.check || j.diff:
		return j.print(results.report)
	}
	text, err := joinStreams(results.files)
	if err != nil {
		return err
	}
	return j.print(text)
}
