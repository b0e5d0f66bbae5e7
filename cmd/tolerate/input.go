package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// These are the library's limits. Reading stops one byte past them, which is enough for it to refuse the text.
const (
	maxManifestBytes = 128 << 20
	maxTextBytes     = 1 << 20
)

// displayName returns what messages call a file.
func displayName(path string) string {
	if path == walk.Stdin {
		return "<stdin>"
	}

	return path
}

// blame puts a file's name on an error, in the form that editors jump to.
func blame(path string, err error) error {
	name := shell.Printable(displayName(path))

	var pathErr *fs.PathError
	var parseErr *toleration.ParseError
	switch {
	case errors.As(err, &pathErr):
		return fmt.Errorf("%s: %w", name, pathErr.Err) // its own text would repeat the path
	case errors.As(err, &parseErr):
		return fmt.Errorf("%s:%d:%d: %s", name, parseErr.Line, parseErr.Column, parseErr.Message())
	}

	return fmt.Errorf("%s: %s", name, shell.Printable(err.Error()))
}

// withInput calls use with a file or standard input, and with its size, which is 0 if it is not known.
func (a *app) withInput(path string, use func(r io.Reader, size int64) error) error {
	if path == walk.Stdin {
		if a.usedStdin {
			return errors.New("standard input can be read only once; give a file for one of the inputs")
		}
		a.usedStdin = true

		return use(a.stdin, 0)
	}

	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // nothing was written, so nothing can be lost

	info, err := f.Stat()
	if err != nil {
		return err
	}

	return use(f, info.Size())
}

// read returns the text of a file, up to one byte past limit. Its error is for the caller to blame.
func (a *app) read(path string, limit int64) ([]byte, error) {
	var text bytes.Buffer
	err := a.withInput(path, func(r io.Reader, size int64) error {
		text.Grow(int(min(size, limit+1)) + bytes.MinRead)
		_, err := text.ReadFrom(io.LimitReader(r, limit+1))
		return err
	})

	return text.Bytes(), err
}

// readManifests is read, for a file that should hold YAML or JSON documents.
func (a *app) readManifests(path string) ([]byte, error) {
	text, err := a.read(path, maxManifestBytes)
	if err != nil {
		return nil, err
	}

	return text, refuseKubectlText(text)
}

// stream lets use read a file as it comes, and shows how far it has got.
func (a *app) stream(path string, use func(r io.Reader) error) error {
	return a.withInput(path, func(r io.Reader, _ int64) error {
		r, err := refuseKubectlStream(r)
		if err != nil {
			return err
		}

		return use(a.progress.watch(shell.Printable(displayName(path)), r))
	})
}

// parseFile returns what parse makes of a short file. Its error names the file.
func parseFile[T toleration.List | patch.Placement](a *app, path string, parse func([]byte) (T, error)) (T, error) {
	var none T

	text, err := a.read(path, maxTextBytes)
	if err != nil {
		return none, blame(path, err)
	}

	parsed, err := parse(text)
	if err != nil {
		return none, blame(path, err)
	}

	return parsed, nil
}
