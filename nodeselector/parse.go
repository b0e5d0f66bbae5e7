package nodeselector

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/lex"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
	"tolerate.example/tolerate/toleration"
)

// ParseError says what is wrong with some text, where, and what to type.
type ParseError = toleration.ParseError

// Parse reads a nodeSelector, and validates it. It takes k=v, k==v, k:v and k=,
// separated by ",", ";" or line breaks; or a JSON or YAML map, bare or under one
// nodeSelector key. An error is a [*ParseError].
func Parse(s string) (Labels, error) {
	f, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, (*ParseError)(refusal)
	}
	p := parser{labels: Labels{}}
	var fault *source.Error
	plain := f
	plain.BlankComments()
	switch text := (lex.Word{Text: plain.Text}).Trim(); {
	case isDocument(text):
		fault = p.document(f.Text)
	case text.Text != lex.None:
		f = plain
		fault = p.pairs(text)
	}
	if fault != nil {
		return nil, (*ParseError)(f.Locate(fault))
	}
	return p.labels, nil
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
		case separator == 0:
			return item.Errorf("%w: %q has no value; write %s=VALUE, or %s= for an empty one, or give it as node affinity for any value",
				toleration.ErrAmbiguous, item, item, item)
		case separator == ':' && wellknown.IsEffect(before.Text):
			return pastedTaint(item).Suggest(key.String() + "=")
		case wellknown.IsEffect(last.Text):
			return pastedTaint(item).Suggest(key.String() + "=" + before.String())
		}
		if err := p.add(key, value); err != nil {
			return err
		}
	}
	return nil
}

func pastedTaint(w lex.Word) *source.Error {
	return w.Errorf("%q reads as a taint, but a node selector names labels, which have no effect", w)
}

func (p *parser) document(text string) *source.Error {
	value, roots, err := tree.Search(text, "nodeSelector", toleration.ErrAmbiguous)
	if err != nil {
		return err
	}
	if value != nil {
		roots = []*tree.Node{value}
	}
	for _, root := range roots {
		if !root.Is(tree.Map) && !root.IsEmpty() {
			return source.Errorf(root.Start, root.Token(), "a node selector is a map of labels, but this is %s", root.Type())
		}
		if key, _ := root.Lookup("apiVersion"); value == nil && key != nil && root.At("kind") != nil {
			return key.Word().Errorf(`this manifest has no "nodeSelector" key`)
		}
		for k, v := range root.Entries() {
			word := v.Word()
			switch {
			case v.Kind != tree.Scalar:
				return k.Word().Errorf("the label %q takes one value, but this is %s", k.Word(), v.Type()).
					Suggest(spell.Nearest(k.Text, []string{"nodeSelector"}))
			case value == nil && root.Style == tree.Block && v.Style == tree.Plain && wellknown.IsEffect(v.Text):
				return pastedTaint(lex.Word{Text: k.Text + ": " + v.Text, At: k.Start})
			case v.IsNull():
				word.Text = ""
			}
			if err := p.add(k.Word(), word); err != nil {
				return err
			}
		}
	}
	return nil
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
