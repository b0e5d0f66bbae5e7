package gotext

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// The prefixes of core/v1's constants, whose names end in their own values.
const (
	operatorPrefix = "TolerationOp"
	effectPrefix   = "TaintEffect"
)

// taintKeys are core/v1's constants for the keys of taints.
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

// transparentCalls stand for their one argument.
var transparentCalls = []string{
	// Conversions.
	"string", "int64", "TolerationOperator", "TaintEffect",
	// The usual ways to point to a number.
	"new", "To", "Ptr", "Int64", "Int64Ptr", "int64Ptr",
}

var (
	// inlinePointer matches &[]int64{300}[0], which points to a number without a function.
	inlinePointer = lazyPattern(`^&\[\]int64\{(-?\w+)\}\[0\]$`)

	// dateCall matches what %#v prints for a time. It captures the time down to the second, and the zone.
	dateCall = lazyPattern(`^time\.Date\((\d+, time\.\w+, \d+, \d+, \d+, \d+), \d+, time\.(UTC|Local)\)$`)
)

// value reads the value of one field. Its recursion is within the limit on
// nesting, since each level has brackets.
func (r *literalReader) value(expr ast.Expr) (*tree.Node, *source.Error) {
	word := r.word(expr)

	var node *tree.Node
	switch expr := expr.(type) {
	case *ast.ParenExpr:
		return r.value(expr.X)
	case *ast.Ident, *ast.SelectorExpr:
		node = constant(nameOf(expr))
	case *ast.BasicLit, *ast.UnaryExpr:
		node = stringOrNumber(inlinePointer().ReplaceAllString(word.Text, "$1"))
	case *ast.CallExpr:
		if len(expr.Args) == 1 {
			return r.call(expr)
		}
		node = date(word.Text)
	}

	if node == nil {
		return nil, r.notLiteral(expr)
	}

	return node.Between(word.At, word.End()), nil
}

// call reads a call or a conversion that has one argument.
func (r *literalReader) call(call *ast.CallExpr) (*tree.Node, *source.Error) {
	argument := call.Args[0]

	// %#v prints the seconds as (*int64)(nil) or (*int64)(0xc000012345).
	isPrintedPointer := r.word(call.Fun).Text == "(*int64)"

	switch {
	case isPrintedPointer && nameOf(argument) != "nil":
		return nil, addressError(r.word(argument))
	case isPrintedPointer, slices.Contains(transparentCalls, nameOf(call.Fun)):
		return r.value(argument)
	default:
		return nil, r.notLiteral(call)
	}
}

// constant returns the value of a name that Go or core/v1 defines, or nil.
func constant(name string) *tree.Node {
	for _, prefix := range []string{operatorPrefix, effectPrefix} {
		// The capital tells TolerationOpExists from the type TolerationOperator.
		if value, ok := strings.CutPrefix(name, prefix); ok && token.IsExported(value) {
			return &tree.Node{Text: value}
		}
	}

	if key, ok := taintKeys[name]; ok {
		return &tree.Node{Text: key}
	}

	switch name {
	case "nil":
		return tree.NewNull()
	case "true", "false":
		return tree.JSONLiteral(name)
	default:
		return nil
	}
}

// stringOrNumber returns the value of a literal as Go reads it, so 010 is eight.
// It returns nil for anything else, a rune included, and the caller reports that.
func stringOrNumber(text string) *tree.Node {
	if unquoted, err := strconv.Unquote(text); err == nil && text[0] != '\'' {
		return tree.String(unquoted)
	}
	if integer, err := strconv.ParseInt(text, 0, 64); err == nil {
		return tree.Int(integer)
	}
	if number := tree.Numeral(text); number.Type() == tree.Number {
		return number
	}

	return nil
}

// date returns the time of a call of time.Date, and takes time.Local for this
// program's zone. It returns nil for anything else, and the caller reports that.
func date(text string) *tree.Node {
	parts := dateCall().FindStringSubmatch(text)
	if parts == nil {
		return nil
	}

	zone := time.UTC
	if parts[2] == "Local" {
		zone = time.Local
	}

	parsed, err := time.ParseInLocation("2006, time.January, 2, 15, 4, 5", parts[1], zone)
	if err != nil {
		return nil
	}

	return &tree.Node{Text: parsed.Format(time.RFC3339)}
}
