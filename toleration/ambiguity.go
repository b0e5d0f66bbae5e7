package toleration

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

var everyKeyWords = []string{"all"}

// mistake refuses a compact entry that is valid, but almost surely not meant.
func mistake(e *entry.Entry) *source.Error {
	const anyway = "if it is meant, use the fields form, such as key=%s,operator=%s"
	if effect, ok := spell.Find(e.Value.Text, effects); ok && !strings.Contains(e.Whole.Text, ":") {
		return e.Value.Errorf("%w: the effect %s stands as a value; "+anyway+",value=%s", ErrAmbiguous, effect, e.Key, e.Operator, e.Value).
			SuggestWhole(e.Key.String() + ":" + string(effect))
	}
	if strings.EqualFold(e.Key.Text, "op") && strings.EqualFold(e.Value.Text, string(Exists)) && !strings.Contains(e.Whole.Text, ":") {
		return e.Whole.Errorf("%w: kubectl describe prints %s for a toleration of everything, but here it would be the key op", ErrAmbiguous, existsMark).SuggestWhole(everyKey)
	}
	effect, isEffect := spell.Find(e.Key.Text, effects)
	operator, isOperator := spell.Find(e.Key.Text, operators)
	_, isAll := spell.Find(e.Key.Text, everyKeyWords)
	if !isEffect && !isOperator && !isAll {
		return nil
	}
	err := e.Key.Errorf("%w: %q would be an ordinary key; "+anyway, ErrAmbiguous, e.Key, e.Key, e.Operator)
	switch {
	case e.Operator.Text != string(Exists):
	case isEffect:
		err.SuggestWhole(everyKey + ":" + string(effect))
	case isAll || operator == Exists:
		err.SuggestWhole(everyKey + source.Clip(e.Whole.Text[len(e.Key.Text):]))
	}
	return err
}

// ambiguous refuses a group that is partly fields and partly compact items.
func (p *parser) ambiguous(group lex.Word) *source.Error {
	err := group.Errorf("%w: %q is neither clearly fields (key=pool,value=batch,effect=NoSchedule) nor clearly compact (pool=batch:NoSchedule)",
		ErrAmbiguous, group)
	meant := p.likelySpellings(group, ",")
	name, _, value := group.Cut("=")
	if strings.EqualFold(name.Text, entry.Key) && !p.forTaints && meant == value.Text {
		asCompact := name.Text + "=" + value.Text + ":"
		err.Advise("for the key %q write %s, and for the key %q with that value write %s", value, meant, name, asCompact)
		if strings.EqualFold(value.Text, entry.Value) {
			meant = asCompact // as in every example of the compact form
		}
	}
	return err.SuggestWhole(meant)
}

// likelySpellings allows for a blank in place of a comma, and for a comma in
// place of the ";" before a name that repeats.
func (p *parser) likelySpellings(group lex.Word, separators string) string {
	if !strings.Contains(group.Text, " =") && !strings.Contains(group.Text, "= ") && !strings.Contains(group.Text, ": ") {
		separators += lex.Blanks
	}
	var spellings, items, names []string
	flush := func() {
		spellings = append(spellings, p.likelySpelling(lex.Word{Text: strings.Join(items, ",")}))
		items = nil
		names = nil
	}
	for item := range group.Split(separators) {
		name, _, _ := item.Cut("=:")
		meant := p.kind().GuessField(name.Text)
		if meant == "" || len(spellings) == mostSuggested {
			return ""
		}
		if slices.Contains(names, meant) {
			flush()
		}
		items = append(items, item.Text)
		names = append(names, meant)
	}
	flush()
	if slices.Contains(spellings, "") {
		return ""
	}
	return strings.Join(spellings, ";")
}

const mostSuggested = 10

// likelySpelling reads one entry's fields, with slips in their names.
func (p *parser) likelySpelling(group lex.Word) string {
	var e entry.Entry
	var mended []string
	typo := false
	for item := range group.Split(",") {
		name, _, value := item.Cut("=:")
		meant := p.kind().GuessField(name.Text)
		_, exact := spell.Find(name.Text, p.kind().Fields())
		typo = typo || !exact && spell.Nearest(name.Text, p.kind().Fields()) != ""
		*e.Field(meant) = value.Unquote()
		mended = append(mended, meant+"="+value.Text)
	}
	t, err := readEntry(&e)
	if t.Value == "" {
		t.Operator = cmp.Or(t.Operator, Exists)
	}
	switch {
	case typo:
	case err == nil && len(t.Validate(nil, everyFeature)) == 0:
		return t.String()
	case len(mended) == 1 && !strings.Contains(group.Text, ":"):
		return group.Text + ":" // a key that is spelt as a field is
	}
	return strings.Join(mended, ",")
}
