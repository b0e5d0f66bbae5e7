package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"tolerate.example/tolerate/patch"
)

// hostPath returns the file that --into stands for. A folder stands for its
// kustomization, unless a release is named, or it has releases and no kustomization.
func (j *patchJob) hostPath(target *targetFlags) (string, error) {
	path := kustomizationPath(j.into)
	if !isFolder(j.into) {
		return j.findRelease(path, target, &j.release)
	}
	if j.release == "" && (isRegular(path) || len(j.releasesIn(j.into, "")) == 0) {
		return path, nil
	}
	return j.findRelease(j.into, target, &j.release)
}

// kustomizationPath returns the file that kustomize reads, since it refuses to choose between two.
func kustomizationPath(into string) string {
	folder := into
	if info, err := os.Stat(into); err != nil || !info.IsDir() {
		if err == nil || !isKustomizationName(into) {
			return into
		}
		folder = filepath.Dir(into)
	}
	for _, name := range kustomizationNames {
		if path := filepath.Join(folder, name); isRegular(path) {
			return path
		}
	}
	if folder != into {
		return into
	}
	return filepath.Join(folder, kustomizationNames[0])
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
		if !isRegular(other) && !isFolder(other) {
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
