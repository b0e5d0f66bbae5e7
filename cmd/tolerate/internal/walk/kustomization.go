package walk

import (
	"os"
	"path/filepath"
	"slices"
)

// KustomizationNames returns the file names that kustomize looks for in a folder, the usual one first.
// The library has them too, but three fixed names are not worth a place in its API.
func KustomizationNames() []string {
	return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
}

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(path string) bool {
	return slices.Contains(KustomizationNames(), filepath.Base(path))
}

// KustomizationPath returns the file to edit, or to create, when the user gives
// path for a kustomization.
//
// Kustomize refuses a folder that has two kustomizations. So both a folder and
// a kustomization.yaml that does not exist stand for the one that is there
// already, whichever name it has. Any other path stands for itself.
func KustomizationPath(path string) string {
	if IsFolder(path) {
		return kustomizationIn(path, filepath.Join(path, KustomizationNames()[0]))
	}

	if _, err := os.Stat(path); err != nil && IsKustomization(path) {
		return kustomizationIn(filepath.Dir(path), path)
	}

	return path
}

func kustomizationIn(folder, fallback string) string {
	for _, name := range KustomizationNames() {
		if path := filepath.Join(folder, name); IsRegular(path) {
			return path
		}
	}

	return fallback
}
