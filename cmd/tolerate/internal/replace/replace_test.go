package replace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFailedReplacementChangesNothing(t *testing.T) {
	failsOnB := func(from, to string) error {
		if filepath.Base(to) == "b" {
			return errors.New("the disk is gone")
		}
		return os.Rename(from, to)
	}
	for name, r := range map[string]replacer{
		"interrupted":             {nil, os.Rename, func() bool { return true }},
		"the second rename fails": {nil, failsOnB, func() bool { return false }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for _, name := range []string{"a", "b"} {
				require.NoError(t, os.WriteFile(name, []byte("old"), 0o644))
			}
			err := r.replace([]File{{"new", nil, []byte("new")}, {"a", []byte("old"), []byte("new")}, {"b", []byte("old"), []byte("new")}})
			require.ErrorContains(t, err, "no file is changed")
			left, _ := os.ReadDir(".")
			require.Len(t, left, 2)
			require.Equal(t, "old old", read(t, "a")+" "+read(t, "b"))
		})
	}
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}
