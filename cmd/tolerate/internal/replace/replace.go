// Package replace gives several files new texts: all of them, or none.
//
// It works in two rounds. First it writes each new text to a temporary file
// beside the old one, so a full disk or a read-only folder changes nothing. Then
// it renames the temporary files. If a rename fails, it puts the old texts back.
//
// A rename makes a new file, which gets the mode, the owner and the extended
// attributes of the old one. Where it cannot, or where the old file has other
// hard links, that file is overwritten where it stands instead.
package replace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
)

// File is a file with its old and its new text. It need not exist yet.
type File struct {
	Path          string
	Before, After []byte
}

// Loss is something that a read-only file had, and that its replacement lacks.
type Loss struct {
	Path string
	What string // such as "its owner"
}

// Error says which file could not be replaced.
type Error struct {
	Path string
	Err  error
	// Outcome says what became of the files that were replaced before this one.
	// It is nil if the failure came before any file was touched.
	Outcome error
}

func (e *Error) Error() string {
	return errors.Join(fmt.Errorf("%s: %w", e.Path, e.Err), e.Outcome).Error()
}

// Files replaces or creates files, and writes through symbolic links.
func Files(files []File) ([]Loss, error) {
	// A signal waits for the next safe point, so that nothing is left half done.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	return newReplacer().replace(ctx, files)
}

// replacer holds the calls to the system that tests make fail.
type replacer struct {
	rename     func(from, to string) error
	isWritable func(path string) bool
}

func newReplacer() replacer {
	return replacer{rename: os.Rename, isWritable: isWritable}
}

// replacement is a File on its way.
type replacement struct {
	File
	target    string // where the path leads
	temporary string // the file with the new text, or "" if the target is to be overwritten
	isNew     bool
	lost      string // what the temporary file lacks of the old one
}

func (r replacer) replace(ctx context.Context, files []File) ([]Loss, error) {
	var all []*replacement
	defer func() {
		for _, f := range all {
			_ = os.Remove(f.temporary) //nolint:errcheck // it is gone already, unless an error is being returned
		}
	}()

	for _, file := range files {
		f := &replacement{File: file, target: file.Path}
		all = append(all, f)

		if err := r.prepare(f); err != nil {
			return nil, &Error{Path: f.Path, Err: err}
		}
		if ctx.Err() != nil {
			return nil, errors.New("interrupted; no file is changed")
		}
	}

	var losses []Loss
	for i, f := range all {
		if err := r.commit(f); err != nil {
			return losses, &Error{Path: f.Path, Err: err, Outcome: putBack(all[:i+1])}
		}
		if f.lost != "" {
			losses = append(losses, Loss{Path: f.Path, What: f.lost})
		}
	}

	return losses, nil
}

// prepare writes the new text beside the file, and decides between renaming and overwriting.
func (r replacer) prepare(f *replacement) error {
	old, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.isNew = true
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errors.New("it is not a regular file, so it cannot be replaced")
	default:
		f.target = walk.RealPath(f.Path)
	}

	// Even a file that will be overwritten is written here first, to see that there is room.
	if err := f.writeTemporary(old); err != nil {
		return err
	}

	// Overwriting loses nothing, but a rename is atomic, and the only way for a read-only file.
	if f.lost == "" || !r.isWritable(f.target) {
		return nil
	}

	unused := f.temporary
	f.temporary = ""
	f.lost = ""

	return os.Remove(unused)
}

// writeTemporary makes a file with the new text, as much like the old file as it can.
func (f *replacement) writeTemporary(old fs.FileInfo) error {
	temp, err := os.CreateTemp(filepath.Dir(f.target), ".tolerate-*")
	if err != nil {
		// Unwrapping leaves out the temporary name, which means nothing to the user.
		return fmt.Errorf("cannot write in its folder: %w", errors.Unwrap(err))
	}
	f.temporary = temp.Name()

	mode := fs.FileMode(0o644)
	if !f.isNew {
		mode = old.Mode()
		f.lost = copyIdentity(temp, f.target, old)
	}

	// The mode comes last, since a write or a change of owner clears the setuid bit.
	_, err = temp.Write(f.After)

	return errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close())
}

func isWritable(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return false
	}

	return f.Close() == nil
}

func (r replacer) commit(f *replacement) error {
	if f.temporary == "" {
		return os.WriteFile(f.target, f.After, 0)
	}

	return r.rename(f.temporary, f.target)
}

// putBack undoes what was committed. It always returns an error, which says how far that went.
func putBack(files []*replacement) error {
	var stillEdited []string
	for _, f := range files {
		if f.undo() != nil {
			stillEdited = append(stillEdited, shell.Printable(f.Path))
		}
	}

	if len(stillEdited) > 0 {
		return fmt.Errorf("these are edited, and could not be put back: %s", strings.Join(stillEdited, ", "))
	}

	return errors.New("no file is changed")
}

// undo looks before it writes, since the commit that failed may have changed nothing.
func (f *replacement) undo() error {
	now, err := os.ReadFile(f.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case f.isNew:
		return os.Remove(f.target)
	case err == nil && bytes.Equal(now, f.Before):
		return nil
	}

	return os.WriteFile(f.target, f.Before, 0)
}
