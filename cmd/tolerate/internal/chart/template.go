package chart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/patch/helm"
)

// Template is [Renderer.Render] in the form that [helm.Chart] asks for.
func (r *Renderer) Template(path string, values []byte, release helm.Release) ([]byte, error) {
	request := Request{
		Path:                 path,
		Name:                 release.Name,
		Namespace:            release.Namespace,
		Values:               values,
		Upgrade:              release.Upgrade,
		IncludeCRDs:          release.IncludeCRDs,
		SkipSchemaValidation: release.SkipSchemaValidation,
		KubeVersion:          release.KubeVersion,
		APIVersions:          strings.FieldsFunc(release.APIVersions, func(c rune) bool { return c == ',' }),
	}
	if release.OwnValues {
		return renderAsOwnValues(request)
	}

	return r.Render(request)
}

// renderAsOwnValues renders a chart's folder as if its values.yaml held the request's values.
// Helm has no flag for that, so it gets a folder of links with another values.yaml.
func renderAsOwnValues(request Request) ([]byte, error) {
	scratch, remove, err := program.Scratch()
	if err != nil {
		return nil, err
	}
	defer remove()

	if err := linkEntries(request.Path, scratch, "values.yaml"); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(scratch, "values.yaml"), request.Values, 0o600); err != nil {
		return nil, err
	}

	request.Path = scratch
	request.Values = nil

	// The folder is used once, so there is nothing to remember.
	return new(Renderer).Render(request)
}

// renderWithin runs Helm for a chart that allows a range of Kubernetes versions, which may be empty.
//
// Without a cluster, Helm assumes the version that it was built with. A chart that does not allow
// that one runs on some other cluster, so it is tried with a version that it does allow.
func renderWithin(kubeVersions string, request Request, args []string) ([]byte, error) {
	out, err := runHelm(args, request.Values)

	var failure *program.Failure
	if !errors.As(err, &failure) || request.KubeVersion != "" || !strings.Contains(failure.Message, "kubeVersion") {
		return out, err
	}

	request.KubeVersion = kubeVersionIn(kubeVersions)
	if request.KubeVersion == "" {
		return nil, err
	}

	args, err = request.args()
	if err != nil {
		return nil, err
	}

	return runHelm(args, request.Values)
}

// kubeVersionIn returns the newest version of Kubernetes in a range, or the oldest if the range
// has no end. It returns "" if there is none.
func kubeVersionIn(versions string) string {
	const lastMinor, lastPatch uint64 = 99, 40

	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return "" // Helm's own error about the range stands
	}

	var allowed []string
	for minor := range lastMinor + 1 {
		for patch := range lastPatch + 1 {
			if version := semver.New(1, minor, patch, "", ""); constraint.Check(version) {
				allowed = append(allowed, version.String())
				break
			}
		}
	}

	switch {
	case len(allowed) == 0:
		return ""
	case strings.HasPrefix(allowed[len(allowed)-1], fmt.Sprintf("1.%d.", lastMinor)):
		return allowed[0]
	default:
		return allowed[len(allowed)-1]
	}
}
