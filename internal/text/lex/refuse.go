package lex

import (
	"regexp"
	"strings"
	"sync"

	"tolerate.example/tolerate/internal/text/source"
)

// MaxSuggestion is the length of the longest text that is offered or regrouped.
const MaxSuggestion = 500

// placeholder matches what documentation writes for the reader to fill in, such as <node name>.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[A-Za-z][\w ./-]{0,60}>`)
})

// Refuse is how every parser ends on an error. It gives e its position, and
// keeps its suggestion only if the parser accepts the result, so that the code
// that guesses need not be right.
func (in Input) Refuse(e *source.Error, accepts func(text string) bool) *source.Located {
	e.At = min(e.At, len(in.Text))

	if word, found := in.placeholderNear(e.At); found {
		const format = "%s is a placeholder; put the real text in its place, without the angle brackets"
		return in.Locate(word.Errorf(format, word))
	}

	if e.Suggestion != "" {
		in.checkSuggestion(e, accepts)
	}
	return in.Locate(e)
}

// checkSuggestion drops a suggestion that would mislead. A word that is right, but
// not enough to mend the text, is only named.
func (in Input) checkSuggestion(e *source.Error, accepts func(text string) bool) {
	rest, hasToken := strings.CutPrefix(in.Text[e.At:], e.Token)

	changesNothing := e.Suggestion == strings.TrimSpace(in.Text)
	if changesNothing || dropsRemoval(e, rest) {
		e.Suggest("")
		return
	}

	if e.Whole {
		if !accepts(e.Suggestion) {
			e.Suggest("")
		}
		return
	}

	mends := hasToken && accepts(in.Text[:e.At]+e.Suggestion+rest)
	if !mends {
		e.Advise("the nearest is %q", e.Suggestion)
	}
}

// placeholderNear finds a word such as <Key> in the item that holds an offset.
func (in Input) placeholderNear(at int) (Word, bool) {
	start := source.LineStart(in.Text, at)
	line := in.Text[start:source.LineEnd(in.Text, at)]

	for _, span := range placeholder().FindAllStringIndex(line, -1) {
		word := Word{Text: line[span[0]:span[1]], At: start + span[0]}
		if word.Text == None || word.Text == Nil {
			continue
		}

		between := in.Text[min(at, word.At):max(at, word.At)]
		if !strings.ContainsAny(between, Items) {
			return word, true
		}
	}
	return Word{}, false
}

// dropsRemoval reports whether the suggestion loses a "-" that ends the item,
// which is how kubectl spells a removal. rest is what follows the token.
func dropsRemoval(e *source.Error, rest string) bool {
	replaced := e.Token
	if e.Whole {
		tail, _, _ := Word{Text: rest}.Cut(Items + Blanks)
		replaced += tail.Text
	}
	return strings.HasSuffix(replaced, "-") && !strings.HasSuffix(e.Suggestion, "-")
}

// Around returns the part of the text in which to look for a slip at an offset:
// all of it, or one line of a long text. It is empty if that is long too, and the
// error then goes without a suggestion.
func (in Input) Around(at int) Word {
	text := Word{Text: in.Text}
	if len(text.Text) <= MaxSuggestion {
		return text.Trim()
	}

	at = min(at, len(in.Text))
	line := text.Slice(source.LineStart(in.Text, at), source.LineEnd(in.Text, at))
	if len(line.Text) > MaxSuggestion {
		return Word{}
	}
	return line
}
