package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// checkJob is one run of check.
type checkJob struct {
	*app
	manifests manifestFlags
	ignore    []string
	output    string
	strict    bool

	findings []fileFinding
	// unchecked is what could not be judged. Standard error has it too, but a reader of SARIF does not see that.
	unchecked []fileFinding
	// sawObject is set once some file has had anything in it.
	sawObject bool
	// empty are the files without an object among those that the user named.
	empty []string
}

func (a *app) checkCommand() *cobra.Command {
	j := &checkJob{app: a, output: "text"}
	cmd := &cobra.Command{
		Use:   "check [TARGET] [PATH...]",
		Short: "Find invalid tolerations, node selectors and taints in manifests",
		Long: `Validate the tolerations, node selectors, node affinities and taints in manifests as
the API server would, and warn of likely mistakes.

A PATH is a file, a folder or - for standard input, which is also the default. Go and
Jinja templates in a folder are skipped. If any other file cannot be read, the error
is printed and the other files are still checked.

Exit status:
  0  There is no error.
  1  There is an error, or a warning with --strict.
  2  A file could not be read, or the command line is wrong.

` + codesHelp(),
		Example: `  tolerate check --exclude 'test/**' manifests/
  helm template ./chart | tolerate check --strict --ignore empty-value -o json
  tolerate check -o sarif . > tolerate.sarif`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}

	j.manifests.register(cmd)
	registerChoice(cmd, &j.output, "output", "o", "what to print", "text", "json", "sarif")
	cmd.Flags().BoolVar(&j.strict, "strict", false, "exit with 1 for warnings too")
	cmd.Flags().Var(ignoreFlag{repeatable(&j.ignore)}, "ignore", "leave out the findings with this `code`; repeatable")

	return cmd
}

func (j *checkJob) run(paths []string) error {
	j.ignore = j.readIgnored(j.ignore)

	selected, files, err := j.manifests.open(j.app, paths)
	if err != nil {
		return err
	}

	for _, f := range files {
		j.checkFile(selected, f)
	}

	isIncomplete := j.tally.skipped[unreadable] > 0
	if isIncomplete && j.tally.files == 0 && !j.tally.walked && j.output != "sarif" {
		return errIncomplete // an empty list of findings would look like a pass
	}

	// The target may well be in a file that could not be read.
	if err := selected.checkMatches(j.app); err != nil {
		if !isIncomplete {
			return err
		}
		j.note("%v", err)
	}

	j.warnOfEmptyInput(isIncomplete)

	if err := j.printFindings(isIncomplete); err != nil {
		return err
	}

	return j.verdict(isIncomplete)
}

// checkFile collects the findings in one file. One broken file must not hide
// the findings in the others, so it reports an error and does not return it.
func (j *checkJob) checkFile(selected *selection, f walk.File) {
	var refusal error // the library's error, which still has its position
	isEmpty := false

	report, err := j.withManifest(selected, f, func(scope patch.Scope, text []byte) (patch.Report, error) {
		var report patch.Report
		report, refusal = scope.Check(text, j.features)
		isEmpty = refusal == nil && report.Picked == 0 && !hasObject(text)

		report.PassedOver = j.withoutIgnored(report.PassedOver)
		return report, refusal
	})

	switch {
	case errors.Is(err, errSkipped):
		j.noteUnchecked(f.Path, severityNote, refusal)
		return
	case err != nil:
		j.note("%v", err)
		j.tally.skip(unreadable)
		j.noteUnchecked(f.Path, patch.SeverityError, cmp.Or(refusal, err))
		return
	}

	j.sawObject = j.sawObject || !isEmpty
	if isEmpty && f.Origin == patch.NamedFile {
		j.empty = append(j.empty, f.Path)
	}

	for _, found := range j.withoutIgnored(report.Findings) {
		j.findings = append(j.findings, fileFinding{File: displayName(f.Path), Finding: found})
	}
	for _, found := range report.PassedOver {
		j.unchecked = append(j.unchecked, fileFinding{File: displayName(f.Path), Finding: found})
	}
}

var (
	errNothingChecked = errors.New("nothing was checked, because the input has no objects, or every file was skipped")
	errNoObjects      = errors.New("has no objects, so nothing in it was checked")
)

// warnOfEmptyInput keeps a failed "helm template" earlier in a pipe from looking like a pass.
func (j *checkJob) warnOfEmptyInput(isIncomplete bool) {
	if !j.sawObject && !isIncomplete {
		j.note("warning: %v", errNothingChecked)
		j.noteUnchecked("", patch.SeverityWarning, errNothingChecked)
		return
	}

	for _, path := range j.empty {
		j.warnOfPath(path, "empty file", errNoObjects.Error())
		j.noteUnchecked(path, patch.SeverityWarning, errNoObjects)
	}
}

// hasObject is false for manifests with only comments, empty documents or a List without items.
func hasObject(text []byte) bool {
	for object, err := range patch.Objects(bytes.NewReader(text)) {
		if err != nil || len(object.Object) > 0 {
			return true
		}
	}

	return false
}

func (j *checkJob) withoutIgnored(findings []patch.Finding) []patch.Finding {
	return slices.DeleteFunc(findings, func(f patch.Finding) bool { return slices.Contains(j.ignore, f.Code) })
}

// noteUnchecked records why a whole file was not checked, or with an empty path, why none was.
func (j *checkJob) noteUnchecked(path string, severity patch.Severity, why error) {
	found := patch.Finding{Severity: severity, Message: why.Error()}

	var parseErr *toleration.ParseError
	if errors.As(why, &parseErr) {
		found.Line = parseErr.Line
		found.Column = parseErr.Column
		found.Message = parseErr.Message()
	}

	j.unchecked = append(j.unchecked, fileFinding{File: displayName(path), Finding: found})
}

func (j *checkJob) printFindings(isIncomplete bool) error {
	switch j.output {
	case "json":
		return j.printJSON(append([]fileFinding{}, j.findings...)) // not nil, which JSON would print as null
	case "sarif":
		return j.printJSON(sarifLogOf(j.findings, j.unchecked, !isIncomplete))
	}

	var text []byte
	for _, found := range j.findings {
		text = fmt.Appendln(text, found)
	}

	return j.print(text)
}

// verdict returns the error that sets the exit status, or nil for 0.
func (j *checkJob) verdict(isIncomplete bool) error {
	if isIncomplete {
		return errIncomplete
	}

	for _, found := range j.findings {
		if j.strict || found.Severity == patch.SeverityError {
			return errAnswerIsNo
		}
	}

	return nil
}
