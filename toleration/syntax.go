package toleration

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// Syntax names a notation, which is a way of writing a list of tolerations.
type Syntax string

// The notations. Auto recognises every notation except Keys by the shape of the text,
// and prints as [List.String] does.
const (
	Auto     Syntax = ""
	Compact  Syntax = "compact"  // pool=batch:NoSchedule,gpu,drain:NoExecute:300
	Fields   Syntax = "fields"   // key=pool,value=batch,effect=NoSchedule;key=gpu,operator=Exists
	Keys     Syntax = "keys"     // pool,gpu
	Describe Syntax = "describe" // drain:NoExecute op=Exists for 300s
	HelmSet  Syntax = "helm-set" // tolerations[0].key=pool,tolerations[0].value=batch
	JSON     Syntax = "json"     // a list, one object, or a document with one tolerations key
	YAML     Syntax = "yaml"     // as JSON; it also reads literals of TypeScript and Jsonnet
	HCL      Syntax = "hcl"      // [{ key = "pool", value = "batch" }], or toleration blocks
	Go       Syntax = "go"       // []corev1.Toleration{{Key: "pool", Value: "batch"}}, or what fmt prints
)

// notation is how one Syntax is read and written.
type notation struct {
	syntax Syntax
	read   func(p *parser, text lex.Word) *source.Error
	format func(l List) (string, error) // it is given only valid lists

	// hasOwnComments is set where a "#" may stand in a string, so that only the
	// reader can tell what is a comment.
	hasOwnComments bool
}

// notations is the table of the named notations. It cannot be a variable: the
// readers of documents lead back to it, and Go refuses such a cycle.
func notations() []notation {
	return []notation{
		{syntax: Compact, read: (*parser).readCompact, format: formatCompact},
		{syntax: Fields, read: (*parser).readFields, format: formatFields},
		{syntax: Keys, read: (*parser).readKeys, format: formatKeys},
		{syntax: Describe, read: (*parser).readDescribe, format: formatDescribe},
		{syntax: HelmSet, read: (*parser).readHelmSet, format: formatHelmSet},
		{syntax: JSON, read: (*parser).readJSON, format: formatJSON, hasOwnComments: true},
		{syntax: YAML, read: (*parser).readYAML, format: formatYAML, hasOwnComments: true},
		{syntax: HCL, read: (*parser).readHCL, format: formatHCL, hasOwnComments: true},
		{syntax: Go, read: (*parser).readGo, format: formatGo, hasOwnComments: true},
	}
}

// Syntaxes returns every notation except [Auto].
func Syntaxes() []Syntax {
	var all []Syntax
	for _, n := range notations() {
		all = append(all, n.syntax)
	}

	return all
}

// notation returns the row of s in the table, or else that of Auto. A Syntax
// from a caller goes through check first.
func (s Syntax) notation() notation {
	for _, n := range notations() {
		if n.syntax == s {
			return n
		}
	}

	return notation{syntax: Auto, read: (*parser).readGroups, format: formatAuto}
}

// check refuses a Syntax that is none of the constants.
func (s Syntax) check() error {
	if s.notation().syntax != s {
		return fmt.Errorf("unknown syntax %q; use %s", string(s), spell.Or(Syntaxes()))
	}

	return nil
}

// Parse reads a list in the notation s, and validates it as for a cluster that has all the
// [Features]. An error in the text is a [*ParseError].
func (s Syntax) Parse(text string) (List, error) {
	var p parser
	if err := p.parse(s, text); err != nil {
		return nil, err
	}

	return p.list, nil
}

// Format prints a valid list in the notation s, so that [Syntax.Parse] reads it back. If
// the notation cannot express the list, the error wraps [errors.ErrUnsupported].
func (s Syntax) Format(l List) (string, error) {
	if err := s.check(); err != nil {
		return "", err
	}
	if len(l) > lex.MaxEntries {
		return "", source.Unsupported("more than 10,000 entries, which is the limit of the parsers")
	}
	if errs := l.Validate(field.NewPath("tolerations"), everyFeature); len(errs) > 0 {
		return "", errs[0]
	}

	text, err := s.notation().format(l)
	if err != nil {
		return "", err
	}
	if len(text) > lex.MaxText {
		return "", source.Unsupported("longer than 1 MiB, which is the limit of the parsers")
	}

	return text, nil
}

func formatAuto(l List) (string, error) {
	return l.String(), nil
}

// formatEach joins the entries' texts, and stops at one that cannot be written.
func formatEach(l List, separator string, format func(i int, t Toleration) (string, error)) (string, error) {
	texts := make([]string, len(l))
	for i, t := range l.All() {
		text, err := format(i, t)
		if err != nil {
			return "", err
		}
		texts[i] = text
	}

	return strings.Join(texts, separator), nil
}

// ParseList reads a list of tolerations in any notation that [Auto] recognises, and
// validates it. An error is a [*ParseError].
//
// From a document, ParseList reads only one list. [Syntax.Unread] names the others.
func ParseList(s string) (List, error) {
	return Auto.Parse(s)
}

// Parse reads exactly one toleration, in any notation that [Auto] recognises.
func Parse(s string) (Toleration, error) {
	p := parser{wantsOne: true}
	if err := p.parse(Auto, s); err != nil {
		return Toleration{}, err
	}

	return From(p.list[0]), nil
}

// MustParseList is [ParseList] for constants and tests. It panics on an error.
func MustParseList(s string) List {
	return must(ParseList(s))
}

// MustParse is [Parse] for constants and tests. It panics on an error.
func MustParse(s string) Toleration {
	return must(Parse(s))
}

func must[T List | Toleration](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}
