package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
)

// PathString writes a path for a message: spec.containers[0].name.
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

// PointerSteps reads a JSON pointer.
func PointerSteps(pointer string) (steps []string) {
	for _, step := range strings.Split(pointer, "/")[1:] {
		steps = append(steps, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	return steps
}

// IsIndex reports whether a step of a path is a number.
func IsIndex(step string) bool { return lex.IsDigits(step) }
