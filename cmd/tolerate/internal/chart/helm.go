package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/patch/helm"
)

// Template runs the Helm on PATH, which reads only the chart and the values.
func Template(chart string, values []byte, r helm.Release) ([]byte, error) {
	// An absolute path is neither a flag nor the name of a chart in some repository.
	chart, err := filepath.Abs(chart)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("helm", "template", "--values=-", "--namespace="+r.Namespace, "--", r.Name, chart)
	if r.Upgrade {
		cmd.Args = slices.Insert(cmd.Args, 2, "--is-upgrade")
	}
	cmd.Stdin = bytes.NewReader(values)
	out, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		return nil, HelmError{fmt.Errorf("helm template: %s", cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error()))}
	case err != nil:
		return nil, HelmError{fmt.Errorf("--chart needs Helm: %w", err)}
	}
	return out, nil
}

// HelmError is one that no file of the user's is to blame for.
type HelmError struct{ error }
