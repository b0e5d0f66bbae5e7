package deploy

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

var record = flag.Bool("record", false, "write what is built into the files of testdata")

// Each file of testdata is a repository, with the charts of --charts in "given". Its comment is
// what Build makes of it. The programs are stand-ins that say what they were asked; the
// conformance tests hold the same against the real ones.
func TestRepositories(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)

	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			name := walk.RealPath(name)
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			start := strings.Index(string(text), "-- repo/")
			want, archive := string(text[:start]), string(text[start:])

			got := describe(build(t, archive, nil))
			if *record {
				want = got
				require.NoError(t, os.WriteFile(name, []byte(got+archive), 0o644))
			}

			require.Equal(t, want, got)
		})
	}
}

// abbreviations keep the repositories short.
var abbreviations = strings.NewReplacer(
	"POD ", "apiVersion: v1, kind: Pod, metadata: ",
	"MAP ", "apiVersion: v1, kind: ConfigMap, metadata: ",
	"SECRET ", "apiVersion: v1, kind: Secret, metadata: ",
	"FLUX ", "apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: ",
	"RELEASE ", "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: ",
	"APP ", "apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: ",
	"APPSET ", "apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: ",
	"SOURCE ", "apiVersion: source.toolkit.fluxcd.io/v1, kind: ",
	"OWN", "sourceRef: {kind: GitRepository, name: flux-system}",
	"HERE", "repoURL: 'https://git.example/team/repo.git'",
)

