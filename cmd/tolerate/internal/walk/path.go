package walk

import (
	"os"
	"path/filepath"
)

// IsRegular reports whether path leads to a regular file. It is false for a
// path that cannot be examined; opening that gives the reason.
func IsRegular(path string) bool {
	info, err := os.Stat(path)

	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether path leads to a folder. Like [IsRegular], it is
// false for a path that cannot be examined.
func IsFolder(path string) bool {
	info, err := os.Stat(path)

	return err == nil && info.IsDir()
}

// RealPath returns the absolute path of a file, with links resolved. A path
// that leads nowhere has no other name, and comes back as it is.
func RealPath(path string) string {
	if path == Stdin {
		return path
	}

	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}

	absolute, err := filepath.Abs(resolved)
	if err != nil {
		return resolved
	}

	return absolute
}
