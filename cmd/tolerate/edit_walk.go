package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
)

// walkEdit is add or remove without --chart. It edits the workloads and the patches of each file,
// then the values of the releases among them, and only then writes anything.
type walkEdit struct {
	*editJob
	change   patch.Change
	selected *selection
	paths    []string
	inputs   map[string]walk.File // by their real paths

	// files are those that have changed, that are to be printed, or that the releases may need.
	files    []*editedFile
	takenIn  int // the patches and the rendered workloads, which the tally need not count
	refusals refusals
}

// editedFile is a file on its way through a walkEdit.
type editedFile struct {
	replace.File
	origin patch.Origin
	report patch.Report
	// pending is what was passed over, and may yet be placed through a chart or through other files.
	pending []patch.Finding
}

func (j *editJob) editManifests(change patch.Change, paths []string) error {
	selected, files, err := j.manifests.open(j.app, paths)
	if err != nil {
		return err
	}

	e := &walkEdit{editJob: j, change: change, selected: selected, paths: paths, inputs: map[string]walk.File{}}
	for _, f := range files {
		e.inputs[walk.RealPath(f.Path)] = f
	}

	for _, f := range files {
		err := e.editFile(f)
		if err != nil && !errors.Is(err, errSkipped) {
			return errors.Join(e.refusals.err(), err)
		}
	}
	if err := e.refusals.err(); err != nil {
		return err
	}

	isWhole, err := e.editReleases()
	if err != nil {
		return err
	}

	if err := e.finish(); err != nil || isWhole {
		return err
	}

	return errAnswerIsNo
}

// finish checks that the run has found what it was for, and delivers the files.
func (e *walkEdit) finish() error {
	for _, f := range e.files {
		if err := e.collect(f.File, f.report); err != nil {
			return err
		}
	}
	if err := e.selected.checkMatches(e.app); err != nil {
		return err
	}

	switch {
	case e.tally.workloads+e.takenIn > 0:
	case readsStdin(e.paths):
		// As a filter, such as a post-renderer, the command may well be given no workload.
		e.note("warning: there is no workload of a known kind")
		return e.deliver()
	default:
		return errNoWorkload
	}

	// For --check, silence is the answer.
	if e.removes && len(e.changed) == 0 && !e.check {
		e.note(nothingRemoved)
	}

	return e.deliver()
}

func (e *walkEdit) editFile(f walk.File) error {
	edited := &editedFile{File: replace.File{Path: f.Path}, origin: f.Origin}

	report, err := e.withManifest(e.selected, f, func(scope patch.Scope, text []byte) (report patch.Report, err error) {
		edited.Before = text
		edited.After, report, err = scope.EditYAML(text, e.change)
		if errors.Is(err, errors.ErrUnsupported) && e.refusals.add(f.Path, scope, text, e.change) {
			return patch.Report{}, nil
		}
		if err == nil && mayHavePatches(f, text) {
			err = e.editPatches(scope, edited, &report)
		}

		report.PassedOver = edited.setAside(report.PassedOver)

		return report, err
	})
	if err != nil {
		return err
	}
	edited.report = report

	// A repository may be large, so a file that has had its turn is not kept without a reason.
	isPrinted := !e.inPlace && !e.diff && !e.check
	hasNews := len(report.Changed)+len(report.Findings)+len(edited.pending) > 0
	if isPrinted || hasNews || mayConcernReleases(edited) {
		e.files = append(e.files, edited)
	}

	return nil
}

// setAside keeps the findings that depend on other files, and returns the rest.
func (f *editedFile) setAside(findings []patch.Finding) []patch.Finding {
	return slices.DeleteFunc(findings, func(found patch.Finding) bool {
		isPending := found.Code == finding.Release || found.Code == finding.NoKind && f.isChartsValues()
		if isPending {
			f.pending = append(f.pending, found)
		}

		return isPending
	})
}

// mayHavePatches spares most files a second parsing.
func mayHavePatches(f walk.File, text []byte) bool {
	// In a folder, a list of operations may be meant for anything, unless a kustomization applies it.
	mayBeJSONPatch := f.Origin != patch.FoundFile && len(text) <= maxTextBytes && mentionsAny(text, "path")

	return mayBeJSONPatch || mentionsAny(text, "patches")
}

// mentionsAny reports whether a text may have one of some words.
func mentionsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return deploy.Mentions(text, word) })
}

// editPatches edits the patches in a file, and adds what comes of that to the report on its workloads.
func (e *walkEdit) editPatches(scope patch.Scope, f *editedFile, report *patch.Report) error {
	host := patch.Host{Text: f.After}
	if f.Path != walk.Stdin {
		host.ReadFile = func(name string) ([]byte, error) {
			return e.readEdited(filepath.Join(filepath.Dir(f.Path), name))
		}
	}

	after, more, err := scope.EditPatches(host, e.change)
	if err != nil {
		return err
	}

	f.After = after
	e.takenIn += more.Picked
	e.selected.record(more)
	report.Changed = append(report.Changed, more.Changed...)
	report.Findings = append(report.Findings, more.Findings...)
	report.PassedOver = append(report.PassedOver, more.PassedOver...)

	return nil
}

// readEdited returns a file as this run leaves it, whether or not it has had its turn.
// What there is to say about the file is said in that turn.
func (e *walkEdit) readEdited(path string) ([]byte, error) {
	text, err := e.readIfSafe(path)
	f, isInput := e.inputs[walk.RealPath(path)]
	if err != nil || !isInput {
		return text, err
	}

	scope := e.selected.scopeFor(f)
	text, _, err = scope.EditYAML(text, e.change)
	if err == nil && mayHavePatches(f, text) {
		text, _, err = scope.EditPatches(patch.Host{Text: text}, e.change)
	}

	return text, err
}

// readIfSafe reads a file that a host refers to. A pipe or a device could block, so it
// counts as missing. A folder is read, since its error tells the library what it is.
func (a *app) readIfSafe(path string) ([]byte, error) {
	if !walk.IsRegular(path) && !walk.IsFolder(path) {
		return nil, fs.ErrNotExist
	}

	return a.readManifests(path)
}
