package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// replaceFiles writes every new text beside its file before it renames any, so
// that a full disk or a read-only folder changes nothing.
func replaceFiles(files []input) error {
	var temporary, final []string
	defer func() {
		for _, name := range temporary {
			_ = os.Remove(name) // gone already, unless something failed
		}
	}()
	for _, f := range files {
		target, err := filepath.EvalSymlinks(f.path)
		if errors.Is(err, fs.ErrNotExist) {
			target = f.path
			err = nil
		}
		if err != nil {
			return err
		}
		temp, err := os.CreateTemp(filepath.Dir(target), ".tolerate-*")
		if err != nil {
			return fmt.Errorf("%s: cannot write in its folder: %w", f.path, errors.Unwrap(err))
		}
		temporary = append(temporary, temp.Name())
		final = append(final, target)
		if err := errors.Join(fill(temp, f.text, target), temp.Close()); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	for i, target := range final {
		if err := os.Rename(temporary[i], target); err != nil {
			return err
		}
	}
	return nil
}

// fill writes text to temp, and gives it the mode and the owner of target.
func fill(temp *os.File, text []byte, target string) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode()
		if !mode.IsRegular() {
			return errors.New("not a regular file, so it cannot be replaced")
		}
		keepOwner(temp, info)
	}
	if _, err := temp.Write(text); err != nil {
		return err
	}
	return errors.Join(temp.Chmod(mode), temp.Sync())
}
