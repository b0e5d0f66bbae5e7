package patch

import (
	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/patch/internal/check"
	"tolerate.example/tolerate/toleration"
)

// Severity is how much a [Finding] matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // the API server would refuse it, or ignore it
	SeverityWarning Severity = "warning" // valid, but probably not what was meant
)

// Finding is an error or a warning about one place in a manifest. [Check] returns findings,
// and a [Report] holds them.
type Finding struct {
	Target   Target   `json:"target"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	// Code is a constant of package finding, such as "invalid". Compare codes and not
	// messages: a code never changes, but a message may be reworded.
	Code    string `json:"code"`
	Field   string `json:"field"` // as the API server names it
	Message string `json:"message"`
}

// Check validates the placements and the Nodes' taints in YAML or JSON manifests. It gives
// the errors that an API server with the features f would give under strict field validation.
// It also warns of what is valid but probably a mistake. It checks no other field.
//
// The findings are in the order of the text. The error is only for text that cannot be read
// at all, so look at each finding's Severity to tell whether the manifests are valid.
func Check(src []byte, f toleration.Features) ([]Finding, error) {
	report, err := Scope{}.Check(src, f)
	return report.Findings, err
}

// Check is like the function [Check], for the objects that the scope selects. The report's
// PassedOver names what could not be checked.
func (s Scope) Check(src []byte, f toleration.Features) (Report, error) {
	judge := func(pass *workload.Pass, file source.File) ([]byte, error) {
		check.File(pass, file, f)
		return nil, pass.Err
	}

	_, report, err := runPass(bridge.Scope(s), src, judge)
	if err != nil {
		return Report{}, err
	}

	return report, nil
}
