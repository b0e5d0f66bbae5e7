package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// readKeys reads bare keys such as "pool,gpu", and tolerates each with any value and effect.
func (p *parser) readKeys(text lex.Word) *source.Error {
	for item := range text.Split(lex.Items) {
		key, separator, _ := item.Cut(":" + signs)
		if separator != 0 || key.Text == everyKey {
			err := item.Errorf("%q is not a key; this notation takes only keys, "+
				"and tolerates them with any value and effect", item)
			return err.SuggestWhole(strings.Trim(key.String(), everyKey))
		}

		e := entry.Entry{Whole: key, Key: key, Operator: lex.Word{Text: string(Exists)}}
		if err := p.add(&e); err != nil {
			return err
		}
	}

	return nil
}

func formatKeys(l List) (string, error) {
	return formatEach(l, ",", func(_ int, t Toleration) (string, error) {
		keyAlone := Toleration{Key: t.Key, Operator: Exists}
		if t.Key == "" || t != keyAlone {
			return "", source.Unsupported("the keys notation cannot hold %s: it has only keys, "+
				"each tolerated with any value and effect", t)
		}

		return t.Key, nil
	})
}
