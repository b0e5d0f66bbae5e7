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

func (p *parser) helmSet(text lex.Word) *source.Error {
	if _, _, value := text.Cut("="); strings.HasPrefix(value.Text, "[") {
		return p.helmJSON(value)
	}
	var list lex.Word
	entries := map[int]*entry.Entry{}
	for item := range text.Split(lex.Items) {
		left, sign, value := item.Cut("=")
		path, index, name, ok := cutHelmPath(left)
		switch {
		case !ok || sign == 0:
			return item.Errorf("expected path[0].field=value, but found %q", item)
		case len(entries) > 0 && path.Text != list.Text:
			return path.Errorf("%q is a second list, beside %q; give one at a time", path, list)
		case index >= lex.MaxEntries:
			return lex.TooMany(left)
		case entries[index] == nil:
			list = path
			entries[index] = &entry.Entry{Whole: item}
		}
		if err := entries[index].Set(p.kind(), name, value); err != nil {
			return err
		}
	}
	for want, index := range slices.Sorted(maps.Keys(entries)) {
		if index != want {
			return entries[index].Whole.Errorf("index %d is missing, so Helm would put null there", want).Advise("number the entries from %s[0], without a gap", list)
		}
		if err := p.add(entries[index]); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) helmJSON(value lex.Word) *source.Error {
	err := p.json(lex.Word{Text: strings.TrimRight(value.Text, lex.Items+lex.Blanks)})
	if err != nil {
		err.At += value.At
	}
	return err
}

// cutHelmPath splits path[index].name.
func cutHelmPath(w lex.Word) (path lex.Word, index int, name lex.Word, ok bool) {
	open := strings.LastIndexByte(w.Text, '[')
	end := strings.LastIndex(w.Text, "].")
	if open < 0 || end < open || !lex.IsDigits(w.Text[open+1:end]) {
		return path, 0, name, false
	}
	index, _ = strconv.Atoi(w.Text[open+1 : end]) // saturates, and so fails the limit
	return w.Slice(0, open), index, w.From(end + 2), true
}

func isHelmSet(line lex.Word) bool {
	if !strings.Contains(line.Text, "[") {
		return false
	}
	left, sign, value := line.Cut("=")
	_, _, _, indexed := cutHelmPath(left)
	return sign != 0 && (indexed || strings.HasPrefix(value.Text, "["))
}

func formatHelmSet(l List) (string, error) {
	if len(l) == 0 {
		return "", source.Unsupported("helm --set cannot spell an empty list; use --set-json 'tolerations=[]'")
	}
	return formatEach(l, ",", func(i int, t Toleration) (string, error) {
		var parts []string
		for name, value := range shape.Toleration(l[i]).Pairs() {
			if value.Type() == tree.Text && helmRetypes(value.Text) {
				return "", source.Unsupported("the helm-set notation cannot hold %s: helm --set would not read %q as a string; use --set-json with the json notation", t, value.Text)
			}
			parts = append(parts, fmt.Sprintf("tolerations[%d].%s=%s", i, name.Text, value.Text))
		}
		return strings.Join(parts, ","), nil
	})
}

// helmRetypes reports whether helm --set makes a boolean, null or number of s.
func helmRetypes(s string) bool {
	_, err := strconv.ParseInt(s, 10, 64)
	return s == "0" || err == nil && s[0] != '0' || slices.Contains([]string{"true", "false", "null"}, strings.ToLower(s))
}
