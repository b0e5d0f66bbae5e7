package toleration

import (
	"strings"
	"unicode"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// suggestRegrouped offers the entries that the same words make with other separators.
func (p *parser) suggestRegrouped(s Syntax, in lex.Input, fault *source.Error) {
	text := in.Around(fault.At)
	if p.isTrial || text.Text == "" {
		return
	}
	meant := regroup(text.Words())
	separators := lex.Items
	if strings.Count(text.Text, "=") > strings.Count(text.Text, ":") {
		separators += ":" // which then stands between fields, and not inside one
	}
	if fields := p.likelySpellings(text, separators); s == Auto && fields != "" && len(text.Words()) > 2 {
		meant = fields
	}
	if meant != text.Text && p.trial(s, meant).count() > 0 {
		fault.SuggestWhole(meant)
	}
}

// regroup tells keys, values, effects and seconds by what they are and by their
// order, and trusts a separator only where those leave a doubt. It returns "" if
// the words make no entries.
func regroup(words []lex.Joined) string {
	var b strings.Builder
	last := "" // the field that the word before has filled
	for i, w := range words {
		effect, isEffect := spell.Find(w.Text, effects)
		beforeEffect := i+1 < len(words) && wellknown.IsEffect(words[i+1].Text)
		isTight := strings.ContainsAny(w.Joint, "=:")
		switch {
		case w.Text == "" && !isTight:
		case w.Text == "", i == 0 && w.Joint != "":
			return ""
		case isEffect && (last == entry.Key || last == entry.Value):
			if last == entry.Key && strings.Contains(w.Joint, "=") && w.Joint != "=" {
				b.WriteString("=") // the value is empty
			}
			b.WriteString(":" + string(effect))
			last = entry.Effect
		case last == entry.Effect && words[i-1].Text == string(NoExecute) && unicode.IsDigit(rune(w.Text[0])) && !beforeEffect:
			b.WriteString(":" + w.Text)
			last = entry.Seconds
		case last == entry.Key && (w.Joint == "=" || w.Joint == "==" || w.Joint == ":" && (beforeEffect || isLikelyValue(w.Text)) || w.Joint == "" && beforeEffect):
			b.WriteString("=" + w.Text)
			last = entry.Value
		case isEffect, strings.Contains(w.Joint, "="), isTight && (last != entry.Effect || !startsEntry(words[i:])), w.Joint == "" && last == entry.Key:
			return ""
		default:
			if i > 0 {
				b.WriteString(",")
			}
			b.WriteString(w.Text)
			last = entry.Key
		}
	}
	return b.String()
}

// isLikelyValue is for a word in an effect's place, which may be a misspelt effect.
func isLikelyValue(word string) bool {
	return !unicode.IsUpper(rune(word[0])) && spell.Nearest(word, effects) == ""
}

// startsEntry reports whether the first word is a key with a value or an effect.
func startsEntry(words []lex.Joined) bool {
	return len(words) > 1 && (words[1].Joint == "=" || wellknown.IsEffect(words[1].Text))
}
