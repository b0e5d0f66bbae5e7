package toleration

import (
	"strings"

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
	p, fault := readEdits(in)
	if fault != nil {
		p.adds.suggestRegrouped(Compact, in, fault)
		return nil, nil, (*ParseError)(in.Refuse(fault, areEdits))
	}
	return p.adds.taints, p.remove, nil
}

func readEdits(in lex.Input) (*editParser, *source.Error) {
	in.BlankComments()
	p := &editParser{adds: parser{forTaints: true, seen: taintSet{}}, removed: map[taintID]bool{}}
	return p, p.read(lex.Word{Text: in.Text})
}

func areEdits(text string) bool {
	_, fault := readEdits(lex.Input{Text: text})
	return fault == nil
}

type editParser struct {
	adds    parser
	remove  Taints
	removed map[taintID]bool
}

func (p *editParser) read(text lex.Word) *source.Error {
	var additions []lex.Word
	for count, edit := range cutEdits(text) {
		var err *source.Error
		switch {
		case count == lex.MaxEntries:
			err = lex.TooMany(edit)
		case strings.HasSuffix(edit.Text, "-"):
			err = p.removal(edit)
		default:
			err = p.adds.oneTaint(edit)
			additions = append(additions, edit)
		}
		if err != nil {
			return err
		}
	}
	for i, t := range p.adds.taints {
		if p.removed[idOf(t)] || p.removed[taintID{key: t.Key}] {
			return additions[i].Errorf("%q is both added and removed; adding overwrites its value, so drop the removal", additions[i])
		}
	}
	return nil
}

// cutEdits splits at blanks too, other than those beside a "=" or a ":".
func cutEdits(text lex.Word) (edits []lex.Word) {
	for item := range text.Split(lex.Items) {
		first := len(edits)
		for word := range item.Split(lex.Blanks) {
			last := len(edits) - 1
			if last >= first && (isJoint(word.Text[0]) || isJoint(edits[last].Text[len(edits[last].Text)-1])) {
				edits[last] = item.Slice(edits[last].At-item.At, word.End()-item.At)
			} else {
				edits = append(edits, word)
			}
		}
	}
	return edits
}

func isJoint(c byte) bool { return c == '=' || c == ':' }

func (p *parser) oneTaint(w lex.Word) *source.Error {
	var e entry.Entry
	rest, err := cutCompact(&e, w)
	switch {
	case err != nil:
		return err
	case rest.Text != "":
		return rest.Errorf("unexpected %q", rest)
	}
	return p.add(&e)
}

// removal reads an edit that ends in "-". What it suggests is a removal too.
func (p *editParser) removal(edit lex.Word) *source.Error {
	subject := edit.Slice(0, len(edit.Text)-1)
	key, sign, _ := subject.Cut("=")
	alone := parser{forTaints: true, seen: taintSet{}}
	var err *source.Error
	switch {
	case strings.Contains(subject.Text, ":"):
		err = alone.oneTaint(subject)
	case sign != 0:
		err = edit.Errorf("a taint is removed by its key, or its key and effect, and never by its value").SuggestWhole(key.String())
	default:
		// Any effect serves to have the key judged.
		err = alone.add(&entry.Entry{Whole: subject, Key: subject, Effect: lex.Word{Text: string(NoSchedule)}})
		if err != nil {
			err.Suggestion = ""
		} else {
			alone.taints[0].Effect = ""
		}
	}
	if err != nil {
		return asRemoval(subject, err)
	}
	t := alone.taints[0]
	t.Value = ""
	if !p.removed[idOf(t)] {
		p.removed[idOf(t)] = true
		p.remove = append(p.remove, t)
	}
	return nil
}

func asRemoval(subject lex.Word, err *source.Error) *source.Error {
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
