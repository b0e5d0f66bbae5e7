//go:build !linux && !darwin

package replace

import (
	"io/fs"
	"os"
)

// copyIdentity copies nothing on this system, where a new file gets only the mode of the old one.
func copyIdentity(*os.File, string, fs.FileInfo) (lost string) { return "" }
