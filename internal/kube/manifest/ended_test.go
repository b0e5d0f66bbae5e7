package manifest_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/source"
)

func TestEndedList(t *testing.T) {
	const (
		twoItems = `"items":[` + fullItem + "," + fullItem + "]"
		page     = `"metadata":{"continue":"next"}`
		anchored = "- &node {apiVersion: v1, kind: Node, pad: PAD}\n"
		yamlPage = "kind: List\nmetadata: {continue: next}\n"
		none     = "no list"
	)

	for _, c := range []struct {
		name, text string
		want       []string // for each document, the "continue" of the list that it ends
	}{
		{"an object", "kind: Node", []string{none}},
		{"a short list", "items: []\n" + yamlPage, []string{"next"}},
		{"a long JSON array", "[" + fullItem + "," + fullItem + "]", []string{none, none}},
		{"long JSON, with the metadata first", `{"kind":"List","apiVersion":"v1",` + page + "," + twoItems + "}", []string{none, "next"}},
		{"long JSON, with the metadata last", `{"apiVersion":"v1",` + twoItems + `,"kind":"List",` + page + "}", []string{none, "next"}},
		{"long JSON, with the metadata alone last", `{"kind":"List","apiVersion":"v1",` + twoItems + "," + page + "}", []string{none, "next"}},
		{"long YAML", "items:\n" + blockItem + blockItem + yamlPage, []string{none, "next"}},
		{"long YAML whose items are read together", "items:\n" + blockItem + anchored + "- *node\n" + yamlPage, []string{none, "next"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for document, err := range readSmall(source.NewStream(strings.NewReader(padded(c.text)))) {
				require.Nil(t, err)

				if list := document.EndedList(); list != nil {
					got = append(got, list.TextAt("metadata", "continue"))
				} else {
					got = append(got, none)
				}
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestJSONThatIsCutShortIsAnUnexpectedEOF(t *testing.T) {
	errorOf := func(text string) error {
		for _, err := range readSmall(source.NewStream(strings.NewReader(text))) {
			if err != nil {
				return err.Err
			}
		}

		return nil
	}

	item := strings.ReplaceAll(fullItem, "PAD", strings.Repeat("x", 100))
	text := `{"apiVersion":"v1","items":[` + item + ", " + item + `],"kind":"List","metadata":{}}`
	for end := 1; end < len(text); end++ {
		require.ErrorIs(t, errorOf(text[:end]), io.ErrUnexpectedEOF, text[:end])
	}

	require.NotErrorIs(t, errorOf(`{"a": ]}`), io.ErrUnexpectedEOF)
}
