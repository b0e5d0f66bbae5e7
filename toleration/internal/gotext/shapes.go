package gotext

import (
	"regexp"
	"strings"
	"sync"

	"tolerate.example/tolerate/internal/text/lex"
)

// The pieces of the shapes below.
const (
	// gap is white space and comments.
	gap = `(?:\s|(?:#|//)[^\r\n]*(?:[\r\n]|$)|/\*(?:[^*]|\*+[^*/])*\*+/)*`

	// lead is what stands before the value in a program or a log, such as
	// "var x =", "Tolerations:" or "return". It captures the name.
	lead = `^` + gap + `(?:(?:var\s+)?([\w.]+)\s*(?::=|=|:)` + gap + `|return\s+)?`

	typeName = `(?:\w+\.)?(?:Toleration|Taint)`

	// opening is what is printed before the first entry's brace, such as "[" or "[]Toleration{Toleration".
	opening = `[&\[]*(?:\[\]\*?` + typeName + `\{)?&?(?:` + typeName + `)?`

	// quotedFields is any number of fields such as `Key: "gpu",`.
	quotedFields = `(?:\s*[A-Z]\w*:\s*"[^"]*",` + gap + `)*\s*`
)

var (
	leadShape = lazyPattern(lead)

	// bareFieldsShape knows the inside of a literal from YAML by a constant of core/v1.
	bareFieldsShape = lazyPattern(`^` + quotedFields + `(?:Operator|Effect):\s*\w+\.(?:TolerationOp|TaintEffect)`)

	printedShape = lazyShape(
		// %+v and String: {Key:gpu Operator:Exists
		opening+`\{Key:[^\s",{}]*\s*[\s,][A-Z]\w*:[^"]`,
		// %v, which ends in nil, an address or a time: {gpu Exists   <nil>
		`&?\[?&?\{[^{}:=,"]* (?:<nil>|0x[0-9a-f]+\}|\d{4}-\d\d-\d\d \d)`,
		// Unstructured content: [map[key:
		`\[?map\[\w+:`,
	)

	literalShape = lazyShape(
		// []corev1.Toleration{
		`&?(?:\[[\d.]*\]\*?)?`+typeName+`(?:\{|\(nil\))`,
		// []interface {}{
		`(?:\[\])?(?:interface ?\{\}|any|map\[string\](?:interface ?\{\}|any|string))\{`,
		// toleration.List{
		`toleration\.(?:List|Taints)[{(]`,

		// With its type left out, a literal is YAML too, unless it shows otherwise.
		// It may have no space after a colon: {Key:"gpu"
		`\{\s*[A-Z]\w*:"`,
		// It may have a constant, a call, a pointer or nil: {Key: "gpu", Operator: corev1.TolerationOpExists
		`\{`+quotedFields+`(?:Operator|Effect|TolerationSeconds):\s*`+
			`(?:[\w.]*(?:TolerationOp|TaintEffect|[(\[])|&|nil\b)`,
		// It may have a comma after it: {Key: "gpu"},
		`\{\s*[A-Z]\w*:[^{}]*\},`,
	)
)

// lazyPattern compiles a pattern at its first use, since most programs never read Go.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(pattern)
	})
}

// lazyShape is lazyPattern for a text whose value starts in one of these ways.
func lazyShape(starts ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(lead + `(?:` + strings.Join(starts, "|") + `)`)
	})
}

// submatch returns group i of a match in text, which is empty if the group took
// no part. It is not trimmed, since blanks may stand for empty fields.
func submatch(text lex.Word, span []int, i int) lex.Word {
	from := max(span[2*i], 0)
	to := max(span[2*i+1], 0)

	return lex.Word{Text: text.Text[from:to], At: text.At + from}
}
