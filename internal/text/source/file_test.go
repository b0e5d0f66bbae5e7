package source

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecodeAndEncode(t *testing.T) {
	for _, c := range []struct {
		name, raw, text string
		end             Position
	}{
		{"UTF-8", "é\nb", "é\nb", Position{Offset: 4, Line: 2, Column: 2}},
		{"UTF-8 with a mark", "\ufeffé", "é", Position{Offset: 5, Line: 1, Column: 2}},
		{"little-endian UTF-16", "\xff\xfea\x00\x3d\xd8\x00\xde", "a😀", Position{Offset: 8, Line: 1, Column: 3}},
		{"big-endian UTF-16", "\xfe\xff\x00a", "a", Position{Offset: 4, Line: 1, Column: 2}},
		{"only a mark", "\xff\xfe", "", Position{Offset: 2, Line: 1, Column: 1}},
		{"only a mark of UTF-8", "\ufeff", "", Position{Offset: 3, Line: 1, Column: 1}},
		{"nothing", "", "", Position{Line: 1, Column: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			file, err := DecodeManifest([]byte(c.raw))
			require.Nil(t, err)
			require.Equal(t, c.text, file.Text)
			require.Equal(t, c.raw, string(file.Encode([]byte(c.text))))
			require.Equal(t, []Position{c.end}, file.Positions([]int{len(c.text)}))

			stream := NewStream(strings.NewReader(c.raw))
			require.Equal(t, c.text != "", stream.More())
			require.Nil(t, stream.Err)
			require.Equal(t, file.Piece, stream.Piece)
		})
	}
}

func TestDecodeRefuses(t *testing.T) {
	for _, c := range []struct {
		name, raw, want string
		offset          int
	}{
		{"Latin-1", "caf\xe9", "the text is not UTF-8", 3},
		{"a bad byte after a replacement character", "\ufffd\xff", "the text is not UTF-8", 3},
		{"a bad byte after a mark", "\ufeffa\xff", "the text is not UTF-8", 4},
		{"UTF-16 without a mark", "a\x00b\x00", "found a NUL byte", 1},
		{"UTF-16 cut short", "\xff\xfea\x00b", "cut short or damaged", 4},
		{"half a surrogate pair", "\xff\xfea\x00\x3d\xd8b\x00", "cut short or damaged", 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Decode(c.raw)
			require.NotNil(t, err)
			require.Contains(t, err.Message(), c.want)
			require.Equal(t, c.offset, err.Offset)
		})
	}
}

func TestManifestsHaveALimit(t *testing.T) {
	const want = "the input is longer than 128 MiB, which is the limit"
	huge := make([]byte, MaxManifest+1)

	_, err := DecodeManifest(huge)
	require.NotNil(t, err)
	require.Equal(t, want, err.Message())
}
