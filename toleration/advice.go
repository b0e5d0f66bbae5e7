package toleration

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// A text is refused before anything here runs. Reading it again in other ways
// only finds the words for the error, and never a result.

// refuseText turns a parser's first fault into the error that helps most.
func (p *parser) refuseText(s Syntax, in lex.Input, fault *source.Error) *ParseError {
	if better := p.wrongSubject(s, in, fault); better != nil {
		fault = better
	}
	widens := func(l List) bool {
		return !strings.Contains(in.Text, everyKey) && slices.ContainsFunc(l, func(t corev1.Toleration) bool { return t.Key == "" })
	}
	if fault.Whole && widens(p.trial(Auto, fault.Suggestion).list) {
		fault.Advise("to tolerate every key, write %q", fault.Suggestion)
	}
	if fault.Whole && s != Auto && s != Compact && s != Keys && p.trial(s, fault.Suggestion).count() == 0 {
		fault.Suggestion = p.respell(s, fault)
	}
	return (*ParseError)(in.Refuse(fault, func(text string) bool {
		tried := p.trial(s, text)
		isUnnamed := func(t corev1.Toleration) bool { return fault.Whole && !strings.Contains(in.Text, t.Key) }
		return tried.count() > 0 && !widens(tried.list) && !slices.ContainsFunc(slices.Concat(tried.list, narrowest(tried.taints)), isUnnamed)
	}))
}

// trial returns a parser like p that has read another text, and has no entries if that is refused.
func (p *parser) trial(s Syntax, text string) *parser {
	tried := &parser{isTrial: true, single: p.single, forTaints: p.forTaints, seen: taintSet{}}
	if in, refusal := lex.Clean(text); refusal != nil || tried.readAll(s, in) != nil {
		return &parser{}
	}
	return tried
}

// respell returns a compact suggestion in the notation that was asked for, if that takes one line.
func (p *parser) respell(s Syntax, fault *source.Error) string {
	meant := p.trial(Auto, fault.Suggestion).list
	if len(meant) == 0 {
		return ""
	}
	if s == YAML || s == HCL {
		s = JSON // which both read
	}
	text, err := s.Format(meant)
	if err != nil {
		return ""
	}
	return strings.NewReplacer("\n\t", "", ",\n}", "}").Replace(text)
}

var schedulersMessage = regexp.MustCompile(`(?:had (?:untolerated )?|untolerated )taint(?:\(s\)|s? \{([^\s:{}]+): ?([^\s{}]*)\})`)

// wrongSubject recognises a text that is about taints, but is not the list that was wanted.
func (p *parser) wrongSubject(s Syntax, in lex.Input, fault *source.Error) *source.Error {
	if strings.Contains(strings.ToLower(in.Text), string(entry.Toleration)+"s") {
		return nil
	}
	if span := schedulersMessage.FindStringSubmatchIndex(in.Text); span != nil {
		return lacksEffect(in.Text, span)
	}
	// A taint in the compact notation is a toleration too, so its faults are its own.
	shape := p.detect(in.Text)
	isTaint := strings.Contains(strings.ToLower(in.Text), strings.ToLower(entry.TimeAdded))
	if p.forTaints || !isTaint && (shape == Auto || errors.Is(fault.Err, ErrAmbiguous)) || s != Auto && s != shape && s != JSON {
		return nil
	}
	taints := (&parser{forTaints: true}).trial(Auto, in.Text).taints
	if len(taints) == 0 {
		return nil
	}
	err := source.Errorf(fault.At, fault.Token, "these are taints, which a node has, where a pod's tolerations belong")
	if meant := narrowest(taints).String(); len(meant) <= lex.MaxSuggestion && (!p.single || len(taints) == 1) {
		return err.SuggestWhole(meant)
	}
	return err.Advise(`"tolerate parse --taints" prints the tolerations for them`)
}

func lacksEffect(text string, span []int) *source.Error {
	const where = `"kubectl describe node" shows`
	message := lex.Word{Text: text[span[0]:span[1]], At: span[0]}
	if span[2] < 0 {
		return message.Errorf("the scheduler's message does not say which taints it means; %s them", where)
	}
	taint := FormatTaint(corev1.Taint{Key: source.Clip(text[span[2]:span[3]]), Value: source.Clip(text[span[4]:span[5]])})
	return message.Errorf("the scheduler's message lacks the taint's effect, which %s; write %s%s or %s%s", where, taint, NoSchedule, taint, NoExecute)
}

// narrowest returns the tolerations that tolerate the taints, and no others.
func narrowest(taints []corev1.Taint) (l List) {
	for _, t := range taints {
		l = append(l, ForTaint(t).Core())
	}
	return l
}
