package manifest

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// yamlList is a long list in block style, cut into items by their indentation.
type yamlList struct {
	text   source.Piece // the whole document
	header *tree.Node
	bounds []int // of the items in text

	lastAlias map[string]int // by name, the last place where "*name" is written
}

// longYAMLList returns nil for a document that is to be parsed whole.
func longYAMLList(text source.Piece) *yamlList {
	if len(text.Text) <= longDocument {
		return nil
	}
	l := &yamlList{text: text, bounds: tree.ItemBounds(text.Text, "items")}
	if len(l.bounds) < 2 {
		return nil
	}
	header, err := tree.ReadYAML(text.Text[:l.bounds[0]]+text.Text[l.end():], 0)
	if err != nil || !header.Root.At("items").IsNull() || l.isAliased(header.Anchors, 0) {
		return nil
	}
	l.header = header.Root
	if isList(l.header) {
		return l
	}
	first, err := tree.ReadYAML(text.Text[l.bounds[0]:l.bounds[1]], 0)
	if err != nil || !isList(l.header.With([]string{"items"}, first.Root)) {
		return nil
	}
	return l
}

func (l *yamlList) end() int { return l.bounds[len(l.bounds)-1] }

func (l *yamlList) yieldItems(yield func(part) bool) bool {
	in := l.text.Stream()
	in.Take(l.bounds[0])
	for i, end := range l.bounds[1:] {
		if !yield(part{Piece: in.Take(end - l.bounds[i]), list: l.header, wholeList: l}) {
			return false
		}
	}
	return true
}

// cannotCutAfter reports whether an item needs the text after it: the cut may
// have fallen inside quotes, or a later item may use one of its anchors.
func (l *yamlList) cannotCutAfter(item result) bool {
	return item.err != nil || l.isAliased(item.parsed.Anchors, item.End()-l.text.Start)
}

// from returns an item together with all that follow it.
func (l *yamlList) from(item part) part {
	item.Text = l.text.Text[item.Start-l.text.Start : l.end()]
	item.err = nil
	return item
}

// isAliased reports whether what looks like an alias of an anchor stands after an offset.
func (l *yamlList) isAliased(anchors []string, after int) bool {
	if len(anchors) > 0 && l.lastAlias == nil {
		l.lastAlias = lastAliases(l.text.Text)
	}
	return slices.ContainsFunc(anchors, func(name string) bool { return l.lastAlias[name] > after })
}

func lastAliases(text string) map[string]int {
	last := map[string]int{}
	for at := 0; ; {
		star := strings.IndexByte(text[at:], '*')
		if star < 0 {
			return last
		}
		at += star + 1
		end := at
		for end < len(text) && !strings.ContainsRune(" \t\r\n[]{},:*", rune(text[end])) {
			end++
		}
		last[text[at:end]] = at
	}
}
