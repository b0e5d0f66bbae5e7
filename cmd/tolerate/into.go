package main

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"tolerate.example/tolerate/patch"
)

// editHost adds the patches to the file that --into names.
func (j patchJob) editHost(edit func(patch.Host) ([]byte, patch.Report, error)) error {
	if info, err := os.Stat(j.into); err == nil && info.IsDir() {
		j.into = filepath.Join(j.into, "kustomization.yaml")
	}
	in, err := j.readFile(j.into)
	if errors.Is(err, fs.ErrNotExist) {
		in = input{path: j.into}
	} else if err != nil {
		return err
	}
	beside := func(path string) ([]byte, error) {
		other, err := j.readFile(filepath.Join(filepath.Dir(j.into), path))
		return other.text, err
	}
	out, report, err := edit(patch.Host{Text: in.text, ReadFile: beside})
	if err != nil {
		return in.blame(err)
	}
	j.warn(j.current, report.PassedOver)
	j.warn(j.into, report.Findings)
	switch {
	case j.current != "" && report.Workloads == 0:
		return input{path: j.current}.blame(cmp.Or(cmp.Or(report.Unmatched...), errors.New("there is no workload of a known kind")))
	case j.into == stdinPath:
		return j.print(out)
	case bytes.Equal(out, in.text):
		return nil
	}
	return replaceFiles([]input{{j.into, out}})
}
