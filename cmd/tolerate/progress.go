package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

const (
	progressDelay    = time.Second // a shorter run shows nothing
	progressInterval = 200 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progress keeps one line up to date on a terminal, once a run has proved long.
type progress struct {
	terminal io.Writer // nil shows nothing
	next     time.Time // when the line may change again
	shown    bool
}

func newProgress(w io.Writer) *progress {
	p := &progress{next: time.Now().Add(progressDelay)}
	if isTerminal(w) {
		p.terminal = w
	}

	return p
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}

	info, err := f.Stat()

	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (p *progress) show(format string, args ...any) {
	if p.terminal == nil || time.Now().Before(p.next) {
		return
	}

	p.next = time.Now().Add(progressInterval)
	p.shown = true
	fmt.Fprintf(p.terminal, eraseLine+format, args...) //nolint:errcheck // the line is no part of the result
}

// clear makes way for other output.
func (p *progress) clear() {
	if !p.shown {
		return
	}

	p.shown = false
	fmt.Fprint(p.terminal, eraseLine) //nolint:errcheck // the line is no part of the result
}

// watch returns a reader that shows how much of r has been read.
func (p *progress) watch(name string, r io.Reader) io.Reader {
	return &watchedReader{Reader: r, progress: p, name: name}
}

type watchedReader struct {
	io.Reader
	progress *progress
	name     string
	total    int64
}

func (w *watchedReader) Read(b []byte) (int, error) {
	n, err := w.Reader.Read(b)

	w.total += int64(n)
	w.progress.show("read %d MB of %s", w.total/1e6, w.name)

	return n, err
}
