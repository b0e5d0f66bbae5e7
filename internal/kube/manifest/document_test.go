package manifest_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

func TestRewrite(t *testing.T) {
	for _, c := range []struct {
		name     string
		document *manifest.Document
		want     string
	}{
		{"a document", first(t, manifest.Read, "a: 1 # one\n"), "a: 1 # one\nb: 2\n"},
		{"only comments", manifest.Empty(decode(t, "# none\n").Piece), "# none\nb: 2\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := c.document.Rewrite(c.document.Root.With([]string{"b"}, tree.Int(2)))
			require.Nil(t, err)
			require.Equal(t, c.want, got)
		})
	}
}

func TestRewriteRefusesWhatSOPSHasSigned(t *testing.T) {
	for name, text := range map[string]string{
		"a document":       "a: 1\nsops: {mac: x}\n",
		"a long YAML list": "kind: List\nitems:\n" + blockItem + "sops: {mac: x}\n",
		"a long JSON list": `{"kind":"List","items":[` + fullItem + `],"sops":{"mac":"x"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			document := first(t, readSmall, padded(text))

			_, err := document.Rewrite(document.Root)
			require.NotNil(t, err)
			require.ErrorIs(t, err.Err, errors.ErrUnsupported)
			require.Contains(t, err.Message(), "SOPS")
		})
	}
}
