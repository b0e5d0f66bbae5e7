package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

func (p *parser) keys(text lex.Word) *source.Error {
	for key := range text.Split(lex.Items) {
		if key.Text == everyKey || strings.ContainsAny(key.Text, "=:<>") {
			before, _, _ := key.Cut("=:<>")
			return key.Errorf("%q is not a key; this notation takes only keys, and tolerates them with any value and effect", key).
				SuggestWhole(strings.Trim(before.String(), everyKey))
		}
		if err := p.add(&entry.Entry{Whole: key, Key: key, Operator: lex.Word{Text: string(Exists)}}); err != nil {
			return err
		}
	}
	return nil
}

func formatKeys(l List) (string, error) {
	return formatEach(l, ",", func(_ int, t Toleration) (string, error) {
		if t.Key == "" || t != (Toleration{Key: t.Key, Operator: Exists}) {
			return "", source.Unsupported("the keys notation cannot hold %s: it names a key, and tolerates it with any value and effect", t)
		}
		return t.Key, nil
	})
}
