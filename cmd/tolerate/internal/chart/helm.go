package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"tolerate.example/tolerate/patch/helm"
)

// HelmError says that Helm is missing or has failed. The file that is being edited is not to blame for it.
type HelmError struct{ error }

// Template returns what the Helm on PATH renders from the chart at path.
// Helm reads only that chart and the values.
func Template(path string, values []byte, release helm.Release) ([]byte, error) {
	// An absolute path is neither a flag nor the name of a chart in some repository.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}

	args := []string{"template"}
	if release.Upgrade {
		args = append(args, "--is-upgrade")
	}
	args = append(args, "--values=-", "--namespace="+release.Namespace, "--", release.Name, path)

	cmd := exec.Command("helm", args...)
	cmd.Stdin = bytes.NewReader(values)
	out, err := cmd.Output()

	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		reason := cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error())
		return nil, HelmError{error: fmt.Errorf("helm template: %s", reason)}
	case err != nil:
		return nil, HelmError{error: fmt.Errorf("--chart needs Helm: %w", err)}
	}

	return out, nil
}
