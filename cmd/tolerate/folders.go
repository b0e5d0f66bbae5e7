package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// walkFlags are the flags for the folders among the paths.
type walkFlags struct{ exclude []string }

func (f *walkFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(words{&f.exclude}, "exclude", "leave out the paths below a folder that match this `glob`, where ** crosses folders; repeatable")
}

// handle counts what became of a file. A template that a walk found is no error.
func (a *app) handle(f walk.File, report patch.Report, err error) error {
	switch {
	case errors.Is(err, patch.ErrTemplate) && f.Origin != patch.NamedFile:
		a.tally.skip(template)
		return errSkipped
	case err != nil:
		return blame(f.Path, err)
	}
	a.tally.files++
	a.tally.workloads += report.Picked
	a.passOver(f.Path, report.PassedOver)
	return nil
}

// errSkipped is for a file that has been counted as not handled.
var errSkipped = errors.New("skipped")

func (a *app) expand(paths []string, flags walkFlags) ([]walk.File, error) {
	listing, err := walk.Expand(paths, flags.exclude)
	a.tally.walked = a.tally.walked || listing.Walked
	for _, s := range listing.Skipped {
		a.tally.skip(reason(s.Reason))
		switch s.Reason {
		case walk.Linked:
			a.warnOfPath(s.Path, linked, "is a link to a folder, and is not followed; name it to have it read")
		case walk.Special:
			a.warnOfPath(s.Path, special, "is not a regular file, and is not read")
		}
	}
	for _, glob := range listing.UnusedGlobs {
		a.note("warning: --exclude %s matches no path below a folder; to match at any depth, start it with **/", shell.Quote(glob))
	}
	return listing.Files, err
}
