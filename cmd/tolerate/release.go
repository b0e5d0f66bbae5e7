package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const releaseUsage = "the `name` of the HelmRelease, Kustomization or Application, where there are several"

// findRelease returns the file that has the release which is meant: path itself,
// unless that is a folder. It takes a --name for the release's if nothing else says which.
func (a *app) findRelease(path string, target *targetFlags, name *string) (string, error) {
	found := a.releasesIn(path, *name)
	if len(found) > 1 && *name == "" && len(target.names) == 1 {
		if named := a.releasesIn(path, target.names[0]); len(named) > 0 {
			found = named
			*name = target.names[0]
			target.names = nil
			a.note("note: --name picks the release here, and so all of its workloads; to pick among them too, give the release with --release")
		}
	}
	switch {
	case !walk.IsFolder(path):
		return path, nil
	case len(found) == 1:
		return found[0].path, nil
	case len(found) == 0 && *name != "":
		return "", blame(path, fmt.Errorf("no release in the folder is named %q", *name))
	case len(found) == 0:
		return "", blame(path, errNoRelease)
	}
	var names []string
	for _, r := range found[:min(len(found), mostNamesPerLine)] {
		names = append(names, fmt.Sprintf("%s in %s", r.Target, r.path))
	}
	return "", blame(path, fmt.Errorf("the folder has %d releases; give one with --release, or its file: %s", len(found), strings.Join(names, ", ")))
}

var errNoRelease = errors.New("the folder has no HelmRelease, Kustomization or Application; name a file")

type releaseInFile struct {
	patch.Target
	path string
}

// releasesIn leaves what cannot be read for the edit to report.
func (a *app) releasesIn(path, name string) (found []releaseInFile) {
	quiet := app{stderr: io.Discard, progress: a.progress}
	files, _ := quiet.expand([]string{path}, walkFlags{})
	for _, f := range files {
		if !walk.IsRegular(f.Path) {
			continue
		}
		text, _ := a.read(f.Path, mostManifest)
		for _, t := range (patch.Host{Text: text, Release: name}).Releases() {
			found = append(found, releaseInFile{t, f.Path})
		}
	}
	return found
}

// blameHost is blame, with the flag that mends a choice of releases.
func blameHost(path string, err error) error {
	if errors.Is(err, toleration.ErrAmbiguous) && !errors.As(err, new(*toleration.ParseError)) {
		return fmt.Errorf("%w (--release)", blame(path, err))
	}
	return blame(path, err)
}
