package toleration

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// Syntax names a notation for lists of tolerations.
type Syntax string

// The notations. Auto reads all but Keys, choosing by the shape of the text,
// and prints what [List.String] does.
const (
	Auto     Syntax = ""
	Compact  Syntax = "compact"  // pool=batch:NoSchedule,gpu,drain:NoExecute:300
	Fields   Syntax = "fields"   // key=pool,value=batch,effect=NoSchedule;key=gpu,operator=Exists
	Keys     Syntax = "keys"     // pool,gpu
	Describe Syntax = "describe" // drain:NoExecute op=Exists for 300s
	HelmSet  Syntax = "helm-set" // tolerations[0].key=pool,tolerations[0].value=batch
	JSON     Syntax = "json"     // a list, one object, or a document with one tolerations key
	YAML     Syntax = "yaml"     // likewise
	HCL      Syntax = "hcl"      // [{ key = "pool", value = "batch" }], or toleration blocks
	Go       Syntax = "go"       // []corev1.Toleration{{Key: "pool", Value: "batch"}}, or what fmt prints
)

type notation struct {
	syntax Syntax
	parse  func(p *parser, text lex.Word) *source.Error
	format func(l List) (string, error)
	quotes bool // it has strings and comments of its own
}

// notations is a function since a string in a document leads back to it, which a variable cannot.
func notations() []notation {
	return []notation{
		{Compact, (*parser).compact, formatCompact, false},
		{Fields, (*parser).fields, formatFields, false},
		{Keys, (*parser).keys, formatKeys, false},
		{Describe, (*parser).describe, formatDescribe, false},
		{HelmSet, (*parser).helmSet, formatHelmSet, false},
		{JSON, (*parser).json, formatJSON, true},
		{YAML, (*parser).yaml, formatYAML, true},
		{HCL, (*parser).hcl, formatHCL, true},
		{Go, (*parser).goText, formatGo, true},
	}
}

// Syntaxes returns the named notations, which is all but Auto.
func Syntaxes() []Syntax {
	var all []Syntax
	for _, n := range notations() {
		all = append(all, n.syntax)
	}
	return all
}

func (s Syntax) notation() (notation, error) {
	if s == Auto {
		return notation{parse: (*parser).groups, format: func(l List) (string, error) { return l.String(), nil }}, nil
	}
	for _, n := range notations() {
		if n.syntax == s {
			return n, nil
		}
	}
	return notation{}, fmt.Errorf("unknown syntax %q; use %s", string(s), spell.Or(Syntaxes()))
}

// Parse reads a list, and validates it with every feature on. An error in the
// text is a [*ParseError].
func (s Syntax) Parse(text string) (List, error) {
	var p parser
	if err := p.run(s, text); err != nil {
		return nil, err
	}
	return p.list, nil
}

// Format prints a valid list so that [Syntax.Parse] reads it back. If the
// notation cannot hold the list, the error is an [errors.ErrUnsupported].
func (s Syntax) Format(l List) (string, error) {
	n, err := s.notation()
	if err != nil {
		return "", err
	}
	if len(l) > lex.MaxEntries {
		return "", source.Unsupported("more than 10,000 entries, which is the limit of the parsers")
	}
	if errs := l.Validate(field.NewPath("tolerations"), everyFeature); len(errs) > 0 {
		return "", errs[0]
	}
	text, err := n.format(l)
	if len(text) > lex.MaxText {
		return "", source.Unsupported("longer than 1 MiB, which is the limit of the parsers")
	}
	return text, err
}

// formatEach joins the entries' texts, and stops at one that cannot be written.
func formatEach(l List, separator string, format func(i int, t Toleration) (string, error)) (string, error) {
	texts := make([]string, len(l))
	for i, t := range l.All() {
		var err error
		texts[i], err = format(i, t)
		if err != nil {
			return "", err
		}
	}
	return strings.Join(texts, separator), nil
}

// ParseList reads a list in any notation that [Auto] recognises.
func ParseList(s string) (List, error) { return Auto.Parse(s) }

// Parse reads exactly one toleration, in any notation that [Auto] recognises.
func Parse(s string) (Toleration, error) {
	p := parser{single: true}
	if err := p.run(Auto, s); err != nil {
		return Toleration{}, err
	}
	return From(p.list[0]), nil
}

// MustParseList is [ParseList] for constants and tests. It panics on an error.
func MustParseList(s string) List { return must(ParseList(s)) }

// MustParse is [Parse] for constants and tests. It panics on an error.
func MustParse(s string) Toleration { return must(Parse(s)) }

func must[T List | Toleration](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
