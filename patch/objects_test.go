package patch_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func TestObjects(t *testing.T) {
	for _, c := range []struct {
		name, src string
		want      []map[string]any
		errorLine int
	}{
		{name: "no documents", src: "# none\n"},
		{name: "a map without a kind gets none", src: "a: b\n", want: []map[string]any{{"a": "b"}}},
		{
			name: "the items of a list get its type",
			src:  "{apiVersion: v1, kind: PodList, items: [{a: b}]}",
			want: []map[string]any{{"apiVersion": "v1", "kind": "Pod", "a": "b"}},
		},
		{name: "an error ends the stream", src: "a: b\n---\nc: d: e\n---\nf: g\n", want: []map[string]any{{"a": "b"}}, errorLine: 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []map[string]any
			var errorLine int
			for u, err := range patch.Objects(strings.NewReader(c.src)) {
				if err == nil {
					got = append(got, u.Object)
					continue
				}

				var parseError *toleration.ParseError
				require.ErrorAs(t, err, &parseError)
				errorLine = parseError.Line
			}

			require.Equal(t, c.want, got)
			require.Equal(t, c.errorLine, errorLine)
		})
	}
}

func TestObjectsStopsWhenAsked(t *testing.T) {
	require.NotPanics(t, func() {
		for range patch.Objects(strings.NewReader("a: b\n---\nc: d\n")) {
			break
		}
	})
}
