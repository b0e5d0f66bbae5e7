package kustomization

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

//go:embed testdata/repository
var embedded embed.FS

func application(source string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\nspec:\n  source: {" + source + "}\n"
}

// fileSystems returns each way to read testdata/repository.
func fileSystems(t *testing.T) map[string]func(string) ([]byte, error) {
	t.Helper()
	const top = "testdata/repository"

	root, err := os.OpenRoot(top)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, root.Close()) })

	inMemory := files{}
	for _, name := range []string{"plain/web.yaml", "chart/Chart.yaml", "built/kustomization.yaml"} {
		text, err := embedded.ReadFile(path.Join(top, name))
		require.NoError(t, err)
		inMemory[name] = string(text)
	}

	sub, err := fs.Sub(embedded, top)
	require.NoError(t, err)
	reader := func(all fs.FS) func(string) ([]byte, error) {
		return func(name string) ([]byte, error) { return fs.ReadFile(all, name) }
	}

	return map[string]func(string) ([]byte, error){
		"os.ReadFile":  func(name string) ([]byte, error) { return os.ReadFile(path.Join(top, name)) },
		"os.DirFS":     reader(os.DirFS(top)),
		"os.Root's FS": reader(root.FS()),
		"os.Root": func(name string) ([]byte, error) {
			file, err := root.Open(name)
			if err != nil {
				return nil, err
			}
			text, err := io.ReadAll(file)
			return text, cmp.Or(err, file.Close())
		},
		"fstest.MapFS": inMemory.mapFS().ReadFile,
		"embed.FS":     func(name string) ([]byte, error) { return embedded.ReadFile(path.Join(top, name)) },
		"fs.Sub":       reader(sub),
	}
}

func TestEveryFileSystemGivesTheSameAnswer(t *testing.T) {
	for name, readFile := range fileSystems(t) {
		t.Run(name, func(t *testing.T) {
			into := func(folder string) result {
				h := Host{Text: []byte(application("path: " + folder)), ReadFile: readFile}
				return merged(t, h, "kind: Pod\nmetadata: {name: web}\n", tolerate("a"))
			}

			require.ErrorContains(t, into("plain").err, "plain has no kustomization.yaml")
			require.ErrorContains(t, into("./plain/").err, "has no kustomization.yaml")
			require.ErrorContains(t, into("chart").err, "is a Helm chart")
			into("absent").requireWarnings(t, "none was found")
			into("plain/web.yaml").requireWarnings(t, "none was found")

			built := into("./built")
			built.requireWarnings(t)
			require.Equal(t, []written{{name: "web", keys: "a"}}, built.patches(t))
		})
	}
}

func TestCauseOf(t *testing.T) {
	other := errors.New("the network is down")
	failed := func(op, name string, err error) error { return &fs.PathError{Op: op, Path: name, Err: err} }

	for name, c := range map[string]struct{ err, want error }{
		"a bare EISDIR":              {syscall.EISDIR, errIsFolder},
		"a folder on Windows":        {failed("read", `C:\repo\apps`, syscall.Errno(0x4000)), errIsFolder},
		"a folder above, on Windows": {failed("read", "../apps", syscall.Errno(0x4000)), errIsFolder},
		"a folder in a MapFS":        {failed("read", "apps", fs.ErrInvalid), errIsFolder},
		"a wrapped error":            {fmt.Errorf("git: %w", failed("read", "apps", fs.ErrInvalid)), errIsFolder},
		"a path that fs.Sub refuses": {failed("read", "../apps", fs.ErrInvalid), errNotFound},
		"one that os.DirFS refuses":  {failed("readfile", "../apps", fs.ErrInvalid), errNotFound},
		"a path through a file":      {failed("open", "a.yaml/b", syscall.ENOTDIR), errNotFound},
		"a bare ErrNotExist":         {fs.ErrNotExist, errNotFound},
		"no permission":              {failed("read", "apps", fs.ErrPermission), fs.ErrPermission},
		"anything else":              {other, other},
	} {
		require.Equal(t, c.want, causeOf(c.err), name)
	}
}
