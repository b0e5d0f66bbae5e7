// Package walk turns the paths on a command line into the files to read.
//
// A path that is not a folder is taken as it is. A folder stands for the YAML
// and JSON files below it. Each file comes with its origin, which decides how
// much an edit may create in it. Given the path "app" and these files,
//
//	app/kustomization.yaml   which has patches: [{path: replicas.yaml}]
//	app/replicas.yaml
//	app/web.yaml
//	app/.old/web.yaml
//	app/README.md
//
// [Expand] lists replicas.yaml as a [patch.PatchFile], lists the other two as a
// [patch.FoundFile] each, and reports .old as skipped.
package walk

import (
	"errors"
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

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrNoManifests is wrapped by the error for a folder that has nothing to read.
var ErrNoManifests = errors.New("the folder has no .yaml, .yml or .json file")

// File is one input.
type File struct {
	Path   string
	Origin patch.Origin
}

// Reason says why a path was skipped. It is a noun whose plural takes an "s".
type Reason string

// The reasons.
const (
	Excluded Reason = "excluded path" // it matches one of the globs
	Hidden   Reason = "hidden path"   // its name starts with a dot
	Linked   Reason = "linked folder" // following links could leave the folder, or never end
	Special  Reason = "special file"  // reading a pipe or a device could block
)

// Skip is a folder, or a file with a manifest's name, that was left out.
type Skip struct {
	Path   string
	Reason Reason
}

// Listing is what some paths stand for.
type Listing struct {
	// Files has each file once, however many paths lead to it.
	Files   []File
	Skipped []Skip
	// Walked is whether any of the paths was a folder.
	Walked bool
	// UnusedGlobs are the globs that excluded nothing.
	UnusedGlobs []string
}

// Expand lists the files that paths stand for. No path at all means [Stdin].
// The globs in exclude are matched against paths from the top of each folder.
//
// A path that is missing or cannot be read is listed all the same, so that the
// caller meets the error when it reads the file, and decides whether to go on.
// With an error, Expand also returns what it had listed by then.
func Expand(paths, exclude []string) (Listing, error) {
	if len(paths) == 0 {
		return Listing{Files: []File{{Path: Stdin, Origin: patch.NamedFile}}}, nil
	}

	for _, glob := range exclude {
		if !doublestar.ValidatePattern(glob) {
			return Listing{}, fmt.Errorf("--exclude %q is not a glob such as 'charts/**'", glob)
		}
	}

	w := walker{exclude: exclude, usedGlobs: map[string]bool{}, index: map[string]int{}}
	for _, path := range paths {
		if path == Stdin || !IsFolder(path) {
			w.add(path, patch.NamedFile)
			continue
		}
		if err := w.walk(path); err != nil {
			return w.Listing, err
		}
	}

	w.markPatches()
	for _, glob := range exclude {
		if !w.usedGlobs[glob] {
			w.UnusedGlobs = append(w.UnusedGlobs, glob)
		}
	}

	return w.Listing, nil
}

// walker builds a Listing.
type walker struct {
	Listing
	exclude   []string
	usedGlobs map[string]bool
	index     map[string]int // the position in Files, by a file's real path
	patches   []string       // the files that kustomizations apply as patches
	sawInput  bool           // whether the current folder has a manifest, be it read or skipped
}

// add lists a file. One that the user names counts as named, even if a folder has it too.
func (w *walker) add(path string, origin patch.Origin) {
	id := RealPath(path)

	i, seen := w.index[id]
	switch {
	case !seen:
		w.index[id] = len(w.Files)
		w.Files = append(w.Files, File{Path: path, Origin: origin})
	case origin == patch.NamedFile:
		w.Files[i].Origin = origin
	}
}

func (w *walker) walk(folder string) error {
	w.Walked = true
	w.sawInput = false

	// The separator makes WalkDir follow a folder that is itself a link.
	root := folder + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, unreadable error) error {
		if path == root {
			return unreadable
		}
		if unreadable != nil {
			w.add(path, patch.FoundFile)
			return filepath.SkipDir
		}
		return w.visit(root, path, entry)
	})
	if err != nil {
		return err
	}

	// Once a glob has matched, a folder may be empty because the user asked for that.
	if !w.sawInput && len(w.usedGlobs) == 0 {
		return fmt.Errorf("%s: %w", shell.Printable(folder), ErrNoManifests)
	}

	return nil
}

// visit lists or skips one entry below root.
func (w *walker) visit(root, path string, entry fs.DirEntry) error {
	// Even an excluded kustomization says which of the other files are patches.
	if IsKustomization(path) && IsRegular(path) {
		w.notePatches(path)
	}

	isFolder := entry.IsDir() || IsFolder(path) // the entry of a link says nothing of its target
	if !isFolder && !isManifestName(path) {
		return nil
	}

	below, err := filepath.Rel(root, path)
	if err != nil {
		return err
	}

	reason := w.reasonToSkip(path, filepath.ToSlash(below), entry)

	// Every clone has a .git, and nobody expects it to be read.
	isGit := reason == Hidden && entry.Name() == ".git"
	if reason != "" && !isGit {
		w.Skipped = append(w.Skipped, Skip{Path: path, Reason: reason})
	}

	if entry.IsDir() {
		if reason != "" {
			return filepath.SkipDir
		}
		return nil
	}

	w.sawInput = true
	if reason == "" {
		w.add(path, patch.FoundFile)
	}

	return nil
}

// reasonToSkip returns "" for a file that is to be read, or a folder that is to be entered.
func (w *walker) reasonToSkip(path, below string, entry fs.DirEntry) Reason {
	for _, glob := range w.exclude {
		// A shell completes a folder's name to ./name/, which means the same.
		pattern := strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		if doublestar.MatchUnvalidated(pattern, below) {
			w.usedGlobs[glob] = true
			return Excluded
		}
	}

	if strings.HasPrefix(entry.Name(), ".") {
		return Hidden
	}
	if entry.IsDir() {
		return ""
	}

	// The entry describes a link itself, and Stat what it leads to.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "" // it is a broken link, and reading it gives the error
	case info.IsDir():
		return Linked
	case !info.Mode().IsRegular():
		return Special
	}

	return ""
}

// notePatches remembers the files that a kustomization applies as patches.
func (w *walker) notePatches(kustomization string) {
	text, err := os.ReadFile(kustomization)
	if err != nil {
		// Without it a patch could be taken for a whole workload. Listing it makes the caller report the error.
		w.add(kustomization, patch.FoundFile)
		return
	}

	folder := filepath.Dir(kustomization)
	for _, path := range (patch.Host{Text: text}).PatchFiles() {
		w.patches = append(w.patches, filepath.Join(folder, path))
	}
}

// markPatches runs after the walk, since a kustomization may come after the patches that it lists.
func (w *walker) markPatches() {
	for _, path := range w.patches {
		i, listed := w.index[RealPath(path)]
		if listed && w.Files[i].Origin == patch.FoundFile {
			w.Files[i].Origin = patch.PatchFile
		}
	}
}

func isManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}
