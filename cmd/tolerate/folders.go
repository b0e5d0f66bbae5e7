package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// folderFlags are the flags for the folders among a command's paths.
type folderFlags struct{ exclude []string }

func (f *folderFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(repeatable(&f.exclude), "exclude",
		"in a folder, skip the paths that match this `glob`; ** matches any depth; repeatable")
}

// listFiles returns the files that paths stand for, and reports what it leaves out.
func (a *app) listFiles(paths []string, flags folderFlags) ([]walk.File, error) {
	listing, err := walk.Expand(paths, flags.exclude)

	if listing.Walked {
		a.tally.walked = true
	}
	for _, skipped := range listing.Skipped {
		a.skipPath(skipped.Path, reason(skipped.Reason))
		a.warnOfSkipped(skipped)
	}
	a.warnOfUnusedGlobs(listing)

	return listing.Files, err
}

func (a *app) warnOfUnusedGlobs(listing walk.Listing) {
	for _, glob := range listing.UnusedGlobs {
		a.note("warning: --exclude %s matches no path below a folder; to match at any depth, start it with **/",
			shell.Quote(glob))
	}
}

// warnOfSkipped names a path that the user may have expected to be read. Hidden and excluded paths are no surprise.
func (a *app) warnOfSkipped(skipped walk.Skip) {
	why := reason(skipped.Reason)

	switch skipped.Reason {
	case walk.Linked:
		a.warnOfPath(
			skipped.Path,
			why,
			"is a link to a folder, and is not followed; to read it, give it as an argument",
		)
	case walk.Special:
		a.warnOfPath(skipped.Path, why, "is not a regular file, and is not read")
	}
}

// isFoundTemplate reports whether err only says that a file from a folder is a template.
// Repositories are full of those, whereas naming one is a mistake.
func isFoundTemplate(f walk.File, err error) bool {
	return errors.Is(err, patch.ErrTemplate) && f.Origin != patch.NamedFile
}

// errSkipped is for a file that has been counted as not handled. The command goes on to the next one.
var errSkipped = errors.New("skipped")

// countFile takes the outcome of reading one file. It returns nil if the file
// was handled, errSkipped, or else err with the file's name on it.
func (a *app) countFile(f walk.File, report patch.Report, err error) error {
	if isFoundTemplate(f, err) {
		a.skipPath(f.Path, template)
		return errSkipped
	}
	if err != nil {
		return blame(f.Path, err)
	}

	a.tally.files++
	a.tally.workloads += report.Picked
	a.passOver(f.Path, report.PassedOver)

	return nil
}
