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

// Finding is something that [Check] found in a manifest.
type Finding struct {
	Target   Target   `json:"target"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	// Code is a constant of package finding, such as "invalid". It is stable,
	// whereas Message may be reworded.
	Code    string `json:"code"`
	Field   string `json:"field"` // as the API server names it
	Message string `json:"message"`
}

// Check gives the verdict of a strict API server with these features on each
// placement, and each Node's taints, in YAML or JSON manifests. It adds
// warnings, and looks at nothing else in them. Findings come in the order of
// the text. The error is for text that cannot be read at all.
func Check(src []byte, f toleration.Features) ([]Finding, error) {
	report, err := Scope{}.Check(src, f)
	return report.Findings, err
}

// Check is the package's [Check], for the objects that the scope takes in.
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
