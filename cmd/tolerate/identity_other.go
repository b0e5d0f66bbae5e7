//go:build !linux && !darwin

package main

import (
	"io/fs"
	"os"
)

func copyIdentity(*os.File, string, fs.FileInfo) error { return nil }
