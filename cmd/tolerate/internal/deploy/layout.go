package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// layout is where things are in the repository, and what the user calls them.
type layout struct {
	workingFolder string
	given         pathSet           // the paths of the command line
	spellings     map[string]string // of those, by their real paths
	excluded      pathSet
	// releaseFiles are the real paths of the files that hold a release, by its kind and name.
	releaseFiles map[string][]string
}

func newLayout(paths []string, listing walk.Listing) *layout {
	l := &layout{
		workingFolder: walk.RealPath("."),
		given:         pathSet{},
		spellings:     map[string]string{},
		excluded:      pathSet{},
		releaseFiles:  map[string][]string{},
	}

	for _, path := range paths {
		l.given[walk.RealPath(path)] = true
		l.spellings[walk.RealPath(path)] = path
	}
	for _, skipped := range listing.Skipped {
		if skipped.Reason == walk.Excluded {
			l.excluded[walk.RealPath(skipped.Path)] = true
		}
	}

	return l
}

// name returns a path as the user would write it.
func (l *layout) name(path string) string {
	path = walk.RealPath(path)

	for around := range upwards(path) {
		if spelling, isGiven := l.spellings[around]; isGiven {
			return filepath.Join(spelling, strings.TrimPrefix(path, around))
		}
	}

	if relative, err := filepath.Rel(l.workingFolder, path); err == nil {
		return relative
	}

	return path
}

// blame names the file that an error is about, where that is not the source itself.
func (l *layout) blame(path string, err error) error {
	return fmt.Errorf("%s: %w", l.name(path), withoutPath(err))
}

// withoutPath is for an error that is about to get the user's name for its file.
func withoutPath(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}

	return err
}

// sourceOf returns the file that holds a release, if that is within the source that has built it.
// A release from elsewhere, such as from a base, may differ in each source, and so goes by that.
func (l *layout) sourceOf(release Object, builtBy string) string {
	within := newPathSet([]string{walk.RealPath(builtBy)})

	files := slices.Clone(l.releaseFiles[release.Kind+"/"+release.Name])
	files = slices.DeleteFunc(files, func(file string) bool { return !within.has(file) })
	if len(files) != 1 {
		return builtBy
	}

	return l.name(files[0])
}

// readReleases notes which files hold releases, and returns the folders that each file's releases seem to deploy.
// A file that cannot be read is left out here, and is reported by whatever builds it.
func (l *layout) readReleases(files []walk.File) map[string][]string {
	deployed := map[string][]string{}

	for _, f := range files {
		text, err := readFile(f.Path)
		if err != nil || !Mentions(text, "toolkit.fluxcd.io") && !Mentions(text, "argoproj.io") {
			continue
		}
		docs, err := parse(text)
		if err != nil {
			continue
		}

		file := walk.RealPath(f.Path)
		for _, doc := range docs {
			key := doc.GetKind() + "/" + doc.GetName()
			l.releaseFiles[key] = append(l.releaseFiles[key], file)

			for _, path := range pathsIn(doc) {
				if top, found := l.topWith(file, path); found {
					deployed[file] = append(deployed[file], walk.RealPath(below(top, path)))
				}
			}
		}
	}

	return deployed
}

// pathsIn returns the paths that a Flux Kustomization or an Application has.
func pathsIn(doc *unstructured.Unstructured) []string {
	spec, _ := doc.Object["spec"].(map[string]any)
	sources, _ := spec["sources"].([]any)

	var paths []string
	for _, item := range append([]any{spec, spec["source"]}, sources...) {
		fields, _ := item.(map[string]any)
		if path, isText := fields["path"].(string); isText {
			paths = append(paths, path)
		}
	}

	return paths
}

// topWith returns the top of the repository that holds a file, if path leads somewhere from there.
func (l *layout) topWith(file, path string) (top string, found bool) {
	for _, top := range l.possibleTops(file) {
		if _, err := os.Stat(below(top, path)); err == nil {
			return top, true
		}
	}

	return "", false
}

// possibleTops returns the folders that may be the top of a file's repository, the outermost first.
// Without a clone's .git, or in a clone that holds a copy of another repository, that is not certain.
func (l *layout) possibleTops(file string) []string {
	if file == walk.Stdin {
		file = l.workingFolder
	}

	var folders []string
	count := 0
	for folder := range upwards(file) {
		if !walk.IsFolder(folder) {
			continue
		}
		folders = append(folders, folder)

		isClone := isTopOfClone(folder)
		if isClone || l.given[folder] || folder == l.workingFolder {
			count = len(folders)
		}
		if isClone {
			break
		}
	}

	folders = folders[:min(max(count, 1), len(folders))]
	slices.Reverse(folders)

	return folders
}

func isTopOfClone(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))

	return err == nil
}

// below returns a path of a repository on disk.
func below(top, path string) string {
	return filepath.Join(top, CleanPath(path))
}
