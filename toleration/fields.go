package toleration

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// readFields reads groups such as "key=pool,value=batch;key=gpu,operator=Exists".
func (p *parser) readFields(text lex.Word) *source.Error {
	for group := range text.Split(lex.Groups) {
		if err := p.readFieldGroup(group); err != nil {
			return err
		}
	}

	return nil
}

func (p *parser) readFieldGroup(group lex.Word) *source.Error {
	e := entry.Entry{Whole: group}
	for item := range group.Split(",") {
		name, separator, value := item.Cut("=:")
		if separator == 0 {
			return item.Errorf("expected name=value, such as key=pool, but found %q", item)
		}
		if err := e.Set(p.kind(), name, value.Unquote()); err != nil {
			return err
		}
	}

	// A group of commas alone is a stray separator.
	if len(e.Given) == 0 {
		return nil
	}

	return p.add(&e)
}

// fields writes any toleration in the fields notation. It always names the
// operator, so that Auto sees two fields, or operator=Exists.
func (t Toleration) fields() string {
	t.Operator = cmp.Or(t.Operator, Equal)

	var parts []string
	for name, value := range shape.Toleration(t.Core()).Pairs() {
		parts = append(parts, name.Text+"="+quoteIfInvalid(value.Text))
	}

	return strings.Join(parts, ",")
}

// quoteIfInvalid quotes what is neither a name nor a number. That keeps an
// invalid entry, such as one with the key "a;b", from reading as valid ones.
func quoteIfInvalid(text string) string {
	_, isNumber := taintmatch.Integer(text)
	if isNumber || len(validation.IsQualifiedName(text)) == 0 {
		return text
	}

	return strconv.Quote(text)
}

func formatFields(l List) (string, error) {
	return formatEach(l, ";", func(_ int, t Toleration) (string, error) {
		return t.fields(), nil
	})
}
