package toleration

import (
	"cmp"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// everyKey is how the compact notation spells the empty key.
const everyKey = "*"

// signs stand between a key and a value. operatorOf has their meanings.
const signs = "=<>"

// readCompact reads items such as "pool=batch:NoSchedule,gpu,drain:NoExecute:300".
func (p *parser) readCompact(text lex.Word) *source.Error {
	for item := range text.Split(lex.Items) {
		if err := p.readCompactItem(item, Compact); err != nil {
			return err
		}
	}

	return nil
}

// readCompactItem reads the entries between two separators: one, or several
// that each name an effect and have spaces between them, as kubectl takes taints.
//
// Under Auto it refuses tolerations that are almost surely mistakes. Whoever
// asks for Compact by name is taken at their word.
func (p *parser) readCompactItem(item lex.Word, asked Syntax) *source.Error {
	for isFirst := true; item.Text != ""; isFirst = false {
		var e entry.Entry
		rest, err := cutCompact(&e, item)
		if err != nil {
			return err
		}
		if !isFirst && e.Effect.Text == "" {
			return e.Whole.Errorf(`unexpected %q; separate entries with ","`, e.Whole)
		}

		if asked == Auto && !p.forTaints {
			if err := likelyMistake(&e); err != nil {
				return err
			}
		}
		if err := p.add(&e); err != nil {
			return err
		}
		item = rest
	}

	return nil
}

// cutCompact fills e from the start of item, and returns what follows that entry.
func cutCompact(e *entry.Entry, item lex.Word) (lex.Word, *source.Error) {
	head, _, rest := item.Cut(":")
	key, sign, value := head.Cut(signs)
	if key.Text == everyKey {
		key.Text = ""
	}

	e.Whole = item
	e.Key = key
	e.Operator.Text = string(operatorOf(sign))
	e.Value = value
	if strings.IndexByte(value.Text, '=') >= 0 {
		return rest, secondEqualsSign(e)
	}

	e.Effect, rest = cutWord(rest)
	if strings.HasPrefix(rest.Text, ":") {
		var err *source.Error
		e.Seconds, rest, err = cutSeconds(rest)
		if err != nil {
			return rest, err
		}
	}

	e.Whole = item.Slice(0, rest.At-item.At)

	return rest, nil
}

// secondEqualsSign is the error for an entry whose value has a "=".
func secondEqualsSign(e *entry.Entry) *source.Error {
	inValue := strings.IndexByte(e.Value.Text, '=')
	err := source.Errorf(e.Value.At+inValue, "=", `a second "=" in %q`, e.Whole)

	// Label selectors allow "a==b", so people write it here too.
	if inValue == 0 && e.Operator.Text == string(Equal) {
		_, _, after := e.Value.Cut("=")
		return err.SuggestWhole(source.Clip(e.Key.Text + "=" + e.Whole.Text[after.At-e.Whole.At:]))
	}

	return err
}

// cutSeconds takes the seconds from text that starts with the colon before them.
func cutSeconds(text lex.Word) (seconds, rest lex.Word, err *source.Error) {
	seconds, rest = cutWord(text.From(1))
	if seconds.Text == "" {
		return seconds, rest, source.Errorf(text.At, ":", `expected seconds after the second ":"`)
	}

	// After a blank, a colon starts the next entry, which has no key.
	if strings.HasPrefix(rest.Text, ":") && rest.At == seconds.End() {
		return seconds, rest, rest.Errorf("unexpected %q after the seconds", rest)
	}

	return seconds, rest, nil
}

// cutWord splits text before its first blank or colon.
func cutWord(text lex.Word) (word, rest lex.Word) {
	word, _, _ = text.Cut(": \t")

	return word, text.From(len(word.Text))
}

// operatorOf returns the operator for one of the signs, and Exists for none.
func operatorOf(sign byte) Operator {
	switch sign {
	case '=':
		return Equal
	case '>':
		return Gt
	case '<':
		return Lt
	default:
		return Exists
	}
}

// compact writes a valid toleration in the compact notation.
func (t Toleration) compact() string {
	text := cmp.Or(t.Key, everyKey)
	for _, sign := range []byte(signs) {
		if operatorOf(sign) == cmp.Or(t.Operator, Equal) {
			text += string(sign) + t.Value
		}
	}

	if t.Effect != "" {
		text += ":" + string(t.Effect)
	}
	if t.Seconds.Set {
		text += ":" + strconv.FormatInt(t.Seconds.N, 10)
	}

	return text
}

func formatCompact(l List) (string, error) {
	return formatEach(l, ",", func(_ int, t Toleration) (string, error) {
		return t.compact(), nil
	})
}
