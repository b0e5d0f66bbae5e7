package gotext

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// The prefixes of core/v1's constants, which end in their own values.
const (
	operatorPrefix = "TolerationOp"
	effectPrefix   = "TaintEffect"
)

var taintKeys = map[string]string{
	"TaintNodeNotReady":           corev1.TaintNodeNotReady,
	"TaintNodeUnreachable":        corev1.TaintNodeUnreachable,
	"TaintNodeUnschedulable":      corev1.TaintNodeUnschedulable,
	"TaintNodeMemoryPressure":     corev1.TaintNodeMemoryPressure,
	"TaintNodeDiskPressure":       corev1.TaintNodeDiskPressure,
	"TaintNodeNetworkUnavailable": corev1.TaintNodeNetworkUnavailable,
	"TaintNodePIDPressure":        corev1.TaintNodePIDPressure,
	"TaintNodeOutOfService":       corev1.TaintNodeOutOfService,
}

// transparent are the conversions, and the usual ways to point to a number.
var transparent = []string{"string", "int64", "TolerationOperator", "TaintEffect", "new", "To", "Ptr", "Int64", "Int64Ptr", "int64Ptr"}

var (
	// pointerTo is the way to point to a number that needs no function.
	pointerTo = regexp.MustCompile(`^&\[\]int64\{(-?\w+)\}\[0\]$`)
	// date is what %#v prints for a time.
	date = regexp.MustCompile(`^time\.Date\((\d+, time\.\w+, \d+, \d+, \d+, \d+), \d+, time\.(UTC|Local)\)$`)
)

// value reads one field. Nesting is within the limit, since each level has brackets.
func (r *literalReader) value(e ast.Expr) (*tree.Node, *source.Error) {
	w := r.word(e)
	var n *tree.Node
	switch e := e.(type) {
	case *ast.ParenExpr:
		return r.value(e.X)
	case *ast.Ident, *ast.SelectorExpr:
		n = constant(nameOf(e))
	case *ast.BasicLit, *ast.UnaryExpr:
		n = basic(pointerTo.ReplaceAllString(w.Text, "$1"))
	case *ast.CallExpr:
		isPointer := r.word(e.Fun).Text == "(*int64)" && len(e.Args) == 1
		if isPointer && nameOf(e.Args[0]) != "nil" {
			return nil, address(r.word(e.Args[0]))
		}
		if isPointer || len(e.Args) == 1 && slices.Contains(transparent, nameOf(e.Fun)) {
			return r.value(e.Args[0])
		}
		n = printedTime(w.Text)
	}
	if n == nil {
		return nil, r.notLiteral(e)
	}
	return n.Between(w.At, w.End()), nil
}

func constant(name string) *tree.Node {
	for _, prefix := range []string{operatorPrefix, effectPrefix} {
		if value, ok := strings.CutPrefix(name, prefix); ok && token.IsExported(value) {
			return &tree.Node{Text: value}
		}
	}
	switch {
	case name == "nil":
		return tree.NewNull()
	case name == "true" || name == "false":
		return tree.Spelt(name)
	case taintKeys[name] != "":
		return &tree.Node{Text: taintKeys[name]}
	}
	return nil
}

func basic(text string) *tree.Node {
	if s, err := strconv.Unquote(text); err == nil && text[0] != '\'' {
		return tree.String(s)
	}
	if i, err := strconv.ParseInt(text, 0, 64); err == nil {
		return tree.Int(i)
	}
	if n := tree.Numeral(text); n.Type() == tree.Number {
		return n
	}
	return nil
}

// printedTime takes time.Local for this program's zone, as the compiler would.
func printedTime(text string) *tree.Node {
	parts := date.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	zone := time.UTC
	if parts[2] == "Local" {
		zone = time.Local
	}
	t, err := time.ParseInLocation("2006, time.January, 2, 15, 4, 5", parts[1], zone)
	if err != nil {
		return nil
	}
	return &tree.Node{Text: t.Format(time.RFC3339)}
}
