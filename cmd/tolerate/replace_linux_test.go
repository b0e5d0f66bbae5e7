package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestOddFilesAreNamed(t *testing.T) {
	inFolder(t, map[string]string{"r/a.yaml": whole, "elsewhere/b.yaml": whole})
	require.NoError(t, os.Symlink("../elsewhere", "r/linked"))
	require.NoError(t, unix.Mkfifo("r/x.yaml", 0o600))
	got := tolerate("", "check r")
	got.require(t, result{0, "", "r/linked is a link to a folder"})
	require.Contains(t, got.stderr, "r/x.yaml is not a regular file")
	require.Contains(t, got.stderr, "not handled: 1 linked folder, 1 special file")
}

func TestInPlaceKeepsWhatAFileIs(t *testing.T) {
	inFolder(t, map[string]string{"linked.yaml": whole, "marked.yaml": whole, "theirs.yaml": whole})
	require.NoError(t, os.Link("linked.yaml", "twin"))
	marked := unix.Setxattr("marked.yaml", "user.origin", []byte("here"), 0) == nil
	givenAway := os.Chown("theirs.yaml", 1234, 5678) == nil

	require.Equal(t, result{}, tolerate("", "add -t a -i linked.yaml marked.yaml theirs.yaml"))
	require.Contains(t, read(t, "twin"), `"a"`)
	if marked {
		value := make([]byte, 4)
		_, err := unix.Getxattr("marked.yaml", "user.origin", value)
		require.NoError(t, err)
		require.Equal(t, "here", string(value))
	}
	if givenAway {
		var stat unix.Stat_t
		require.NoError(t, unix.Stat("theirs.yaml", &stat))
		require.Equal(t, []uint32{1234, 5678}, []uint32{stat.Uid, stat.Gid})
	}
}
