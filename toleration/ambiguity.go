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

// adviseFields tells how to write an entry that Auto takes for a mistake. Its
// arguments are the key and the operator.
const adviseFields = "if you mean that, use the fields form, such as key=%s,operator=%s"

// maxGuessedEntries keeps a suggestion short enough to read.
const maxGuessedEntries = 10

// everyKeyWords are what people write in place of "*".
var everyKeyWords = []string{"all"}

// likelyMistake refuses a compact entry that is valid, but almost surely not meant.
func likelyMistake(e *entry.Entry) *source.Error {
	// After a colon comes the effect, so what stands before it is meant as a value.
	if !strings.Contains(e.Whole.Text, ":") {
		if err := mistakenValue(e); err != nil {
			return err
		}
	}

	return mistakenKey(e)
}

// mistakenValue refuses "gpu=NoSchedule" and "op=Exists".
func mistakenValue(e *entry.Entry) *source.Error {
	if effect, ok := spell.Find(e.Value.Text, effects); ok {
		err := e.Value.Errorf("%w: %s is an effect, but it is written as the value; "+adviseFields+",value=%s",
			ErrAmbiguous, effect, e.Key, e.Operator, e.Value)
		return err.SuggestWhole(e.Key.String() + ":" + string(effect))
	}

	if strings.EqualFold(e.Key.Text, "op") && strings.EqualFold(e.Value.Text, string(Exists)) {
		err := e.Whole.Errorf("%w: kubectl describe prints %s for a toleration of everything, "+
			"but here it would be the key op", ErrAmbiguous, existsMark)
		return err.SuggestWhole(everyKey)
	}

	return nil
}

// mistakenKey refuses an effect, an operator or "all" in the place of the key.
func mistakenKey(e *entry.Entry) *source.Error {
	effect, isEffect := spell.Find(e.Key.Text, effects)
	operator, isOperator := spell.Find(e.Key.Text, operators)
	_, isAll := spell.Find(e.Key.Text, everyKeyWords)
	if !isEffect && !isOperator && !isAll {
		return nil
	}

	err := e.Key.Errorf("%w: %q would be an ordinary key; "+adviseFields, ErrAmbiguous, e.Key, e.Key, e.Operator)

	switch {
	case e.Operator.Text != string(Exists):
		// An entry with a value cannot have been meant for every key.
		return err
	case isEffect:
		return err.SuggestWhole(everyKey + ":" + string(effect))
	case isAll, operator == Exists:
		afterKey := e.Whole.Text[len(e.Key.Text):]
		return err.SuggestWhole(everyKey + source.Clip(afterKey))
	default:
		return err
	}
}

// refuseAmbiguous refuses a group that is partly fields and partly compact items.
func (p *parser) refuseAmbiguous(group lex.Word) *source.Error {
	err := group.Errorf("%w: %q is neither clearly fields (key=pool,value=batch,effect=NoSchedule) "+
		"nor clearly compact (pool=batch:NoSchedule)", ErrAmbiguous, group)
	meant := p.guessEntries(group, ",")

	// Other tools read a lone "key=foo" in both ways, so the message spells out both.
	name, _, value := group.Cut("=")
	isLoneKey := strings.EqualFold(name.Text, entry.Key) && meant == value.Text
	if p.forTaints || !isLoneKey {
		return err.SuggestWhole(meant)
	}

	asCompact := name.Text + "=" + value.Text + ":"
	err = err.Advise("for the key %q write %s, and for the key %q with that value write %s",
		value, meant, name, asCompact)

	// "key=value" is how every manual shows the compact notation.
	if strings.EqualFold(value.Text, entry.Value) {
		return err.SuggestWhole(asCompact)
	}

	return err.SuggestWhole(meant)
}

// guessEntries reads text as fields with slips, and returns the entries that were
// probably meant. It allows for a blank in place of a comma, and starts a new
// entry at a name that repeats. It returns "" if it has no guess, and the error
// then goes without a suggestion.
func (p *parser) guessEntries(text lex.Word, separators string) string {
	if !hasSpacedSigns(text.Text) {
		separators += lex.Blanks
	}

	var guesses, items, names []string
	for item := range text.Split(separators) {
		written, _, _ := item.Cut("=:")
		name := p.kind().GuessField(written.Text)
		if name == "" || len(guesses) == maxGuessedEntries {
			return ""
		}

		if slices.Contains(names, name) {
			guesses = append(guesses, p.guessEntry(items))
			items = nil
			names = nil
		}
		items = append(items, item.Text)
		names = append(names, name)
	}
	guesses = append(guesses, p.guessEntry(items))

	return strings.Join(guesses, ";")
}

// hasSpacedSigns reports whether text has blanks inside its fields, as "key = pool" does.
func hasSpacedSigns(text string) bool {
	return strings.Contains(text, " =") || strings.Contains(text, "= ") || strings.Contains(text, ": ")
}

// guessEntry respells the fields of one entry, each of which has a name that GuessField knows.
func (p *parser) guessEntry(items []string) string {
	var e entry.Entry
	var mended []string
	hasTypo := false
	for _, item := range items {
		written, _, value := lex.Word{Text: item}.Cut("=:")
		name := p.kind().GuessField(written.Text)
		if p.isMisspeltField(written.Text) {
			hasTypo = true
		}

		*e.Field(name) = value.Unquote()
		mended = append(mended, name+"="+value.Text)
	}

	// A typo is easier to see if the rest stays as it was written.
	asFields := strings.Join(mended, ",")
	if hasTypo {
		return asFields
	}

	t, err := readEntry(&e)
	if t.Value == "" {
		t.Operator = cmp.Or(t.Operator, Exists)
	}
	if err == nil && t.isValid() {
		return t.String()
	}

	// A lone "value=b" may mean the key "value". A colon makes it clearly compact.
	if len(items) == 1 && !strings.Contains(items[0], ":") {
		return items[0] + ":"
	}

	return asFields
}

func (p *parser) isMisspeltField(name string) bool {
	_, isExact := spell.Find(name, p.kind().Fields())

	return !isExact && spell.Nearest(name, p.kind().Fields()) != ""
}
