package kustomization

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"syscall"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Why a file was not read.
var (
	errNoFiles  = errors.New("no files can be read")
	errNotFound = errors.New("it was not found")
	errIsFolder = errors.New("it is a folder")
	errRemote   = errors.New("it is remote")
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

// read returns the text of a file. Its path is cleaned first, since an [fs.FS] takes no other.
func (f folder) read(name string) ([]byte, error) {
	switch {
	case f.readFile == nil:
		return nil, errNoFiles
	case site.IsRemote(name):
		return nil, errRemote
	}

	text, err := f.readFile(path.Join(f.path, name))
	if err != nil {
		return nil, causeOf(err)
	}
	return text, nil
}

// causeOf returns why a file could not be read, in terms that are the same for every file system.
//
// They do not agree on the error for a folder. It is EISDIR on Unix, another code
// on Windows, fs.ErrInvalid in an fstest.MapFS, and mere text in an embed.FS. But
// all of them open a folder, and fail only to read it.
func causeOf(err error) error {
	var failed *fs.PathError
	switch {
	case errors.Is(err, syscall.EISDIR):
		return errIsFolder
	case errors.Is(err, fs.ErrNotExist):
		return errNotFound
	case errors.Is(err, fs.ErrPermission):
		return fs.ErrPermission
	case !errors.As(err, &failed):
		return err
	case failed.Op != "read":
		// The path leads nowhere: through a file, say, or out of an os.Root.
		return errNotFound
	case errors.Is(err, fs.ErrInvalid) && !fs.ValidPath(failed.Path):
		// This is how fs.Sub refuses a path with "..", before it opens anything.
		return errNotFound
	}
	return errIsFolder
}

// exists reports whether the folder is surely there.
func (f folder) exists() bool {
	_, err := f.read(".")
	return errors.Is(err, errIsFolder)
}

// has reports whether the folder surely has a file, whatever is in it.
func (f folder) has(name string) bool {
	_, err := f.read(name)
	return err == nil
}

// documents returns the roots of a file's documents.
func (f folder) documents(name string) ([]*tree.Node, error) {
	text, err := f.read(name)
	if err != nil {
		return nil, err
	}
	return parseAll(text)
}

// fileNames returns those that kustomize looks for in a folder.
func fileNames() []string {
	return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
}

// kustomization returns the one in the folder. The error is errNotFound only if there is none.
func (f folder) kustomization() (*tree.Node, error) {
	failure := errNotFound
	for _, name := range fileNames() {
		roots, err := f.documents(name)
		switch {
		case errors.Is(err, errNotFound) || errors.Is(err, errIsFolder):
			// It may have the next name.
		case err != nil:
			failure = fmt.Errorf("%s: %w", name, err)
		case len(roots) != 1:
			failure = fmt.Errorf("%s has %d documents, and not one", name, len(roots))
		default:
			return roots[0], nil
		}
	}
	return nil, failure
}

// parseAll returns the roots of a text's documents. Its error is a [*toleration.ParseError].
func parseAll(text []byte) ([]*tree.Node, error) {
	file, err := workload.Open(text)
	if err != nil {
		return nil, err
	}

	var roots []*tree.Node
	for d, err := range manifest.Read(file.Stream()) {
		if err != nil {
			return nil, (*toleration.ParseError)(err)
		}
		roots = append(roots, d.Root)
	}
	return roots, nil
}
