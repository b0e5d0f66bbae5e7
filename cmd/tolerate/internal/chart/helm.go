package chart

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tolerate.example/tolerate/cmd/tolerate/internal/program"
)

// maxKeptBytes is how much output a [Renderer] remembers. What comes after that is rendered each time.
const maxKeptBytes = 256 << 20

// HelmError says that Helm is missing or has failed. The file that is being edited is not to blame for it.
// It wraps [program.ErrMissing], [program.ErrTimeLimit] or a [program.Failure].
type HelmError struct{ error }

func (e HelmError) Unwrap() error {
	return e.error
}

// Request is one run of "helm template".
type Request struct {
	Path            string // of the chart's folder or archive
	Name, Namespace string // of the release

	// Each of these three is stronger than the one before.
	ValueFiles []string // paths
	Values     []byte
	Parameters []Parameter

	Upgrade              bool
	IncludeCRDs          bool
	SkipSchemaValidation bool
	KubeVersion          string
	APIVersions          []string
}

// Parameter sets values as one of Helm's flags does.
type Parameter struct {
	Flag       string // "set", "set-string", "set-literal" or "set-file"
	Assignment string // such as "image.tag=1"
}

// Renderer runs the Helm on PATH, which reads only the chart and the values, and fetches nothing.
//
// Equal requests are rendered once, so charts and value files must not change while it is in use, and
// callers must not change its output. The zero value is ready, and it is safe for concurrent use.
type Renderer struct {
	mu        sync.Mutex
	charts    map[string]func() (Chart, error)
	renders   map[[sha256.Size]byte]func() ([]byte, error)
	keptBytes int
}

// Render returns the manifests of a release, hooks included.
// A chart's schema is not applied if Helm would fetch a part of it: see [Chart.HasRemoteSchema].
func (r *Renderer) Render(request Request) ([]byte, error) {
	chart, err := r.Open(request.Path)
	if err != nil {
		return nil, err
	}
	request.SkipSchemaValidation = request.SkipSchemaValidation || chart.HasRemoteSchema

	args, err := request.args()
	if err != nil {
		return nil, err
	}

	key := sha256.Sum256(append(fmt.Appendf(nil, "%q", args), request.Values...))

	return once(&r.mu, &r.renders, key, func() ([]byte, error) {
		out, err := renderWithin(chart.KubeVersion, request, args)
		r.keepOrForget(key, len(out))
		return out, err
	})
}

// Open is the function [Open], and reads each path once.
func (r *Renderer) Open(path string) (Chart, error) {
	return once(&r.mu, &r.charts, path, func() (Chart, error) { return Open(path) })
}

// once returns what work returned for a key. Callers that come while it is at work wait for it.
func once[K comparable, V any](
	mu *sync.Mutex,
	results *map[K]func() (V, error),
	key K,
	work func() (V, error),
) (V, error) {
	mu.Lock()
	if *results == nil {
		*results = map[K]func() (V, error){}
	}
	result, isKnown := (*results)[key]
	if !isKnown {
		result = sync.OnceValues(work)
		(*results)[key] = result
	}
	mu.Unlock()

	return result()
}

func (r *Renderer) keepOrForget(key [sha256.Size]byte, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()

	if r.keptBytes+size > maxKeptBytes {
		delete(r.renders, key)
		return
	}

	r.keptBytes += size
}

func runHelm(args []string, values []byte) ([]byte, error) {
	out, err := program.Run(program.Command{Name: "helm", Args: args, Stdin: values})

	var failure *program.Failure
	if errors.As(err, &failure) {
		failure.Message = withoutChatter(failure.Message)
	}

	switch {
	case errors.Is(err, program.ErrMissing):
		return nil, HelmError{error: fmt.Errorf("--chart needs Helm: %w", err)}
	case err != nil:
		return nil, HelmError{error: fmt.Errorf("helm template: %w", err)}
	}

	return out, nil
}

// withoutChatter drops the lines of Helm's message that are about our own links and flags.
func withoutChatter(message string) string {
	lines := slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool {
		return strings.Contains(line, "found symbolic link in path") || strings.HasPrefix(line, "Use --debug flag")
	})

	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), message)
}

func (r Request) args() ([]string, error) {
	// An absolute path is neither a flag, nor a URL, nor the name of a chart in some repository.
	path, err := filepath.Abs(r.Path)
	if err != nil {
		return nil, err
	}

	args := []string{"template"}
	if r.Upgrade {
		args = append(args, "--is-upgrade")
	}
	if r.IncludeCRDs {
		args = append(args, "--include-crds")
	}
	if r.SkipSchemaValidation {
		args = append(args, "--skip-schema-validation")
	}
	if r.KubeVersion != "" {
		args = append(args, "--kube-version="+r.KubeVersion)
	}
	for _, version := range r.APIVersions {
		args = append(args, "--api-versions="+listItem(version))
	}

	for _, file := range r.ValueFiles {
		file, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		args = append(args, "--values="+listItem(file))
	}
	args = append(args, "--values=-")
	for _, parameter := range r.Parameters {
		args = append(args, "--"+parameter.Flag+"="+parameter.Assignment)
	}

	return append(args, "--namespace="+r.Namespace, "--", r.Name, path), nil
}

// listItem quotes the value of a flag that Helm reads as a line of CSV.
func listItem(s string) string {
	if !strings.ContainsAny(s, ",\"\n") {
		return s
	}

	return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
}
