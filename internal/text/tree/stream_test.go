package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBounds(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"no marker", "a\nb\n", []string{"a\nb\n"}},
		{"markers", "---\na\n--- # note\nb\n---", []string{"a\n", "b\n"}},
		{"empty documents", "---\n---\n...\n---\na\n", []string{"a\n"}},
		{"a marker with content", "a\n--- b\n--- c\n", []string{"a\n", "--- b\n", "--- c\n"}},
		{"content on the second of two markers", "---\n--- a\n", []string{"--- a\n"}},
		{"an end marker", "a\n...\nb\n", []string{"a\n", "b\n"}},
		{"words that start like markers", "a\n----\n... b\n ---\n", []string{"a\n----\n... b\n ---\n"}},
		{"directives", "%YAML 1.1\n---\na\n---\nb\n", []string{"%YAML 1.1\n---\na\n", "b\n"}},
		{"a byte-order mark before a marker", "a\n\ufeff---\nb\n", []string{"a\n", "b\n"}},
		{"a byte-order mark after a marker", "a\n---\n\ufeffb\n", []string{"a\n", "b\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for from, to := range Bounds(c.text) {
				got = append(got, c.text[from:to])
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestItemBounds(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"up to the next key", "kind: List\nitems:\n- a: 1\n  b:\n  - 2\n- c\nend: 1\n", []string{"- a: 1\n  b:\n  - 2\n", "- c\n"}},
		{"indented, with comments", "items: # all\n\n  - a\n# note\n  - b", []string{"  - a\n# note\n", "  - b"}},
		{"a dash that is indented less", "items:\n  - a\n- b\n", []string{"  - a\n"}},
		{"a key with a value on its line", "items: []\n- a\n", nil},
		{"another key", "other:\n- a\n", nil},
		{"a map", "items:\n  a: 1\n", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			bounds := ItemBounds(c.text, "items")

			var got []string
			for i, end := range bounds[1:] {
				got = append(got, c.text[bounds[i]:end])
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestDocuments(t *testing.T) {
	// JSON keeps the spelling of a number, so 1.0 shows which reader was used.
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"empty and null documents", "# note\n---\n \n---\nnull\n---\na: 1\n", []string{`{"a":1}`}},
		{"JSON after JSON", `{"a": 1.0} [2.0]{}`, []string{`{"a":1.0}`, `[2.0]`, `{}`}},
		{"JSON between comments", "# é\n[1.0] # note\n", []string{`[1.0]`}},
		{"a Unicode break in a comment", "# a\u2028\n[1.0]", []string{`[1]`}},
		{"brackets that are not JSON", "[1.0, a]", []string{`[1,"a"]`}},
		{"JSON that is a key", "[1.0]: a", []string{`{"":"a"}`}},
		{"a scalar", "1.0", []string{`1`}},
		{"escapes that only JSON has", `["\ud83d\ude00\/"]`, []string{`["😀/"]`}},
		{"an error ends the stream", "a: 1\n---\n[\n---\nb: 2\n", []string{`{"a":1}`, "error"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for d, err := range Documents(c.text) {
				if err != nil {
					got = append(got, "error")
				} else {
					got = append(got, d.Root.JSON())
				}
			}
			require.Equal(t, c.want, got)
		})
	}

	for range Documents("a\n---\nb\n") {
		break
	}
}
