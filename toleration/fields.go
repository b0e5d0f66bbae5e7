package toleration

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

func (p *parser) fields(text lex.Word) *source.Error {
	for group := range text.Split(lex.Groups) {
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
		if len(e.Given) == 0 {
			continue
		}
		if err := p.add(&e); err != nil {
			return err
		}
	}
	return nil
}

// fields always names the operator, so that Auto sees two fields or operator=Exists.
func (t Toleration) fields() string {
	t.Operator = t.timeless().Operator
	var parts []string
	for name, value := range shape.Toleration(t.Core()).Pairs() {
		text := value.Text
		// The quotes keep an invalid entry from reading as some other, valid one.
		if _, isNumber := taintmatch.Integer(text); !isNumber && len(validation.IsQualifiedName(text)) > 0 {
			text = strconv.Quote(text)
		}
		parts = append(parts, name.Text+"="+text)
	}
	return strings.Join(parts, ",")
}

func formatFields(l List) (string, error) {
	return formatEach(l, ";", func(_ int, t Toleration) (string, error) { return t.fields(), nil })
}
