package kustomization

import (
	"errors"
	"path"
	"strings"
	"syscall"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// folder reads the files in one folder, or those that a path leads to from there.
type folder struct {
	readFile func(path string) ([]byte, error) // from the host's folder; nil if no file can be read
	path     string                            // from the host's folder
}

// sub returns the folder that a path leads to.
func (f folder) sub(name string) folder {
	return folder{readFile: f.readFile, path: path.Join(f.path, name)}
}

// exists reports whether the folder is surely there.
func (f folder) exists() bool {
	if f.readFile == nil {
		return false
	}
	_, err := f.readFile(f.path)
	return errors.Is(err, syscall.EISDIR)
}

// documents returns the roots of a file's documents, and whether it could be read.
func (f folder) documents(name string) (roots []*tree.Node, ok bool) {
	if f.readFile == nil || name == "" || strings.Contains(name, "://") {
		return nil, false
	}
	text, err := f.readFile(path.Join(f.path, name))
	if err != nil {
		return nil, false
	}
	return parseAll(text)
}

// kustomization returns the one in the folder, or nil.
func (f folder) kustomization() *tree.Node {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if roots, _ := f.documents(name); len(roots) == 1 {
			return roots[0]
		}
	}
	return nil
}

// parseAll returns the roots of a text's documents, and whether it could be parsed.
func parseAll(text []byte) (roots []*tree.Node, ok bool) {
	file, err := source.DecodeManifest(text)
	if err != nil {
		return nil, false
	}

	for d, err := range manifest.Read(file.Stream()) {
		if err != nil {
			return nil, false
		}
		roots = append(roots, d.Root)
	}
	return roots, true
}
