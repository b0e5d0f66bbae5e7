package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

// progress keeps one line up to date on a terminal, once a run has proved long.
type progress struct {
	terminal io.Writer // nil shows nothing
	next     time.Time
	shown    bool
}

func newProgress(w io.Writer) *progress {
	p := &progress{next: time.Now().Add(time.Second)}
	if f, ok := w.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.terminal = w
		}
	}
	return p
}

func (p *progress) show(format string, args ...any) {
	if p.terminal == nil || time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(200 * time.Millisecond)
	p.shown = true
	_, _ = fmt.Fprintf(p.terminal, "\r\x1b[K"+format, args...)
}

// clear makes way for other output.
func (p *progress) clear() {
	if p.shown {
		p.shown = false
		_, _ = fmt.Fprint(p.terminal, "\r\x1b[K")
	}
}

// watch returns a reader that shows how much of r has been read.
func (p *progress) watch(name string, r io.Reader) io.Reader {
	return &watchedReader{Reader: r, progress: p, name: name}
}

type watchedReader struct {
	io.Reader
	progress *progress
	name     string
	bytes    int64
}

func (w *watchedReader) Read(b []byte) (int, error) {
	n, err := w.Reader.Read(b)
	w.bytes += int64(n)
	w.progress.show("read %d MB of %s", w.bytes/1e6, w.name)
	return n, err
}
