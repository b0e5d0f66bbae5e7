package replace

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestHardLinks(t *testing.T) {
	for _, c := range []struct {
		name       string
		writable   bool
		wantTwin   string
		wantLosses []Loss
	}{
		{name: "a writable file is overwritten", writable: true, wantTwin: "new"},
		{name: "a read-only file loses them", wantTwin: "old", wantLosses: []Loss{{Path: "a", What: "its other hard links"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			amongOldFiles(t, "a")
			require.NoError(t, os.Link("a", "twin"))
			r := newReplacer()
			r.isWritable = func(string) bool { return c.writable } // root may write to any file

			losses, err := r.replace(t.Context(), oldToNew("a"))

			require.NoError(t, err)
			require.Equal(t, c.wantLosses, losses)
			require.Equal(t, map[string]string{"a": "new", "twin": c.wantTwin}, texts(t))
		})
	}
}

// markedFile works in a new folder, whose file "a" has an extended attribute.
func markedFile(t *testing.T) {
	amongOldFiles(t, "a")
	if err := unix.Setxattr("a", "user.origin", []byte("here"), 0); err != nil {
		t.Skip("the file system has no extended attributes:", err)
	}
}

func TestAttributesAreCopied(t *testing.T) {
	markedFile(t)
	before := lstat(t, "a")

	_, err := Files(oldToNew("a"))
	require.NoError(t, err)

	value := make([]byte, 4)
	_, err = unix.Getxattr("a", "user.origin", value)
	require.NoError(t, err)
	require.Equal(t, "here", string(value))
	require.False(t, os.SameFile(before, lstat(t, "a")))
}

func TestWhatCannotBeCopiedIsNamed(t *testing.T) {
	markedFile(t)
	old := lstat(t, "a")
	f, err := os.Create("b")
	require.NoError(t, err)

	require.Equal(t, "its extended attributes", copyIdentity(f, "missing", old))

	require.NoError(t, f.Close())
	require.Equal(t, "its owner", copyIdentity(f, "a", old))
	require.Error(t, copyAttributes(f, "a"))
}
