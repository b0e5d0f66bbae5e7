package toleration

import (
	"cmp"
	"strings"

	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
)

var everyKeyWords = []string{"all"}

// mistake refuses a compact entry that is valid, but almost surely not meant.
func (e *entry) mistake() *source.Error {
	const anyway = "if it is meant, use the fields form, such as key=%s,operator=%s"
	if effect, ok := spell.Find(e.value.Text, effects); ok && !strings.Contains(e.whole.Text, ":") {
		return e.value.Errorf("%w: the effect %s stands as a value; "+anyway+",value=%s", ErrAmbiguous, effect, e.key, e.operator, e.value).
			Suggest(e.key.String() + ":" + string(effect))
	}
	if strings.EqualFold(e.key.Text, "op") && strings.EqualFold(e.value.Text, string(Exists)) && !strings.Contains(e.whole.Text, ":") {
		return e.whole.Errorf("%w: kubectl describe prints %s for a toleration of everything, but here it would be the key op", ErrAmbiguous, existsMark).Suggest(everyKey)
	}
	effect, isEffect := spell.Find(e.key.Text, effects)
	operator, isOperator := spell.Find(e.key.Text, operators)
	_, isAll := spell.Find(e.key.Text, everyKeyWords)
	if !isEffect && !isOperator && !isAll {
		return nil
	}
	err := e.key.Errorf("%w: %q would be an ordinary key; "+anyway, ErrAmbiguous, e.key, e.key, e.operator)
	switch {
	case e.operator.Text != string(Exists):
	case isEffect:
		err.Suggest(everyKey + ":" + string(effect))
	case isAll || operator == Exists:
		err.Suggest(everyKey + source.Clip(e.whole.Text[len(e.key.Text):]))
	}
	return err
}

// ambiguous refuses a group that is partly fields and partly compact items.
func (p *parser) ambiguous(group source.Word) *source.Error {
	return group.Errorf("%w: %q is neither clearly fields (key=pool,value=batch,effect=NoSchedule) nor clearly compact (pool=batch:NoSchedule)",
		ErrAmbiguous, group).Suggest(source.Clip(p.likelySpelling(group)))
}

// likelySpelling reads a group as fields with slips in their names.
func (p *parser) likelySpelling(group source.Word) string {
	var e entry
	var mended, keys []string
	typo, repeated := false, false
	for item := range group.Split(",") {
		name, _, value := item.Cut("=:")
		meant := p.guessField(name.Text)
		if meant == "" {
			return ""
		}
		_, exact := spell.Find(name.Text, p.fieldNames())
		typo = typo || !exact && spell.Nearest(name.Text, p.fieldNames()) != ""
		repeated = repeated || e.field(meant).Text != ""
		*e.field(meant), mended = value, append(mended, meant+"="+value.Text)
		if meant == keyField {
			keys = append(keys, value.Text)
		}
	}
	switch t, err := e.toleration(); {
	case len(keys) == len(mended):
		return strings.Join(keys, ",")
	case repeated:
		return ""
	case typo || err != nil:
		return strings.Join(mended, ",")
	default:
		if t.Value == "" {
			t.Operator = cmp.Or(t.Operator, Exists)
		}
		if len(t.Validate(nil, everyFeature)) == 0 {
			return t.String()
		}
	}
	if len(mended) == 1 && !strings.Contains(group.Text, ":") {
		return group.Text + ":"
	}
	return ""
}
