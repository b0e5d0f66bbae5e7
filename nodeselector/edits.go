package nodeselector

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// ParseEdits reads the arguments of "kubectl label", separated as for [Parse] or
// by spaces: key=value sets a label, and key- removes it. Doing both to one key
// is an error, and an error is a [*ParseError].
func ParseEdits(s string) (set Labels, unset []string, err error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, nil, (*ParseError)(refusal)
	}
	p, fault := readEdits(in)
	if fault != nil {
		return nil, nil, (*ParseError)(in.Refuse(fault, areEdits))
	}
	return p.sets.labels, p.unset, nil
}

func readEdits(in lex.Input) (*editParser, *source.Error) {
	in.BlankComments()
	p := &editParser{sets: parser{labels: Labels{}}, unsets: parser{labels: Labels{}}}
	for edit := range (lex.Word{Text: in.Text}).Split(lex.Items + lex.Blanks) {
		if fault := p.read(edit); fault != nil {
			return nil, fault
		}
	}
	return p, nil
}

func areEdits(text string) bool {
	_, fault := readEdits(lex.Input{Text: text})
	return fault == nil
}

type editParser struct {
	sets, unsets parser
	unset        []string // in the order given
}

func (p *editParser) read(edit lex.Word) *source.Error {
	key, sign, value := edit.Cut("=")
	var err *source.Error
	switch isRemoval := strings.HasSuffix(edit.Text, "-"); {
	case p.sets.count+p.unsets.count == lex.MaxEntries:
		return lex.TooMany(edit)
	case sign != 0 && isRemoval:
		return edit.Errorf("a label is removed by its key, and never by its value").SuggestWhole(key.String() + "-")
	case sign != 0:
		if have, ok := p.sets.labels[key.Text]; ok && have != value.Text {
			return key.Errorf("%w", p.sets.labels.admits(key.Text, value.Text))
		}
		err = p.sets.pairs(edit)
	case isRemoval:
		key = edit.Slice(0, len(edit.Text)-1)
		if !p.unsets.has(key) {
			p.unset = append(p.unset, key.Text)
		}
		err = p.unsets.add(key, lex.Word{})
	default:
		return edit.Errorf("%q is no edit; write key=value to set a label, or key- to remove it", edit).SuggestWhole(regroup(edit.Words()))
	}
	if err == nil && p.sets.has(key) && p.unsets.has(key) {
		return key.Errorf("%q is both set and removed; setting overwrites its value, so drop the removal", key)
	}
	return err
}

func (p *parser) has(key lex.Word) bool {
	_, ok := p.labels[key.Text]
	return ok
}
