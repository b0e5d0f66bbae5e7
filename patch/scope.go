package patch

import (
	"cmp"

	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/workload"
)

// Scope says which workloads in some manifests are meant. Its methods do what
// the package's functions of the same names do, and also report what they came
// across, and what they passed over. A target that matches nothing is in the
// report and is no error, so that one Scope can serve many files.
//
// The zero Scope takes every workload of a known kind.
type Scope struct {
	// Targets pick the workloads that any of them matches.
	Targets []Target
}

// Report is what a method of [Scope] came across.
type Report struct {
	// Workloads is how many objects were picked.
	Workloads int
	// Changed names the objects that a change altered.
	Changed []Target
	// Findings are the verdict of Check, or warnings about what a change did.
	Findings []Finding
	// PassedOver names what seems to make pods, but was left alone, and says why.
	PassedOver []Finding
	// Unmatched has an element for each of the scope's targets: nil if it picked
	// something, and otherwise an [ErrNoMatch].
	Unmatched []error
}

func (s Scope) internal() workload.Scope {
	var scope workload.Scope
	for _, t := range s.Targets {
		scope.Targets = append(scope.Targets, workload.Target(t))
	}
	return scope
}

// run makes one pass over src. The report is of use even with an error.
func (s Scope) run(src []byte, job func(*workload.Pass, source.File) ([]byte, error)) ([]byte, Report, error) {
	pass, err := workload.NewPass(s.internal())
	if err != nil {
		return nil, Report{}, err
	}
	file, err := workload.Open(src)
	if err != nil {
		return nil, Report{}, err
	}
	out, err := job(pass, file)
	if err != nil {
		out = nil
	}
	return out, reportOf(pass.Report()), err
}

func reportOf(r workload.Report) Report {
	report := Report{Workloads: r.Workloads, Findings: findingsOf(r.Findings), PassedOver: findingsOf(r.PassedOver), Unmatched: r.Unmatched}
	for _, t := range r.Changed {
		report.Changed = append(report.Changed, Target(t))
	}
	return report
}

func findingsOf(all []workload.Finding) (findings []Finding) {
	for _, f := range all {
		severity := SeverityError
		if f.Warning {
			severity = SeverityWarning
		}
		findings = append(findings, Finding{Target(f.Target), f.Line, f.Column, severity, f.Code, f.Field, f.Text()})
	}
	return findings
}

// matched makes an error of a target that picked nothing.
func matched(out []byte, r Report, err error) ([]byte, error) {
	if err := cmp.Or(err, cmp.Or(r.Unmatched...)); err != nil {
		return nil, err
	}
	return out, nil
}
