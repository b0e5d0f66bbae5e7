package manifest_test

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
)

// reader is manifest.Read, or a variant of it.
type reader = func(*source.Stream) iter.Seq2[*manifest.Document, *source.Located]

// describe lists each object as "apiVersion kind name line:column", and then the error if there is one.
func describe(documents iter.Seq2[*manifest.Document, *source.Located]) []string {
	var found []string
	for document, err := range documents {
		if err != nil {
			// The loop goes on, to show anything that wrongly follows an error.
			found = append(found, fmt.Sprintf("%d:%d %s", err.Line, err.Column, err.Message()))
			continue
		}

		for object := range document.Objects() {
			at := document.Positions([]int{object.Root.Start})[0]
			found = append(
				found,
				fmt.Sprintf("%s %s %s %d:%d", object.APIVersion, object.Kind, object.Name, at.Line, at.Column),
			)
		}
	}
	return found
}

// readBothWays requires bytes and a stream of them to read alike.
func readBothWays(t *testing.T, read reader, text string) []string {
	t.Helper()

	streamed := describe(read(source.NewStream(iotest.HalfReader(strings.NewReader(text)))))
	if file, err := source.Decode(text); err == nil {
		require.True(t, slices.Equal(describe(read(file.Stream())), streamed), "bytes and a stream differ")
	}
	return streamed
}

func decode(t *testing.T, text string) source.File {
	t.Helper()

	file, err := source.Decode(text)
	require.Nil(t, err)
	return file
}

// first returns the first document of a text, or nil.
func first(t *testing.T, read reader, text string) *manifest.Document {
	t.Helper()

	for document, err := range read(decode(t, text).Stream()) {
		require.Nil(t, err)
		return document
	}
	return nil
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"nothing", "# only\n---\n", nil},
		{"documents", "kind: A\n---\n---\nkind: B\n...\n", []string{" A  1:1", " B  4:1"}},
		{"JSON values in a row", `{"kind":"A"} {"kind":"B"}` + "\n---\nkind: C", []string{" A  1:1", " B  1:14", " C  3:1"}},
		{"JSON values in a row after YAML", "kind: A\n---\n" + `{"kind":"B"} {"kind":"C"}`, []string{" A  1:1", " B  3:1", " C  3:14"}},
		{"a tab after JSON", `{"kind":"A"}` + "\n\t\n", []string{" A  1:1"}},
		{"JSON that YAML refuses", `{"kind":"\ud83d\ude00"}`, []string{" 😀  1:1"}},
		{"braces that are not JSON", "{kind: 'A}'}\n", []string{" A}  1:1"}},
		{"a typed list", "items:\n- metadata: {name: a}\nkind: PodList\napiVersion: v1", []string{"v1 Pod a 2:3"}},
		{"items that say what they are", "items: [{apiVersion: v1, kind: Pod}]", []string{"v1 Pod  1:9"}},
		{"items of something else", "kind: Menu\nitems: [{kind: soup}]", []string{" Menu  1:1"}},
		{"a bare array", `[{"kind":"A"}]`, []string{" A  1:2"}},
		{"an error after an object", "kind: A\n---\n\tb: c\n", []string{" A  1:1", "3:1 a tab is used as indentation, where YAML needs spaces"}},
		{"an error before an object", "\tb: c\n---\nkind: A\n", []string{"1:1 a tab is used as indentation, where YAML needs spaces"}},
		{"Latin-1", "kind: caf\xe9\n", []string{"1:10 the text is not UTF-8; save it as UTF-8"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, readBothWays(t, manifest.Read, c.text))
		})
	}
}

func TestShortBrokenJSONGetsTheYAMLReadersError(t *testing.T) {
	got := readBothWays(t, manifest.Read, `[{"kind":"A"}`)
	require.Len(t, got, 1)
	require.Contains(t, got[0], "invalid YAML or JSON")
}

