package main

import (
	"bytes"
	"errors"
	"os"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
)

// readCRDs returns a catalog that knows the kinds in the files and folders of --crds.
func (a *app) readCRDs(paths []string) (*patch.Catalog, error) {
	catalog := new(patch.Catalog)
	for _, path := range paths {
		if err := a.addCRDs(catalog, path); err != nil {
			return nil, err
		}
	}

	return catalog, nil
}

// addCRDs teaches a catalog the kinds in one file or folder. These files are
// not the command's input, so the tally leaves them out.
func (a *app) addCRDs(catalog *patch.Catalog, path string) error {
	listing, err := walk.Expand([]string{path}, nil)
	if err != nil {
		return err
	}

	for _, skipped := range listing.Skipped {
		if skipped.Reason == walk.Hidden {
			a.warnOfPath(
				skipped.Path,
				reason(skipped.Reason),
				"is hidden, so no CRD is learned from it; name it with --crds",
			)
		}
		a.warnOfSkipped(skipped)
	}

	found := false
	for _, f := range listing.Files {
		text, err := a.readManifests(f.Path)
		if err != nil {
			return blame(f.Path, err)
		}
		if !mayHaveCRDs(text) {
			continue
		}

		err = catalog.Learn(text)
		switch {
		case err == nil:
			found = found || hasCRD(text)
		case isFoundTemplate(f, err):
			found = true
			a.warnOfPath(f.Path, template, "is a template, so its CRDs are not learned; render it first")
		default:
			return blame(f.Path, err)
		}
	}

	if !found {
		return blame(path, errNoCRD)
	}

	return nil
}

var errNoCRD = errors.New(`there is no CustomResourceDefinition in it; get them with "kubectl get crds -o yaml"`)

// mayHaveCRDs spares most files a second parsing.
func mayHaveCRDs(text []byte) bool {
	return mentionsAny(text, "CustomResourceDefinition")
}

// hasCRD reports whether a text that can be parsed holds a CRD, and does not just mention one.
func hasCRD(text []byte) bool {
	for o, err := range patch.Objects(bytes.NewReader(text)) {
		if err == nil && o.GetKind() == "CustomResourceDefinition" && o.Object["spec"] != nil {
			return true
		}
	}

	return false
}

// learn adds the CRDs in a text of the input to the kinds that are known.
//
// Learning fails only for a text that is not YAML or JSON. Every caller goes on
// to read the same text for its workloads, and reports the same error then.
func (s *selection) learn(text []byte) {
	if mayHaveCRDs(text) {
		_ = s.scope.Catalog.Learn(text) //nolint:errcheck // reported when the workloads are read
	}
}

// learnAhead learns the CRDs in all files before any file has its turn, so that
// a CRD also counts for the files that come before it.
//
// So each file is read twice. Keeping the texts instead would hold a whole
// repository in memory, and only those that mention a CRD are parsed twice.
func (a *app) learnAhead(selected *selection, files []walk.File) {
	for _, f := range files {
		if !canReadAhead(f.Path) {
			continue
		}

		// An error is left for the file's turn, where the command decides whether it ends the run.
		if text, err := a.readManifests(f.Path); err == nil {
			selected.learn(text)
		}
	}
}

// maxReadAheadBytes keeps a dump of a whole cluster's pods from being held in
// memory. The CRDs in a longer file do not count for the files before it.
const maxReadAheadBytes = 32 << 20

// canReadAhead is false for a long file, and for a pipe, which can be read only once.
func canReadAhead(path string) bool {
	if path == walk.Stdin {
		return false
	}

	info, err := os.Stat(path)

	return err == nil && info.Mode().IsRegular() && info.Size() <= maxReadAheadBytes
}
