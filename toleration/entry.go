package toleration

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/lex"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/wellknown"
)

// The names of an entry's fields.
const (
	keyField      = "key"
	operatorField = "operator"
	valueField    = "value"
	effectField   = "effect"
	secondsField  = "tolerationSeconds"
	timeField     = "timeAdded"
)

var (
	tolerationFields = []string{keyField, operatorField, valueField, effectField, secondsField}
	taintFields      = []string{keyField, valueField, effectField, timeField}
)

// entry is a toleration or a taint as it was written, in any notation.
type entry struct {
	whole                                       lex.Word
	key, operator, value, effect, seconds, time lex.Word
	given                                       []string // the fields that set has seen
}

func (p *parser) fieldNames() []string {
	if p.forTaints {
		return taintFields
	}
	return tolerationFields
}

func (p *parser) path() *field.Path { return field.NewPath(p.noun() + "s").Index(p.count()) }

// set fills in a field by its name as written.
func (p *parser) set(e *entry, name, value lex.Word) *source.Error {
	known, ok := spell.Find(name.Text, p.fieldNames())
	if !ok {
		if meant := p.guessField(name.Text); meant != "" {
			return name.Errorf("unknown field %q", name).Suggest(meant)
		}
		return name.Errorf("unknown field %q; a %s has %s", name, p.noun(), spell.Or(p.fieldNames()))
	}
	if slices.Contains(e.given, known) {
		return name.Errorf("the field %q is given twice in one %s", known, p.noun())
	}
	e.given = append(e.given, known)
	*e.field(known) = value
	return nil
}

func (e *entry) field(name string) *lex.Word {
	switch name {
	case keyField:
		return &e.key
	case operatorField:
		return &e.operator
	case valueField:
		return &e.value
	case effectField:
		return &e.effect
	case secondsField:
		return &e.seconds
	}
	return &e.time
}

// guessField returns the field that an unknown name probably stands for, or "".
func (p *parser) guessField(name string) string {
	meant := map[string]string{"name": keyField, "op": operatorField, "values": valueField, "seconds": secondsField}[strings.ToLower(name)]
	if slices.Contains(p.fieldNames(), meant) {
		return meant
	}
	return spell.Nearest(name, p.fieldNames())
}

// toleration reads the words of e, and leaves validation to the caller.
func (e *entry) toleration() (t Toleration, err *source.Error) {
	t.Key = e.key.Text
	t.Value = e.value.Text
	t.Operator, err = vocabulary(e.operator, "operator", operators)
	if err != nil {
		return t, err
	}
	if effect, ok := strings.CutSuffix(e.effect.Text, "-"); ok {
		return t, e.effect.Errorf(`a trailing "-" removes a taint in kubectl, and has no meaning here`).Suggest(effect)
	}
	t.Effect, err = vocabulary(e.effect, "effect", effects)
	if err != nil {
		return t, err
	}
	if e.seconds.Text != "" {
		t.Seconds, err = parseSeconds(e.seconds)
	}
	return t, err
}

func vocabulary[W ~string](w lex.Word, noun string, words []W) (W, *source.Error) {
	known, ok := spell.Find(w.Trim().Text, words)
	if ok || w.Text == "" {
		return known, nil
	}
	if meant := spell.Nearest(w.Text, words); meant != "" {
		return "", w.Errorf("unknown %s %q", noun, w).Suggest(string(meant))
	}
	return "", w.Errorf("unknown %s %q; use %s", noun, w, spell.Or(words))
}

func parseSeconds(w lex.Word) (Seconds, *source.Error) {
	digits, negative := strings.CutPrefix(w.Text, "-")
	if len(digits) > 1 && digits[0] == '0' && isDigits(digits[1:2]) {
		meant := strings.TrimLeft(digits, "0")
		if meant == "" || !isDigits(meant[:1]) {
			meant = "0" + meant
		} else if negative {
			meant = "-" + meant
		}
		return Seconds{}, w.Errorf("the seconds %q have a leading zero, which the API server reads as octal", w).Suggest(source.Clip(meant))
	}
	if isDigits(strings.TrimSuffix(digits, "s")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(w.Text, "s"), 10, 64)
		if err != nil {
			return Seconds{}, w.Errorf("the seconds %q do not fit 64 bits; omit them to stay for ever", w)
		}
		return For(n), nil
	}
	d, err := time.ParseDuration(w.Text)
	if err != nil || d%time.Second != 0 {
		return Seconds{}, w.Errorf("%q is not a whole number of seconds, such as 300, 300s or 5m", w)
	}
	return For(int64(d / time.Second)), nil
}

// refuse points a validation error at the word that causes it, which is not
// always the field that the API server names.
func (e *entry) refuse(t Toleration, cause *field.Error) *source.Error {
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
	case name == keyField:
		word = e.key
		what = "invalid key " + strconv.Quote(e.key.String())
		meant.Key = strings.TrimRight(t.Key, "-")
		if t.Key == "*" {
			meant.Key = ""
		}
	case name == effectField:
		word = e.seconds
		what = "misplaced seconds"
		meant.Effect = NoExecute
	default:
		word = e.value
		what = "invalid value " + strconv.Quote(e.value.String())
		if n, err := strconv.ParseInt(t.Value, 10, 64); err == nil && name == valueField {
			meant.Value = strconv.FormatInt(n, 10)
			break
		}
		meant.Value = strings.TrimRight(t.Value, "-")
		if t.Operator == Exists {
			meant.Operator = Equal
		}
	}
	if word.Text == "" {
		word = e.whole
	}
	err := &source.Error{At: word.At, Token: word.String(), Err: source.Tagged(cause, "%s: %s", what, cause.Detail)}
	if meant != t && len(meant.Validate(nil, everyFeature)) == 0 {
		err.Suggest(meant.String())
	}
	return err
}
