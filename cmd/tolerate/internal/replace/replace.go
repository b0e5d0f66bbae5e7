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

// replacement is one file that is to get a new text.
type replacement struct {
	File
	target    string // where the path leads
	temporary string // has the new text; "" if the file is to be written in place
	isNew     bool
}

// replacer changes all of some files, or none.
type replacer struct {
	losses      []Loss
	rename      func(from, to string) error
	interrupted func() bool
}

func Files(files []File) ([]Loss, error) {
	// A signal waits for the next safe point, so that nothing is left half done.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	r := replacer{nil, os.Rename, func() bool { return ctx.Err() != nil }}
	err := r.replace(files)
	return r.losses, err
}

// replace writes every new text beside its file before it renames any, so that a
// full disk or a read-only folder changes nothing.
func (r *replacer) replace(files []File) error {
	var all []*replacement
	defer func() {
		for _, f := range all {
			if f.temporary != "" {
				_ = os.Remove(f.temporary) // gone already, unless something failed
			}
		}
	}()
	for _, e := range files {
		f := &replacement{File: e}
		all = append(all, f)
		if err := r.prepare(f); err != nil {
			return &Error{f.Path, err, nil}
		}
		if r.interrupted() {
			return errors.New("interrupted; no file is changed")
		}
	}
	for i, f := range all {
		if err := r.commit(f); err != nil {
			return &Error{f.Path, err, r.putBack(all[:i+1])}
		}
	}
	return nil
}

// prepare writes the new text beside the file, unless a new file could not be all
// that the old one is: its other links, its owner and its extended attributes.
func (r *replacer) prepare(f *replacement) error {
	f.target = f.Path
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.isNew = true
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file, so it cannot be replaced")
	default:
		f.target = walk.RealPath(f.Path)
	}
	temp, err := os.CreateTemp(filepath.Dir(f.target), ".tolerate-*")
	if err != nil {
		return fmt.Errorf("cannot write in its folder: %w", errors.Unwrap(err))
	}
	f.temporary = temp.Name()
	mode := fs.FileMode(0o644)
	var lost error
	if !f.isNew {
		mode = info.Mode()
		lost = copyIdentity(temp, f.target, info)
	}
	_, err = temp.Write(f.After)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil || lost == nil {
		return err
	}
	if !isWritable(f.target) {
		r.losses = append(r.losses, Loss{f.Path, lost.Error()})
		return nil
	}
	f.temporary = ""
	return os.Remove(temp.Name())
}

func isWritable(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	return err == nil && f.Close() == nil
}

func (r *replacer) commit(f *replacement) error {
	if f.temporary == "" {
		return os.WriteFile(f.target, f.After, 0)
	}
	return r.rename(f.temporary, f.target)
}

// putBack undoes what was committed, and names what it cannot.
func (r *replacer) putBack(files []*replacement) error {
	var edited []string
	for _, f := range files {
		now, err := os.ReadFile(f.target)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && !f.isNew && bytes.Equal(now, f.Before):
		case f.isNew && os.Remove(f.target) == nil:
		case os.WriteFile(f.target, f.Before, 0) != nil:
			edited = append(edited, shell.Printable(f.Path))
		}
	}
	if len(edited) > 0 {
		return fmt.Errorf("these are edited, and could not be put back: %s", strings.Join(edited, ", "))
	}
	return errors.New("no file is changed")
}

type File struct {
	Path          string
	Before, After []byte
}

type Loss struct{ Path, What string }

type Error struct {
	Path         string
	Err, Outcome error
}

func (e *Error) Error() string { return errors.Join(e.Err, e.Outcome).Error() }
