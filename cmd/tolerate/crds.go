package main

import (
	"bytes"
	"errors"
	"io"
	"os"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"tolerate.example/tolerate/patch"
)

// readCRDs returns a catalog that knows the kinds in the files and folders of --crds.
func (a *app) readCRDs(paths []string) (*patch.Catalog, error) {
	catalog := new(patch.Catalog)
	for _, path := range paths {
		quiet := app{stderr: io.Discard, progress: a.progress}
		files, err := quiet.expand([]string{path}, walkFlags{})
		if err != nil {
			return nil, err
		}
		found := false
		for _, f := range files {
			text, err := a.read(f.Path, mostManifest)
			if err == nil && mayHaveCRDs(text) {
				found = true
				err = catalog.Learn(text)
			}
			if errors.Is(err, patch.ErrTemplate) && f.Origin != patch.NamedFile {
				a.warnOfPath(f.Path, template, "is a template, so its CRDs are not learned; render it first")
			} else if err != nil {
				return nil, blame(f.Path, err)
			}
		}
		if !found {
			return nil, blame(path, errors.New(`there is no CustomResourceDefinition in it; make it with "kubectl get crds -o yaml"`))
		}
	}
	return catalog, nil
}

// mayHaveCRDs spares most files a second parsing. Those in UTF-16 have NULs.
func mayHaveCRDs(text []byte) bool {
	return bytes.Contains(text, []byte("CustomResourceDefinition")) || bytes.IndexByte(text, 0) >= 0
}

// learnFrom adds the CRDs in a text of the input. What is wrong with the text shows when it has its turn.
func (p *picking) learnFrom(text []byte) {
	if mayHaveCRDs(text) {
		_ = p.scope.Catalog.Learn(text)
	}
}

// mostForCRDs keeps a dump of a whole cluster's pods from being held in memory.
// The CRDs in a longer file count from where they stand.
const mostForCRDs = 32 << 20

// learnFromFiles reads ahead, so that a CRD counts for the files before its own too.
func (a *app) learnFromFiles(p *picking, files []walk.File) {
	for _, f := range files {
		if canReadAhead(f) {
			text, _ := a.read(f.Path, mostManifest)
			p.learnFrom(text)
		}
	}
}

// learnOnce is learnFrom for a file that could not be read ahead, such as a pipe.
func (p *picking) learnOnce(f walk.File, text []byte) {
	if !canReadAhead(f) {
		p.learnFrom(text)
	}
}

func canReadAhead(f walk.File) bool {
	info, err := os.Stat(f.Path)
	return f.Path != stdinPath && err == nil && info.Mode().IsRegular() && info.Size() <= mostForCRDs
}
