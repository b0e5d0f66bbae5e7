package gotext

import (
	"strings"
	"time"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

var (
	// listOpening matches the start of a slice: "[]Toleration{" from a String method, or "[" from fmt.
	listOpening = lazyPattern(`^(?:\[\]\*?` + typeName + `\{|&?\[)`)

	// printedEntry matches one struct or map. No valid key or value has a bracket.
	printedEntry = lazyPattern(`^(?:&?(` + typeName + `)?\{([^{}]*)\}|map\[([^\[\]]*)\])`)

	// fieldName matches a name and its colon, with the separator before them.
	fieldName = lazyPattern(`(?:^|[\s,])([A-Za-z]\w*):`)
)

// The groups of printedEntry.
const (
	typeGroup = iota + 1
	structGroup
	mapGroup
)

// readPrinted reads the output of %v, %+v and String, where strings have no quotes.
func readPrinted(kind entry.Kind, text lex.Word) (*tree.Node, *source.Error) {
	closing, rest := cutListOpening(text)

	list := tree.NewList()
	for !isListEnd(rest.Text, closing) {
		item, after, err := cutPrintedEntry(kind, rest)
		if err != nil {
			return nil, err
		}
		list.Kids = append(list.Kids, item)
		rest = after
	}

	return list, nil
}

// cutListOpening returns the bracket that must close the list, and what follows
// its opening. Entries that stand in no list need no bracket.
func cutListOpening(text lex.Word) (closing string, rest lex.Word) {
	opening := listOpening().FindString(text.Text)
	rest = text.From(len(opening))

	switch {
	case opening == "":
		return "", rest
	case strings.HasSuffix(opening, "{"):
		return "}", rest
	default:
		return "]", rest
	}
}

// isListEnd allows a comma after the bracket, as in a list that was cut out of a printed PodSpec.
func isListEnd(rest, closing string) bool {
	if closing == "" {
		return rest == ""
	}

	return strings.TrimSuffix(rest, ",") == closing
}

// cutPrintedEntry reads the entry that text starts with, and any comma after it.
func cutPrintedEntry(kind entry.Kind, text lex.Word) (item *tree.Node, rest lex.Word, err *source.Error) {
	span := printedEntry().FindStringSubmatchIndex(text.Text)
	if span == nil {
		found, _, _ := text.Cut(lex.Blanks + lex.Breaks)
		return nil, rest, found.Errorf("expected a %s as Go prints it, or the end of the list, but found %q",
			kind, found)
	}
	if err := checkKind(kind, submatch(text, span, typeGroup)); err != nil {
		return nil, rest, err
	}

	inside := submatch(text, span, structGroup)
	if strings.HasPrefix(text.Text, "map[") {
		inside = submatch(text, span, mapGroup)
	}
	item, err = readFields(kind, inside)
	if err != nil {
		return nil, rest, err
	}

	rest = text.From(span[1])
	if strings.HasPrefix(rest.Text, ",") {
		rest = rest.From(1)
	}

	return item.Between(text.At, text.At+span[1]), rest, nil
}

// readFields reads what stands between an entry's brackets. A value reaches up to the next name.
func readFields(kind entry.Kind, inside lex.Word) (*tree.Node, *source.Error) {
	names := fieldName().FindAllStringSubmatchIndex(inside.Text, -1)
	startsWithName := len(names) > 0 && names[0][0] == 0
	if !startsWithName {
		return readUnnamed(kind, inside)
	}

	fields := tree.NewMap()
	for i, span := range names {
		end := len(strings.TrimSuffix(inside.Text, ","))
		if i+1 < len(names) {
			end = names[i+1][0]
		}

		if err := addField(fields, submatch(inside, span, 1), inside.Slice(span[1], end)); err != nil {
			return nil, err
		}
	}

	return fields, nil
}

// readUnnamed reads %v, which has every field in order, with one space between them.
func readUnnamed(kind entry.Kind, inside lex.Word) (*tree.Node, *source.Error) {
	names := kind.Fields()
	values := strings.SplitN(inside.Text, " ", len(names))

	// The last field of a taint is a time, which has spaces of its own.
	hasTooMany := kind == entry.Toleration && strings.Contains(values[len(values)-1], " ")
	if len(values) < len(names) || hasTooMany {
		return nil, inside.Errorf("%%v prints a %s as %d fields with one space between them, empty ones too; "+
			"this has another number", kind, len(names))
	}

	fields := tree.NewMap()
	at := inside.At
	for i, value := range values {
		if err := addField(fields, lex.Word{Text: names[i], At: at}, lex.Word{Text: value, At: at}); err != nil {
			return nil, err
		}
		at += len(value) + len(" ")
	}

	return fields, nil
}

func addField(fields *tree.Node, name, value lex.Word) *source.Error {
	node, err := printedValue(name.Text, value)
	if err != nil {
		return err
	}

	key := &tree.Node{Text: name.Text}
	fields.Kids = append(fields.Kids, key.Between(name.At, name.End()), node.Between(value.At, value.End()))

	return nil
}

// printedValue reads the value of one field. Only the seconds and the time are
// pointers, so in any other field "nil" is an ordinary word.
func printedValue(field string, value lex.Word) (*tree.Node, *source.Error) {
	isTime := strings.EqualFold(field, entry.TimeAdded)
	isSeconds := strings.EqualFold(field, entry.Seconds)
	isPointer := isTime || isSeconds

	switch {
	case value.Text == lex.Nil, isPointer && value.Text == "nil":
		return tree.NewNull(), nil
	case isSeconds:
		return printedSeconds(value)
	case isTime:
		return &tree.Node{Text: asRFC3339(value.Text)}, nil
	default:
		return &tree.Node{Text: value.Text}, nil
	}
}

// printedSeconds reads 300, or *300 as a String method prints it.
func printedSeconds(value lex.Word) (*tree.Node, *source.Error) {
	switch {
	case strings.HasPrefix(value.Text, "0x"):
		return nil, addressError(value)
	case value.Text == "":
		return nil, value.Errorf("the seconds are cut off; Go prints <nil> for none")
	default:
		return tree.Numeral(strings.TrimPrefix(value.Text, "*")), nil
	}
}

// asRFC3339 converts what Time.String gives, less the zone's name and the
// monotonic clock. It leaves anything else as it is, for the caller to accept or refuse.
func asRFC3339(text string) string {
	parts := strings.Fields(text)
	dateTimeAndOffset := strings.Join(parts[:min(3, len(parts))], " ")

	parsed, err := time.Parse("2006-01-02 15:04:05 -0700", dateTimeAndOffset)
	if err != nil {
		return text
	}

	return parsed.Format(time.RFC3339Nano)
}
