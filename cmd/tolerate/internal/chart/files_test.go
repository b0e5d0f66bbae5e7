package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch/helm"
)

// tree has the texts of a chart's files by their paths.
type tree map[string]string

func (files tree) folder(t *testing.T) string {
	top := t.TempDir()
	for name, text := range files {
		path := filepath.Join(top, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return top
}

// archive packs the files below one folder at the top.
func (files tree) archive(t *testing.T, top string) string {
	var plain bytes.Buffer
	w := tar.NewWriter(&plain)
	for name, text := range files {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: top + name, Size: int64(len(text))}))
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return zip(t, plain.Bytes())
}

func zip(t *testing.T, plain []byte) string {
	var zipped bytes.Buffer
	w, err := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
	require.NoError(t, err)
	_, err = w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return zipped.String()
}

// headerOnly returns an archive that announces a file, and ends there.
func headerOnly(t *testing.T, name string, size int64) string {
	var plain bytes.Buffer
	require.NoError(t, tar.NewWriter(&plain).WriteHeader(&tar.Header{Name: name, Size: size}))
	return zip(t, plain.Bytes())
}

// subcharts is short for the expected values.
type subcharts = map[string]helm.Defaults

func defaults(values string, within subcharts) helm.Defaults {
	if within == nil {
		within = subcharts{}
	}
	return helm.Defaults{Values: []byte(values), Subcharts: within}
}

func TestDefaults(t *testing.T) {
	packedDB := tree{"Chart.yaml": "name: db", "values.yaml": "of: db"}.archive(t, "db/")
	db := defaults("of: db", nil)

	for _, c := range []struct {
		name  string
		files tree
		want  subcharts
	}{
		{name: "no subcharts"},
		{
			name:  "a subchart goes by its name, and not its folder's",
			files: tree{"charts/x/Chart.yaml": "name: db", "charts/x/values.yaml": "of: db"},
			want:  subcharts{"db": db},
		},
		{name: "a packed subchart", files: tree{"charts/db-1.0.0.tgz": packedDB}, want: subcharts{"db": db}},
		{
			name:  "aliases",
			files: tree{"charts/db.tgz": packedDB, "Chart.yaml": "name: app\ndependencies: [{name: db, alias: cache}, {name: db, alias: queue}]"},
			want:  subcharts{"cache": db, "queue": db},
		},
		{
			name:  "requirements.yaml, with and without an alias",
			files: tree{"charts/db.tgz": packedDB, "requirements.yaml": "dependencies: [{name: db}, {name: db, alias: cache}]"},
			want:  subcharts{"db": db, "cache": db},
		},
		{
			name:  "dependencies of a wrong type",
			files: tree{"charts/db.tgz": packedDB, "requirements.yaml": "dependencies: [1, {name: db, alias: [a]}]"},
			want:  subcharts{"db": db},
		},
		{
			name:  "a subchart's subchart",
			files: tree{"charts/a/Chart.yaml": "name: a", "charts/a/values.yaml": "of: a", "charts/a/charts/db.tgz": packedDB},
			want:  subcharts{"a": defaults("of: a", subcharts{"db": db})},
		},
		{
			name: "what is no subchart",
			files: tree{
				"files/Chart.yaml": "name: x", "a.tgz": "no archive", "charts/README.md": "", "charts/a/values.yaml": "",
				"charts/my-charts/b.tgz": "no archive",
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := tree{"Chart.yaml": "name: app", "values.yaml": "of: app"}
			maps.Copy(files, c.files)
			want := Chart{Name: "app", Defaults: defaults("of: app", c.want)}

			got, err := ReadFolder(files.folder(t))
			require.NoError(t, err)
			want.Lacking = got.Lacking // TestComplete is about those
			require.Equal(t, want, got)

			for _, top := range []string{"app/", "./other/"} {
				got, err = ReadArchive(strings.NewReader(files.archive(t, top)))
				require.NoError(t, err)
				require.Equal(t, want, got)
			}
		})
	}
}

