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

// Parse reads a nodeSelector, and validates it. It takes k=v, k==v, k:v and k=,
// separated by ",", ";" or line breaks; or a JSON, YAML or HCL map, bare or under
// one nodeSelector key, where it may be a string. An error is a [*ParseError].
func Parse(s string) (Labels, error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, (*ParseError)(refusal)
	}
	p := parser{labels: Labels{}}
	if fault := p.read(in, 0); fault != nil {
		return nil, (*ParseError)(in.Refuse(fault, isSelector))
	}
	return p.labels, nil
}

func isSelector(text string) bool {
	p := parser{labels: Labels{}}
	return p.read(lex.Input{Text: text}, 0) == nil
}

// read adds the labels of a text, which is inside depth strings.
func (p *parser) read(in lex.Input, depth int) *source.Error {
	whole := paste.Text{Source: in.Text, Depth: depth}
	in.BlankComments()
	switch text := (lex.Word{Text: in.Text}).Trim(); {
	case hcl.Recognise(whole.Source):
		return p.hcl(whole)
	case isDocument(text):
		return p.yaml(whole)
	case text.Text == lex.None:
		return nil
	default:
		fault := p.pairs(text)
		if fault != nil && fault.Suggestion == "" {
			fault.SuggestWhole(regroup(in.Around(fault.At).Words()))
		}
		return fault
	}
}

// regroup returns the labels that the same words make with other separators, or "".
func regroup(words []lex.Joined) string {
	var pairs []string
	for pair := range slices.Chunk(words, 2) {
		if len(pair) == 1 || strings.Contains(pair[0].Joint, "=") || strings.Trim(pair[1].Joint, "=:") != "" || wellknown.IsEffect(pair[1].Text) {
			return ""
		}
		pairs = append(pairs, pair[0].Text+"="+pair[1].Text)
	}
	return strings.Join(pairs, ",")
}

// MustParse is [Parse] for constants and tests. It panics on an error.
func MustParse(s string) Labels {
	l, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return l
}

// isDocument tells "pool: batch" from "pool: batch, gpu: true", which is not YAML.
func isDocument(text lex.Word) bool {
	line, _, _ := text.Cut(lex.Breaks)
	_, rest, isKey := tree.CutKey(line)
	return tree.Opens(line.Text) || isKey && (strings.IndexAny(rest.Text, `[{"'&!`) == 0 || !strings.ContainsAny(rest.Text, ",;"))
}

type parser struct {
	labels Labels
	count  int
}

func (p *parser) pairs(text lex.Word) *source.Error {
	for item := range text.Split(lex.Items) {
		key, separator, value := item.Cut("=:")
		if separator == '=' && strings.HasPrefix(value.Text, "=") {
			value = value.From(1)
		}
		before, _, last := value.Cut(":")
		switch {
		case strings.ContainsAny(item.Text, "!<>()"):
			return item.Errorf("%q is an expression, which a node selector cannot hold; give it as node affinity (ParseRequirements)", item)
		case strings.HasSuffix(item.Text, "-"):
			return item.Errorf(entry.NoRemoval)
		case separator == 0 && len(validation.IsQualifiedName(item.Text)) > 0:
			return p.add(item, lex.Word{}) // which refuses it
		case separator == 0:
			return item.Errorf("%w: %q has no value; write %s=VALUE, or %s= for an empty one, or give it as node affinity for any value",
				toleration.ErrAmbiguous, item, item, item)
		case separator == ':' && wellknown.IsEffect(before.Text):
			return pastedTaint(item).SuggestWhole(key.String() + "=")
		case wellknown.IsEffect(last.Text):
			return pastedTaint(item).SuggestWhole(key.String() + "=" + before.String())
		}
		if err := p.add(key, value.Unquote()); err != nil {
			return err
		}
	}
	return nil
}

func pastedTaint(w lex.Word) *source.Error {
	return w.Errorf("%q reads as a taint, but a node selector names labels, which have no effect", w)
}

func (p *parser) add(key, value lex.Word) *source.Error {
	p.count++
	if p.count > lex.MaxEntries {
		return lex.TooMany(key)
	}
	if errs := (Labels{key.Text: value.Text}).Validate(nil); len(errs) > 0 {
		word := value
		what := "value"
		if len(validation.IsQualifiedName(key.Text)) > 0 {
			word = key
			what = "key"
		}
		return &source.Error{At: word.At, Token: word.String(), Err: source.Tagged(errs[0], "invalid %s %q: %s", what, word, errs[0].Detail)}
	}
	if err := p.labels.add(key.Text, value.Text); err != nil {
		return key.Errorf("%w; for either value use node affinity: %s in (%s,%s)", err, key, p.labels[key.Text], value)
	}
	return nil
}
