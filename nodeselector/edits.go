package nodeselector

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// ParseEdits reads the arguments of "kubectl label": key=value sets a label, and key-
// removes it. Arguments are separated by spaces, ",", ";" or line breaks. Setting and
// removing the same key is an error. An error is a [*ParseError].
func ParseEdits(s string) (set Labels, unset []string, err error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, nil, (*ParseError)(refusal)
	}

	edits, fault := readEdits(in)
	if fault != nil {
		return nil, nil, (*ParseError)(in.Refuse(fault, acceptsEdits))
	}
	return edits.sets.labels, edits.removedKeys, nil
}

// acceptsEdits reports whether text parses. It tries out a suggestion, whose own
// fault would mean nothing to the user.
func acceptsEdits(text string) bool {
	_, fault := readEdits(lex.Input{Text: text})
	return fault == nil
}

func readEdits(in lex.Input) (*editParser, *source.Error) {
	in.BlankComments()

	p := &editParser{sets: newParser(), removals: newParser()}
	p.sets.labelsANode = true
	for edit := range (lex.Word{Text: in.Text}).Split(lex.Items + lex.Blanks) {
		if fault := p.read(edit); fault != nil {
			return nil, fault
		}
	}
	return p, nil
}

// editParser gathers the labels to set and the keys to remove.
type editParser struct {
	sets        parser
	removals    parser   // as labels without values, so that their keys are validated alike
	removedKeys []string // in the order given, each once
}

// read adds one edit.
func (p *editParser) read(edit lex.Word) *source.Error {
	if p.sets.count+p.removals.count == lex.MaxEntries {
		return lex.TooMany(edit)
	}

	key, separator, _ := edit.Cut("=")
	hasValue := separator != 0
	isRemoval := strings.HasSuffix(edit.Text, "-")

	switch {
	case hasValue && isRemoval:
		return edit.Errorf("a label is removed by its key, and never by its value").SuggestWhole(key.String() + "-")
	case hasValue:
		return p.set(edit, key)
	case isRemoval:
		return p.remove(edit.Slice(0, len(edit.Text)-1))
	default:
		fault := edit.Errorf(
			"%q neither sets nor removes a label; write key=value to set one, or key- to remove one",
			edit,
		)
		return fault.SuggestWhole(regroup(edit.Words()))
	}
}

// set adds an edit of the form key=value.
func (p *editParser) set(edit, key lex.Word) *source.Error {
	if fault := p.sets.readPair(edit); fault != nil {
		return fault
	}
	return p.checkNotBoth(key)
}

func (p *editParser) remove(key lex.Word) *source.Error {
	if !p.removals.has(key) {
		p.removedKeys = append(p.removedKeys, key.Text)
	}

	if fault := p.removals.add(key, lex.Word{}); fault != nil {
		return fault
	}
	return p.checkNotBoth(key)
}

// checkNotBoth refuses a key that is both set and removed, as kubectl does.
func (p *editParser) checkNotBoth(key lex.Word) *source.Error {
	if p.sets.has(key) && p.removals.has(key) {
		return key.Errorf("%q is both set and removed; setting overwrites its value, so drop the removal", key)
	}
	return nil
}
