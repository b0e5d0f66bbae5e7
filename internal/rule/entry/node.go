package entry

import (
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// FromNode reads a map as an entry. It takes each scalar by its own text, so
// that 010 and yes stay as written. A null stands for an omitted field.
func FromNode(kind Kind, n *tree.Node) (*Entry, *source.Error) {
	if !n.Is(tree.Map) {
		return nil, source.Errorf(n.Start, n.Token(),
			"a %s is a map, such as {key: pool, value: batch, effect: NoSchedule}, but this is %s", kind, n.Type())
	}

	e := &Entry{Whole: lex.Word{Text: n.Token(), At: n.Start}}
	for key, value := range n.Entries() {
		if err := e.setNode(kind, key.Word(), value); err != nil {
			return nil, err
		}
	}

	return e, nil
}

func (e *Entry) setNode(kind Kind, name lex.Word, value *tree.Node) *source.Error {
	word := value.Word()
	if value.IsNull() {
		word.Text = ""
	}

	if err := e.Set(kind, name, word); err != nil {
		return err
	}
	if value.Kind != tree.Scalar {
		return source.Errorf(value.Start, value.Token(),
			"the field %q takes one value, but this is %s", name, value.Type())
	}

	if field := e.Given[len(e.Given)-1]; field == Seconds {
		e.Seconds.Text = decimalSeconds(value, word.Text)
	}

	return nil
}

// decimalSeconds respells a whole number such as 300.0 or 3e2, which the API
// server takes as seconds. The server takes 010 too, but as eight, so a number
// that starts with a zero stays as written, for Read to judge.
func decimalSeconds(value *tree.Node, written string) string {
	seconds, isWhole := value.Int()
	startsWithZero := strings.HasPrefix(strings.TrimLeft(written, "+-"), "0")
	if !isWhole || startsWithZero {
		return written
	}

	return strconv.FormatInt(seconds, 10)
}

// Items returns the entries of a list, or the one entry that stands in its place.
// A null and an empty map have none.
func Items(n *tree.Node) []*tree.Node {
	if n.IsEmpty() || n.Is(tree.List) {
		return n.Items()
	}

	return []*tree.Node{n}
}
