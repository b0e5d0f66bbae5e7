package toleration

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// helmPath is the left side of an assignment such as "tolerations[0].key=pool".
type helmPath struct {
	list  lex.Word
	index int
	field lex.Word
}

// readHelmSet reads the argument of "helm --set", or that of "helm --set-json".
func (p *parser) readHelmSet(text lex.Word) *source.Error {
	if _, _, value := text.Cut("="); strings.HasPrefix(value.Text, "[") {
		return p.readHelmJSON(value)
	}

	list, entries, err := p.gatherHelmEntries(text)
	if err != nil {
		return err
	}

	for expected, index := range slices.Sorted(maps.Keys(entries)) {
		e := entries[index]
		if index != expected {
			err := e.Whole.Errorf("index %d is missing, so Helm would put null there", expected)
			return err.Advise("number the entries from %s[0], without a gap", list)
		}
		if err := p.add(e); err != nil {
			return err
		}
	}

	return nil
}

// gatherHelmEntries sorts assignments, which may come in any order, into entries by their index.
func (p *parser) gatherHelmEntries(text lex.Word) (list lex.Word, entries map[int]*entry.Entry, err *source.Error) {
	entries = map[int]*entry.Entry{}

	for item := range text.Split(lex.Items) {
		left, sign, value := item.Cut("=")
		path, isPath := parseHelmPath(left)

		switch {
		case !isPath || sign == 0:
			return list, nil, item.Errorf("expected path[0].field=value, but found %q", item)
		case len(entries) > 0 && path.list.Text != list.Text:
			return list, nil, path.list.Errorf("%q is a second list, beside %q; give one at a time", path.list, list)
		case path.index >= lex.MaxEntries:
			return list, nil, lex.TooMany(left)
		}

		list = path.list
		if entries[path.index] == nil {
			entries[path.index] = &entry.Entry{Whole: item}
		}
		if err := entries[path.index].Set(p.kind(), path.field, value); err != nil {
			return list, nil, err
		}
	}

	return list, entries, nil
}

// readHelmJSON reads what follows the "=" of "tolerations=[...]".
func (p *parser) readHelmJSON(value lex.Word) *source.Error {
	list := lex.Word{Text: strings.TrimRight(value.Text, lex.Items+lex.Blanks)}

	err := p.readJSON(list)
	if err != nil {
		// The reader of JSON counts from the start of what it is given.
		err.At += value.At
	}

	return err
}

// parseHelmPath splits "list[index].field", where the list may have indexes of its own.
func parseHelmPath(text lex.Word) (helmPath, bool) {
	opening := strings.LastIndexByte(text.Text, '[')
	closing := strings.LastIndex(text.Text, "].")
	if opening < 0 || closing < opening {
		return helmPath{}, false
	}

	digits := text.Text[opening+1 : closing]
	if !lex.IsDigits(digits) {
		return helmPath{}, false
	}

	index, err := strconv.Atoi(digits)
	if err != nil {
		// An index that is too large for an int is past the limit too, which the caller reports.
		index = lex.MaxEntries
	}

	return helmPath{list: text.Slice(0, opening), index: index, field: text.From(closing + len("]."))}, true
}

// isHelmSet reports whether a line starts with "list[0].field=" or "list=[".
func isHelmSet(line lex.Word) bool {
	left, sign, value := line.Cut("=")
	if sign == 0 {
		return false
	}

	_, isPath := parseHelmPath(left)

	return isPath || strings.HasPrefix(value.Text, "[")
}

func formatHelmSet(l List) (string, error) {
	if len(l) == 0 {
		return "", source.Unsupported("helm --set cannot express an empty list; use --set-json 'tolerations=[]'")
	}

	return formatEach(l, ",", func(i int, t Toleration) (string, error) {
		// The stored entry is written, and not t, so that an omitted operator stays omitted.
		var parts []string
		for name, value := range shape.Toleration(l[i]).Pairs() {
			if value.Type() == tree.Text && helmRetypes(value.Text) {
				return "", source.Unsupported("the helm-set notation cannot hold %s: helm --set would not read %q "+
					"as a string; use --set-json with the json notation", t, value.Text)
			}
			parts = append(parts, fmt.Sprintf("tolerations[%d].%s=%s", i, name.Text, value.Text))
		}

		return strings.Join(parts, ","), nil
	})
}

// helmRetypes reports whether helm --set makes a boolean, a null or a number of s.
func helmRetypes(s string) bool {
	switch strings.ToLower(s) {
	case "true", "false", "null", "0":
		return true
	}

	// Helm keeps a number with a leading zero as a string.
	_, err := strconv.ParseInt(s, 10, 64)

	return err == nil && s[0] != '0'
}