func TestOnlyCollectionsAreReadAsJSONValuesInARow(t *testing.T) {
	got := readBothWays(t, manifest.Read, `"a" {"kind":"A"}`)
	require.Len(t, got, 1)
	require.Contains(t, got[0], "invalid YAML")
}

func TestReadLeavesOutEmptyDocuments(t *testing.T) {
	require.Equal(t, "kind: A\n", first(t, manifest.Read, "# a comment\n---\nnull\n---\nkind: A\n").Text)
}

// The texts are long enough for the splitter to be at work still when its caller stops.
func TestReadStopsWithItsCaller(t *testing.T) {
	pad := strings.Repeat("x", 600<<10)
	item := `{"kind":"Pod","apiVersion":"v1","pad":"` + pad + `"}`
	short := `{"kind":"Pod","pad":"` + pad[:20<<10] + `"}` + "\n"
	const comment = "# a comment\n---\n"

	for name, text := range map[string]string{
		"JSON values":            strings.Repeat(short, 60) + "---\nkind: A",
		"JSON values after YAML": comment + strings.Repeat(short, 60) + "---\nkind: A",
		"a JSON list":            `{"items":[` + item + "," + item + "," + item + "]} {}",
		"a YAML list":            "kind: List\nitems:\n" + strings.Repeat("- "+short, 60) + "---\nkind: A",
	} {
		t.Run(name, func(t *testing.T) {
			require.NotNil(t, first(t, manifest.Read, text))
		})
	}
}

func TestAFailingReaderIsAnError(t *testing.T) {
	broken := errors.New("the disk is on fire")

	// A stream reads a mebibyte at a time, so the long texts fail after a first read that went well.
	pad := strings.Repeat("x", 1100<<10)
	item := `{"pad":"` + pad[:1<<10] + `"},`
	for name, text := range map[string]string{
		"at once":          "",
		"in short YAML":    "kind: A\n",
		"after short JSON": `{"kind":"A"}`,
		"in long YAML":     "kind: A\n# " + pad,
		"in a long map":    `{"pad":"` + pad,
		"in a long list":   `{"kind":"NodeList","items":[` + strings.Repeat(item, 1100),
		"in a later item":  `{"kind":"NodeList","apiVersion":"v1","items":[` + strings.Repeat(item, 1100),
	} {
		t.Run(name, func(t *testing.T) {
			in := source.NewStream(io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)))
			got := describe(manifest.Read(in))
			require.Contains(t, got[len(got)-1], broken.Error())
		})
	}
}

func TestCheckAlone(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"no document", "# nothing\n", ""},
		{"one document", "a: 1\n", ""},
		{"an empty one after it", "a: 1\n---\n# nothing\n", ""},
		{"two documents", "a: 1\n---\nb: 2\n", "3: expected one document, but here is another"},
		{"a broken one after it", "a: 1\n---\n\tb: 2\n", "3: a tab is used as indentation, where YAML needs spaces"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := ""
			if err := manifest.CheckAlone(decode(t, c.text), first(t, manifest.Read, c.text)); err != nil {
				got = fmt.Sprintf("%d: %s", err.Line, err.Message())
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestCheckAloneDoesNotParseAFileWithOneDocument(t *testing.T) {
	file := decode(t, "a: 1\n")
	document := first(t, manifest.Read, file.Text)

	allocations := testing.AllocsPerRun(1, func() {
		if manifest.CheckAlone(file, document) != nil {
			t.Fail()
		}
	})
	require.Less(t, allocations, 5.0)
}

func FuzzRead(f *testing.F) {
	f.Add(`{"items":[{"pad":"PAD"},{"kind":"A"}],"kind":"BList"} [1]`)
	f.Add("kind: AList\nitems:\n- pad: PAD\n- &a {}\n- *a\n---\nkind: B")
	f.Fuzz(func(t *testing.T, text string) {
		readBothWays(t, manifest.Read, strings.Replace(text, "PAD", strings.Repeat("x", 270<<10), 1))
	})
}
