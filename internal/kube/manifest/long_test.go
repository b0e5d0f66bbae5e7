package manifest_test

import (
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/internal/text/source"
)

// PAD stands for a text that makes an item, and so its list, long.
const (
	bareItem  = `{"metadata":{"name":"é"},"pad":"PAD"}`
	fullItem  = `{"apiVersion":"v1","kind":"Node","pad":"]\"PAD"}`
	blockItem = "- metadata: {name: é}\n  pad: PAD\n"
)

// readSmall is Read for which a document is long as soon as it has one item from padded.
func readSmall(in *source.Stream) iter.Seq2[*manifest.Document, *source.Located] {
	return manifest.ReadWithLongSize(in, 200)
}

func padded(text string) string {
	return strings.ReplaceAll(text, "PAD", strings.Repeat("é", 150))
}

// A list is cut into items only when it is long, and that must not show in the objects.
func TestLongListsReadAsShortOnes(t *testing.T) {
	const bare, full, block = bareItem, fullItem, blockItem
	const declared = "- {apiVersion: v1, kind: Node, pad: PAD}\n"

	for _, c := range []struct {
		name, text string
		parts      int // the number of documents that the long text gives
	}{
		{"JSON, the kind first", `{"kind":"NodeList","apiVersion":"v1","items":[` + bare + ",\n" + bare + "]}", 2},
		{"JSON, the kind last", `{"apiVersion":"v1","items":[` + bare + ",\n" + bare + `],"kind":"NodeList"}`, 2},
		{"JSON, the version last", `{"kind":"NodeList","items":[` + bare + `],"apiVersion":"v1"}`, 1},
		{"JSON, a later item is bare", `{"items":[` + full + ",\n" + bare + `],"apiVersion":"v1","kind":"NodeList"}` + "\n" + full, 3},
		{"JSON, no kind", `{"items":[` + full + ",\n" + full + "]}", 2},
		{"JSON, not a list", `{"items":[` + bare + ",\n" + bare + `],"kind":"Menu"}` + "\n---\nkind: A", 2},
		{"JSON, items that are a map", `{"kind":"NodeList","items":` + bare + "}", 1},
		{"JSON, items that are lists", `{"items":[["kind","A","metadata","PAD"],[]]}`, 1},
		{"JSON, no items", full + "\n" + full, 2},
		{"JSON, an array", "[" + full + ",\n" + full + "]", 2},
		{"JSON, a trailing comma", `{"kind":"NodeList","items":[` + bare + ",\n" + bare + ",]}", 2},
		{"JSON, an item that is YAML", `[` + bare + ",\n{kind: A}]", 2},
		{"JSON, an item that YAML refuses", `[` + bare + ",\n" + `{"kind":"\ud83d\ude00"}]`, 2},
		{"JSON after YAML", "kind: A\n---\n" + `{"items":[` + bare + `],"kind":"NodeList"}` + "\n---\nkind: B", 3},
		{"YAML in braces", "{kind: 'A}', pad: PAD}", 1},
		{"YAML in brackets", "[{kind: '{', pad: PAD}]", 1},
		{"YAML, the kind last", "apiVersion: v1\nitems:\n" + block + block + "kind: NodeList\n", 2},
		{"YAML, no kind", "items:\n" + declared + declared, 2},
		{"YAML, no items", "kind: NodeList\npad: PAD\n", 1},
		{"YAML, empty items", "kind: Menu\npad: PAD\nitems:\n", 1},
		{"YAML, items twice", "kind: NodeList\nitems:\n" + block + block + "items: [{kind: A}]\n", 1},
		{"YAML, not a list", "items:\n" + block + block + "kind: Menu\n", 1},
		{"YAML, a dash inside quotes", "kind: NodeList\nitems:\n" + block + "- a: \"b\n- c\"\n" + block, 2},
		{"YAML, a dash inside the first quotes", "items:\n- a: \"b\n- c\"\n" + block, 1},
		{"YAML, an alias", "kind: NodeList\nitems:\n" + block + "- metadata: &m {name: a}\n- metadata: *m\n" + block, 2},
		{"YAML, an alias at the very end", "kind: NodeList\nitems:\n" + block + "- metadata: &m {name: a}\n- metadata: *m", 2},
		{"YAML, an alias within an item", "kind: NodeList\nitems:\n- {a: &m {name: a}, metadata: *m}\n" + block, 2},
		{"YAML, an anchor outside", "x: &m {name: a}\nkind: NodeList\nitems:\n" + block + "- metadata: *m\n", 1},
		{"YAML, a broken item", "kind: NodeList\nitems:\n- a: b\n\tc: d\n" + block, 1},
		{"YAML, a broken header", "kind: NodeList\nitems:\n" + block + "a:\n\tc: d\n", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := readBothWays(t, manifest.Read, c.text)
			require.NotEmpty(t, want)

			long := padded(c.text)
			require.Equal(t, want, readBothWays(t, readSmall, long))
			require.Equal(t, want, readBothWays(t, readSmall, law.WaysToSave()["UTF-16LE, CRLF"](long)))

			parts := 0
			for range readSmall(decode(t, long).Stream()) {
				parts++
			}
			require.Equal(t, c.parts, parts)
		})
	}
}

