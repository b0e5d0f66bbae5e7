package toleration

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// refuse points a validation error at the word that causes it, which is not
// always the field that the API server names.
func refuse(e *entry.Entry, t Toleration, cause *field.Error) *source.Error {
	var word lex.Word
	var what string
	meant := t
	switch name := cause.Field[strings.LastIndexByte(cause.Field, '.')+1:]; {
	case cause.Type == field.ErrorTypeDuplicate:
		what = "repeated taint"
	case cause.Type == field.ErrorTypeRequired:
		what = "missing effect"
		meant.Effect = NoSchedule
		if wellknown.IsEffect(t.Value) {
			meant.Effect, _ = spell.Find(t.Value, effects)
			meant.Value = ""
		}
	case t.Key == "":
		what = "missing key"
		meant.Operator = Exists
	case name == entry.Key:
		word = e.Key
		what = "invalid key " + strconv.Quote(e.Key.String())
		if t.Key == "*" {
			meant.Key = ""
		}
	case name == entry.Effect:
		word = e.Seconds
		what = "misplaced seconds"
		meant.Effect = NoExecute
	default:
		word = e.Value
		what = "invalid value " + strconv.Quote(e.Value.String())
		if n, err := strconv.ParseInt(t.Value, 10, 64); err == nil && name == entry.Value {
			meant.Value = strconv.FormatInt(n, 10)
			break
		}
		if t.Operator == Exists {
			meant.Operator = Equal
		}
	}
	if word.Text == "" {
		word = e.Whole
	}
	err := &source.Error{At: word.At, Token: word.String(), Err: source.Tagged(cause, "%s: %s", what, cause.Detail)}
	if strings.HasSuffix(word.Text, "-") && word.End() == e.Whole.End() {
		err.Err = source.Tagged(cause, "%s: %s", what, entry.NoRemoval)
		return err
	}
	if meant != t && len(meant.Validate(nil, everyFeature)) == 0 {
		err.SuggestWhole(meant.String())
	}
	return err
}
