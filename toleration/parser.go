package toleration

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// A text goes through these steps:
//
//  1. lex.Clean forgives the slips of pasting.
//  2. Under Auto, detect picks the notation (auto.go).
//  3. The notation's reader, which syntax.go names, cuts the text into entries.
//  4. add validates each entry, and keeps it.
//
// The first fault ends the reading. refuseText then looks for the message and the
// suggestion that help most (advice.go).

// parser collects the entries that a notation finds. The same notations spell
// tolerations and taints, and only the building of an entry differs.
type parser struct {
	forTaints bool // taints are wanted, and not tolerations
	wantsOne  bool // exactly one entry is wanted
	isTrial   bool // only the verdict is wanted, and no advice
	depth     int  // how many strings of a document the text is inside

	list   List
	taints []corev1.Taint
	seen   taintSet // of taints

	notesUnread bool     // unread is wanted
	unread      []string // the paths of a document's other lists
}

func newTaintParser() parser {
	return parser{forTaints: true, seen: taintSet{}}
}

func (p *parser) kind() entry.Kind {
	if p.forTaints {
		return entry.Taint
	}

	return entry.Toleration
}

// count returns how many entries have been read.
func (p *parser) count() int {
	return len(p.list) + len(p.taints)
}

// nextPath returns the path of the entry that is being read, for a validation error.
func (p *parser) nextPath() *field.Path {
	return field.NewPath(p.kind().Plural()).Index(p.count())
}

// parse reads a whole text as the user gave it.
func (p *parser) parse(s Syntax, raw string) error {
	if p.tryPlainItem(s, raw) {
		return nil
	}

	// Calling through the table of notations moves a parser to the heap. With a
	// copy here, the shortcut above does not pay for that.
	general := *p
	err := general.parseInFull(s, raw)
	*p = general

	return err
}

// tryPlainItem is a shortcut for the commonest input by far: one compact item
// that needs no cleaning and no detecting. It reports whether it has read the text.
func (p *parser) tryPlainItem(s Syntax, raw string) bool {
	if s != Auto && s != Compact {
		return false
	}

	item := lex.Word{Text: raw}
	if !isPlainItem(raw) || p.fieldNamedBy(item) != "" {
		return false
	}

	// The error is dropped, since parseInFull meets it again and explains it.
	if p.readCompactItem(item, s) != nil {
		clear(p.seen)
		return false
	}

	return true
}

// isPlainItem reports whether s has only the characters of a compact item with
// "=" or no sign, and so nothing to clean, to split or to mistake for YAML.
func isPlainItem(s string) bool {
	if s == "" || len(s) >= lex.MaxText || s[len(s)-1] == ':' {
		return false
	}

	for i := range len(s) {
		if isAlphanumeric(s[i]) {
			continue
		}

		switch s[i] {
		case '-', '_', '.', '/', '=', ':':
		default:
			return false
		}
	}

	return true
}

func (p *parser) parseInFull(s Syntax, raw string) error {
	if err := s.check(); err != nil {
		return err
	}

	in, refusal := lex.Clean(raw)
	if refusal != nil {
		return (*ParseError)(refusal)
	}

	fault := p.readInput(s, in)
	if fault == nil && p.wantsOne && p.count() == 0 {
		fault = source.Errorf(0, "", "expected a %s, such as pool=batch:NoSchedule, but there is none", p.kind())
	}
	if fault != nil {
		return p.refuseText(s, in, fault)
	}

	return nil
}

// readInput adds the entries of a text, or of a string in it.
func (p *parser) readInput(s Syntax, in lex.Input) *source.Error {
	if s == Auto {
		s = p.detect(in.Text)
	}

	notation := s.notation()
	if !notation.hasOwnComments {
		in.BlankComments()
	}

	text := lex.Word{Text: in.Text}
	if content := text.Trim().Text; content == "" || content == lex.None {
		return nil
	}

	fault := notation.read(p, text)
	if fault != nil && (s == Auto || s == Compact) {
		p.suggestRegrouped(s, in, fault)
	}

	return fault
}

// add validates an entry, and keeps it. Every notation's entries come through here.
func (p *parser) add(e *entry.Entry) *source.Error {
	switch {
	case p.wantsOne && p.count() == 1:
		return e.Whole.Errorf("expected one %s, but here is a second", p.kind())
	case p.count() == lex.MaxEntries:
		return lex.TooMany(e.Whole)
	case p.forTaints:
		return p.addTaint(e)
	default:
		return p.addToleration(e)
	}
}

func (p *parser) addToleration(e *entry.Entry) *source.Error {
	t, err := readEntry(e)
	if err != nil {
		return err
	}

	// A path costs memory, so only an invalid entry is validated again with one.
	if !t.isValid() {
		return refuseEntry(e, t, t.Validate(p.nextPath(), everyFeature)[0])
	}

	p.list = append(p.list, t.Core())

	return nil
}

// readEntry returns what the words of an entry say. Unlike [From], it leaves an omitted operator omitted.
func readEntry(e *entry.Entry) (Toleration, *source.Error) {
	stored, err := e.Read()

	t := From(stored)
	t.Operator = stored.Operator

	return t, err
}
