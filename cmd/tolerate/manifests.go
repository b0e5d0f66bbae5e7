package main

import (
	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
)

// manifestFlags are the flags of a command that goes through the workloads in some paths.
type manifestFlags struct {
	target  targetFlags
	folders folderFlags
}

func (f *manifestFlags) register(cmd *cobra.Command) {
	f.target.register(cmd)
	f.folders.register(cmd)
}

// open returns what the flags select, and the files to look for it in.
func (f *manifestFlags) open(a *app, paths []string) (*selection, []walk.File, error) {
	selected, err := f.target.read(a)
	if err != nil {
		return nil, nil, err
	}

	files, err := a.listFiles(paths, f.folders)
	if err != nil {
		return nil, nil, err
	}
	a.learnAhead(selected, files)

	return selected, files, nil
}

// withManifest reads one of the files that open has listed, gives it to use,
// and counts and records the outcome. Its error is that of countFile.
func (a *app) withManifest(
	selected *selection,
	f walk.File,
	use func(scope patch.Scope, text []byte) (patch.Report, error),
) (patch.Report, error) {
	text, err := a.readManifests(f.Path)
	if err != nil {
		return patch.Report{}, blame(f.Path, err)
	}
	if !canReadAhead(f.Path) {
		selected.learn(text)
	}

	report, err := use(selected.scopeFor(f), text)
	if err := a.countFile(f, report, err); err != nil {
		return patch.Report{}, err
	}
	selected.record(report)

	return report, nil
}
