package source

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPositions(t *testing.T) {
	piece := form{}.firstPiece("é\r\nb\rc\nd")

	require.Equal(t, []Position{
		{Offset: 8, Line: 4, Column: 1},
		{Offset: 2, Line: 1, Column: 2},
		{Offset: 3, Line: 1, Column: 2}, // between "\r" and "\n"
		{Offset: 4, Line: 2, Column: 1},
		{Offset: 6, Line: 3, Column: 1},
	}, piece.Positions([]int{8, 2, 3, 4, 6}))
}

func TestCutKeepsPositions(t *testing.T) {
	head, rest := form{}.firstPiece("a\nbcd").Cut(3)
	require.Equal(t, "a\nb", head.Text)
	require.Equal(t, 3, rest.Start)
	require.Equal(t, 5, rest.End())

	require.Equal(t, &Located{Offset: 4, Line: 2, Column: 3, Token: "d"}, rest.Locate(&Error{At: 1, Token: "d"}))
	require.Equal(t, &Located{Offset: 5, Line: 2, Column: 4}, rest.Locate(&Error{At: 99}))
}
