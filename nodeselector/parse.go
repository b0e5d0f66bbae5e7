package nodeselector

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// ParseError says what is wrong with some text, where, and what to type.
type ParseError = toleration.ParseError

// Parse reads a nodeSelector, and validates it. An error is a [*ParseError].
//
// It reads k=v, k==v, k:v and k=, separated by ",", ";" or line breaks. It also reads a
// map in JSON, YAML or HCL. The map may stand alone, or be the value of one nodeSelector
// key in a document. That key may also hold a string in any of these forms.
func Parse(s string) (Labels, error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, (*ParseError)(refusal)
	}

	p := newParser()
	if fault := p.read(in, 0); fault != nil {
		return nil, (*ParseError)(in.Refuse(fault, acceptsLabels))
	}
	return p.labels, nil
}

// MustParse is [Parse] for constants and tests. It panics on an error.
func MustParse(s string) Labels {
	labels, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return labels
}

// acceptsLabels reports whether text parses. It tries out a suggestion, whose own
// fault would mean nothing to the user.
func acceptsLabels(text string) bool {
	p := newParser()
	return p.read(lex.Input{Text: text}, 0) == nil
}

// parser gathers the labels of a text, in whichever notation it is.
type parser struct {
	labels Labels
	count  int // of the labels that were read, repeats included

	// labelsANode is set for edits, where the advice to use node affinity would make no sense.
	labelsANode bool
}

func newParser() parser {
	return parser{labels: Labels{}}
}

// read adds the labels of a text. A document may hold the selector as a string, and
// depth is the number of such strings around the text.
func (p *parser) read(in lex.Input, depth int) *source.Error {
	// YAML and HCL have quotes, within which a "#" is no comment, so they get the text as it is.
	whole := paste.Text{Source: in.Text, Depth: depth}
	if paste.IsScript(whole.Source) {
		return p.readYAML(whole)
	}
	if hcl.Recognise(whole.Source) {
		return p.readHCL(whole)
	}

	in.BlankComments()
	text := lex.Word{Text: in.Text}.Trim()
	if isYAML(text) {
		return p.readYAML(whole)
	}
	if text.Text == lex.None {
		return nil
	}

	for item := range text.Split(lex.Items) {
		fault := p.readPair(item)
		if fault == nil {
			continue
		}
		if fault.Suggestion == "" {
			return fault.SuggestWhole(regroup(in.Around(fault.At).Words()))
		}
		return fault
	}
	return nil
}

// isYAML reports, from its first line, whether a text is YAML or JSON. "pool: batch"
// is, but "pool: batch, gpu: true" is not valid YAML, and is read as two pairs.
func isYAML(text lex.Word) bool {
	line, _, _ := text.Cut(lex.Breaks)
	if tree.OpensDocument(line.Text) {
		return true
	}

	_, value, hasKey := tree.CutKey(line)
	if !hasKey {
		return false
	}

	// After a bracket, a quote, an anchor or a tag, a comma belongs to the YAML.
	startsAsYAML := strings.IndexAny(value.Text, `[{"'&!`) == 0
	return startsAsYAML || !strings.ContainsAny(value.Text, ",;")
}

// readPair adds one label of the form k=v, k==v or k:v. It recognises the other
// notations that people paste by mistake, and says what they are.
func (p *parser) readPair(item lex.Word) *source.Error {
	if strings.ContainsAny(item.Text, "!<>()") {
		return item.Errorf("%q is an expression, which a node selector cannot hold; "+
			"give it as node affinity (ParseRequirements)", item)
	}
	if strings.HasSuffix(item.Text, "-") {
		return item.Errorf(entry.NoRemoval)
	}

	key, separator, value := item.Cut("=:")
	if separator == 0 {
		return p.refuseBareKey(item)
	}
	if separator == '=' && strings.HasPrefix(value.Text, "=") {
		value = value.From(1)
	}

	// A taint is key:Effect or key=value:Effect. key=Effect is a label like any other.
	beforeColon, _, afterColon := value.Cut(":")
	if separator == ':' && wellknown.IsEffect(beforeColon.Text) {
		return pastedTaint(item).SuggestWhole(key.String() + "=")
	}
	if wellknown.IsEffect(afterColon.Text) {
		return pastedTaint(item).SuggestWhole(key.String() + "=" + beforeColon.String())
	}

	return p.add(key, value.Unquote())
}

// refuseBareKey returns the error for an item without a value. It may mean the empty
// value or any value, and a node selector can only say the first.
func (p *parser) refuseBareKey(key lex.Word) *source.Error {
	if !isLabelKey(key.Text) {
		// That is the graver fault, and add reports it.
		return p.add(key, lex.Word{})
	}

	return key.Errorf("%w: %q has no value; write %s=VALUE, or %s= for an empty one, "+
		"or give it as node affinity for any value", toleration.ErrAmbiguous, key, key, key)
}

func pastedTaint(text lex.Word) *source.Error {
	return text.Errorf("%q reads as a taint, but a node selector names labels, which have no effect", text)
}

// add validates a label and stores it. Every notation ends here.
func (p *parser) add(key, value lex.Word) *source.Error {
	p.count++
	if p.count > lex.MaxEntries {
		return lex.TooMany(key)
	}

	if fault := validateLabel(key, value); fault != nil {
		return fault
	}
	if err := p.labels.conflictWith(key.Text, value.Text); err != nil {
		if p.labelsANode {
			return key.Errorf("%w", err)
		}
		return key.Errorf("%w; for either value use node affinity: %s in (%s,%s)", err, key, p.labels[key.Text], value)
	}

	p.labels[key.Text] = value.Text
	return nil
}

func (p *parser) has(key lex.Word) bool {
	_, ok := p.labels[key.Text]
	return ok
}

// validateLabel returns the API server's first error for a label, placed at the
// key or the value that it is about.
func validateLabel(key, value lex.Word) *source.Error {
	errs := Labels{key.Text: value.Text}.Validate(nil)
	if len(errs) == 0 {
		return nil
	}

	// The key's errors come first.
	part, word := "key", key
	if isLabelKey(key.Text) {
		part, word = "value", value
	}
	return &source.Error{
		At:    word.At,
		Token: word.String(),
		Err:   source.Tagged(errs[0], "invalid %s %q: %s", part, word, errs[0].Detail),
	}
}

func isLabelKey(s string) bool {
	return len(validation.IsQualifiedName(s)) == 0
}

// regroup suggests the labels that the words make if they are taken in pairs, such
// as "a=b,c=d" for "a=b c:d". It returns "" if that would change what was meant.
func regroup(words []lex.Joined) string {
	if len(words)%2 != 0 {
		return ""
	}

	var pairs []string
	for pair := range slices.Chunk(words, 2) {
		key, value := pair[0], pair[1]

		keyWasAValue := strings.Contains(key.Joint, "=")
		valueWasApart := strings.Trim(value.Joint, "=:") != ""
		if keyWasAValue || valueWasApart || wellknown.IsEffect(value.Text) {
			return ""
		}
		pairs = append(pairs, key.Text+"="+value.Text)
	}
	return strings.Join(pairs, ",")
}