// A stream reads a mebibyte at a time, so each of these items runs past the end of what has been read.
func TestListsThatOutlastOneRead(t *testing.T) {
	pad := strings.Repeat("xxxxxxxxxxxxxxé", 66<<10)

	for name, text := range map[string]string{
		"the kind last":        `{"apiVersion":"v1","items":[` + bareItem + `],"kind":"NodeList"}`,
		"the version last":     `{"kind":"NodeList","items":[{},` + bareItem + `],"apiVersion":"v1"}`,
		"a later item is bare": `{"apiVersion":"v1","items":[` + fullItem + ",\n{}" + `],"kind":"NodeList"}` + "\n{}",
		"not a list":           `{"items":[` + bareItem + `],"kind":"Menu"}` + "\n---\nkind: A",
		"YAML":                 "kind: NodeList\nitems:\n- {}\n# PAD\n- {}\n",
	} {
		t.Run(name, func(t *testing.T) {
			want := readBothWays(t, manifest.Read, text)
			require.Equal(t, want, readBothWays(t, manifest.Read, strings.Replace(text, "PAD", pad, 1)))
		})
	}
}

// Memory must not grow with a JSON stream, unless its items have to wait for their kind.
func TestJSONIsNotReadAhead(t *testing.T) {
	items := func(item string) string {
		return strings.Repeat(strings.Replace(item, "PAD", strings.Repeat("x", 20<<10), 1)+",", 200)
	}
	full := items(fullItem)
	bare := items(bareItem)

	for name, text := range map[string]string{
		"items with a kind":  `{"items":[` + full + `{}],"kind":"List"}`,
		"a kind before them": `{"apiVersion":"v1","kind":"NodeList","items":[` + bare + `{}]}`,
		"a bare array":       "[" + bare + "{}]",
	} {
		t.Run(name, func(t *testing.T) {
			input := strings.NewReader(text)
			for _, err := range manifest.Read(source.NewStream(input)) {
				require.Nil(t, err)
				break
			}
			require.Positive(t, input.Len(), "the whole input was read for its first item")
		})
	}
}

func TestBrokenLongJSON(t *testing.T) {
	const opening = `{"kind":"NodeList","items":[{"pad":"PAD"}`

	for _, c := range []struct{ name, text, want string }{
		{"no comma", opening + "\n{}]}", `2:1 invalid JSON: expected "," or "]"`},
		{"no item", opening + ",\n,1]}", `2:3 invalid JSON: expected "," or "]"`},
		{"cut in an item", opening + ",\n{\"a\":", "2:6 invalid JSON: unexpected EOF"},
		{"cut after a quote", `{"pad":"PAD",` + "\n\"", "invalid YAML or JSON"},
		{"cut after the items", opening + "]\n", "2:1 invalid JSON: unexpected EOF"},
		{"the wrong bracket", opening + "]\n]", `2:1 invalid JSON: expected "}"`},
		{"text after it", opening + "]}\nmore", "2:1 invalid JSON: expected the end of the document"},
		{"a broken item", opening + ",\n{\"a\":[}]]}", "2:7 invalid YAML or JSON"},
		{"a broken field before the items", `{"pad":"PAD"` + "\n" + `"items":[` + fullItem + "]}", "2:1 invalid YAML or JSON"},
		{"a broken field after the items", opening + "],\n\"a\" \"b\"}", "2:5 invalid YAML or JSON"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := readBothWays(t, readSmall, padded(c.text))
			require.Contains(t, got[len(got)-1], c.want)
		})
	}
}

func TestTextThatLooksLikeAnAliasKeepsAListInPieces(t *testing.T) {
	const item = "- data: {script: 'sleep 1 &x; echo *x'}\n  note: a &x b *x\n"

	file := decode(t, "kind: ConfigMapList\nitems:\n"+strings.Repeat(item, 10))
	for document, err := range readSmall(file.Stream()) {
		require.Nil(t, err)
		require.Equal(t, item, document.Text)
	}
}

func TestAShortListIsOneDocument(t *testing.T) {
	for _, text := range []string{"kind: List\nitems:\n- {}\n- {}\n", `{"kind":"List","items":[{},{}]}`} {
		require.Equal(t, text, first(t, manifest.Read, text).Text)
	}
}
