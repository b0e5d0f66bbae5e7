package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// layout is how a file arranges its collections. New text follows it.
type layout struct {
	newline string

	// These are for block collections.
	mapIndent  int  // how far a map is indented below its key
	listIndent int  // how far a dash is indented below its key
	dashWidth  int  // the distance from a dash to its item
	flowItems  bool // the items of lists are written in brackets

	// These are for collections in brackets.
	json       bool   // every key and string is quoted
	flowIndent string // one level of indentation; "" keeps a collection on one line
	tight      bool   // no space follows ":" or ","
}

// defaultLayout is the way that kubectl writes YAML.
func defaultLayout() layout {
	return layout{newline: "\n", mapIndent: 2, dashWidth: 2}
}

// layout learns the document's habits from its first example of each.
func (d *Document) layout() layout {
	l := defaultLayout()
	l.json = d.Root.json

	if d.Root.Style == Flow && len(d.Root.Kids) > 0 {
		l.learnFlow(d.text, d.Root)
	} else {
		l.learnBlock(d)
	}
	return l
}

// learnFlow takes the habits of a document in brackets from its first entry.
func (l *layout) learnFlow(text string, root *Node) {
	// JSON with a comment or a last comma is read as YAML, but should still look like JSON.
	first := root.Kids[0]
	if text[first.body] == '"' {
		l.json = true
	}
	if !l.json {
		return
	}

	l.tight = root.Kind == Map && root.Kids[1].Start == first.End+1
	if startsLine(text, first.Start) {
		l.flowIndent = strings.TrimPrefix(indentAt(text, first.Start), indentAt(text, root.End-1))
	}
}

// learnBlock takes the indentation of the first map and the first list below a key.
func (l *layout) learnBlock(d *Document) {
	var sawMap, sawList bool
	d.Root.Walk(func(_ []string, key, value *Node) bool {
		if sawMap && sawList {
			return false
		}
		if !value.isBlock() {
			return false
		}

		indent := column(d.text, d.Start, value.body) - column(d.text, d.Start, key.Start)
		switch {
		case value.Kind == Map && !sawMap:
			sawMap = true
			l.mapIndent = max(1, indent)
		case value.Kind == List && !sawList:
			sawList = true
			l.listIndent = indent
			l.learnDash(d.text, value.body, value.Kids[0])
		}
		return true
	})
}

// learnDash takes the distance from a dash to its item, if they share a line.
func (l *layout) learnDash(text string, dash int, item *Node) {
	afterDash := dash + 1
	if item.Start > afterDash && item.Start == skipBlanks(text, afterDash) {
		l.dashWidth = item.Start - dash
	}
}

// isBlock reports whether n is written in block style at its own place. An alias
// has the style of its anchor, but is written as one word.
func (n *Node) isBlock() bool { return n.Style == Block && !n.alias }

// column returns how many bytes of its line precede an offset. The document,
// which begins at start, may begin within a line, after a byte-order mark.
func column(text string, start, at int) int {
	return at - max(start, source.LineStart(text, at))
}
