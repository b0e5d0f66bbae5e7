package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

type fileFinding struct {
	File string `json:"file"`
	patch.Finding
}

func (f fileFinding) String() string {
	place := shell.Printable(f.File)
	if f.Line > 0 {
		place += fmt.Sprintf(":%d:%d", f.Line, f.Column)
	}
	parts := []string{place, string(f.Severity), f.Target.String(), f.Field, f.Message}
	if f.Target.Kind == "" && f.Target.Name == "" {
		parts[2] = ""
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ") + " [" + f.Code + "]"
}

// checkJob is one run of check.
type checkJob struct {
	*app
	target targetFlags
	walk   walkFlags
	ignore []string
	output string
	strict bool
}

func (a *app) checkCommand() *cobra.Command {
	j := &checkJob{app: a, output: "text"}
	cmd := &cobra.Command{
		Use:   "check [TARGET] [PATH...]",
		Short: "Give the API server's verdict on the placements in manifests",
		Long: `Give the API server's verdict on the placements and taints in manifests, and warn of
likely mistakes. The exit status is 1 if there is an error, or with --strict a warning.

In a folder, templates are skipped. Any other file that cannot be read is reported,
the rest are checked, and the exit status is 2.`,
		Example: `  tolerate check --exclude 'test/**' manifests/
  helm template ./chart | tolerate check --strict --ignore empty-value -o json`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}
	j.target.register(cmd)
	j.walk.register(cmd)
	choose(cmd, &j.output, "output", "o", "what to print", "text", "json")
	cmd.Flags().BoolVar(&j.strict, "strict", false, "exit with 1 for warnings too")
	cmd.Flags().Var(words{&j.ignore}, "ignore", "leave out the findings with this `code`; repeatable")
	return cmd
}

func (j *checkJob) run(paths []string) error {
	picking, err := j.target.read(j.app)
	if err != nil {
		return err
	}
	files, err := j.expand(paths, j.walk)
	if err != nil {
		return err
	}
	j.learnFromFiles(picking, files)
	all := []fileFinding{}
	var incomplete error
	for _, f := range files {
		report, err := j.checkFile(picking, f)
		switch err := j.handle(f, report, err); {
		case errors.Is(err, errSkipped):
		case err != nil && f.Origin == patch.NamedFile:
			return err
		case err != nil:
			j.note("%v", err)
			j.tally.skip(unreadable)
			incomplete = errReported
		default:
			picking.record(report)
			all = append(all, j.kept(f, report.Findings)...)
		}
	}
	if err := picking.conclude(j.app); err != nil {
		return err
	}
	return cmp.Or(j.printFindings(all), incomplete, j.verdict(all))
}

func (j *checkJob) checkFile(picking *picking, f walk.File) (patch.Report, error) {
	text, err := j.read(f.Path, mostManifest)
	if err != nil {
		return patch.Report{}, err
	}
	picking.learnOnce(f, text)
	return picking.in(f).Check(text, j.features)
}

func (j *checkJob) kept(f walk.File, findings []patch.Finding) (kept []fileFinding) {
	ignored := strings.Split(strings.Join(j.ignore, ","), ",")
	for _, found := range findings {
		if !slices.Contains(ignored, found.Code) {
			kept = append(kept, fileFinding{displayName(f.Path), found})
		}
	}
	return kept
}

func (j *checkJob) printFindings(all []fileFinding) error {
	if j.output == "json" {
		return jsonEncoder(j.stdout).Encode(all)
	}
	var text []byte
	for _, f := range all {
		text = fmt.Appendln(text, f)
	}
	return j.print(text)
}

func (j *checkJob) verdict(all []fileFinding) error {
	if slices.ContainsFunc(all, func(f fileFinding) bool { return j.strict || f.Severity == patch.SeverityError }) {
		return errNo
	}
	return nil
}

func jsonEncoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e
}