// build builds the folder "repo" of an archive, after adjust has had its say.
func build(t *testing.T, archive string, adjust func(*Request)) Result {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	require.NoError(t, os.Mkdir("given", 0o755))
	for _, file := range strings.Split("\n"+archive, "\n-- ")[1:] {
		name, text, _ := strings.Cut(file, " --")
		text = abbreviations.Replace(strings.TrimPrefix(text, "\n"))

		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	t.Chdir("repo")

	catalog, err := chart.ReadCatalog([]string{"../given"})
	require.NoError(t, err)

	request := Request{
		Paths:    []string{"."},
		Charts:   catalog,
		Programs: Programs{Kustomize: fakeKustomize, Helm: fakeHelm},
	}
	if adjust != nil {
		adjust(&request)
	}
	request.Listing, err = walk.Expand(request.Paths, []string{"**/excluded*"})
	require.NoError(t, err)

	result, err := Build(request)
	require.NoError(t, err)

	scratch, err := os.ReadDir(os.TempDir())
	require.NoError(t, err)
	require.Empty(t, scratch)

	return result
}

func describe(result Result) string {
	var lines []string
	add := func(origin Origin, text string) {
		lines = append(lines, strings.TrimSpace(origin.Source+" "+origin.Release)+": "+text+"\n")
	}

	for _, output := range result.Outputs {
		for _, o := range output.Objects {
			var shown struct{ Show json.RawMessage }
			if err := json.Unmarshal(o.JSON, &shown); err != nil {
				panic(err)
			}

			if !o.IsRelease && o.Kind != "" {
				add(
					output.Origin,
					strings.Join(strings.Fields(fmt.Sprintf("%s %s %s", o, shown.Show, output.Condition)), " "),
				)
			}
		}
	}
	for _, gap := range result.Gaps {
		add(gap.Origin, "UNVERIFIED "+gap.Err.Error())
	}
	for _, note := range result.Notes {
		add(Origin{Source: "note"}, note.Subject+" "+note.Text)
	}

	slices.Sort(lines)

	return strings.Join(slices.Compact(lines), "")
}

func trace(name string, show any) []byte {
	text, err := json.Marshal(map[string]any{"kind": "Ran", "metadata": map[string]any{"name": name}, "show": show})
	if err != nil {
		panic(err)
	}

	return fmt.Appendf(nil, "---\n%s\n", text)
}

// fakeKustomize joins the resources. It shows the fields that it does not apply, and marks what a post-renderer has seen.
func fakeKustomize(folder string, _ bool) ([]byte, error) {
	k, err := readKustomization(folder)
	if err != nil {
		return nil, err
	}

	var out []byte
	for _, resource := range slices.Concat(k.list("resources"), k.list("components")) {
		path := filepath.Join(folder, resource.(string))

		text, err := os.ReadFile(path)
		if walk.IsFolder(path) {
			text, err = fakeKustomize(path, false)
		}
		if err != nil {
			return nil, fmt.Errorf("kustomize: cannot load %s", filepath.Base(path))
		}
		out = fmt.Appendf(out, "---\n%s\n", text)
	}

	if slices.Equal(k.list("resources"), []any{"rendered.yaml"}) && k["patches"] != nil {
		return []byte(strings.ReplaceAll(string(out), "kind: Pod", "kind: Pod\nshow: patched")), nil
	}

	for _, name := range []string{"resources", "components", "kind", "transformers", "configMapGenerator"} {
		delete(k, name)
	}
	if len(k) > 0 {
		out = append(out, trace("kustomize", k)...)
	}

	return out, nil
}

// fakeHelm prints crds and templates as they are. One whose name starts with "upgrade" or "api" needs that, and
// one with "fail" in it fails, unless it starts with "no-api" and there are APIs.
func fakeHelm(r chart.Request) ([]byte, error) {
	var out []byte
	for _, folder := range []string{"crds", "templates"} {
		files, err := filepath.Glob(filepath.Join(r.Path, folder, "*"))
		if err != nil {
			return nil, err
		}

		for _, file := range files {
			name := filepath.Base(file)
			hasAPIs := len(r.APIVersions) > 0
			if folder == "crds" && !r.IncludeCRDs || strings.HasPrefix(name, "upgrade") && !r.Upgrade ||
				strings.HasPrefix(name, "api") && !hasAPIs || strings.HasPrefix(name, "no-api") && hasAPIs {
				continue
			}
			if strings.Contains(name, "fail") {
				return nil, errors.New("helm: " + name)
			}

			text, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			out = fmt.Appendf(out, "---\n# Source: c/%s/%s\n%s\n", folder, name, text)
		}
	}

	var v values
	if err := yaml.Unmarshal(r.Values, &v); err != nil {
		return nil, err
	}

	var show []any
	for _, file := range r.ValueFiles {
		show = append(show, filepath.Base(file))
	}
	if len(v) > 0 {
		show = append(show, v)
	}
	for _, p := range r.Parameters {
		show = append(show, p.Flag+" "+strings.ReplaceAll(p.Assignment, walk.RealPath("."), ""))
	}
	if r.SkipSchemaValidation {
		show = append(show, "no schema")
	}

	return slices.Concat(out, []byte("# Source: c/templates/trace\n"), trace(r.Name, show)), nil
}

func TestPathsThatAreNoPlainFiles(t *testing.T) {
	result := build(t, `
-- elsewhere/a.yaml --
-- repo/own/a.yaml --
{POD {name: own}}
-- repo/app/kustomization.yaml --
resources: [device.yaml]
`, func(r *Request) {
		require.NoError(t, os.Symlink("../elsewhere", "outer"))
		require.NoError(t, os.Symlink("own", "inner"))
		require.NoError(t, os.Symlink(os.DevNull, "app/device.yaml"))
		require.NoError(t, os.Symlink("absent", "broken.yaml"))

		r.Paths = append(r.Paths, walk.Stdin)
		r.Stdin = []byte("{kind: Pod, metadata: {name: piped}}")
	})

	got := describe(result)
	require.Regexp(t, "(?m)^app: UNVERIFIED .*: it is not a regular file$", got)
	for _, line := range []string{
		"-: Pod piped", "own/a.yaml: Pod own", "outer: UNVERIFIED it is a link to a folder",
		"app/device.yaml: UNVERIFIED it is not a regular file", "broken.yaml: UNVERIFIED no such file",
	} {
		require.Contains(t, got, line)
	}
	require.NotContains(t, got, "inner")
}

func TestAReleaseLeadsOutOfTheGivenPath(t *testing.T) {
	result := build(t, `
-- repo/clusters/prod/apps.yaml --
{FLUX {name: apps}, spec: {OWN, path: ./apps}}
---
{RELEASE {name: db}}
-- repo/apps/a.yaml --
{POD {name: a}}
-- repo/other/b.yaml --
{POD {name: b}}
`, func(r *Request) {
		r.Paths = []string{"clusters/prod/"}
		r.ExcludeKinds = []string{"helmrelease"}
	})

	require.Equal(t, "apps Kustomization apps: Pod a\n", describe(result))
}

func TestReleasesThatNeverEnd(t *testing.T) {
	result := build(t, "-- repo/a.yaml --\n{FLUX {name: a}, spec: {OWN}}", func(r *Request) {
		builds := 0
		r.Programs.Kustomize = func(string, bool) ([]byte, error) {
			builds++
			return []byte(abbreviations.Replace(fmt.Sprintf("{FLUX {name: a%d}, spec: {OWN}}", builds))), nil
		}
	})

	require.Len(t, result.Gaps, 1)
	require.Equal(t, errTooDeep, result.Gaps[0].Err)
}

func TestWhatIsIncludedIsNotBuiltAlone(t *testing.T) {
	var totals []int
	build(t, `
-- repo/apps.yaml --
{FLUX {name: apps}, spec: {OWN, path: overlay}}
-- repo/overlay/kustomization.yaml --
resources: [../base]
-- repo/base/kustomization.yaml --
resources: [a.yaml]
-- repo/base/a.yaml --
{POD {name: a}}
`, func(r *Request) {
		r.Progress = func(done, total int) { totals = append(totals, done, total) }
	})

	require.Equal(t, []int{1, 1, 2, 2}, totals)
}

func TestAMissingProgramEndsTheBuild(t *testing.T) {
	for file, want := range map[string]string{"kustomization.yaml": "kustomize or kubectl", "Chart.yaml": "helm"} {
		t.Chdir(t.TempDir())
		t.Setenv("PATH", t.TempDir())
		require.NoError(t, os.WriteFile(file, []byte("{}"), 0o644))

		_, err := Build(Request{Listing: walk.Listing{Files: []walk.File{{Path: file}}}})

		require.ErrorIs(t, err, program.ErrMissing)
		require.ErrorContains(t, err, "verify needs "+want)
	}
}

func TestIsRemote(t *testing.T) {
	for _, target := range []string{
		"https://a.example/b", "HTTP://a.example", "ssh://git@a/b", "git::https://a/b", "git@a.example:b/c", "git@a/b/c",
		"github.com/a/b", "GitHub.com:a/b", "file:///a/b", "https:a",
	} {
		require.True(t, isRemote(target, asResource, true), target)
	}
	for _, target := range []string{"a.yaml", "../a/b", "./a/b", "a@b.yaml", "a/b:c", "a/b"} {
		require.False(t, isRemote(target, asResource, false), target)
	}

	require.True(t, isRemote("git.example/a/b", asResource, false))
	require.False(t, isRemote("v1.2/a/b", asResource, true))
	require.True(t, isRemote("http:a", asFile, true))
	require.False(t, isRemote("github.com/a.yaml", asFile, false))
}

func TestNormalURL(t *testing.T) {
	for _, url := range []string{
		"https://Git.example/team/repo", "https://me:secret@git.example/team/repo.git/", "git@git.example:team/repo.git",
		"ssh://git@git.example:2222/team/repo",
	} {
		require.Equal(t, "git.example/team/repo", normalURL(url))
	}
}

func TestExpand(t *testing.T) {
	v := variables{known: map[string]string{"a": "1", "empty": ""}, unknown: map[string]bool{"secret": true}}

	for _, c := range []struct {
		text, want string
		unfilled   []string
	}{
		{text: "${a} $a $${a} ${b}.", want: "1 $a ${a} ."},
		{text: "${a:=2} ${b:=2} ${empty:-2} ${b=${a}}", want: "1 2 2 1"},
		{text: "${secret:=2}", want: "${secret:=2}", unfilled: []string{"${secret}"}},
		{text: "${a/1/2}", want: "${a/1/2}", unfilled: []string{"${a}"}},
		{text: "a ${a", want: "a ${a", unfilled: []string{`a "${" that is not closed`}},
	} {
		e := expansion{variables: v}

		require.Equal(t, c.want, e.expand(c.text, 0))
		require.Equal(t, c.unfilled, e.unfilled)
	}
}

func TestHoldsManifests(t *testing.T) {
	build(t, `
-- repo/a.yaml --
-- repo/.ci/a.yaml --
jobs: {}
-- repo/.text/a.txt --
-- repo/.old/a.yaml --
apiVersion: v1
-- repo/.overlay/kustomization.yaml --
`, nil)

	for path, want := range map[string]bool{".ci": false, ".text": false, ".old": true, ".overlay": true} {
		require.Equal(t, want, HoldsManifests(path), path)
	}
}
