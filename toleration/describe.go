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

// existsMark is how kubectl describe shows the operator Exists.
const existsMark = "op=Exists"

// The headings of the lists in the output of kubectl describe.
const (
	tolerationsHeader = "Tolerations"
	taintsHeader      = "Taints"
)

func (p *parser) describeHeader() string {
	if p.forTaints {
		return taintsHeader
	}

	return tolerationsHeader
}

// readDescribe reads lines such as "drain:NoExecute op=Exists for 300s", alone or
// within the whole output of kubectl describe.
func (p *parser) readDescribe(text lex.Word) *source.Error {
	section, err := p.describeSection(text)
	if err != nil {
		return err
	}

	for line := range section.Split(lex.Items) {
		if line.Text == lex.None {
			continue
		}
		if err := p.readDescribeLine(line); err != nil {
			return err
		}
	}

	return nil
}

func (p *parser) readDescribeLine(line lex.Word) *source.Error {
	marked := cutMarks(line)

	var e entry.Entry
	rest, err := cutCompact(&e, marked.item)
	if err != nil {
		return err
	}
	if rest.Text != "" {
		return rest.Errorf(`unexpected %q; expected "%s", "for 300s" or the end of the line`, rest, existsMark)
	}
	e.Whole = line

	if marked.seconds.Text != "" {
		if e.Seconds.Text != "" {
			return marked.seconds.Errorf("the seconds are given twice")
		}
		e.Seconds = marked.seconds
	}

	switch {
	case marked.exists:
		e.Operator.Text = string(Exists)
	case e.Operator.Text == string(Exists):
		// Unlike the compact notation, kubectl prints Equal to "" without a sign.
		e.Operator.Text = string(Equal)
	}

	return p.add(&e)
}

// markedItem is a line of kubectl describe, taken apart.
type markedItem struct {
	item    lex.Word // the key, the value and the effect
	exists  bool     // the line has "op=Exists"
	seconds lex.Word // the "300s" of "for 300s"
}

// cutMarks takes " op=Exists" and " for 300s" off the end of a line.
func cutMarks(line lex.Word) markedItem {
	rest, seconds := cutSecondsMark(line)
	item, exists := cutExistsMark(rest)

	return markedItem{item: item, exists: exists, seconds: seconds}
}

// cutSecondsMark splits "gpu for 300s" into "gpu" and "300s". It leaves any other line whole.
func cutSecondsMark(line lex.Word) (rest, seconds lex.Word) {
	before, last := cutLastWord(line)
	if !strings.HasSuffix(last.Text, "s") {
		return line, lex.Word{}
	}

	item, word := cutLastWord(before)
	isNumber := lex.IsDigits(strings.TrimLeft(last.Text, "-")[:1])
	if !isNumber || !strings.EqualFold(word.Text, "for") || item.Text == "" {
		return line, lex.Word{}
	}

	return item, last
}

// cutExistsMark takes "op=Exists" off the end of a line, if it is there.
func cutExistsMark(line lex.Word) (item lex.Word, found bool) {
	sign := strings.LastIndexByte(line.Text, '=')
	if sign < 0 || !strings.EqualFold(line.From(sign+1).Text, string(Exists)) {
		return line, false
	}

	head := line.Slice(0, sign)
	if before, word := cutLastWord(head); strings.EqualFold(word.Text, "op") {
		return before, true
	}

	// Older releases of kubectl leave out the space: ":NoExecuteop=Exists".
	before, endsInOp := strings.CutSuffix(head.Text, "op")
	colon := strings.LastIndexByte(before, ':')
	if endsInOp && colon >= 0 && wellknown.IsEffect(before[colon+1:]) {
		return head.Slice(0, len(before)), true
	}

	return line, false
}

func cutLastWord(text lex.Word) (before, last lex.Word) {
	start := strings.LastIndexAny(text.Text, lex.Blanks) + 1

	return text.Slice(0, start), text.From(start)
}

