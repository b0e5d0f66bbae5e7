// Package gotext reads tolerations and taints as Go spells them, in source code
// and in what fmt and templates print, and writes tolerations as a literal.
package gotext

import (
	"regexp"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// The pieces of the shapes below.
const (
	gap = `(?:\s|(?:#|//)[^\r\n]*(?:[\r\n]|$)|/\*(?:[^*]|\*+[^*/])*\*+/)*`
	// lead is what stands before the value in a program or a log.
	lead     = `^` + gap + `(?:(?:var\s+)?([\w.]+)\s*(?::=|=|:)` + gap + `|return\s+)?`
	typeName = `(?:\w+\.)?(?:Toleration|Taint)`
	opening  = `[&\[]*(?:\[\]\*?` + typeName + `\{)?&?(?:` + typeName + `)?`
)

var (
	// bareFields are the lines inside a literal's braces, known by a constant among them.
	bareFields = regexp.MustCompile(`^\s*(?:[A-Z]\w*:\s*"[^"]*",` + gap + `)*(?:Operator|Effect):\s*\w+\.(?:TolerationOp|TaintEffect)`)
	leading    = regexp.MustCompile(lead)
	printed    = regexp.MustCompile(lead + `(?:` + strings.Join([]string{
		opening + `\{Key:[^\s",{}]*\s*[\s,][A-Z]\w*:[^"]`,
		`&?\[?&?\{[^{}:=,"]* (?:<nil>|0x[0-9a-f]+\}|\d{4}-\d\d-\d\d \d)`,
		`\[?map\[\w+:`,
	}, "|") + `)`)
	literal = regexp.MustCompile(lead + `(?:` + strings.Join([]string{
		`&?(?:\[[\d.]*\]\*?)?` + typeName + `(?:\{|\(nil\))`,
		`(?:\[\])?(?:interface ?\{\}|any|map\[string\](?:interface ?\{\}|any|string))\{`,
		`toleration\.(?:List|Taints)[{(]`,
		// With its type left out, a literal is YAML too, unless it shows otherwise.
		`\{\s*[A-Z]\w*:"`,
		`\{(?:\s*[A-Z]\w*:\s*"[^"]*",` + gap + `)*\s*(?:Operator|Effect|TolerationSeconds):\s*(?:[\w.]*(?:TolerationOp|TaintEffect|[(\[])|&|nil\b)`,
		`\{\s*[A-Z]\w*:[^{}]*\},`,
	}, "|") + `)`)
)

// Recognise reports whether text has the shape of Go, and of no other notation.
func Recognise(text string) bool {
	if strings.Contains(text, ".T") && bareFields.MatchString(text) {
		return true
	}
	return strings.ContainsAny(text, "{[") && (printed.MatchString(text) || literal.MatchString(text))
}

// Read returns a list with a map for each entry.
func Read(kind entry.Kind, text string) (*tree.Node, *source.Error) {
	if bareFields.MatchString(text) {
		return readLiteral(kind, lex.Word{Text: text}, entryWrapper)
	}
	span := leading.FindStringSubmatchIndex(text)
	if from, to := span[2], span[3]; from >= 0 {
		if err := checkKind(kind, lex.Word{Text: text[from:to], At: from}); err != nil {
			return nil, err
		}
	}
	value := lex.Word{Text: text}.From(span[1])
	if printed.MatchString(text) || value.Text == "[]" {
		return readPrinted(kind, value)
	}
	return readLiteral(kind, value, sliceWrapper)
}

// checkKind refuses the name of a type or a field that says that it is of the other kind.
func checkKind(kind entry.Kind, name lex.Word) *source.Error {
	singular := strings.TrimSuffix(strings.ToLower(name.Text), "s")
	for _, found := range []entry.Kind{entry.Toleration, entry.Taint} {
		if found != kind && strings.HasSuffix(singular, string(found)) {
			return name.Errorf("expected %ss, but these are %ss", kind, found)
		}
	}
	return nil
}

// address is the error for a pointer that was printed in place of what it points to.
func address(w lex.Word) *source.Error {
	return w.Errorf("%s is the address of the seconds, whose value is not in this text; put the number in its place, or print the list as JSON", w)
}
