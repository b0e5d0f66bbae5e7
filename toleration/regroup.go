package toleration

import (
	"cmp"
	"strings"
	"unicode"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// suggestRegrouped offers the entries that the same words make with other
// separators, such as "pool=batch:NoSchedule" for "pool:batch:NoSchedule". If it
// finds none, or the line is too long to guess at, the fault stays as it is.
func (p *parser) suggestRegrouped(s Syntax, in lex.Input, fault *source.Error) {
	if p.isTrial {
		return
	}

	text := in.Around(fault.At)
	words := text.Words()
	meant := regroup(withoutOperators(words))

	// Two words, as in "key=pool", have their own advice in refuseAmbiguous.
	if s == Auto && len(words) > 2 {
		meant = cmp.Or(p.regroupFields(text), meant)
	}

	if meant != text.Text && p.try(s, meant).count() > 0 {
		fault.SuggestWhole(meant)
	}
}

// regroupFields returns the entries that text makes as fields, or "".
func (p *parser) regroupFields(text lex.Word) string {
	separators := lex.Items

	// In "key=pool:value=batch" the colon stands between fields, and not inside one.
	if strings.Count(text.Text, "=") > strings.Count(text.Text, ":") {
		separators += ":"
	}

	return p.guessEntries(text, separators)
}

// withoutOperators takes the operator out of "gpu:Exists:NoSchedule" and "gpu:Equal:a100:NoSchedule",
// where it would pass for the value. The compact notation shows an operator only by its sign.
func withoutOperators(words []lex.Joined) []lex.Joined {
	var kept []lex.Joined
	sign := ""

	for i, word := range words {
		operator, isOperator := spell.Find(word.Text, ungatedOperators)
		if isOperator && i > 0 && !strings.Contains(word.Joint, "=") {
			if operator == Equal {
				sign = "="
			}
			continue
		}

		// An effect after Equal keeps its colon, and the value is then empty.
		if sign != "" && !wellknown.IsEffect(word.Text) {
			word.Joint = ""
		}
		word.Joint = sign + word.Joint
		sign = ""

		kept = append(kept, word)
	}

	// Without its value, "gpu:Equal" would be widened to any value.
	if sign != "" {
		return nil
	}

	return kept
}

// regroup joins words into compact entries. It returns "" if they make none.
func regroup(words []lex.Joined) string {
	var b strings.Builder
	previous := ""

	for i, word := range words {
		isTrailingSeparator := word.Text == "" && !isInsideEntry(word.Joint)
		if isTrailingSeparator {
			continue
		}

		role := roleOf(words, i, previous)
		switch role {
		case entry.Key:
			b.WriteString("," + word.Text)
		case entry.Value:
			b.WriteString("=" + word.Text)
		case entry.Effect:
			// In "pool=,NoSchedule" the value is empty, whereas in "pool=NoSchedule" the sign is wrong.
			if previous == entry.Key && strings.Contains(word.Joint, "=") && word.Joint != "=" {
				b.WriteString("=")
			}
			b.WriteString(":" + string(spell.Nearest(word.Text, effects)))
		case entry.Seconds:
			b.WriteString(":" + word.Text)
		default:
			return ""
		}
		previous = role
	}

	return strings.TrimPrefix(b.String(), ",")
}

// roleOf returns the field that word i fills, given the field of the word before
// it, or "" if it fits none. It goes by what the words are and by their order, and
// trusts a separator only where those leave a doubt.
func roleOf(words []lex.Joined, i int, previous string) string {
	word := words[i]
	if word.Text == "" || (i == 0 && word.Joint != "") {
		return ""
	}

	if wellknown.IsEffect(word.Text) {
		if previous == entry.Key || previous == entry.Value {
			return entry.Effect
		}
		return ""
	}

	followsNoExecute := previous == entry.Effect && words[i-1].Text == string(NoExecute)
	precedesEffect := i+1 < len(words) && wellknown.IsEffect(words[i+1].Text)

	switch {
	case followsNoExecute && lex.IsDigits(word.Text[:1]) && !precedesEffect:
		return entry.Seconds
	case previous == entry.Key && isValueAfterKey(word, precedesEffect):
		return entry.Value
	case isNextKey(words[i:], previous):
		return entry.Key
	default:
		return ""
	}
}

// isValueAfterKey reports whether the word that follows a key is its value.
func isValueAfterKey(word lex.Joined, precedesEffect bool) bool {
	switch word.Joint {
	case "=", "==":
		return true
	case ":":
		return precedesEffect || !mayBeMisspeltEffect(word.Text)
	case "":
		return precedesEffect
	default:
		return false
	}
}

func mayBeMisspeltEffect(word string) bool {
	return unicode.IsUpper(rune(word[0])) || spell.Nearest(word, effects) != ""
}

// isNextKey reports whether the first of the words starts an entry.
func isNextKey(words []lex.Joined, previous string) bool {
	joint := words[0].Joint

	switch {
	case strings.Contains(joint, "="):
		return false
	case strings.Contains(joint, ":"):
		// A colon parts two entries only between an effect and something that is clearly an entry.
		return previous == entry.Effect && hasValueOrEffect(words)
	case joint == "":
		// "pool batch" may be two keys, or a key and its value.
		return previous != entry.Key
	default:
		return true
	}
}

// hasValueOrEffect reports whether the first of the words is followed by a value or an effect.
func hasValueOrEffect(words []lex.Joined) bool {
	return len(words) > 1 && (words[1].Joint == "=" || wellknown.IsEffect(words[1].Text))
}

// isInsideEntry reports whether punctuation has a "=" or a ":", which join the parts of one entry.
func isInsideEntry(punctuation string) bool {
	return strings.ContainsAny(punctuation, "=:")
}
