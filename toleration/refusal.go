package toleration

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// diagnosis is a validation error in the terms of the text.
type diagnosis struct {
	problem string
	word    lex.Word   // the word at fault; empty for the whole entry
	meant   Toleration // a guess at the entry that was meant, which may be invalid too
}

// refuseEntry points a validation error at the word that causes it, which is not
// always the field that the API server names. t is what the entry e says.
func refuseEntry(e *entry.Entry, t Toleration, cause *field.Error) *source.Error {
	found := diagnose(e, t, cause)
	word := found.word
	if word.Text == "" {
		word = e.Whole
	}

	err := &source.Error{At: word.At, Token: word.String()}
	if strings.HasSuffix(word.Text, "-") && word.End() == e.Whole.End() {
		err.Err = source.Tagged(cause, "%s: %s", found.problem, entry.NoRemoval)
		return err
	}

	err.Err = source.Tagged(cause, "%s: %s", found.problem, cause.Detail)
	if found.meant != t && found.meant.isValid() {
		return err.SuggestWhole(found.meant.String())
	}

	return err
}

func diagnose(e *entry.Entry, t Toleration, cause *field.Error) diagnosis {
	// The last step of the error's path is the field that the server blames.
	blamed := cause.Field[strings.LastIndexByte(cause.Field, '.')+1:]

	switch {
	case cause.Type == field.ErrorTypeDuplicate:
		return diagnosis{problem: "repeated taint", meant: t}

	case cause.Type == field.ErrorTypeRequired:
		return diagnosis{problem: "missing effect", meant: withLikelyEffect(t)}

	case t.Key == "":
		t.Operator = Exists
		return diagnosis{problem: "missing key", meant: t}

	case blamed == entry.Key:
		// Only the compact notation spells the empty key as "*".
		if t.Key == everyKey {
			t.Key = ""
		}
		return diagnosis{problem: "invalid key " + strconv.Quote(e.Key.String()), word: e.Key, meant: t}

	case blamed == entry.Effect:
		// An unknown effect never gets this far, so it is the seconds that do not suit it.
		t.Effect = NoExecute
		return diagnosis{problem: "misplaced seconds", word: e.Seconds, meant: t}

	default:
		problem := "invalid value " + strconv.Quote(e.Value.String())
		return diagnosis{problem: problem, word: e.Value, meant: withLikelyValue(t)}
	}
}

// withLikelyEffect mends a taint that has no effect: "gpu=NoExecute" has it in
// the place of the value, and for any other NoSchedule is the usual one.
func withLikelyEffect(t Toleration) Toleration {
	effect, isMisplaced := spell.Find(t.Value, effects)
	if !isMisplaced {
		t.Effect = NoSchedule
		return t
	}

	t.Effect = effect
	t.Value = ""

	return t
}

// withLikelyValue mends a value beside Exists, a "*" for any value, and a bound such as 007 or +5.
func withLikelyValue(t Toleration) Toleration {
	switch t.Operator {
	case Equal, "":
		if t.Value == "*" {
			t.Operator = Exists
			t.Value = ""
		}
	case Exists:
		t.Operator = Equal
	case Gt, Lt:
		// A bound that is no number stays invalid, and so is not suggested.
		if bound, err := strconv.ParseInt(t.Value, 10, 64); err == nil {
			t.Value = strconv.FormatInt(bound, 10)
		}
	}

	return t
}
