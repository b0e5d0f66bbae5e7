package gotext

import (
	"regexp"
	"strings"
	"time"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

var (
	// opensList matches the start of a slice, from fmt or from a String method.
	opensList = regexp.MustCompile(`^(?:\[\]\*?(` + typeName + `)\{|&?\[)`)
	// printedEntry matches one struct or map. No valid key or value has a bracket.
	printedEntry = regexp.MustCompile(`^(?:&?(` + typeName + `)?\{([^{}]*)\}|map\[([^\[\]]*)\])`)
	fieldName    = regexp.MustCompile(`(?:^|[\s,])([A-Za-z]\w*):`)
)

// readPrinted reads the output of %v, %+v and String, where strings have no quotes.
func readPrinted(kind entry.Kind, text lex.Word) (*tree.Node, *source.Error) {
	list := tree.NewList()
	closing := ""
	if span := opensList.FindStringSubmatchIndex(text.Text); span != nil {
		closing = "]"
		if span[2] >= 0 {
			closing = "}"
		}
		text = text.From(span[1])
	}
	for text.Text != closing && (closing == "" || text.Text != closing+",") {
		span := printedEntry.FindStringSubmatchIndex(text.Text)
		if span == nil {
			token, _, _ := text.Cut(lex.Blanks + lex.Breaks)
			return nil, token.Errorf("expected a %s as Go prints it, or the end of the list, but found %q", kind, token)
		}
		if err := checkKind(kind, group(text, span, 1)); err != nil {
			return nil, err
		}
		inside := group(text, span, 2)
		if span[4] < 0 {
			inside = group(text, span, 3)
		}
		item, err := readFields(kind, inside)
		if err != nil {
			return nil, err
		}
		list.Kids = append(list.Kids, item.Between(text.At, text.At+span[1]))
		text = text.From(span[1])
		if strings.HasPrefix(text.Text, ",") {
			text = text.From(1)
		}
	}
	return list, nil
}

// group returns a submatch untrimmed, since blanks may stand for empty fields.
func group(text lex.Word, span []int, i int) lex.Word {
	from := max(span[2*i], 0)
	return lex.Word{Text: text.Text[from:max(span[2*i+1], 0)], At: text.At + from}
}

func readFields(kind entry.Kind, inside lex.Word) (*tree.Node, *source.Error) {
	names := fieldName.FindAllStringSubmatchIndex(inside.Text, -1)
	if len(names) == 0 || names[0][0] > 0 {
		return readUnnamed(kind, inside)
	}
	fields := tree.NewMap()
	for i, span := range names {
		end := len(strings.TrimSuffix(inside.Text, ","))
		if i+1 < len(names) {
			end = names[i+1][0]
		}
		if err := addField(fields, group(inside, span, 1), inside.Slice(span[1], end)); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// readUnnamed reads %v, which has every field in order, with one space between them.
func readUnnamed(kind entry.Kind, inside lex.Word) (*tree.Node, *source.Error) {
	names := kind.Fields()
	values := strings.SplitN(inside.Text, " ", len(names))
	if len(values) < len(names) || kind == entry.Toleration && strings.Contains(values[len(names)-1], " ") {
		return nil, inside.Errorf("%%v prints a %s as %d fields with one space between them, empty ones too; this has another number", kind, len(names))
	}
	fields := tree.NewMap()
	at := inside.At
	for i, value := range values {
		if err := addField(fields, lex.Word{Text: names[i], At: at}, lex.Word{Text: value, At: at}); err != nil {
			return nil, err
		}
		at += len(value) + 1
	}
	return fields, nil
}

func addField(fields *tree.Node, name, value lex.Word) *source.Error {
	node := &tree.Node{Text: value.Text}
	isTime := strings.EqualFold(name.Text, entry.TimeAdded)
	isSeconds := strings.EqualFold(name.Text, entry.Seconds)
	switch {
	case value.Text == lex.Nil, value.Text == "nil" && (isTime || isSeconds):
		node = tree.NewNull()
	case isSeconds && strings.HasPrefix(value.Text, "0x"):
		return address(value)
	case isSeconds && value.Text == "":
		return value.Errorf("the seconds are cut off; Go prints <nil> for none")
	case isSeconds:
		node = tree.Numeral(strings.TrimPrefix(value.Text, "*"))
	case isTime:
		node.Text = asRFC3339(value.Text)
	}
	key := &tree.Node{Text: name.Text}
	fields.Kids = append(fields.Kids, key.Between(name.At, name.End()), node.Between(value.At, value.End()))
	return nil
}

// asRFC3339 converts what Time.String gives, less the zone's name and the
// monotonic clock. It leaves anything else for the parser to refuse.
func asRFC3339(text string) string {
	parts := strings.Fields(text)
	t, err := time.Parse("2006-01-02 15:04:05 -0700", strings.Join(parts[:min(3, len(parts))], " "))
	if err != nil {
		return text
	}
	return t.Format(time.RFC3339Nano)
}
