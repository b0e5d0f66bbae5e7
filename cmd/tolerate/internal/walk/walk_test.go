package walk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

// tree has the texts of files by their paths. A text such as "-> target" makes a symbolic link.
type tree map[string]string

func (files tree) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		}
	}
}

func named(path string) File   { return File{Path: path, Origin: patch.NamedFile} }
func found(path string) File   { return File{Path: path, Origin: patch.FoundFile} }
func patched(path string) File { return File{Path: path, Origin: patch.PatchFile} }

func TestExpand(t *testing.T) {
	const appliesA = "patches: [{path: a.yaml}]"

	for _, c := range []struct {
		name           string
		files          tree
		paths, exclude []string
		want           Listing
	}{
		{name: "no path", want: Listing{Files: []File{named("-")}}},
		{
			name:  "files of any name, missing ones too",
			files: tree{"a.txt": ""}, paths: []string{"a.txt", "gone", "lost"},
			want: Listing{Files: []File{named("a.txt"), named("gone"), named("lost")}},
		},
		{
			name:  "standard input beside a folder called -",
			files: tree{"-/a.yaml": ""}, paths: []string{"-"},
			want: Listing{Files: []File{named("-")}},
		},
		{
			name:  "standard input beside a file called -",
			files: tree{"-": ""}, paths: []string{"-", "./-"},
			want: Listing{Files: []File{named("-"), named("./-")}},
		},
		{
			name:  "manifests by their extension",
			files: tree{"r/a.yaml": "", "r/b/c.YML": "", "r/d.json": "", "r/e.txt": "", "r/.f.txt": ""}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{found("r/a.yaml"), found("r/b/c.YML"), found("r/d.json")}},
		},
		{
			name:  "a file once, and as named if it is",
			files: tree{"r/a.yaml": "", "r/b.yaml": "-> a.yaml", "r/c.yaml": "", "r/d.yaml": ""}, paths: []string{"r/d.yaml", "r", "./r/c.yaml"},
			want: Listing{Walked: true, Files: []File{named("r/d.yaml"), found("r/a.yaml"), named("r/c.yaml")}},
		},
		{
			name:  "hidden paths, of which .git is not mentioned",
			files: tree{"r/.a.yaml": "", "r/.git/a.yaml": "", "r/.old/a.yaml": "", "r/b.yaml": ""}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{found("r/b.yaml")}, Skipped: []Skip{{"r/.a.yaml", Hidden}, {"r/.old", Hidden}}},
		},
		{
			name:  "a link to a folder is followed only if it is named",
			files: tree{"r/link": "-> ../s", "s/a.yaml": "", "top": "-> r"}, paths: []string{"top"},
			want: Listing{Walked: true, Skipped: []Skip{{"top/link", Linked}}},
		},
		{
			name:  "a broken link is left for the reader",
			files: tree{"r/a.yaml": "-> gone"}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{found("r/a.yaml")}},
		},
		{
			name:  "a device",
			files: tree{"r/kustomization.yaml": "-> " + os.DevNull}, paths: []string{"r"},
			want: Listing{Walked: true, Skipped: []Skip{{"r/kustomization.yaml", Special}}},
		},
		{
			name:  "globs",
			files: tree{"r/.git/x": "", "r/a/x.yaml": "", "r/b/x.yaml": "", "r/b/y.yaml": ""}, paths: []string{"r"},
			exclude: []string{"./a/", "**/y.yaml", "x.yaml", ".git"},
			want: Listing{
				Walked: true, Files: []File{found("r/b/x.yaml")}, UnusedGlobs: []string{"x.yaml"},
				Skipped: []Skip{{"r/.git", Excluded}, {"r/a", Excluded}, {"r/b/y.yaml", Excluded}},
			},
		},
		{
			name:  "a folder that a glob empties",
			files: tree{"r/a/x.yaml": ""}, paths: []string{"r"}, exclude: []string{"a"},
			want: Listing{Walked: true, Skipped: []Skip{{"r/a", Excluded}}},
		},
		{
			name:  "the patches of a kustomization",
			files: tree{"r/a.yaml": "", "r/b.yaml": "", "r/kustomization.yaml": appliesA}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{patched("r/a.yaml"), found("r/b.yaml"), found("r/kustomization.yaml")}},
		},
		{
			name:  "the patches of one without an extension",
			files: tree{"r/a.yaml": "", "r/Kustomization": appliesA}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{patched("r/a.yaml")}},
		},
		{
			name:  "a folder with a kustomization's name",
			files: tree{"r/Kustomization/a.yaml": ""}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{found("r/Kustomization/a.yaml")}},
		},
		{
			name:  "a patch that is named",
			files: tree{"r/a.yaml": "", "r/Kustomization": appliesA}, paths: []string{"r", "r/a.yaml"},
			want: Listing{Walked: true, Files: []File{named("r/a.yaml")}},
		},
		{
			name:  "a patch that is not there",
			files: tree{"r/b.yaml": "", "r/Kustomization": appliesA}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{found("r/b.yaml")}},
		},
		{
			name:  "patches in a file that kustomize does not read",
			files: tree{"r/a.yaml": "", "r/b.yaml": appliesA}, paths: []string{"r"},
			want: Listing{Walked: true, Files: []File{found("r/a.yaml"), found("r/b.yaml")}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.files.enter(t)

			got, err := Expand(c.paths, c.exclude)

			require.NoError(t, err)
			require.Equal(t, c.want, got)
		})
	}
}

