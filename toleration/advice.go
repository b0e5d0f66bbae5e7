package toleration

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// The code here runs only after a text has been refused. It reads the text
// again in other ways, but only to find the words for the error, and never a result.

// refuseText turns a parser's first fault into the error that helps most.
func (p *parser) refuseText(s Syntax, in lex.Input, fault *source.Error) *ParseError {
	if better := p.wrongSubject(s, in.Text, fault); better != nil {
		fault = better
	}
	if fault.Whole {
		p.adaptSuggestion(s, in.Text, fault)
	}

	isSafe := func(mended string) bool {
		trial := p.try(s, mended)
		if trial.count() == 0 || addsWildcard(in.Text, trial.list) {
			return false
		}

		// A respelt token may be a key, but whole entries must keep to the keys of the text.
		return !fault.Whole || trial.hasOnlyKeysOf(in.Text)
	}

	return (*ParseError)(in.Refuse(fault, isSafe))
}

// adaptSuggestion fits suggested entries, which are written for Auto, to the
// notation that was asked for. A wildcard that the text lacks is mentioned, but
// not suggested, since a program may apply a suggestion unseen.
func (p *parser) adaptSuggestion(s Syntax, text string, fault *source.Error) {
	meant := p.try(Auto, fault.Suggestion).list
	if addsWildcard(text, meant) {
		fault.Advise("to tolerate every key, write %q", fault.Suggestion)
		return
	}

	// These notations make suggestions in their own spelling.
	if s == Auto || s == Compact || s == Keys {
		return
	}
	if p.try(s, fault.Suggestion).count() == 0 {
		fault.Suggestion = formatOnOneLine(s, meant)
	}
}

// addsWildcard reports whether l tolerates every key, though the text has no "*".
func addsWildcard(text string, l List) bool {
	isKeyless := func(t corev1.Toleration) bool { return t.Key == "" }

	return !strings.Contains(text, everyKey) && slices.ContainsFunc(l, isKeyless)
}

// hasOnlyKeysOf reports whether the key of each entry that p has read occurs in text.
func (p *parser) hasOnlyKeysOf(text string) bool {
	for _, t := range slices.Concat(p.list, narrowest(p.taints)) {
		if !strings.Contains(text, t.Key) {
			return false
		}
	}

	return true
}

// try returns a parser like p that has read another text. It has no entries if
// that text is refused. The reason is dropped, since the text is only a guess.
func (p *parser) try(s Syntax, text string) *parser {
	in, refusal := lex.Clean(text)
	if refusal != nil {
		return &parser{}
	}

	trial := &parser{isTrial: true, wantsOne: p.wantsOne, forTaints: p.forTaints, seen: taintSet{}}
	if trial.readInput(s, in) != nil {
		return &parser{}
	}

	return trial
}

// formatOnOneLine writes a suggestion in a notation. It returns "" if the
// notation cannot hold the list, and the error then goes without a suggestion.
func formatOnOneLine(s Syntax, meant List) string {
	if s == YAML || s == HCL {
		// Both read JSON, which takes one line.
		s = JSON
	}

	text, err := s.Format(meant)
	if err != nil {
		return ""
	}

	// A Go literal has a line for each entry.
	return strings.NewReplacer("\n\t", "", ",\n}", "}").Replace(text)
}

// schedulersMessage matches what the scheduler says of a Pending pod. It captures
// the taint's key and value, which some releases leave out.
var schedulersMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?:had (?:untolerated )?|untolerated )taint(?:\(s\)|s? \{([^\s:{}]+): ?([^\s{}]*)\})`)
})

// wrongSubject returns a better error for a text that is about taints, but is not
// the list that was wanted. For any other text it returns nil.
func (p *parser) wrongSubject(s Syntax, text string, fault *source.Error) *source.Error {
	if containsFold(text, entry.Toleration.Plural()) {
		return nil
	}
	if span := schedulersMessage().FindStringSubmatchIndex(text); span != nil {
		return explainSchedulersMessage(text, span)
	}
	if !p.mayBeTaints(s, text, fault) {
		return nil
	}

	asTaints := parser{forTaints: true}
	taints := asTaints.try(Auto, text).taints
	if len(taints) == 0 {
		return nil
	}

	err := source.Errorf(fault.At, fault.Token, "these are taints of a node, but tolerations of a pod are expected")
	meant := narrowest(taints).String()
	areTooMany := p.wantsOne && len(taints) > 1
	if areTooMany || len(meant) > lex.MaxSuggestion {
		return err.Advise(`"tolerate parse --taints" prints the tolerations for them`)
	}

	return err.SuggestWhole(meant)
}

// mayBeTaints reports whether it could be for holding taints that a text was refused.
func (p *parser) mayBeTaints(s Syntax, text string, fault *source.Error) bool {
	if p.forTaints {
		return false
	}

	// JSON is detected as YAML, so its name never matches.
	detected := p.detect(text)
	isInAnotherNotation := s != Auto && s != JSON && s != detected
	if isInAnotherNotation {
		return false
	}

	// Only a taint has this field.
	if containsFold(text, entry.TimeAdded) {
		return true
	}

	// A taint in the compact notation is a toleration too, so its faults are its own.
	return detected != Auto && !errors.Is(fault.Err, ErrAmbiguous)
}

func containsFold(text, word string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(word))
}

// explainSchedulersMessage says what a match of schedulersMessage lacks, and where to find it.
func explainSchedulersMessage(text string, span []int) *source.Error {
	const where = `"kubectl describe node" shows`
	message := lex.Word{Text: text[span[0]:span[1]], At: span[0]}

	if namesTaint := span[2] >= 0; !namesTaint {
		return message.Errorf("the scheduler's message does not say which taints it means; %s them", where)
	}

	// With no effect, this ends in a colon.
	taint := FormatTaint(corev1.Taint{
		Key:   source.Clip(text[span[2]:span[3]]),
		Value: source.Clip(text[span[4]:span[5]]),
	})

	return message.Errorf("the scheduler's message lacks the taint's effect, which %s; write %s%s or %s%s",
		where, taint, NoSchedule, taint, NoExecute)
}

// narrowest returns the tolerations that tolerate the taints, and no others.
func narrowest(taints []corev1.Taint) List {
	var l List
	for _, taint := range taints {
		l = append(l, ForTaint(taint).Core())
	}

	return l
}
