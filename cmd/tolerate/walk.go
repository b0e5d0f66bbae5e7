package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// file is one input that a path stands for.
type file struct {
	path   string
	origin patch.Origin
}

// walkFlags are the flags for the folders among the paths.
type walkFlags struct{ exclude []string }

func (f *walkFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(words{&f.exclude}, "exclude", "leave out the paths below a folder that match this `glob`, where ** crosses folders; repeatable")
}

// walker lists files, each once.
type walker struct {
	*app
	exclude []string
	used    map[string]bool // the globs that have matched
	files   []file
	index   map[string]int // of a file, by its real path
	patches []string       // the files that kustomizations apply as patches
}

// expand replaces folders by the YAML and JSON files below them. No path means standard input.
func (a *app) expand(paths []string, flags walkFlags) ([]file, error) {
	if len(paths) == 0 {
		return []file{{stdinPath, patch.NamedFile}}, nil
	}
	for _, glob := range flags.exclude {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("--exclude %q is not a glob such as 'charts/**'", glob)
		}
	}
	w := walker{app: a, exclude: flags.exclude, used: map[string]bool{}, index: map[string]int{}}
	for _, path := range paths {
		if info, err := os.Stat(path); path == stdinPath || err != nil || !info.IsDir() {
			w.add(path, patch.NamedFile)
		} else if err := w.walk(path); err != nil {
			return nil, err
		}
	}
	for _, path := range w.patches {
		if i, ok := w.index[realPath(path)]; ok && w.files[i].origin == patch.FoundFile {
			w.files[i].origin = patch.PatchFile
		}
	}
	for _, glob := range flags.exclude {
		if !w.used[glob] {
			a.note("warning: --exclude %s matches no path below a folder; to match at any depth, start it with **/", shell.Quote(glob))
		}
	}
	return w.files, nil
}

func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || path == stdinPath {
		return path
	}
	absolute, _ := filepath.Abs(resolved)
	return cmp.Or(absolute, resolved)
}

func (w *walker) add(path string, origin patch.Origin) {
	id := realPath(path)
	i, seen := w.index[id]
	switch {
	case !seen:
		w.index[id] = len(w.files)
		w.files = append(w.files, file{path, origin})
	case origin == patch.NamedFile:
		w.files[i].origin = origin
	}
}

func (w *walker) walk(folder string) error {
	w.tally.walked = true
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
			w.tally.skip(reason)
			return filepath.SkipDir
		case reason != "":
			w.tally.skip(reason)
			found = true
		case !d.IsDir() && isManifestName(path):
			w.add(path, patch.FoundFile)
			found = true
		}
		if isKustomizationName(path) && isRegular(path) {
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
func (w *walker) reasonToSkip(path, below string, d fs.DirEntry) reason {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if !isFolder && !isManifestName(path) {
		return ""
	}
	for _, glob := range w.exclude {
		if doublestar.MatchUnvalidated(strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/"), below) {
			w.used[glob] = true
			return excluded
		}
	}
	switch {
	case d.Name() == ".git":
		return ignored
	case strings.HasPrefix(d.Name(), "."):
		return hidden
	case isFolder && !d.IsDir():
		w.warnOfPath(path, linked, "is a link to a folder, and is not followed; name it to have it read")
		return linked
	case err == nil && !isFolder && !info.Mode().IsRegular():
		w.warnOfPath(path, special, "is not a regular file, and is not read")
		return special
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

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// handle counts what became of a file. A template that a walk found is no error.
func (a *app) handle(f file, report patch.Report, err error) error {
	switch {
	case errors.Is(err, patch.ErrTemplate) && f.origin != patch.NamedFile:
		a.tally.skip(template)
		return errSkipped
	case err != nil:
		return blame(f.path, err)
	}
	a.tally.files++
	a.tally.workloads += report.Picked
	a.passOver(f.path, report.PassedOver)
	return nil
}

// errSkipped is for a file that has been counted as not handled.
var errSkipped = errors.New("skipped")
