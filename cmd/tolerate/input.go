package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const stdinPath = "-"

// The library's limits. Reading stops one byte past them, which is enough to be refused.
const (
	mostManifest = 128 << 20
	mostText     = 1 << 20
)

func displayName(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}

// blame puts a file's name on an error, in the form that editors jump to.
func blame(path string, err error) error {
	name := shell.Printable(displayName(path))
	var parse *toleration.ParseError
	var system *fs.PathError
	switch {
	case errors.As(err, &system):
		return fmt.Errorf("%s: %w", name, system.Err)
	case errors.As(err, &parse):
		return fmt.Errorf("%s:%d:%d: %s", name, parse.Line, parse.Column, parse.Message())
	}
	return fmt.Errorf("%s: %s", name, shell.Printable(err.Error()))
}

// open returns a file or standard input, and its size if that is known.
func (a *app) open(path string) (r io.ReadCloser, size int64, err error) {
	if path == stdinPath {
		if a.usedStdin {
			return nil, 0, errors.New("standard input can be read only once; give a file for one of the inputs")
		}
		a.usedStdin = true
		return io.NopCloser(a.stdin), 0, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	if info, err := f.Stat(); err == nil {
		size = info.Size()
	}
	return f, size, nil
}

// read returns an error that does not yet name the file.
func (a *app) read(path string, limit int64) ([]byte, error) {
	r, size, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	b := bytes.NewBuffer(make([]byte, 0, min(size, limit+1)+bytes.MinRead))
	_, err = b.ReadFrom(io.LimitReader(r, limit+1))
	return b.Bytes(), err
}

// stream lets visit read a file as it comes, and shows how far it has got.
func (a *app) stream(path string, visit func(r io.Reader) error) error {
	r, _, err := a.open(path)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	return visit(a.progress.watch(shell.Printable(displayName(path)), r))
}

// parseFile returns what a parser makes of a file.
func parseFile[T toleration.List | patch.Placement](a *app, path string, parse func(text []byte) (T, error)) (result T, err error) {
	text, err := a.read(path, mostText)
	if err == nil {
		result, err = parse(text)
	}
	if err != nil {
		return result, blame(path, err)
	}
	return result, nil
}
