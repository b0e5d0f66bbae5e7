package patch

import (
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/kustomization"
)

// The errors to look for with errors.Is.
var (
	// ErrNoMatch is wrapped by the error for a target that matches no workload.
	ErrNoMatch = errNoMatch()

	// ErrUnknownKind is wrapped by the error for a kind whose placement the package
	// cannot find; see [Catalog]. If a target matches nothing for that reason, its error
	// wraps ErrNoMatch too.
	ErrUnknownKind = errUnknownKind()

	// ErrImmutable is wrapped by the error for a change that the API server forbids
	// on a live Pod or Job.
	ErrImmutable = errImmutable()

	// ErrTemplate is wrapped by the error for text that is a Go or Jinja template,
	// and not yet YAML.
	ErrTemplate = errTemplate()

	// ErrInManifests is wrapped by an error of [Scope.EditKustomizationFrom] whose
	// line and column are in the manifests, and not in the kustomization.
	ErrInManifests = errInManifests()
)

// The inner packages raise these errors, and cannot import this one. As in io/fs,
// a function for each keeps their names out of the documentation.

func errNoMatch() error     { return workload.ErrNoMatch }
func errUnknownKind() error { return site.ErrUnknownKind }
func errImmutable() error   { return workload.ErrImmutable }
func errTemplate() error    { return tree.ErrTemplate }
func errInManifests() error { return kustomization.ErrInManifests }
