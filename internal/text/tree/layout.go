package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// layout learns the document's habits from its first example of each.
func (d *Document) layout() layout {
	l := defaultLayout()
	l.json = d.Root.json
	if root := d.Root; root.Style == Flow && len(root.Kids) > 0 {
		first := root.Kids[0]
		l.json = l.json || d.text[first.body] == '"'
		l.tight = l.json && root.Kind == Map && root.Kids[1].Start == first.End+1
		if l.json && startsLine(d.text, first.Start) {
			outer := source.LineStart(d.text, root.End-1)
			inner := source.LineStart(d.text, first.Start)
			l.unit = strings.TrimPrefix(d.text[inner:first.Start], d.text[outer:skipBlanks(d.text, outer)])
		}
		return l
	}
	column := func(at int) int { return at - max(d.Start, source.LineStart(d.text, at)) }
	var sawMap, sawList bool
	d.Root.Walk(func(_ []string, key, value *Node) bool {
		if value.Style != Block || value.alias || sawMap && sawList {
			return false
		}
		switch {
		case value.Kind == Map && !sawMap:
			sawMap = true
			l.step = max(1, column(value.body)-column(key.Start))
		case value.Kind == List && !sawList:
			sawList = true
			l.listIndent = column(value.body) - column(key.Start)
			l.learnDash(d.text, value.body, value.Kids[0])
		}
		return true
	})
	return l
}

func (l *layout) learnDash(text string, dash int, item *Node) {
	if item.Start > dash+1 && item.Start == skipBlanks(text, dash+1) {
		l.dashWidth = item.Start - dash
	}
}