func TestExpandErrors(t *testing.T) {
	tree{"full/a.yaml": "", "empty/sub/a.txt": ""}.enter(t)

	listing, err := Expand([]string{"full", "empty"}, nil)
	require.ErrorIs(t, err, ErrNoManifests)
	require.EqualError(t, err, "empty: the folder has no .yaml, .yml or .json file")
	require.Equal(t, Listing{Walked: true, Files: []File{found("full/a.yaml")}}, listing)

	_, err = Expand([]string{"full"}, []string{"["})
	require.EqualError(t, err, `--exclude "[" is not a glob such as 'charts/**'`)
}

func TestAFolderThatCannotBeListed(t *testing.T) {
	// Permissions do not stop root, but a path that is too long stops everyone.
	top := t.TempDir()
	t.Chdir(top)
	require.NoError(t, os.WriteFile("a.yaml", nil, 0o644))
	name := strings.Repeat("x", 250)
	for range 17 {
		require.NoError(t, os.Mkdir(name, 0o755))
		require.NoError(t, os.Chdir(name))
	}
	require.NoError(t, os.Chdir(top))

	listing, err := Expand([]string{"."}, nil)

	require.NoError(t, err)
	require.Len(t, listing.Files, 2)
	_, err = os.ReadFile(listing.Files[1].Path)
	require.Error(t, err, "it is listed, so that its reader reports it")
}

func TestKustomizationPath(t *testing.T) {
	tree{
		"yml/kustomization.yml": "", "none/a.yaml": "",
		"both/kustomization.yaml": "", "both/kustomization.yml": "",
	}.enter(t)

	for _, c := range []struct{ name, path, want string }{
		{"a folder with one", "yml", "yml/kustomization.yml"},
		{"a folder with none", "none", "none/kustomization.yaml"},
		{"another spelling than the one that exists", "yml/kustomization.yaml", "yml/kustomization.yml"},
		{"a new one", "none/Kustomization", "none/Kustomization"},
		{"one that exists", "both/kustomization.yml", "both/kustomization.yml"},
		{"a new file of another name", "yml/release.yaml", "yml/release.yaml"},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, KustomizationPath(c.path)) })
	}
}

func TestWhatAPathLeadsTo(t *testing.T) {
	tree{"folder/file": ""}.enter(t)

	type kind struct{ regular, folder bool }
	for path, want := range map[string]kind{"folder": {folder: true}, "folder/file": {regular: true}, "gone": {}, os.DevNull: {}} {
		require.Equal(t, want, kind{regular: IsRegular(path), folder: IsFolder(path)}, path)
	}
}

func TestAKustomizationThatCannotBeReadIsListed(t *testing.T) {
	tree{}.enter(t)
	w := walker{index: map[string]int{}}

	w.notePatches("Kustomization")

	require.Equal(t, []File{found("Kustomization")}, w.Files)
}
