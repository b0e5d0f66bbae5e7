package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/toleration"
)

const stdinPath = "-"

// input is a file that has been read.
type input struct {
	path string
	text []byte
}

func displayName(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}

// blame puts the file's name on an error, in the form that editors jump to.
func (in input) blame(err error) error {
	var parse *toleration.ParseError
	if errors.As(err, &parse) {
		return fmt.Errorf("%s:%d:%d: %s", displayName(in.path), parse.Line, parse.Column, withoutPosition(parse))
	}
	return fmt.Errorf("%s: %w", displayName(in.path), err)
}

func withoutPosition(e *toleration.ParseError) string {
	_, message, _ := strings.Cut(e.Error(), ": ")
	return message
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

func (a *app) readFile(path string) (input, error) {
	r, size, err := a.open(path)
	if err != nil {
		return input{}, err
	}
	defer func() { _ = r.Close() }()
	return readAll(path, r, size)
}

// readAll stops one byte past the limit, which is enough for the library to refuse.
func readAll(path string, r io.Reader, size int64) (input, error) {
	const most = 128<<20 + 1
	b := bytes.NewBuffer(make([]byte, 0, min(size, most)+bytes.MinRead))
	_, err := b.ReadFrom(io.LimitReader(r, most))
	return input{path, b.Bytes()}, err
}

// expand replaces folders by the YAML and JSON files below them, hidden ones
// aside, and lists each file once. No path means standard input.
func expand(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		return []string{stdinPath}, nil
	}
	seen := map[string]bool{}
	add := func(path string) {
		id := path
		if resolved, err := filepath.EvalSymlinks(path); err == nil && path != stdinPath {
			id, _ = filepath.Abs(resolved)
		}
		if !seen[id] {
			seen[id] = true
			files = append(files, path)
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); path == stdinPath || err != nil || !info.IsDir() {
			add(path)
			continue
		}
		found := false
		// The separator makes WalkDir follow a folder that is itself a link.
		root := path + string(filepath.Separator)
		err := filepath.WalkDir(root, func(file string, d fs.DirEntry, err error) error {
			hidden := err == nil && file != root && strings.HasPrefix(d.Name(), ".")
			switch {
			case err != nil:
				return err
			case hidden && d.IsDir():
				return filepath.SkipDir
			case !hidden && !d.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))):
				add(file)
				found = true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("%s: the folder has no .yaml, .yml or .json file", path)
		}
	}
	return files, nil
}

// eachFile reads the files that paths stand for, one at a time.
func (a *app) eachFile(paths []string, visit func(in input) error) error {
	files, err := expand(paths)
	if err != nil {
		return err
	}
	for _, path := range files {
		in, err := a.readFile(path)
		if err != nil {
			return err
		}
		if err := visit(in); err != nil {
			return in.blame(err)
		}
	}
	return nil
}

// eachStream opens the files that paths stand for, one at a time.
func (a *app) eachStream(paths []string, visit func(path string, r io.Reader) error) error {
	files, err := expand(paths)
	if err != nil {
		return err
	}
	for _, path := range files {
		r, _, err := a.open(path)
		if err != nil {
			return err
		}
		err = visit(path, a.progress.watch(displayName(path), r))
		_ = r.Close() // it was only read
		if err != nil {
			return input{path: path}.blame(err)
		}
	}
	return nil
}
