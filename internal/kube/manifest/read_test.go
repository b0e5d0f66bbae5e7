package manifest_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/internal/text/source"
)

// read lists each object as "apiVersion kind name line:column", and then the error if there is one.
func read(in *source.Stream) (found []string) {
	for d, err := range manifest.Read(in) {
		if err != nil {
			return append(found, fmt.Sprintf("%d:%d %s", err.Line, err.Column, err.Message()))
		}
		var offsets []int
		first := len(found)
		for o := range d.Objects() {
			found = append(found, o.APIVersion+" "+o.Kind+" "+o.Name)
			offsets = append(offsets, o.Root.Start)
		}
		for i, at := range d.Positions(offsets) {
			found[first+i] += fmt.Sprintf(" %d:%d", at.Line, at.Column)
		}
	}
	return found
}

// readBothWays requires bytes and a stream of them to read alike.
func readBothWays(t *testing.T, text string) []string {
	t.Helper()
	streamed := read(source.NewStream(iotest.HalfReader(strings.NewReader(text))))
	if f, err := source.Decode(text); err == nil {
		require.True(t, slices.Equal(read(f.Stream()), streamed), "bytes and a stream differ")
	}
	return streamed
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"nothing", "# only\n---\n", nil},
		{"documents", "kind: A\n---\n---\nkind: B\n...\n", []string{" A  1:1", " B  4:1"}},
		{"JSON values in a row", `{"kind":"A"} {"kind":"B"}` + "\n---\nkind: C", []string{" A  1:1", " B  1:14", " C  3:1"}},
		{"braces that are not JSON", "{kind: 'A}'}\n", []string{" A}  1:1"}},
		{"a typed list", "items:\n- metadata: {name: a}\nkind: PodList\napiVersion: v1", []string{"v1 Pod a 2:3"}},
		{"items that say what they are", "items: [{apiVersion: v1, kind: Pod}]", []string{"v1 Pod  1:9"}},
		{"items of something else", "kind: Menu\nitems: [{kind: soup}]", []string{" Menu  1:1"}},
		{"a bare array", `[{"kind":"A"}]`, []string{" A  1:2"}},
		{"an error after an object", "kind: A\n---\n\tb: c\n", []string{" A  1:1", "3:1 a tab is used as indentation, where YAML needs spaces"}},
		{"Latin-1", "kind: caf\xe9\n", []string{"1:10 the text is not UTF-8; save it as UTF-8"}},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, readBothWays(t, c.text)) })
	}
}

// A list is cut into items only when it is long, and that must not show.
func TestLongListsReadAsShortOnes(t *testing.T) {
	const bare, full = `{"metadata":{"name":"é"},"pad":"PAD"}`, `{"apiVersion":"v1","kind":"Node","pad":"]\"PAD"}`
	const block = "- metadata: {name: é}\n  pad: PAD\n"
	for name, text := range map[string]string{
		"JSON, the kind first":       `{"kind":"NodeList","apiVersion":"v1","items":[` + bare + ",\n" + bare + "]}",
		"JSON, the kind last":        `{"apiVersion":"v1","items":[` + bare + ",\n" + bare + `],"kind":"NodeList"}`,
		"JSON, the version last":     `{"kind":"NodeList","items":[` + bare + `],"apiVersion":"v1"}`,
		"JSON, a later item is bare": `{"items":[` + full + ",\n" + bare + `],"apiVersion":"v1","kind":"NodeList"}` + "\n" + full,
		"JSON, not a list":           `{"items":[` + bare + `],"kind":"Menu"}` + "\n---\nkind: A",
		"JSON, no items":             full + "\n" + full,
		"JSON, an array":             "[" + full + ",\n" + full + "]",
		"JSON, a trailing comma":     `{"kind":"NodeList","items":[` + bare + ",\n" + bare + ",]}",
		"JSON after YAML":            "kind: A\n---\n" + `{"items":[` + bare + `],"kind":"NodeList"}` + "\n---\nkind: B",
		"YAML, the kind last":        "apiVersion: v1\nitems:\n" + block + block + "kind: NodeList\n",
		"YAML, not a list":           "items:\n" + block + "kind: Menu\n",
		"YAML, a dash inside quotes": "kind: NodeList\nitems:\n" + block + "- a: \"b\n- c\"\n" + block,
		"YAML, an alias":             "kind: NodeList\nitems:\n" + block + "- metadata: &m {name: a}\n- metadata: *m\n" + block,
		"YAML, an anchor outside":    "x: &m {name: a}\nkind: NodeList\nitems:\n" + block + "- metadata: *m\n",
		"YAML, a broken item":        "kind: NodeList\nitems:\n- a: b\n\tc: d\n" + block,
	} {
		t.Run(name, func(t *testing.T) {
			want := readBothWays(t, text)
			require.NotEmpty(t, want)
			for _, size := range []int{300 << 10, 1200 << 10} {
				long := strings.ReplaceAll(text, "PAD", strings.Repeat("é", size/2))
				require.Equal(t, want, readBothWays(t, long))
			}
			require.Equal(t, want, readBothWays(t, law.WaysToSave()["UTF-16LE, CRLF"](strings.ReplaceAll(text, "PAD", strings.Repeat("x", 300<<10)))))
		})
	}
}

func TestBrokenLongJSON(t *testing.T) {
	item := `{"pad":"` + strings.Repeat("x", 300<<10) + `"}`
	for rest, want := range map[string]string{
		"\n" + item + "]}": `2:1 invalid JSON: expected "," or "]"`,
		",\n{\"a\":":       "2:6 invalid JSON: unexpected EOF",
		"]\n":              "2:1 invalid JSON: unexpected EOF",
		"]}\nmore":         "2:1 invalid JSON: expected the end of the document",
		",\n{\"a\":[}]]}":  "2:7 invalid YAML or JSON",
		"],\n\"a\" \"b\"}": "2:5 invalid YAML or JSON",
	} {
		t.Run(want, func(t *testing.T) {
			got := readBothWays(t, `{"kind":"NodeList","items":[`+item+rest)
			require.Contains(t, got[len(got)-1], want)
		})
	}
}

func TestTextThatLooksLikeAnAliasKeepsAListInPieces(t *testing.T) {
	item := "- data: {script: 'sleep 1 &x; echo *x'}\n  note: a &x b *x\n"
	f, _ := source.Decode("kind: ConfigMapList\nitems:\n" + strings.Repeat(item, 10_000))
	for d, err := range manifest.Read(f.Stream()) {
		require.Nil(t, err)
		require.Len(t, d.Text, len(item))
	}
}

func TestAFailingReaderIsAnError(t *testing.T) {
	broken := errors.New("the disk is on fire")
	for _, text := range []string{"", "kind: A\n", `{"kind":"NodeList","items":[` + strings.Repeat(`{},`, 1<<20)} {
		got := read(source.NewStream(io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken))))
		require.Contains(t, got[len(got)-1], broken.Error())
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"items":[{"pad":"PAD"},{"kind":"A"}],"kind":"BList"} [1]`)
	f.Add("kind: AList\nitems:\n- pad: PAD\n- &a {}\n- *a\n---\nkind: B")
	f.Fuzz(func(t *testing.T, text string) {
		readBothWays(t, strings.Replace(text, "PAD", strings.Repeat("x", 270<<10), 1))
	})
}
