package toleration

import (
	"cmp"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

const everyKey = "*"

func (p *parser) compact(text lex.Word) *source.Error {
	for item := range text.Split(lex.Items) {
		if err := p.compactItem(item, false); err != nil {
			return err
		}
	}
	return nil
}

// compactItem reads the entries between two separators: one, or several that
// each name an effect and have spaces between them. If wary, it refuses those
// that are almost surely mistakes.
func (p *parser) compactItem(item lex.Word, wary bool) *source.Error {
	for first := true; item.Text != ""; first = false {
		var e entry.Entry
		rest, err := cutCompact(&e, item)
		switch {
		case err != nil:
			return err
		case !first && e.Effect.Text == "":
			return e.Whole.Errorf(`unexpected %q; separate entries with ","`, e.Whole)
		case wary:
			err = mistake(&e)
		}
		if err == nil {
			err = p.add(&e)
		}
		if err != nil {
			return err
		}
		item = rest
	}
	return nil
}

// cutCompact fills e from the start of item, and returns what follows it.
func cutCompact(e *entry.Entry, item lex.Word) (rest lex.Word, err *source.Error) {
	head, colon, rest := item.Cut(":")
	var sign byte
	e.Key, sign, e.Value = head.Cut("=<>")
	e.Operator.Text = string(signOperator(sign))
	if e.Key.Text == everyKey {
		e.Key.Text = ""
	}
	e.Whole = item
	if strings.IndexByte(e.Value.Text, '=') >= 0 {
		before, _, after := e.Value.Cut("=")
		err = source.Errorf(before.At+strings.IndexByte(item.Text[before.At-item.At:], '='), "=", `a second "=" in %q`, item)
		if before.Text == "" && sign == '=' {
			err.SuggestWhole(source.Clip(e.Key.Text + "=" + item.Text[after.At-item.At:]))
		}
		return rest, err
	}
	if colon == 0 {
		return rest, nil
	}
	e.Effect, rest = cutWord(rest)
	if strings.HasPrefix(rest.Text, ":") {
		at := rest.At
		e.Seconds, rest = cutWord(rest.From(1))
		if e.Seconds.Text == "" {
			return rest, source.Errorf(at, ":", `expected seconds after the second ":"`)
		}
		if strings.HasPrefix(rest.Text, ":") && rest.At == e.Seconds.End() {
			return rest, rest.Errorf("unexpected %q after the seconds", rest)
		}
	}
	if rest.Text != "" {
		e.Whole = item.Slice(0, rest.At-item.At)
	}
	return rest, nil
}

// cutWord splits w before its first blank or colon.
func cutWord(w lex.Word) (word, rest lex.Word) {
	word, _, _ = w.Cut(": \t")
	return word, w.From(len(word.Text))
}

func signOperator(sign byte) Operator {
	switch sign {
	case '=':
		return Equal
	case '>':
		return Gt
	case '<':
		return Lt
	}
	return Exists
}

func (t Toleration) compact() string {
	s := cmp.Or(t.Key, everyKey)
	for _, sign := range []byte("=><") {
		if signOperator(sign) == cmp.Or(t.Operator, Equal) {
			s += string(sign) + t.Value
		}
	}
	if t.Effect != "" {
		s += ":" + string(t.Effect)
	}
	if t.Seconds.Set {
		s += ":" + strconv.FormatInt(t.Seconds.N, 10)
	}
	return s
}

func formatCompact(l List) (string, error) {
	return formatEach(l, ",", func(_ int, t Toleration) (string, error) { return t.compact(), nil })
}
