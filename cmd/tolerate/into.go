package main

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"tolerate.example/tolerate/patch"
)

// hostPath returns the file that --into stands for. A folder stands for its
// kustomization, unless a release is named, or it has releases and no kustomization.
func (j *patchJob) hostPath(target *targetFlags) (string, error) {
	path := walk.KustomizationPath(j.into)
	if !walk.IsFolder(j.into) {
		return j.findRelease(path, target, &j.release)
	}
	if j.release == "" && (walk.IsRegular(path) || len(j.releasesIn(j.into, "")) == 0) {
		return path, nil
	}
	return j.findRelease(j.into, target, &j.release)
}

// editHost adds the patches to the file that --into names.
func (j *patchJob) editHost(edit func(patch.Host) ([]byte, patch.Report, error)) error {
	path := j.into
	text, err := j.read(path, mostManifest)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return blame(path, err)
	}
	beside := func(name string) ([]byte, error) {
		other := filepath.Join(filepath.Dir(path), name)
		if !walk.IsRegular(other) && !walk.IsFolder(other) {
			return nil, fs.ErrNotExist
		}
		return j.read(other, mostManifest)
	}
	out, report, err := edit(patch.Host{Text: text, ReadFile: beside, Release: j.release})
	j.passOver(j.current, report.PassedOver)
	switch {
	case errors.Is(err, patch.ErrInManifests):
		return blame(j.current, err)
	case err != nil:
		return blameHost(path, err)
	}
	if err := j.concludeMerge(report); err != nil {
		return err
	}
	j.warn(path, report.Findings)
	switch {
	case path == stdinPath:
		return j.print(out)
	case bytes.Equal(out, text):
		return nil
	}
	return j.replaceFiles([]edited{{path, text, out}})
}
