package toleration

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration/internal/gotext"
)

// detect picks a notation by the shape of the text. It never tries parsers in
// turn, which would turn typos into valid entries. Auto stands for groups of
// compact items and fields.
func (p *parser) detect(s string) Syntax {
	text := lex.Word{Text: s}
	first := firstLine(text)
	switch {
	case gotext.Recognise(s):
		return Go
	case hcl.Recognise(s):
		return HCL
	case tree.Opens(first.Text):
		return YAML
	case p.hasHeader(text):
		return Describe
	case p.isYAML(text):
		return YAML
	case isHelmSet(first):
		return HelmSet
	}
	for line := range text.Split(lex.Items) {
		line, _, _ = line.Cut("#")
		if item, exists, seconds := cutMarks(line); exists && item.Text != "" || seconds.Text != "" {
			return Describe
		}
	}
	return Auto
}

// firstLine returns the first line that is neither blank nor a comment.
func firstLine(text lex.Word) lex.Word {
	for line := range text.Split(lex.Breaks) {
		if line.Text[0] != '#' {
			return line
		}
	}
	return lex.Word{At: text.End()}
}

// hasHeader reports whether a line is the describe header over plain items.
func (p *parser) hasHeader(text lex.Word) bool {
	for line := range text.Split(lex.Breaks) {
		name, rest, ok := cutHeading(line)
		if !ok || name.Text != p.header() && name.Text != strings.ToUpper(p.header()) {
			continue
		}
		if rest.Text == "" || rest.Text[0] == '#' {
			rest = firstLine(text.From(line.End()))
		}
		_, _, nested := cutHeading(rest)
		return rest.Text != "" && rest.Text != "null" && !nested && !tree.Opens(rest.Text) && !strings.ContainsAny(rest.Text[:1], "&*!~")
	}
	return false
}

// isYAML looks at lines until one decides. "gpu:" and "gpu: NoSchedule" do not,
// since they are compact items as well as YAML.
func (p *parser) isYAML(text lex.Word) bool {
	undecided := false
	for line := range text.Split(lex.Breaks) {
		if line.Text[0] == '#' {
			continue
		}
		name, rest, ok := tree.CutKey(line)
		if !ok || tree.Opens(line.Text) {
			return tree.Opens(line.Text) || undecided && strings.ContainsAny(line.Text[:1], "&!")
		}
		rest, _, _ = rest.Cut("#")
		word, separator, _ := rest.Cut(":,; \t")
		switch _, isField := spell.Find(name.Text, p.kind().Fields()); {
		case strings.ContainsAny(name.Text[:1], `"'`), rest.Text == "" && strings.EqualFold(name.Text, p.plural()):
			return true
		case word.Text == "" && separator != 0, isField && strings.ContainsAny(rest.Text, ",;") && !tree.Opens(rest.Text):
			return false
		case word.Text != "" && spell.Nearest(strings.TrimSuffix(word.Text, "-"), effects) == "":
			return true
		}
		undecided = true
	}
	return false
}

// groups judges each group between ";" or line breaks by its items.
func (p *parser) groups(text lex.Word) *source.Error {
	for group := range text.Split(lex.Groups) {
		if err := p.group(group); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) group(group lex.Word) *source.Error {
	var items, fields int
	var names uint
	repeated := false
	for item := range group.Split(",") {
		items++
		if i := p.fieldIndex(item); i >= 0 {
			fields++
			repeated = repeated || names&(1<<i) != 0
			names = names | 1<<i
		}
	}
	switch {
	case fields == 0:
	case fields == items && !repeated && (items > 1 || isOperatorExists(group)):
		return p.fields(group)
	case !p.forTaints || !namesEffects(group):
		return p.ambiguous(group)
	}
	for item := range group.Split(",") {
		if err := p.compactItem(item, !p.forTaints); err != nil {
			return err
		}
	}
	return nil
}

// fieldIndex says which field an item looks like, or returns -1.
func (p *parser) fieldIndex(item lex.Word) int {
	name, separator, rest := item.Cut("=:")
	known, ok := spell.Find(name.Text, p.kind().Fields())
	if !ok {
		return -1
	}
	word, _ := cutWord(rest)
	if separator == '=' && (known == entry.TimeAdded || !strings.Contains(rest.Text, ":")) ||
		separator == ':' && rest.Text != "" && (known == entry.Effect || !wellknown.IsEffect(word.Text)) {
		return slices.Index(p.kind().Fields(), known)
	}
	return -1
}

func isOperatorExists(group lex.Word) bool {
	name, _, value := group.Cut("=:")
	return strings.EqualFold(name.Text, entry.Operator) && strings.EqualFold(strings.Trim(value.Text, `"', `+"\t"), string(Exists))
}

// namesEffects reports whether every item is a whole taint, as "effect:NoSchedule" is.
func namesEffects(group lex.Word) bool {
	for item := range group.Split(",") {
		_, _, rest := item.Cut(":")
		if word, _ := cutWord(rest); !wellknown.IsEffect(word.Text) {
			return false
		}
	}
	return true
}
