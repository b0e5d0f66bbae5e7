package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/patch"
)

// checkJob is one run of check.
type checkJob struct {
	*app
	manifests manifestFlags
	ignore    []string
	output    string
	strict    bool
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

	j.manifests.register(cmd)
	registerChoice(cmd, &j.output, "output", "o", "what to print", "text", "json")
	cmd.Flags().BoolVar(&j.strict, "strict", false, "exit with 1 for warnings too")
	cmd.Flags().Var(repeatable(&j.ignore), "ignore", "leave out the findings with this `code`; repeatable")

	return cmd
}

func (j *checkJob) run(paths []string) error {
	selected, files, err := j.manifests.open(j.app, paths)
	if err != nil {
		return err
	}

	check := func(scope patch.Scope, text []byte) (patch.Report, error) {
		return scope.Check(text, j.features)
	}

	findings := []fileFinding{} // not nil, which JSON would print as null
	for _, f := range files {
		report, err := j.withManifest(selected, f, check)
		switch {
		case err == nil:
			findings = append(findings, j.notIgnored(f.Path, report.Findings)...)
		case errors.Is(err, errSkipped):
			continue
		case f.Origin == patch.NamedFile:
			return err
		default:
			// One broken file must not hide the findings in the rest of a folder.
			j.note("%v", err)
			j.tally.skip(unreadable)
		}
	}

	if err := selected.checkMatches(j.app); err != nil {
		return err
	}
	if err := j.printFindings(findings); err != nil {
		return err
	}

	return j.verdict(findings)
}

func (j *checkJob) notIgnored(path string, findings []patch.Finding) []fileFinding {
	// Each --ignore may have several codes, with commas between them.
	ignored := strings.Split(strings.Join(j.ignore, ","), ",")

	var kept []fileFinding
	for _, found := range findings {
		if !slices.Contains(ignored, found.Code) {
			kept = append(kept, fileFinding{File: displayName(path), Finding: found})
		}
	}

	return kept
}

func (j *checkJob) printFindings(findings []fileFinding) error {
	if j.output == "json" {
		return j.printJSON(findings)
	}

	var text []byte
	for _, found := range findings {
		text = fmt.Appendln(text, found)
	}

	return j.print(text)
}

// verdict returns the error that sets the exit status, or nil for 0.
func (j *checkJob) verdict(findings []fileFinding) error {
	if j.tally.skipped[unreadable] > 0 {
		return errIncomplete
	}

	for _, found := range findings {
		if j.strict || found.Severity == patch.SeverityError {
			return errAnswerIsNo
		}
	}

	return nil
}
