package toleration

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// parser collects the entries that a notation finds. The same notations spell
// tolerations and taints, and only the building of an entry differs.
type parser struct {
	single  bool // exactly one entry is wanted
	isTrial bool // only the verdict is wanted, and no advice
	depth   int  // of the strings that the text is inside

	list List

	forTaints bool
	taints    []corev1.Taint
	seen      taintSet
}

func (p *parser) kind() entry.Kind {
	if p.forTaints {
		return entry.Taint
	}
	return entry.Toleration
}

func (p *parser) plural() string { return string(p.kind()) + "s" }

func (p *parser) path() *field.Path { return field.NewPath(p.plural()).Index(p.count()) }

func (p *parser) count() int { return len(p.list) + len(p.taints) }

func (p *parser) run(s Syntax, raw string) error {
	// One plain compact item is the commonest input by far, and needs none of
	// the passes of read, unless it is refused and they must say where.
	if item := (lex.Word{Text: raw}); (s == Auto || s == Compact) && isPlainItem(raw) && p.fieldIndex(item) < 0 {
		if p.compactItem(item, s == Auto && !p.forTaints) == nil {
			return nil
		}
		clear(p.seen)
	}
	// The table of notations makes a parser escape to the heap, so give it a copy.
	general := *p
	err := general.read(s, raw)
	*p = general
	return err
}

func (p *parser) read(s Syntax, raw string) error {
	if _, err := s.notation(); err != nil {
		return err
	}
	in, refusal := lex.Clean(raw)
	if refusal != nil {
		return (*ParseError)(refusal)
	}
	if fault := p.readAll(s, in); fault != nil {
		return p.refuseText(s, in, fault)
	}
	return nil
}

func (p *parser) readAll(s Syntax, in lex.Input) *source.Error {
	fault := p.readInput(s, in)
	if fault == nil && p.single && p.count() == 0 {
		return source.Errorf(0, "", "expected a %s, such as pool=batch:NoSchedule, but there is none", p.kind())
	}
	return fault
}

// readInput adds the entries of a text, or of a string in it.
func (p *parser) readInput(s Syntax, in lex.Input) *source.Error {
	if s == Auto {
		s = p.detect(in.Text)
	}
	n, _ := s.notation()
	if !n.quotes {
		in.BlankComments()
	}
	text := lex.Word{Text: in.Text}
	if content := text.Trim().Text; content == "" || content == lex.None {
		return nil
	}
	fault := n.parse(p, text)
	if fault != nil && (s == Auto || s == Compact) {
		p.suggestRegrouped(s, in, fault)
	}
	return fault
}

// isPlainItem reports whether s has only the characters of a compact item with
// "=" or no sign, and so nothing to clean, to split or to mistake for YAML.
func isPlainItem(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c < 'a' || c > 'z') && (c < '-' || c > ':') && (c < 'A' || c > 'Z') && c != '=' && c != '_' {
			return false
		}
	}
	return s != "" && len(s) < lex.MaxText && s[len(s)-1] != ':'
}

func (p *parser) add(e *entry.Entry) *source.Error {
	switch {
	case p.single && p.count() == 1:
		return e.Whole.Errorf("expected one %s, but here is a second", p.kind())
	case p.count() == lex.MaxEntries:
		return lex.TooMany(e.Whole)
	case p.forTaints:
		return p.addTaint(e)
	}
	t, err := readEntry(e)
	if err != nil {
		return err
	}
	if len(t.Validate(nil, everyFeature)) > 0 {
		return refuse(e, t, t.Validate(p.path(), everyFeature)[0])
	}
	p.list = append(p.list, t.Core())
	return nil
}

// readEntry leaves an omitted operator omitted.
func readEntry(e *entry.Entry) (Toleration, *source.Error) {
	core, err := e.Read()
	t := From(core)
	t.Operator = core.Operator
	return t, err
}
