package source

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLines(t *testing.T) {
	const text = "ab\ncd\r\nef\rgh"

	for _, c := range []struct {
		name                 string
		at, start, end, next int
	}{
		{"LF", 1, 0, 2, 3},
		{"CRLF", 4, 3, 5, 7},
		{"CR", 7, 7, 9, 10},
		{"no break", 11, 10, 12, 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.start, LineStart(text, c.at))
			require.Equal(t, c.end, LineEnd(text, c.at))
			require.Equal(t, c.next, NextLine(text, c.at))
		})
	}
}

func TestIsSpace(t *testing.T) {
	for _, b := range []byte(" \t\r\n") {
		require.True(t, IsSpace(b), "%q", b)
	}
	require.False(t, IsSpace('\f'))
}
