package tree

import (
	"encoding/json"

	"tolerate.example/tolerate/internal/text/source"
)

// readsAs reports whether text, which is the document after the edits, parses as next.
func (d *Document) readsAs(text string, next *Node, edits []edit) bool {
	if d.Root.json {
		if !json.Valid([]byte(text)) {
			return false
		}
		got, _ := readJSON(text, 0)
		return Equal(got, next)
	}
	if e, ok := d.editedEntry(next, edits); ok {
		growth := len(text) - (d.End - d.Start)
		edited := text[e.from-d.Start : e.to-d.Start+growth]
		if _, end, _ := nextDocument(edited, 0); end == len(edited) && isYAMLOf(edited, e.want) {
			return true
		}
	}
	return isYAMLOf(text, next)
}

func isYAMLOf(text string, want *Node) bool {
	got, err := ReadYAML(text, 0)
	return err == nil && Equal(got.Root, want)
}

// excerpt is the lines of one entry of a block map, with the comments below it.
type excerpt struct {
	from, to int
	want     *Node // a map of that entry alone, as revised
}

// editedEntry returns the innermost entry that holds all of the edits. Without
// anchors, the rest of a document cannot change what such an entry means, nor
// it the rest: its key starts a line, and what follows is indented no further.
// So it is enough to parse that, which is most often a tenth of the text.
func (d *Document) editedEntry(next *Node, edits []edit) (found excerpt, ok bool) {
	if len(d.Anchors) > 0 || len(edits) == 0 {
		return found, false
	}
	first := edits[0].from
	last := 0
	for _, e := range edits {
		last = max(last, e.to)
	}
	for old := d.Root; old.Style == Block && !old.merges; {
		i, only := onlyDifference(old, next)
		if !only {
			break
		}
		if old.Kind == Map && startsLine(d.text, old.Kids[i-1].Start) {
			key := old.Kids[i-1]
			to := SkipGap(d.text, old.Kids[i].End)
			if to < len(d.text) {
				to = source.LineStart(d.text, to)
			}
			if first < key.End || last > to {
				break
			}
			want := &Node{Kind: Map, Kids: []*Node{key, next.Kids[i]}}
			found = excerpt{max(d.Start, source.LineStart(d.text, key.Start)), to, want}
			ok = true
		}
		old = old.Kids[i]
		next = next.Kids[i]
	}
	return found, ok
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
