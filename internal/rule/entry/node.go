package entry

import (
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// FromNode reads a map. It takes each scalar by its own text, so that 010 and yes stay as written.
func FromNode(s Kind, n *tree.Node) (*Entry, *source.Error) {
	if !n.Is(tree.Map) {
		return nil, source.Errorf(n.Start, n.Token(), "a %s is a map, such as {key: pool, value: batch, effect: NoSchedule}, but this is %s", s, n.Type())
	}
	e := &Entry{Whole: lex.Word{Text: n.Token(), At: n.Start}}
	for key, value := range n.Entries() {
		word := value.Word()
		if value.IsNull() {
			word.Text = ""
		}
		if err := e.Set(s, key.Word(), word); err != nil {
			return nil, err
		}
		if value.Kind != tree.Scalar {
			return nil, source.Errorf(value.Start, value.Token(), "the field %q takes one value, but this is %s", key.Word(), value.Type())
		}
		// The API server takes 300.0 and 3e2 as seconds. It takes 010 too, but as eight.
		if seconds, ok := value.Int(); ok && e.Seconds == word && !strings.HasPrefix(strings.TrimLeft(word.Text, "+-"), "0") {
			e.Seconds.Text = strconv.FormatInt(seconds, 10)
		}
	}
	return e, nil
}

// Items returns the entries of a list, or the one entry that stands in its place.
func Items(n *tree.Node) []*tree.Node {
	if n.IsEmpty() || n.Is(tree.List) {
		return n.Items()
	}
	return []*tree.Node{n}
}
