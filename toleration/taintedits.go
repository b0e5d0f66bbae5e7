package toleration

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// ParseTaintEdits reads the arguments of "kubectl taint", separated as taints
// are or by spaces: key[=value]:Effect adds, key:Effect- removes, and key-
// removes the key under every effect. What kubectl leaves with --overwrite is
//
//	taints.Without(remove).Merge(add)
//
// A removal has no value. Adding what the same text removes is an error, and an
// error is a [*ParseError].
func ParseTaintEdits(s string) (add, remove Taints, err error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, nil, (*ParseError)(refusal)
	}

	p := newEditParser()
	if fault := p.read(in); fault != nil {
		p.additions.suggestRegrouped(Compact, in, fault)
		return nil, nil, (*ParseError)(in.Refuse(fault, areEdits))
	}

	return p.additions.taints, p.removals, nil
}

// areEdits reports whether ParseTaintEdits would accept a suggestion.
func areEdits(text string) bool {
	return newEditParser().read(lex.Input{Text: text}) == nil
}

// editParser collects the taints to add and those to remove.
type editParser struct {
	additions parser
	removals  Taints
	removed   taintSet // of removals
}

func newEditParser() *editParser {
	return &editParser{additions: newTaintParser(), removed: taintSet{}}
}

func (p *editParser) read(in lex.Input) *source.Error {
	in.BlankComments()

	var added []lex.Word // the text of each addition
	for i, edit := range cutEdits(lex.Word{Text: in.Text}) {
		var err *source.Error
		switch {
		case i == lex.MaxEntries:
			err = lex.TooMany(edit)
		case strings.HasSuffix(edit.Text, "-"):
			err = p.readRemoval(edit)
		default:
			err = p.additions.readOneTaint(edit)
			added = append(added, edit)
		}

		if err != nil {
			return err
		}
	}

	for i, taint := range p.additions.taints {
		if p.removed.names(taint) {
			return added[i].Errorf("%q is both added and removed; adding overwrites its value, so drop the removal",
				added[i])
		}
	}

	return nil
}

// cutEdits splits text at separators and at blanks, other than the blanks beside a "=" or a ":".
func cutEdits(text lex.Word) []lex.Word {
	var edits []lex.Word

	for item := range text.Split(lex.Items) {
		var previous lex.Word
		for word := range item.Split(lex.Blanks) {
			if areJoined(previous.Text, word.Text) {
				last := &edits[len(edits)-1]
				*last = item.Slice(last.At-item.At, word.End()-item.At)
			} else {
				edits = append(edits, word)
			}
			previous = word
		}
	}

	return edits
}

// areJoined reports whether two words with blanks between them belong to one edit.
func areJoined(left, right string) bool {
	if left == "" {
		return false
	}

	return isInsideEntry(left[len(left)-1:]) || isInsideEntry(right[:1])
}

// readOneTaint reads text as exactly one compact item.
func (p *parser) readOneTaint(text lex.Word) *source.Error {
	var e entry.Entry
	rest, err := cutCompact(&e, text)
	if err != nil {
		return err
	}
	if rest.Text != "" {
		return rest.Errorf("unexpected %q", rest)
	}

	return p.add(&e)
}

// readRemoval reads an edit that ends in "-". A repeated removal is kept once.
func (p *editParser) readRemoval(edit lex.Word) *source.Error {
	subject := edit.Slice(0, len(edit.Text)-1)

	taint, err := removedTaint(edit, subject)
	if err != nil {
		return suggestAsRemoval(subject, err)
	}

	if !p.removed[idOf(taint)] {
		p.removed[idOf(taint)] = true
		p.removals = append(p.removals, taint)
	}

	return nil
}

// removedTaint returns the key and any effect that a removal names. The subject
// is the edit without its "-".
func removedTaint(edit, subject lex.Word) (corev1.Taint, *source.Error) {
	p := newTaintParser()

	// As in kubectl, a value beside an effect must be valid, and then plays no part.
	if strings.Contains(subject.Text, ":") {
		if err := p.readOneTaint(subject); err != nil {
			return corev1.Taint{}, err
		}
		return corev1.Taint{Key: p.taints[0].Key, Effect: p.taints[0].Effect}, nil
	}

	if key, sign, _ := subject.Cut("="); sign != 0 {
		err := edit.Errorf("a taint is removed by its key, or its key and effect, and never by its value")
		return corev1.Taint{}, err.SuggestWhole(key.String())
	}

	// Any effect serves to have the key judged. A suggestion would name that effect, so none is kept.
	e := entry.Entry{Whole: subject, Key: subject, Effect: lex.Word{Text: string(NoSchedule)}}
	if err := p.add(&e); err != nil {
		err.Suggestion = ""
		return corev1.Taint{}, err
	}

	return corev1.Taint{Key: subject.Text}, nil
}

// suggestAsRemoval turns a suggestion for the subject of a removal into a whole
// removal, so that following it never adds a taint.
func suggestAsRemoval(subject lex.Word, err *source.Error) *source.Error {
	meant := err.Suggestion
	if meant == "" {
		return err
	}

	if !err.Whole {
		at := err.At - subject.At
		meant = subject.Text[:at] + strings.Replace(subject.Text[at:], err.Token, meant, 1)
	}

	return err.SuggestWhole(meant + "-")
}
