package main

import (
	"bytes"
	"errors"
	"fmt"

	"tolerate.example/tolerate/internal/text/shell"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const releaseUsage = "edit the HelmRelease, Kustomization or Application with this `name`, if there are several"

var errNoRelease = errors.New("the folder has no HelmRelease, Kustomization or Application; name a file")

// findRelease returns the file with the release that is meant: path itself, unless that is a folder.
// If --name turns out to name the release, its value moves from target to release.
func (a *app) findRelease(path string, target *targetFlags, release *string) (string, error) {
	if path == walk.Stdin {
		return path, nil
	}

	if walk.IsFolder(path) {
		search, err := a.searchFolder(path)
		if err != nil {
			return "", err
		}
		a.takeNameForRelease(search, target, release)

		return search.fileOf(*release)
	}

	// The edit picks among a file's releases itself, so the file is parsed here only for the sake of --name.
	// A pipe is left alone, since the edit could not read it again.
	if nameMayPickRelease(target, *release) && walk.IsRegular(path) {
		search := &releaseSearch{}
		if err := a.searchFile(search, path); err != nil {
			return "", blame(path, err)
		}
		a.takeNameForRelease(search, target, release)
	}

	return path, nil
}

func nameMayPickRelease(target *targetFlags, release string) bool {
	return release == "" && len(target.names) == 1
}

// takeNameForRelease lets a single --name choose among several releases, if one of them has that name.
func (a *app) takeNameForRelease(search *releaseSearch, target *targetFlags, release *string) {
	if !nameMayPickRelease(target, *release) || len(search.all) < 2 {
		return
	}
	if len(search.named(target.names[0])) == 0 {
		return
	}

	*release = target.names[0]
	target.names = nil
	a.note("note: --name picks the release here, so all of its workloads are edited; " +
		"to pick a workload with --name, give the release with --release")
}

// releaseSearch is the releases that were found in a folder or a file.
type releaseSearch struct {
	folder string
	all    []foundRelease
	hosts  []hostFile // only the files that have a release
}

type foundRelease struct {
	target patch.Target
	path   string
}

type hostFile struct {
	path string
	text []byte
}

// releases returns those in the file that name picks, or all of them if it is empty.
func (h hostFile) releases(name string) []foundRelease {
	var found []foundRelease
	for _, target := range (patch.Host{Text: h.text, Release: name}).Releases() {
		found = append(found, foundRelease{target: target, path: h.path})
	}

	return found
}

// searchFolder finds the releases below a folder. The files are not the
// command's input, so the tally leaves them out.
func (a *app) searchFolder(folder string) (*releaseSearch, error) {
	listing, err := walk.Expand([]string{folder}, nil)

	// A folder without manifests has no release, and the caller says so or starts a kustomization in it.
	if err != nil && !errors.Is(err, walk.ErrNoManifests) {
		return nil, err
	}
	for _, skipped := range listing.Skipped {
		a.warnOfSkipped(skipped)
	}

	// A file that cannot be searched may have the release that is meant.
	search := &releaseSearch{folder: folder}
	for _, f := range listing.Files {
		err := a.searchFile(search, f.Path)
		switch {
		case isFoundTemplate(f, err):
			a.warnOfPath(f.Path, template, "is a template, so it was not searched for releases")
		case err != nil:
			a.warnOfUnread(f.Path, err, "it was not searched for releases")
		}
	}

	return search, nil
}

// searchFile adds the releases in one file to a search.
func (a *app) searchFile(search *releaseSearch, path string) error {
	text, err := a.readManifests(path)
	if err != nil {
		return err
	}

	host := hostFile{path: path, text: text}
	found := host.releases("")
	if len(found) == 0 {
		// The library also finds none in a text that it cannot parse.
		return syntaxErrorIn(text)
	}

	search.all = append(search.all, found...)
	search.hosts = append(search.hosts, host)

	return nil
}

func syntaxErrorIn(text []byte) error {
	for _, err := range patch.Objects(bytes.NewReader(text)) {
		if err != nil {
			return err
		}
	}

	return nil
}

// named returns the releases that name picks. It asks the library again, which alone has the rule for names.
func (s *releaseSearch) named(name string) []foundRelease {
	var found []foundRelease
	for _, host := range s.hosts {
		found = append(found, host.releases(name)...)
	}

	return found
}

// fileOf returns the file of the one release that name picks, or of the only release if name is empty.
func (s *releaseSearch) fileOf(name string) (string, error) {
	found := s.all
	if name != "" {
		found = s.named(name)
	}

	switch {
	case len(found) == 1:
		return found[0].path, nil
	case len(found) > 1:
		return "", blame(s.folder, severalReleases(found))
	case name != "":
		return "", blame(s.folder, fmt.Errorf("no release in the folder is named %q", name))
	default:
		return "", fmt.Errorf("%s: %w", shell.Printable(s.folder), errNoRelease)
	}
}

func severalReleases(found []foundRelease) error {
	var places []string
	for _, release := range found {
		places = append(places, fmt.Sprintf("%s in %s", release.target, release.path))
	}

	return fmt.Errorf("the folder has %d releases; give one with --release, or give its file: %s",
		len(found), listFew(places))
}

// blameHost is blame, and also names the flag that chooses among several releases.
// An ambiguity with a position lies within one release, where that flag cannot help.
func blameHost(path string, err error) error {
	hasPosition := errors.As(err, new(*toleration.ParseError))
	if errors.Is(err, toleration.ErrAmbiguous) && !hasPosition {
		return fmt.Errorf("%w (--release)", blame(path, err))
	}

	return blame(path, err)
}
