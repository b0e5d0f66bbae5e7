package replace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// amongOldFiles works in a new folder, where each of the named files holds "old".
func amongOldFiles(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o644))
	}
}

func oldToNew(paths ...string) []File {
	var files []File
	for _, path := range paths {
		files = append(files, File{Path: path, Before: []byte("old"), After: []byte("new")})
	}
	return files
}

// texts returns every file in the working folder, so that one left behind shows too.
func texts(t *testing.T) map[string]string {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)

	all := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(entry.Name())
		require.NoError(t, err)
		all[entry.Name()] = string(text)
	}
	return all
}

func lstat(t *testing.T, path string) fs.FileInfo {
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info
}

func TestFiles(t *testing.T) {
	amongOldFiles(t, "private", "target", "other")
	require.NoError(t, os.Chmod("private", 0o640))
	require.NoError(t, os.Symlink("target", "link"))
	before := lstat(t, "private")

	losses, err := Files(oldToNew("private", "link", "created"))

	require.NoError(t, err)
	require.Empty(t, losses)
	require.Equal(t,
		map[string]string{"private": "new", "link": "new", "target": "new", "created": "new", "other": "old"},
		texts(t))
	require.False(t, os.SameFile(before, lstat(t, "private")), "it is renamed into place")
	require.Equal(t, fs.FileMode(0o640), lstat(t, "private").Mode())
	require.Equal(t, fs.FileMode(0o644), lstat(t, "created").Mode())
	require.Equal(t, fs.ModeSymlink, lstat(t, "link").Mode().Type())
}

func TestAPathThatCannotBeWrittenChangesNothing(t *testing.T) {
	for _, c := range []struct{ name, path, want string }{
		{"a folder", ".", ".: it is not a regular file, so it cannot be replaced"},
		{"in a missing folder", "missing/b", "missing/b: cannot write in its folder: no such file or directory"},
		{"below a file", "a/b", "a/b: stat a/b: not a directory"},
	} {
		t.Run(c.name, func(t *testing.T) {
			amongOldFiles(t, "a")

			_, err := Files(oldToNew("a", c.path))

			require.EqualError(t, err, c.want)
			require.Equal(t, map[string]string{"a": "old"}, texts(t))
		})
	}
}

func TestAnInterruptChangesNothing(t *testing.T) {
	amongOldFiles(t, "a", "b")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()

	_, err := newReplacer().replace(ctx, oldToNew("created", "a", "b"))

	require.EqualError(t, err, "interrupted; no file is changed")
	require.Equal(t, map[string]string{"a": "old", "b": "old"}, texts(t))
}

// failingAt returns a replacer whose rename fails on its nth call, after doing some damage.
func failingAt(nth int, damage func()) replacer {
	r := newReplacer()
	calls := 0
	r.rename = func(from, to string) error {
		calls++
		if calls == nth {
			damage()
			return errors.New("the disk is gone")
		}
		return os.Rename(from, to)
	}
	return r
}

func TestAFailedRenameIsUndone(t *testing.T) {
	for _, c := range []struct {
		name  string
		paths []string
		want  string
	}{
		{"of an old file", []string{"created", "a", "b"}, "b: the disk is gone\nno file is changed"},
		{"of a new file", []string{"a", "b", "created"}, "created: the disk is gone\nno file is changed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			amongOldFiles(t, "a", "b")

			_, err := failingAt(3, func() {}).replace(t.Context(), oldToNew(c.paths...))

			require.EqualError(t, err, c.want)
			require.Equal(t, map[string]string{"a": "old", "b": "old"}, texts(t))
		})
	}
}

func TestAnUntouchedFileIsNotWrittenBack(t *testing.T) {
	amongOldFiles(t, "a")
	longAgo := time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes("a", longAgo, longAgo))

	_, err := failingAt(1, func() {}).replace(t.Context(), oldToNew("a"))

	require.Error(t, err)
	require.WithinDuration(t, longAgo, lstat(t, "a").ModTime(), 0)
}

func TestWhatCannotBePutBackIsNamed(t *testing.T) {
	amongOldFiles(t, "a", "b")
	files := oldToNew("a", "b")
	files[0].Before = nil // which is also what reading a folder gives
	putFolderInTheWay := func() {
		require.NoError(t, os.Remove("a"))
		require.NoError(t, os.Mkdir("a", 0o755))
	}

	_, err := failingAt(2, putFolderInTheWay).replace(t.Context(), files)

	require.EqualError(t, err, "b: the disk is gone\nthese are edited, and could not be put back: a")
}

func TestIsWritable(t *testing.T) {
	amongOldFiles(t, "a")

	require.True(t, isWritable("a"))
	require.False(t, isWritable("."))
}
