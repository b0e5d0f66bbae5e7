package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
)

func (j patchJob) editKustomization(edit func(src []byte) ([]byte, error)) error {
	if info, err := os.Stat(j.into); err == nil && info.IsDir() {
		j.into = filepath.Join(j.into, "kustomization.yaml")
	}
	in, err := j.readFile(j.into)
	if errors.Is(err, fs.ErrNotExist) {
		in = input{path: j.into}
		err = nil
	}
	if err != nil {
		return err
	}
	out, err := edit(in.text)
	if err != nil {
		return in.blame(err)
	}
	if len(j.placement.Tolerations) > 0 {
		j.warnOfRivals(in)
	}
	if text := asUTF8(in.text); strings.Contains(text, wellknown.Placement) && dropsLines(text, asUTF8(out)) {
		j.note("note: this replaces the patch of an earlier run, and does not add to it; give the whole placement each time")
	}
	switch {
	case j.into == stdinPath:
		return j.print(out)
	case bytes.Equal(out, in.text):
		return nil
	}
	return replaceFiles([]input{{j.into, out}})
}

// warnOfRivals names the other patches that set tolerations, since the last one wins.
func (j patchJob) warnOfRivals(in input) {
	// The text has just been edited, so it parses.
	_ = objectsIn(in.text, nil, func(m tree.Manifest) error {
		for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			for i, entry := range m.Root.At(field).Items() {
				text := entry.TextAt("patch") + entry.TextAt()
				if file := filepath.Join(filepath.Dir(in.path), entry.TextAt("path")+entry.TextAt()); isRegular(file) {
					other, _ := j.readFile(file) // kustomize will report one that cannot be read
					text = string(other.text)
				}
				if strings.Contains(text, "tolerations") && !strings.Contains(text, wellknown.Placement) {
					j.note("warning: %s: %s[%d] also sets tolerations; where both match a workload, only the later list survives", displayName(in.path), field, i)
				}
			}
		}
		return nil
	})
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
