package toleration

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

const existsMark = "op=Exists"

// header is the heading of the list in the output of kubectl describe.
func (p *parser) header() string {
	if p.forTaints {
		return "Taints"
	}
	return "Tolerations"
}

func (p *parser) describe(text lex.Word) *source.Error {
	section, err := p.section(text)
	if err != nil {
		return err
	}
	for line := range section.Split(lex.Items) {
		if line.Text == lex.None {
			continue
		}
		item, exists, seconds := cutMarks(line)
		e := entry.Entry{}
		rest, err := cutCompact(&e, item)
		switch {
		case err != nil:
			return err
		case rest.Text != "":
			return rest.Errorf(`unexpected %q; expected "%s", "for 300s" or the end of the line`, rest, existsMark)
		case e.Seconds.Text != "" && seconds.Text != "":
			return seconds.Errorf("the seconds are given twice")
		case exists:
			e.Operator.Text = string(Exists)
		case e.Operator.Text == string(Exists):
			e.Operator.Text = string(Equal)
		}
		e.Whole = line
		if seconds.Text != "" {
			e.Seconds = seconds
		}
		if err := p.add(&e); err != nil {
			return err
		}
	}
	return nil
}

// cutMarks takes " op=Exists" and " for 300s" off the end of a line.
func cutMarks(line lex.Word) (item lex.Word, exists bool, seconds lex.Word) {
	item = line
	if before, last := cutLastWord(item); before.Text != "" && strings.HasSuffix(last.Text, "s") && lex.IsDigits(strings.TrimLeft(last.Text, "-")[:1]) {
		if before, word := cutLastWord(before); before.Text != "" && strings.EqualFold(word.Text, "for") {
			item = before
			seconds = last
		}
	}
	i := strings.LastIndexByte(item.Text, '=')
	if i < 0 || !strings.EqualFold(item.From(i+1).Text, string(Exists)) {
		return item, false, seconds
	}
	head := item.Slice(0, i)
	if before, word := cutLastWord(head); strings.EqualFold(word.Text, "op") {
		return before, true, seconds
	}
	// Older releases of kubectl leave out the space after the effect.
	if before, isMark := strings.CutSuffix(head.Text, "op"); isMark && strings.Contains(before, ":") &&
		wellknown.IsEffect(before[strings.LastIndexByte(before, ':')+1:]) {
		return head.Slice(0, len(before)), true, seconds
	}
	return item, false, seconds
}

func cutLastWord(w lex.Word) (before, last lex.Word) {
	i := strings.LastIndexAny(w.Text, lex.Blanks) + 1
	return w.Slice(0, i), w.From(i)
}

// section returns the lines under the header, or all of them if there is none.
func (p *parser) section(text lex.Word) (lex.Word, *source.Error) {
	var header, section lex.Word
	indent := func(line lex.Word) int { return line.At - source.LineStart(text.Text, line.At) }
	open := false
	headed := false
	for line := range text.Split(lex.Breaks) {
		name, rest, ok := cutHeading(line)
		switch {
		case ok && strings.EqualFold(name.Text, p.header()):
			if header.Text != "" {
				return section, name.Errorf("%w: there are several %s sections; describe one object at a time", ErrAmbiguous, p.header())
			}
			if section.Text != "" && !headed {
				return section, name.Errorf("the %s header must come before the entries", p.header())
			}
			header = name
			section = text.From(line.End() - len(rest.Text))
			open = true
		case ok && open && indent(line) <= indent(header):
			section = text.Slice(min(section.At, line.At), line.At)
			open = false
		case header.Text == "":
			section = text
			headed = headed || ok
		}
	}
	return section, nil
}

// cutHeading splits a line such as "Events:  <none>", but not "gpu: NoSchedule".
func cutHeading(line lex.Word) (name, rest lex.Word, ok bool) {
	name, rest, ok = tree.CutKey(line)
	word, _ := cutWord(rest)
	return name, rest, ok && (!wellknown.IsEffect(word.Text) || name.Text == "Tolerations")
}

func formatDescribe(l List) (string, error) {
	text, err := formatEach(l, "\n", func(_ int, t Toleration) (string, error) {
		if t.Operator == Gt || t.Operator == Lt {
			return "", source.Unsupported("the describe notation cannot hold %s: it has no sign for %s", t, t.Operator)
		}
		s := t.Key
		if t.Value != "" {
			s += "=" + t.Value
		}
		if t.Effect != "" {
			s += ":" + string(t.Effect)
		}
		if _, misread, _ := cutMarks(lex.Word{Text: s}); misread {
			return "", source.Unsupported("the describe notation cannot hold %s: it would read as the mark %s", t, existsMark)
		}
		if t.Operator == Exists {
			s = strings.TrimSpace(s + " " + existsMark)
		}
		if t.Seconds.Set {
			s += fmt.Sprintf(" for %ds", t.Seconds.N)
		}
		return s, nil
	})
	if err != nil {
		return "", err
	}
	if len(l) == 0 {
		return lex.None, nil
	}
	// Without a mark or the header, "gpu:NoSchedule" would pass for compact, and be wider.
	differs := func(t corev1.Toleration) bool { _, compact := From(t).text(); return !compact || t.Value == "" }
	if new(parser).detect(text) != Describe && slices.ContainsFunc(l, differs) {
		const header = "Tolerations:  "
		text = header + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(header)))
	}
	return text, nil
}
