package source

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestStreamReadsInParts(t *testing.T) {
	// The first read ends inside the last character of this line.
	line := strings.Repeat("a", leastRead-3) + "😀\n"
	s := NewStream(strings.NewReader(line + "b"))

	require.True(t, s.More())
	require.False(t, s.Whole())
	require.Len(t, s.Text, leastRead)
	require.Equal(t, "aa", s.Take(2).Text)

	require.True(t, s.More())
	require.True(t, s.Whole())
	s.Take(len(line) - 2)
	require.Equal(t, "b", s.Text)
	require.Equal(t, &Located{Offset: len(line), Line: 2, Column: 1}, s.Locate(&Error{}))

	require.False(t, s.More())
	require.Nil(t, s.Err)
}

func TestStreamMayPauseAnywhere(t *testing.T) {
	for letters := leastRead - 6; letters <= leastRead; letters++ {
		s := NewStream(strings.NewReader(strings.Repeat("a", letters) + "😀bcd"))
		require.True(t, s.More())
		require.Nil(t, s.Err)
	}
}

func TestStreamFails(t *testing.T) {
	broken := iotest.ErrReader(errors.New("broken"))

	for _, c := range []struct {
		name   string
		reader io.Reader
		want   string
		offset int
	}{
		{"at once, and only once", iotest.TimeoutReader(strings.NewReader("a")), "timeout", 0},
		{"later", io.MultiReader(strings.NewReader("abcd"), broken), "broken", 4},
		{"on its last byte", strings.NewReader("abc\xff"), "the text is not UTF-8", 3},
		{"on bytes that start no character", strings.NewReader(strings.Repeat("\x80", leastRead+1)), "not UTF-8", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := NewStream(c.reader)
			require.False(t, s.More())
			require.True(t, s.Whole())
			require.NotNil(t, s.Err)
			require.Contains(t, s.Err.Message(), c.want)
			require.Equal(t, c.offset, s.Err.Offset)
		})
	}
}

func TestStreamOfAPiece(t *testing.T) {
	s := Piece{Text: "ab"}.Stream()
	require.False(t, s.More())
	require.Equal(t, "a", s.Take(1).Text)
	require.Equal(t, "b", s.Text)
}
