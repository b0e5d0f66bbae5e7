package toleration

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration/internal/gotext"
)

// detect picks a notation by the shape of the text. It never tries parsers in
// turn, which would turn typos into valid entries. It returns YAML for JSON and scripts
// too, and Auto for groups of compact items and fields, which readGroups tells apart.
func (p *parser) detect(s string) Syntax {
	text := lex.Word{Text: s}
	first := firstLine(text)

	switch {
	case gotext.Recognise(s):
		return Go
	case paste.IsScript(s):
		return YAML
	case hcl.Recognise(s):
		return HCL
	case tree.OpensDocument(first.Text):
		return YAML
	case p.hasDescribeHeader(text):
		return Describe
	case p.isYAML(text):
		return YAML
	case isHelmSet(first):
		return HelmSet
	case hasDescribeMarks(text):
		return Describe
	default:
		return Auto
	}
}

// firstLine returns the first line that is neither blank nor a comment. It is empty if there is none.
func firstLine(text lex.Word) lex.Word {
	for line := range text.Split(lex.Breaks) {
		if !startsWithAny(line, "#") {
			return line
		}
	}

	return lex.Word{At: text.End()}
}

// startsWithAny reports whether a word starts with one of some ASCII characters.
func startsWithAny(word lex.Word, characters string) bool {
	return word.Text != "" && strings.IndexByte(characters, word.Text[0]) >= 0
}

// hasDescribeHeader reports whether the text has the header of kubectl describe
// over plain items. Over anything else, that line is a YAML key with a capital.
func (p *parser) hasDescribeHeader(text lex.Word) bool {
	header := p.describeHeader()

	for line := range text.Split(lex.Breaks) {
		name, content, isHeading := cutHeading(line)
		if !isHeading {
			continue
		}
		if name.Text != header && name.Text != strings.ToUpper(header) {
			continue
		}

		if content.Text == "" || startsWithAny(content, "#") {
			content = firstLine(text.From(line.End()))
		}
		return !isYAMLValue(content)
	}

	return false
}

// isYAMLValue reports whether the first line under a heading is YAML, and not a plain item.
func isYAMLValue(line lex.Word) bool {
	// The characters start an anchor, an alias, a tag and a null.
	if line.Text == "" || line.Text == "null" || startsWithAny(line, "&*!~") {
		return true
	}

	_, _, isNestedKey := cutHeading(line)

	return isNestedKey || tree.OpensDocument(line.Text)
}

// isYAML looks at lines until one decides. "gpu:" and "gpu: NoSchedule" do not,
// since they are compact items as well as YAML. If none decides, the text is compact.
func (p *parser) isYAML(text lex.Word) bool {
	followsKey := false

	for line := range text.Split(lex.Breaks) {
		if startsWithAny(line, "#") {
			continue
		}
		if tree.OpensDocument(line.Text) {
			return true
		}

		name, rest, isKey := tree.CutKey(line)
		if !isKey {
			// A key's anchor or tag may stand on the next line.
			return followsKey && startsWithAny(line, "&!")
		}
		if isYAML, decides := p.judgeKeyLine(name, rest); decides {
			return isYAML
		}
		followsKey = true
	}

	return false
}

// judgeKeyLine says whether a line of the form "name: rest" decides for or against YAML.
func (p *parser) judgeKeyLine(name, rest lex.Word) (isYAML, decides bool) {
	rest, _, _ = rest.Cut("#")
	word, _, _ := rest.Cut(":,; \t")
	_, isField := spell.Find(name.Text, p.kind().Fields())

	switch {
	case startsWithAny(name, `"'`):
		return true, true
	case rest.Text == "":
		// "tolerations:" is YAML, whereas "gpu:" may be either.
		isList := strings.EqualFold(name.Text, p.kind().Plural())
		return isList, isList
	case word.Text == "":
		// "gpu: , spot" is compact.
		return false, true
	case isField && strings.ContainsAny(rest.Text, ",;") && !tree.OpensDocument(rest.Text):
		// "key: pool, value: batch" is fields.
		return false, true
	default:
		// "gpu: NoSchedule" may be either, and so may its typos and its removal.
		isEffect := spell.Nearest(strings.TrimSuffix(word.Text, "-"), effects) != ""
		return !isEffect, !isEffect
	}
}

// hasDescribeMarks reports whether an item ends in " op=Exists" or " for 300s".
// "op=Exists" alone does not count, since it is a compact item too.
func hasDescribeMarks(text lex.Word) bool {
	for line := range text.Split(lex.Items) {
		line, _, _ = line.Cut("#")
		marked := cutMarks(line)

		if marked.seconds.Text != "" {
			return true
		}
		if marked.exists && marked.item.Text != "" {
			return true
		}
	}

	return false
}

// readGroups reads the groups between ";" or line breaks, each as compact items or as fields.
func (p *parser) readGroups(text lex.Word) *source.Error {
	for group := range text.Split(lex.Groups) {
		if err := p.readGroup(group); err != nil {
			return err
		}
	}

	return nil
}

func (p *parser) readGroup(group lex.Word) *source.Error {
	items, fields := p.countFields(group)

	// A lone "key=pool" may be a compact item, but "operator=Exists" hardly is.
	if fields == items && (items > 1 || isOperatorExists(group)) {
		return p.readFields(group)
	}

	// A taint needs an effect, so "effect:NoSchedule" can only be one with the key "effect".
	isCompact := fields == 0 || (p.forTaints && allHaveEffects(group))
	if !isCompact {
		return p.refuseAmbiguous(group)
	}

	for item := range group.Split(",") {
		if err := p.readCompactItem(item, Auto); err != nil {
			return err
		}
	}

	return nil
}

// countFields returns how many items a group has, and how many different fields they look like.
func (p *parser) countFields(group lex.Word) (items, fields int) {
	names := make([]string, 0, 8)
	for item := range group.Split(",") {
		items++
		if name := p.fieldNamedBy(item); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}

	return items, len(names)
}

// fieldNamedBy returns the field that an item looks like, or "" if it looks compact.
func (p *parser) fieldNamedBy(item lex.Word) string {
	written, separator, rest := item.Cut("=:")
	name, isField := spell.Find(written.Text, p.kind().Fields())
	if !isField {
		return ""
	}

	var isCompact bool
	switch {
	case separator == '=':
		// "key=value:NoSchedule" is compact, but a time has colons of its own.
		isCompact = strings.Contains(rest.Text, ":") && name != entry.TimeAdded
	case rest.Text == "":
		// So are "key" and "key:".
		isCompact = true
	default:
		// So is "key:NoSchedule", but not "effect:NoSchedule".
		isCompact = startsWithEffect(rest) && name != entry.Effect
	}

	if isCompact {
		return ""
	}

	return name
}

// isOperatorExists reports whether a group is the one field that is a toleration by itself.
func isOperatorExists(group lex.Word) bool {
	name, _, value := group.Cut("=:")
	operator := strings.Trim(value.Text, "\"', \t")

	return strings.EqualFold(name.Text, entry.Operator) && strings.EqualFold(operator, string(Exists))
}

// allHaveEffects reports whether every item of a group has an effect after its colon.
func allHaveEffects(group lex.Word) bool {
	for item := range group.Split(",") {
		_, _, rest := item.Cut(":")
		if !startsWithEffect(rest) {
			return false
		}
	}

	return true
}

func startsWithEffect(text lex.Word) bool {
	word, _ := cutWord(text)

	return wellknown.IsEffect(word.Text)
}
