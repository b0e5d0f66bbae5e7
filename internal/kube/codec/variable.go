package codec

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// HasVariable reports whether n is a scalar that holds a variable, such as ${name} or ${name:=default}.
// Flux fills those in after kustomize has run, so such a value cannot be judged before.
func HasVariable(n *tree.Node) bool {
	if !n.Is(tree.Scalar) {
		return false
	}

	for text := n.Text; ; {
		_, rest, opens := strings.Cut(text, "${")
		if !opens {
			return false
		}
		if !strings.HasPrefix(rest, "}") {
			return strings.Contains(rest, "}")
		}
		text = rest // "${}" has no name, but a variable may follow it
	}
}

// warnOfVariable says that a value which holds a variable is not judged, and returns that warning.
func (d *Decoder) warnOfVariable(n *tree.Node, path *field.Path) *manifest.Fault {
	const format = "%q is filled in later, so it cannot be judged here"

	fault := d.Note(n, path, finding.Variable, format, source.Clip(n.Text))
	fault.Warning = true
	return fault
}

// defaultOf returns the number in ${name:=300} or ${name:-300}, and reports whether the variable has such a default.
func defaultOf(n *tree.Node) (int64, bool) {
	text := strings.TrimSuffix(n.Text, "}")
	digits := text[strings.LastIndexAny(text, "=-")+1:]

	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, false
	}
	return number, true
}

// dependsOnVariable reports whether an error at a node may go away once the entry that holds it is filled in.
// What the other fields of an entry may be depends on its operator.
func dependsOnVariable(n, entry *tree.Node) bool {
	return HasVariable(n) || HasVariable(entry.At("operator"))
}
