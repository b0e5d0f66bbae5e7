package manifest

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// yamlList is a long list in block style, cut into items by their indentation.
type yamlList struct {
	document source.Piece
	header   *tree.Node // the list without its items
	bounds   []int      // where each item starts in the document, and then where the last one ends

	// lastAlias has, for each name, the last offset at which "*name" is written. It is made when it is first needed,
	// since most lists have no anchor.
	lastAlias map[string]int
}

// cutYAMLList is isList for a document that is not parsed yet. It returns nil if the document is to be parsed whole.
// That is also its answer to a syntax error, which the whole parse then reports at the right position.
func cutYAMLList(document source.Piece) *yamlList {
	text := document.Text
	list := &yamlList{document: document, bounds: tree.ItemBounds(text, "items")}
	if len(list.bounds) < 2 {
		return nil
	}

	header, err := tree.ReadYAML(text[:list.bounds[0]]+text[list.end():], 0)
	if err != nil {
		return nil
	}
	if !header.Root.At("items").IsNull() {
		// What was cut out is not the whole of the field, or the field is given again.
		return nil
	}
	if list.isAliasedAfter(header.Anchors, 0) {
		// An item may need an anchor of the header.
		return nil
	}

	list.header = header.Root
	if isList(list.header) {
		return list
	}

	// The kind does not say that it is a list, but the first item still may.
	firstItem, err := tree.ReadYAML(text[list.bounds[0]:list.bounds[1]], 0)
	if err != nil || !isList(list.header.With([]string{"items"}, firstItem.Root)) {
		return nil
	}
	return list
}

// end returns the offset in the document at which the last item ends.
func (l *yamlList) end() int {
	return l.bounds[len(l.bounds)-1]
}

// yieldItems yields each item, with its dash, as a part. It reports whether to go on.
func (l *yamlList) yieldItems(yield func(part) bool) bool {
	in := l.document.Stream()
	in.Take(l.bounds[0])

	for i, end := range l.bounds[1:] {
		item := in.Take(end - l.bounds[i])
		if !yield(part{Piece: item, listHeader: l.header, yamlList: l, endsList: end == l.end()}) {
			return false
		}
	}
	return true
}

// needsWhatFollows reports whether an item has to be parsed together with the items after it. An item that does not
// parse may have been cut inside quotes, and an item with an anchor may be referred to by a later one.
func (l *yamlList) needsWhatFollows(item parsedPart) bool {
	return item.err != nil || l.isAliasedAfter(item.parsed.Anchors, item.End()-l.document.Start)
}

// restFrom returns one part with an item and all the items after it.
func (l *yamlList) restFrom(item part) part {
	item.Text = l.document.Text[item.Start-l.document.Start : l.end()]
	item.err = nil
	item.endsList = true
	return item
}

// isAliasedAfter reports whether what looks like an alias of one of the anchors stands after an offset.
// It may be fooled by text in a string, which costs memory but changes no result.
func (l *yamlList) isAliasedAfter(anchors []string, offset int) bool {
	return slices.ContainsFunc(anchors, func(name string) bool {
		if l.lastAlias == nil {
			l.lastAlias = lastAliases(l.document.Text)
		}
		return l.lastAlias[name] > offset
	})
}

// lastAliases returns, for each word that follows a "*" in the text, the last offset at which it does.
func lastAliases(text string) map[string]int {
	const endsName = " \t\r\n[]{},:*"

	last := map[string]int{}
	for start := 0; ; {
		star := strings.IndexByte(text[start:], '*')
		if star < 0 {
			return last
		}
		start += star + 1

		name := text[start:]
		if end := strings.IndexAny(name, endsName); end >= 0 {
			name = name[:end]
		}
		last[name] = start
	}
}
