package patch

import (
	"cmp"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
)

// Scope says which workloads in some manifests are meant. Its methods do what
// the package's functions of the same names do, and those that read manifests
// also report what they came across and passed over. A target that matches
// nothing is in the report and is no error, so that one Scope can serve many files.
//
// The zero Scope takes every workload of a known kind.
type Scope struct {
	// Targets pick the workloads that any of them matches.
	Targets []Target
	// ExcludeKinds are kinds to leave alone, whatever the targets pick.
	ExcludeKinds []string
	// Origin says where the text comes from, which decides what an edit may create in it.
	Origin Origin
	// Catalog is the kinds that are known. If it is nil, they are the built-in table.
	Catalog *Catalog
	// TolerateOnly are kinds whose tolerations alone are changed, and neither their
	// selector nor their affinity. A DaemonSet then runs on new nodes without leaving the others.
	TolerateOnly []string
}

// Origin is where some manifests come from, for a tool that walks a repository.
type Origin int

// The origins.
const (
	// AnyOrigin is the default. Every workload is edited, and without a kind, a
	// target's path must exist.
	AnyOrigin Origin = iota
	// NamedFile is a file that the user asked for. If it has no kind, as a chart's
	// values have none, or is empty, a target's path is created in it.
	NamedFile
	// FoundFile is a file from a folder. A workload in it that lacks containers
	// or their images is taken to be in a PatchFile.
	FoundFile
	// PatchFile is a patch to some base; see [Host.PatchFiles]. A list is edited
	// there but not created, since it would replace the base's.
	PatchFile
)

// Report is what one reading of some manifests came across.
type Report struct {
	// Picked is how many workloads the scope took in.
	Picked int
	// Changed names the objects that a change altered.
	Changed []Target
	// Findings are the verdict of Check, or warnings about what a change did.
	Findings []Finding
	// PassedOver names what seems to make pods, but was left alone, and says why.
	PassedOver []Finding
	// TargetErrors has an element for each of the scope's targets: nil if it picked
	// something, and otherwise an [ErrNoMatch]. errors.Join makes one error of them.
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
