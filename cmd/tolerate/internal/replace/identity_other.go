//go:build !linux && !darwin

package replace

import (
	"io/fs"
	"os"
)

func copyIdentity(*os.File, string, fs.FileInfo) error { return nil }
