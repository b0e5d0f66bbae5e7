package tree

import (
	"encoding/json"

	"tolerate.example/tolerate/internal/text/source"
)

// readsAs reports whether text, which is the document after the edits, parses as
// next. The edits must be sorted. Why a text does not parse is of no use to the
// caller: the text is the splicer's own, and is thrown away.
func (d *Document) readsAs(text string, next *Node, edits []edit) bool {
	if d.Root.json {
		return isJSONOf(text, next)
	}
	return d.excerptReadsAs(text, next, edits) || isYAMLOf(text, next)
}

func isJSONOf(text string, want *Node) bool {
	if !json.Valid([]byte(text)) {
		return false
	}

	got, err := readJSON(text, 0)
	return err == nil && Equal(got, want)
}

func isYAMLOf(text string, want *Node) bool {
	got, err := ReadYAML(text, 0)
	return err == nil && Equal(got.Root, want)
}

// excerpt is the lines of one entry of a block map, with the comments below it.
type excerpt struct {
	from, to int   // in the text before the edits
	want     *Node // a map of that entry alone, as revised
}

// excerptReadsAs is a shortcut for readsAs that parses only the entry that was
// edited, which is most often a tenth of the text. False proves nothing.
func (d *Document) excerptReadsAs(text string, next *Node, edits []edit) bool {
	part, ok := d.editedEntry(next, edits)
	if !ok {
		return false
	}

	growth := len(text) - (d.End - d.Start)
	edited := text[part.from-d.Start : part.to-d.Start+growth]

	// A marker at the end of the excerpt would parse, but would cut the whole document in two.
	if _, end, _ := nextDocument(edited, 0); end != len(edited) {
		return false
	}
	return isYAMLOf(edited, part.want)
}

// editedEntry returns the innermost entry that holds all of the edits. Without
// anchors, the rest of a document cannot change what such an entry means, nor
// it the rest: its key starts a line, and what follows is indented no further.
func (d *Document) editedEntry(next *Node, edits []edit) (innermost excerpt, ok bool) {
	if len(d.Anchors) > 0 || len(edits) == 0 {
		return excerpt{}, false
	}

	editsStart, editsEnd := edits[0].from, 0
	for _, e := range edits {
		editsEnd = max(editsEnd, e.to)
	}

	for old := d.Root; old.Style == Block && !old.merges; {
		i, only := onlyDifference(old, next)
		if !only {
			break
		}

		if old.Kind == Map && startsLine(d.text, old.Kids[i-1].Start) {
			key := old.Kids[i-1]
			part := d.excerptOf(key, old.Kids[i], next.Kids[i])
			if editsStart < key.End || editsEnd > part.to {
				break
			}
			innermost, ok = part, true
		}
		old, next = old.Kids[i], next.Kids[i]
	}
	return innermost, ok
}

// excerptOf returns the excerpt for an entry whose value goes from old to next.
func (d *Document) excerptOf(key, old, next *Node) excerpt {
	to := SkipGap(d.text, old.End)
	if to < len(d.text) {
		to = source.LineStart(d.text, to)
	}

	return excerpt{
		from: max(d.Start, source.LineStart(d.text, key.Start)),
		to:   to,
		want: &Node{Kind: Map, Kids: []*Node{key, next}},
	}
}

// onlyDifference returns the index of the one value in which two collections differ.
func onlyDifference(old, next *Node) (index int, only bool) {
	if old.Kind != next.Kind || len(old.Kids) != len(next.Kids) {
		return 0, false
	}

	differences := 0
	for i := range old.Kids {
		if old.Kids[i] != next.Kids[i] {
			index = i
			differences++
		}
	}

	isKey := old.Kind == Map && index%2 == 0
	return index, differences == 1 && !isKey
}
