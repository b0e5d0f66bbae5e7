package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
)

// String prints t so that [Parse] reads it back. It uses the compact notation, except for
// the rare entry that [Auto] would refuse or misread, which it prints as fields. An
// invalid toleration is printed as fields too, and Parse refuses that text.
func (t Toleration) String() string {
	text, _ := t.text()

	return text
}

// text is String, and also says which notation it chose.
func (t Toleration) text() (text string, isCompact bool) {
	if t.isValid() {
		if compact := t.compact(); autoReadsAsCompact(compact) {
			return compact, true
		}
	}

	return t.fields(), false
}

// autoReadsAsCompact reports whether Auto would take a valid compact item as it
// is meant. It cannot simply parse the item, since the parser's errors call String.
func autoReadsAsCompact(item string) bool {
	var p parser
	word := lex.Word{Text: item}
	if p.detect(item) != Auto || p.fieldNamedBy(word) != "" {
		return false
	}

	var e entry.Entry
	_, err := cutCompact(&e, word)

	return err == nil && likelyMistake(&e) == nil
}

// String prints l so that [ParseList] reads it back. Entries are separated by
// ",", or by ";" if one of them prints as fields.
func (l List) String() string {
	texts := make([]string, len(l))
	separator := ","

	for i, t := range l.All() {
		text, isCompact := t.text()
		if !isCompact {
			separator = ";"
		}
		texts[i] = text
	}

	return strings.Join(texts, separator)
}

// MarshalText returns [Toleration.String]. An invalid toleration is an error,
// since its text could not be read back.
func (t Toleration) MarshalText() ([]byte, error) {
	if errs := t.Validate(nil, everyFeature); len(errs) > 0 {
		return nil, errs[0]
	}

	return []byte(t.String()), nil
}

// UnmarshalText sets t to the result of [Parse]. On an error t is unchanged.
func (t *Toleration) UnmarshalText(b []byte) error {
	parsed, err := Parse(string(b))
	if err != nil {
		return err
	}

	*t = parsed

	return nil
}