func TestBadArchives(t *testing.T) {
	for _, c := range []struct{ name, archive, want string }{
		{"not compressed", "name: a chart", "this is not a chart's archive: gzip: invalid header"},
		{"no tar", zip(t, []byte("text")), "the archive is damaged"},
		{"cut short", headerOnly(t, "a/values.yaml", 10), "unexpected EOF"},
		{"no Chart.yaml", tree{"values.yaml": ""}.archive(t, "a/"), "it has no Chart.yaml"},
		{"a bad subchart", tree{"Chart.yaml": "name: a", "charts/b.tgz": "text"}.archive(t, "a/"), "not a chart's archive"},
		{"too large", headerOnly(t, "a/big", maxBytes+1), "larger than 128 MiB"},
		{"too large with a subchart", tree{"charts/b.tgz": headerOnly(t, "b/big", maxBytes)}.archive(t, "a/"), "larger than 128 MiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := ReadArchive(strings.NewReader(c.archive))
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestBadFolders(t *testing.T) {
	_, err := ReadFolder(filepath.Join(t.TempDir(), "missing"))
	require.ErrorIs(t, err, fs.ErrNotExist)

	_, err = ReadFolder(tree{"values.yaml": ""}.folder(t))
	require.ErrorContains(t, err, "it has no Chart.yaml")

	_, err = ReadFolder(tree{"Chart.yaml": "name: a", "charts/b.tgz": "text"}.folder(t))
	require.ErrorContains(t, err, "not a chart's archive")

	require.ErrorIs(t, newLoader().addFile(filepath.Join(t.TempDir(), "missing"), "values.yaml"), fs.ErrNotExist)
}

func TestOnlySubchartsAreEntered(t *testing.T) {
	got, err := ReadFolder(tree{"Chart.yaml": "name: a", "docs/a/charts/b.tgz": "no archive"}.folder(t))

	require.NoError(t, err)
	require.Empty(t, got.Defaults.Subcharts)
}

func TestDepthLimit(t *testing.T) {
	// The name ends in "charts", which must not count as a level.
	inFolders := func(depth int) error {
		files := tree{}
		for i := range depth + 1 {
			files[strings.Repeat("charts/my-charts/", i)+"Chart.yaml"] = "name: a"
		}
		_, err := ReadFolder(files.folder(t))
		return err
	}
	inArchives := func(depth int) error {
		files := tree{"Chart.yaml": "name: a"}
		for range depth {
			files = tree{"Chart.yaml": "name: a", "charts/a.tgz": files.archive(t, "a/")}
		}
		_, err := ReadFolder(files.folder(t))
		return err
	}

	require.NoError(t, inFolders(10))
	require.ErrorIs(t, inFolders(11), errTooDeep)
	require.NoError(t, inArchives(10))
	require.ErrorIs(t, inArchives(11), errTooDeep)
}

func TestALoopOfLinksEnds(t *testing.T) {
	top := tree{"Chart.yaml": "name: a", "charts/README.md": ""}.folder(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		require.NoError(t, os.Symlink("..", filepath.Join(top, "charts", name)))
	}

	_, err := ReadFolder(top)

	require.ErrorIs(t, err, errLoop)
}

func TestMetadataThatIsNotYAMLIsNamed(t *testing.T) {
	files := tree{"Chart.yaml": "name: a", "requirements.yaml": "a: [", "charts/b/Chart.yaml": "\ta: b"}

	got, err := ReadFolder(files.folder(t))

	require.NoError(t, err)
	require.Len(t, got.Unread, 2)
	require.Equal(t, "requirements.yaml", got.Unread[0].Path)
	require.ErrorContains(t, got.Unread[0].Err, "invalid YAML")
	require.Equal(t, "charts/b/Chart.yaml", got.Unread[1].Path)
}
