package manifest

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/decode"
)

// Faults are declared in package decode, since the parsers, which stand below this package, note them too.
type (
	// Fault is something wrong or doubtful at a node of an object.
	Fault = decode.Fault

	// Faults collects faults, so that a caller can report them all.
	Faults = decode.Faults
)

// FieldPath returns a path as the API server names it. The top level is nil.
func FieldPath(steps []string) *field.Path {
	return decode.FieldPath(steps)
}
