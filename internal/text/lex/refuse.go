package lex

import (
	"regexp"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// MaxSuggestion is the length of the longest text that is offered or regrouped.
const MaxSuggestion = 500

var placeholder = regexp.MustCompile(`<[A-Za-z][\w ./-]{0,60}>`)

// Refuse is how every parser ends on an error. It gives e its position, and
// keeps its suggestion only if the parser accepts the result, so that the code
// that guesses need not be right.
func (in Input) Refuse(e *source.Error, accepts func(text string) bool) *source.Located {
	e.At = min(e.At, len(in.Text))
	if word, found := in.placeholderNear(e.At); found {
		return in.Locate(word.Errorf("%s is a placeholder; put the real text in its place, without the angle brackets", word))
	}
	rest, hasToken := strings.CutPrefix(in.Text[e.At:], e.Token)
	switch {
	case e.Suggestion == "":
	case e.Suggestion == strings.TrimSpace(in.Text), dropsRemoval(e, rest), e.Whole && !accepts(e.Suggestion):
		e.Suggest("")
	case !e.Whole && (!hasToken || !accepts(in.Text[:e.At]+e.Suggestion+rest)):
		e.Advise("the nearest is %q", e.Suggestion)
	}
	return in.Locate(e)
}

// placeholderNear finds a word such as <Key> on the line that holds an offset.
func (in Input) placeholderNear(at int) (Word, bool) {
	start := source.LineStart(in.Text, at)
	line := in.Text[start:source.LineEnd(in.Text, at)]
	for _, span := range placeholder.FindAllStringIndex(line, -1) {
		word := Word{Text: line[span[0]:span[1]], At: start + span[0]}
		between := in.Text[min(at, word.At):max(at, word.At)]
		if word.Text != None && word.Text != Nil && !strings.ContainsAny(between, Items) {
			return word, true
		}
	}
	return Word{}, false
}

// dropsRemoval reports whether the suggestion loses a "-" that ends the item,
// which is how kubectl spells a removal. rest is what follows the token.
func dropsRemoval(e *source.Error, rest string) bool {
	item := e.Token
	if e.Whole {
		tail, _, _ := Word{Text: rest}.Cut(Items + Blanks)
		item += tail.Text
	}
	return strings.HasSuffix(item, "-") && !strings.HasSuffix(e.Suggestion, "-")
}

// Around returns the part of the text in which to look for a slip at an offset:
// all of it, or one line of a long text. It is empty if that is long too.
func (in Input) Around(at int) Word {
	text := Word{Text: in.Text}
	if len(text.Text) > MaxSuggestion {
		at = min(at, len(in.Text))
		text = text.Slice(source.LineStart(in.Text, at), source.LineEnd(in.Text, at))
	}
	if len(text.Text) > MaxSuggestion {
		return Word{}
	}
	return text.Trim()
}

// Joined is a word, and the punctuation between it and the word before.
type Joined struct{ Joint, Text string }

// Words cuts w at everything that people use as a separator. A joint of blanks
// alone is empty.
func (w Word) Words() (words []Joined) {
	const separators = "=:|" + Items + Blanks
	for rest := w.Text; rest != ""; {
		word := strings.TrimLeft(rest, separators)
		joint := strings.Trim(rest[:len(rest)-len(word)], Blanks)
		end := strings.IndexAny(word+" ", separators)
		words = append(words, Joined{joint, word[:end]})
		rest = word[end:]
	}
	return words
}