// describeSection returns what stands under the header, or the whole text if it
// has no header. The section ends at the next heading that is indented no deeper.
func (p *parser) describeSection(text lex.Word) (lex.Word, *source.Error) {
	header, start, err := p.findDescribeHeader(text)
	if err != nil {
		return lex.Word{}, err
	}
	if header.Text == "" {
		return text, nil
	}

	indent := func(line lex.Word) int { return line.At - source.LineStart(text.Text, line.At) }
	for line := range text.From(source.LineEnd(text.Text, header.At)).Split(lex.Breaks) {
		if _, _, isHeading := cutHeading(line); isHeading && indent(line) <= indent(header) {
			return text.Slice(start, line.At), nil
		}
	}

	return text.From(start), nil
}

// findDescribeHeader returns the only header, and the offset at which its content
// starts. The header is empty if the text has none.
func (p *parser) findDescribeHeader(text lex.Word) (header lex.Word, start int, err *source.Error) {
	wanted := p.describeHeader()
	followsLines := false
	followsHeadings := false

	for line := range text.Split(lex.Breaks) {
		name, content, isHeading := cutHeading(line)
		if !isHeading || !strings.EqualFold(name.Text, wanted) {
			followsLines = true
			followsHeadings = followsHeadings || isHeading
			continue
		}

		if header.Text != "" {
			return header, 0, name.Errorf("%w: there are several %s sections; describe one object at a time",
				ErrAmbiguous, wanted)
		}
		// Earlier lines are passed over as other sections. With no heading among
		// them they are entries, which would be lost.
		if followsLines && !followsHeadings {
			return header, 0, name.Errorf("the %s header must come before the entries", wanted)
		}

		header = name
		start = line.End() - len(content.Text)
	}

	return header, start, nil
}

// cutHeading splits a line such as "Events:  <none>". "gpu: NoSchedule" is no
// heading, but "Tolerations: NoSchedule" is.
func cutHeading(line lex.Word) (name, content lex.Word, isHeading bool) {
	name, content, isKey := tree.CutKey(line)
	isItem := startsWithEffect(content) && name.Text != tolerationsHeader

	return name, content, isKey && !isItem
}

func formatDescribe(l List) (string, error) {
	if len(l) == 0 {
		return lex.None, nil
	}

	text, err := formatEach(l, "\n", func(_ int, t Toleration) (string, error) {
		return t.describe()
	})
	if err != nil {
		return "", err
	}

	// Without a mark or the header, "gpu:NoSchedule" would pass for compact, and be wider.
	var p parser
	if p.detect(text) != Describe && slices.ContainsFunc(l, readsOtherwiseAsCompact) {
		const header = tolerationsHeader + ":  "
		text = header + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(header)))
	}

	return text, nil
}

// readsOtherwiseAsCompact reports whether Auto would misread or refuse an entry's line that has no marks.
func readsOtherwiseAsCompact(t corev1.Toleration) bool {
	_, isCompact := From(t).text()

	return !isCompact || t.Value == ""
}

// describe writes a valid toleration as kubectl describe does.
func (t Toleration) describe() (string, error) {
	if t.Operator == Gt || t.Operator == Lt {
		return "", source.Unsupported("the describe notation cannot hold %s: it has no sign for %s", t, t.Operator)
	}

	line := t.Key
	if t.Value != "" {
		line += "=" + t.Value
	}
	if t.Effect != "" {
		line += ":" + string(t.Effect)
	}
	if cutMarks(lex.Word{Text: line}).exists {
		return "", source.Unsupported("the describe notation cannot hold %s: it would read as the mark %s",
			t, existsMark)
	}

	if t.Operator == Exists {
		line = strings.TrimSpace(line + " " + existsMark)
	}
	if t.Seconds.Set {
		line += fmt.Sprintf(" for %ds", t.Seconds.N)
	}

	return line, nil
}
