package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
)

// hostPath returns the file that --into stands for. A folder stands for its
// kustomization, unless a release is named, or it has releases and no kustomization.
func (j *patchJob) hostPath() (string, error) {
	kustomization := walk.KustomizationPath(j.into)
	if !walk.IsFolder(j.into) {
		return j.findRelease(kustomization, &j.target, &j.release)
	}
	if j.release == "" && walk.IsRegular(kustomization) {
		return kustomization, nil
	}

	path, err := j.findRelease(j.into, &j.target, &j.release)
	if errors.Is(err, errNoRelease) {
		return kustomization, nil
	}

	return path, err
}

// editHost has edit put the patches into the file of --into, which need not exist yet.
func (j *patchJob) editHost(edit func(patch.Host) ([]byte, patch.Report, error)) error {
	// Reading a pipe could block for ever, and it could not be replaced afterwards.
	if info, err := os.Stat(j.into); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return blame(j.into, errors.New("it is not a regular file"))
	}

	before, err := j.readManifests(j.into)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return blame(j.into, err)
	}

	after, report, err := edit(patch.Host{Text: before, ReadFile: j.readBesideHost, Release: j.release})
	j.passOver(j.current, report.PassedOver)
	switch {
	case errors.Is(err, patch.ErrInManifests):
		return blame(j.current, err)
	case err != nil:
		return blameHost(j.into, err)
	}

	if err := j.checkPicked(report); err != nil {
		return err
	}
	j.warn(j.into, report.Findings)

	switch {
	case j.into == walk.Stdin:
		return j.print(after)
	case bytes.Equal(after, before):
		return nil
	}

	return j.replaceFiles([]replace.File{{Path: j.into, Before: before, After: after}})
}

// readBesideHost reads a file that the host refers to.
func (j *patchJob) readBesideHost(name string) ([]byte, error) {
	return j.readIfSafe(filepath.Join(filepath.Dir(j.into), name))
}
