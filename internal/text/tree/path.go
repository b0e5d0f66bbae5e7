package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
)

// PathString writes a path for a message: spec.containers[0].name. The step "*",
// which stands for every item, is written as an index too.
func PathString(path []string) string {
	var b strings.Builder
	for i, step := range path {
		switch {
		case strings.Trim(step, "0123456789*") == "":
			b.WriteString("[" + step + "]")
		case i > 0:
			b.WriteString("." + step)
		default:
			b.WriteString(step)
		}
	}
	return b.String()
}

// PointerSteps reads a JSON pointer, such as /spec/tolerations/0. It does not
// check it: whatever stands before the first slash is left out.
func PointerSteps(pointer string) []string {
	var steps []string
	for _, step := range strings.Split(pointer, "/")[1:] {
		// In this order, "~01" becomes "~1" and not "/".
		step = strings.ReplaceAll(step, "~1", "/")
		step = strings.ReplaceAll(step, "~0", "~")
		steps = append(steps, step)
	}
	return steps
}

// IsIndex reports whether a step of a path is a number.
func IsIndex(step string) bool { return lex.IsDigits(step) }
