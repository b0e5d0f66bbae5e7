package codec

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Flux fills in ${name} after kustomize has run, so it cannot be judged before.

var variable = regexp.MustCompile(`\$\{[^}]+\}`)

// HasVariable reports whether n is a scalar that holds a variable.
func HasVariable(n *tree.Node) bool {
	return n.Is(tree.Scalar) && strings.Contains(n.Text, "{") && variable.MatchString(n.Text)
}

// isVariable reports whether n holds a variable, and warns if it does.
func (d *Decoder) isVariable(n *tree.Node, p *field.Path) bool {
	if d.forgiving || !HasVariable(n) {
		return false
	}
	d.Warn(n, p, finding.Variable, "%q is filled in later, so it cannot be judged here", source.Clip(n.Text))
	return true
}

// defaultOf returns the number in ${name:=300}.
func defaultOf(n *tree.Node) (int64, bool) {
	text := strings.TrimSuffix(n.Text, "}")
	i, err := strconv.ParseInt(text[strings.LastIndexAny(text, "=-")+1:], 10, 64)
	return i, err == nil
}

// dependsOnVariable reports whether an error at a node may go away once the
// entry that holds it is filled in.
func dependsOnVariable(n, parent *tree.Node) bool {
	return HasVariable(n) || HasVariable(parent.At("operator"))
}
