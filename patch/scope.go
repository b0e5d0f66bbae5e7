package patch

import (
	"cmp"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
)

// Scope selects the workloads to work on in some manifests. The zero Scope selects every
// workload of a known kind.
//
// Its methods do the same as the package's functions of the same names, with two differences:
//
//   - The methods that read manifests also return a [Report]. It names each object that
//     seems to make pods but was left alone.
//   - A target that matches nothing is not an error, so that you can use one Scope on many
//     files. It is recorded in [Report.TargetErrors].
type Scope struct {
	// Targets pick the workloads. A workload is picked if any target matches it, or if there are no targets.
	Targets []Target
	// ExcludeKinds are kinds to leave alone, even if a target matches them.
	ExcludeKinds []string
	// Origin says where the manifests come from. That decides what an edit may create in them.
	Origin Origin
	// Catalog adds custom resources to the built-in kinds. It may be nil.
	Catalog *Catalog
	// TolerateOnly are kinds that get only the tolerations of a change, and keep their node selector
	// and affinity. Use it for DaemonSets that should run on new nodes without leaving the others.
	TolerateOnly []string
}

// Origin says where some manifests come from. A tool that walks a repository sets it, so
// that a kustomize patch is not mistaken for a whole workload. Other programs can leave it out.
type Origin int

// The origins.
const (
	// AnyOrigin is the default. Every workload is edited. A target that has a path but
	// no kind matches only the documents in which that path exists.
	AnyOrigin Origin = iota
	// NamedFile is a file that the user named. If the file is empty or has no kind, as
	// with a chart's values, a target's path is created in it.
	NamedFile
	// FoundFile is a file that was found in a folder. If a workload in it lacks containers
	// or their images, it is treated as in a PatchFile.
	FoundFile
	// PatchFile is a kustomize patch; see [Host.PatchFiles]. Its existing lists are edited.
	// No list is created, because a new list would replace the one in the base.
	PatchFile
)

// Report says what a method of [Scope] found and did. Show PassedOver and Findings to the
// user: a nil error does not mean that every object that makes pods was handled.
type Report struct {
	// Picked counts the workloads that the scope selected.
	Picked int
	// Changed names the objects that a change altered.
	Changed []Target
	// Findings are the errors and warnings of [Scope.Check], or warnings about a change's side effects.
	Findings []Finding
	// PassedOver names what seems to make pods, but was left alone, and says why.
	PassedOver []Finding
	// TargetErrors has one element for each of the scope's targets. It is nil if the target matched,
	// and otherwise wraps [ErrNoMatch]. Use [errors.Join] to make one error of them.
	TargetErrors []error
}

// passFunc is the work of one pass over some manifests. It returns the output, if there is any.
type passFunc func(pass *workload.Pass, file source.File) ([]byte, error)

// runPass makes one pass over src. The report is of use even with an error.
func runPass(scope workload.Scope, src []byte, work passFunc) ([]byte, Report, error) {
	pass, err := workload.NewPass(scope)
	if err != nil {
		return nil, Report{}, err
	}

	file, err := workload.Open(src)
	if err != nil {
		return nil, Report{}, err
	}

	out, err := work(pass, file)
	report := bridge.Report[Report](pass.Report())
	if err != nil {
		return nil, report, err
	}

	return out, report, nil
}

// requireMatches turns the results of a Scope's method into those of the package's
// function. That has no report, so a target that picked nothing is an error.
func requireMatches(out []byte, report Report, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(report.TargetErrors...); err != nil {
		return nil, err
	}

	return out, nil
}
