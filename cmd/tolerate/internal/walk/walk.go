package walk

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// File is one input that a path stands for.
type File struct {
	Path   string
	Origin patch.Origin
}

const Stdin = "-"

type Reason string

const (
	ignored  Reason = ".git"
	Excluded Reason = "excluded path"
	Hidden   Reason = "hidden path"
	Linked   Reason = "linked folder"
	Special  Reason = "special file"
)

type Skip struct {
	Path   string
	Reason Reason
}

type Listing struct {
	Files       []File
	Skipped     []Skip
	Walked      bool
	UnusedGlobs []string
}

func (w *walker) skip(path string, r Reason) {
	if r != ignored {
		w.Skipped = append(w.Skipped, Skip{path, r})
	}
}

// walker lists files, each once.
type walker struct {
	Listing
	exclude []string
	used    map[string]bool // the globs that have matched
	index   map[string]int  // of a file, by its real path
	patches []string        // the files that kustomizations apply as patches
}

// expand replaces folders by the YAML and JSON files below them. No path means standard input.
func Expand(paths, exclude []string) (Listing, error) {
	if len(paths) == 0 {
		return Listing{Files: []File{{Stdin, patch.NamedFile}}}, nil
	}
	for _, glob := range exclude {
		if !doublestar.ValidatePattern(glob) {
			return Listing{}, fmt.Errorf("--exclude %q is not a glob such as 'charts/**'", glob)
		}
	}
	w := walker{exclude: exclude, used: map[string]bool{}, index: map[string]int{}}
	for _, path := range paths {
		if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
			w.add(path, patch.NamedFile)
		} else if err := w.walk(path); err != nil {
			return w.Listing, err
		}
	}
	for _, path := range w.patches {
		if i, ok := w.index[RealPath(path)]; ok && w.Files[i].Origin == patch.FoundFile {
			w.Files[i].Origin = patch.PatchFile
		}
	}
	w.UnusedGlobs = slices.DeleteFunc(slices.Clone(exclude), func(glob string) bool { return w.used[glob] })
	return w.Listing, nil
}

func (w *walker) add(path string, origin patch.Origin) {
	id := RealPath(path)
	i, seen := w.index[id]
	switch {
	case !seen:
		w.index[id] = len(w.Files)
		w.Files = append(w.Files, File{path, origin})
	case origin == patch.NamedFile:
		w.Files[i].Origin = origin
	}
}

func (w *walker) walk(folder string) error {
	w.Walked = true
	found := false
	// The separator makes WalkDir follow a folder that is itself a link.
	root := folder + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if path == root {
			return err
		}
		below, _ := filepath.Rel(root, path)
		switch reason := w.reasonToSkip(path, filepath.ToSlash(below), d); {
		case err != nil:
			w.add(path, patch.FoundFile) // reading it gives the error
		case reason != "" && d.IsDir():
			w.skip(path, reason)
			return filepath.SkipDir
		case reason != "":
			w.skip(path, reason)
			found = true
		case !d.IsDir() && isManifestName(path):
			w.add(path, patch.FoundFile)
			found = true
		}
		if isKustomizationName(path) && IsRegular(path) {
			w.learnPatches(path)
		}
		return nil
	})
	if err == nil && !found && len(w.used) == 0 {
		err = fmt.Errorf("%s: the folder has no .yaml, .yml or .json file", shell.Printable(folder))
	}
	return err
}

// reasonToSkip is "" for what is to be read, and for what is no manifest anyway.
func (w *walker) reasonToSkip(path, below string, d fs.DirEntry) Reason {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if !isFolder && !isManifestName(path) {
		return ""
	}
	for _, glob := range w.exclude {
		if doublestar.MatchUnvalidated(strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/"), below) {
			w.used[glob] = true
			return Excluded
		}
	}
	switch {
	case d.Name() == ".git":
		return ignored
	case strings.HasPrefix(d.Name(), "."):
		return Hidden
	case isFolder && !d.IsDir():
		return Linked
	case err == nil && !isFolder && !info.Mode().IsRegular():
		return Special
	}
	return ""
}

func (w *walker) learnPatches(kustomization string) {
	text, _ := os.ReadFile(kustomization) // an error shows when it is read in its turn
	for _, path := range (patch.Host{Text: text}).PatchFiles() {
		w.patches = append(w.patches, filepath.Join(filepath.Dir(kustomization), path))
	}
}

func isManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// kustomizationNames are those that kustomize looks for in a folder.
var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomizationName(path string) bool {
	return slices.Contains(kustomizationNames, filepath.Base(path))
}

func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// KustomizationPath returns the file that kustomize reads, since it refuses to choose between two.
func KustomizationPath(into string) string {
	folder := into
	if info, err := os.Stat(into); err != nil || !info.IsDir() {
		if err == nil || !isKustomizationName(into) {
			return into
		}
		folder = filepath.Dir(into)
	}
	for _, name := range kustomizationNames {
		if path := filepath.Join(folder, name); IsRegular(path) {
			return path
		}
	}
	if folder != into {
		return into
	}
	return filepath.Join(folder, kustomizationNames[0])
}

func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func RealPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || path == Stdin {
		return path
	}
	absolute, _ := filepath.Abs(resolved)
	return cmp.Or(absolute, resolved)
}
