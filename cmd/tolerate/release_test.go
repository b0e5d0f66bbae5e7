package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIntoARelease(t *testing.T) {
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s}\nspec:\n  path: ./x\n"
	const argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\nspec:\n  source: {%s}\n"
	type place struct{ file, after string } // where the patches go

	for _, c := range []struct {
		name, line string
		want       result
		edits      place
	}{
		{"several in a file", "--into two/k.yaml", result{2, "", "Kustomization a or Kustomization b (--release)"}, place{}},
		{"by name", "--into two/k.yaml --release b", result{0, "", "replaces"}, place{file: "two/k.yaml", after: "name: b"}},
		{"by --name", "--into two/k.yaml --name b", result{0, "", "picks the release"}, place{file: "two/k.yaml", after: "name: b"}},
		{"a name that none has", "--into two/k.yaml --release c", result{2, "", `no release is named "c"`}, place{}},
		{"several in a folder", "--into two", result{2, "", "has 3 releases"}, place{}},
		{"by name in a folder", "--into two --release z", result{0, "", "replaces"}, place{file: "two/z.yaml", after: "name: z"}},
		{"a Helm source", "--into chart.yaml", result{2, "", "chart.yaml:5:11: Application app: its source is a Helm chart"}, place{}},
		{"a folder that is a chart", "--into apps/path.yaml", result{2, "", "is a Helm chart"}, place{}},
		{"a folder without a kustomization", "--into apps/plain.yaml", result{2, "", "would break its sync"}, place{}},
		{"a plain directory", "--into directory.yaml", result{2, "", "plain directory"}, place{}},
		{"a folder that cannot be seen", "--into unseen.yaml", result{0, "", "need a kustomization.yaml in elsewhere"}, place{file: "unseen.yaml", after: "kustomize"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{
				"two/k.yaml":      fmt.Sprintf(flux+"---\n"+flux, "a", "b"),
				"two/z.yaml":      fmt.Sprintf(flux, "z"),
				"chart.yaml":      fmt.Sprintf(argo, "chart: a"),
				"directory.yaml":  fmt.Sprintf(argo, "directory: {}"),
				"unseen.yaml":     fmt.Sprintf(argo, "path: elsewhere"),
				"apps/path.yaml":  fmt.Sprintf(argo, "path: shop"),
				"shop/Chart.yaml": "name: shop",
				"apps/plain.yaml": fmt.Sprintf(argo, "path: two"),
			})
			tolerate("", "patch -t a --kind Deployment "+c.line).require(t, c.want)
			if c.edits.file != "" {
				before, after, _ := strings.Cut(read(t, c.edits.file), c.edits.after)
				require.NotContains(t, before, "patches")
				require.Contains(t, after, "tolerate-placement")
			}
		})
	}
}

func TestCRDs(t *testing.T) {
	crd := read(t, "../../patch/testdata/crds/fleets.yaml")
	const fleet = "apiVersion: example.com/v1\nkind: Fleet\nmetadata: {name: a}\nspec: {web: {podTemplate: {tolerations: [{key: a, effect: Never}]}}}\n"
	inFolder(t, map[string]string{"r/a.yaml": fleet, "r/crd.yaml": crd, "web.yaml": web})
	tolerate("", "check r/a.yaml").require(t, result{0, "warning", ""})
	tolerate("", "check --crds r/crd.yaml r/a.yaml").require(t, result{1, "error", ""})
	tolerate("", "check r").require(t, result{1, "error", "1 workload"})
	tolerate(fleet+"---\n"+crd, "add -t b --check").require(t, result{1, "Fleet a would change", "spec.job.template"})
	tolerate("", "add -t b --crds web.yaml r/a.yaml").require(t, result{2, "", "no CustomResourceDefinition"})
}

const helmRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: app}\nspec:\n  chart: {spec: {chart: app}}\n"

var otherRelease = strings.Replace(helmRelease, "{name: app}", "{name: other}", 1)

func TestWhatCannotBeSearchedForReleasesIsNamed(t *testing.T) {
	inFolder(t, map[string]string{
		"r/app.yaml":      helmRelease,
		"r/web.yaml":      web,
		"other/a.yaml":    helmRelease,
		"r/broken.yaml":   helmRelease + "  values: [\n",
		"r/template.yaml": "{{- if .Values.on }}\n" + helmRelease + "{{- end }}\n",
	})
	require.NoError(t, os.Symlink("../other", "r/linked"))
	require.NoError(t, os.Symlink("nowhere", "r/gone.yaml"))

	got := tolerate("", "patch -t a --kind Deployment --into r")

	require.Zero(t, got.status)
	require.Regexp(t,
		`warning: r/broken.yaml:\d+:\d+: invalid YAML.*so it was not searched for releases; likewise r/gone.yaml\n`,
		got.stderr)
	require.Contains(t, got.stderr, "r/template.yaml is a template, so it was not searched for releases")
	require.Contains(t, got.stderr, "r/linked is a link to a folder")
	require.NotContains(t, got.stderr, "web.yaml")
	require.Contains(t, read(t, "r/app.yaml"), "postRenderers")
}

// The error of the reading ahead is dropped, so every command must meet it again.
func TestAFileWhoseCRDsCannotBeLearnedIsReported(t *testing.T) {
	inFolder(t, map[string]string{
		"r/a.yaml":   web,
		"r/crd.yaml": "kind: CustomResourceDefinition\n---\na: [\n",
		"s/a.yaml":   web,
	})
	require.NoError(t, os.Symlink("nowhere", "s/crd.yaml"))

	for _, command := range []string{"add -t a", "check", "explain --assume a=b", "impact --assume a=b --pool a=b --cordon"} {
		tolerate("", command+" r").require(t, result{2, "", "r/crd.yaml:4:1: invalid YAML"})
		tolerate("", command+" s").require(t, result{2, "", "s/crd.yaml: no such file"})
	}
	tolerate("", "patch --format merge -t a -f r/crd.yaml").require(t, result{2, "", "r/crd.yaml:4:1: invalid YAML"})
}

func TestWhichFileIntoEdits(t *testing.T) {
	const theirs = "resources: [web.yaml]\n"

	for _, c := range []struct {
		name, flags string
		files       map[string]string
		want        string
	}{
		{"a folder without manifests", "", map[string]string{"r/README.md": ""}, "r/kustomization.yaml"},
		{"a folder without releases", "", map[string]string{"r/web.yaml": web}, "r/kustomization.yaml"},
		{"its only release", "", map[string]string{"r/a.yaml": helmRelease}, "r/a.yaml"},
		{"its kustomization before its release", "", map[string]string{"r/a.yaml": helmRelease, "r/kustomization.yml": theirs}, "r/kustomization.yml"},
		{"a named release before its kustomization", "--release app", map[string]string{"r/a.yaml": helmRelease, "r/kustomization.yml": theirs}, "r/a.yaml"},
		{"the release of --name", "--name other", map[string]string{"r/a.yaml": helmRelease, "r/b.yaml": otherRelease}, "r/b.yaml"},
		{"--release before --name", "--release app --name other", map[string]string{"r/a.yaml": helmRelease, "r/b.yaml": otherRelease}, "r/a.yaml"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, c.files)

			require.Zero(t, tolerate("", "patch -t a --kind Deployment --into r "+c.flags).status)
			require.Contains(t, read(t, c.want), "tolerate-placement")
		})
	}
}

func TestInputsOfInto(t *testing.T) {
	const sources = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\nspec:\n  sources: [{path: a}, {path: b}]\n"
	inFolder(t, map[string]string{
		"one.yaml":     helmRelease,
		"two/a.yaml":   helmRelease,
		"two/b.yaml":   otherRelease,
		"sources.yaml": sources,
		"tab.yaml":     "a:\n\tb: c\n",
		"service.yaml": "kind: Service",
	})

	for _, c := range []struct {
		name, flags string
		want        result
	}{
		{"a name that none in a folder has", "--into two --release typo", result{2, "", `two: no release in the folder is named "typo"`}},
		{"two names pick no release", "--into two --name app --name other", result{2, "", "HelmRelease app in two/a.yaml, HelmRelease other in two/b.yaml"}},
		{"a broken host", "--into tab.yaml --name app", result{2, "", "tab.yaml:2:1"}},
		{"a host below a file", "--into one.yaml/a.yaml", result{2, "", "one.yaml/a.yaml: not a directory"}},
		{"broken objects", "--into one.yaml -f tab.yaml", result{2, "", "tolerate: tab.yaml:2:1"}},
		{"no workload among the objects", "--into one.yaml -f service.yaml", result{2, "", "service.yaml: no workload matches"}},
		{"a new file with --name", "--into new.yaml --name app", result{0, "", "replaces"}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerate("", "patch -t a --kind Deployment "+c.flags).require(t, c.want) })
	}

	require.NotContains(t, tolerate("", "patch -t a --kind Deployment --into one.yaml --name app").stderr,
		"picks the release")

	before := lstat(t, "one.yaml")
	require.Zero(t, tolerate("", "patch -t a --kind Deployment --into one.yaml --name app").status)
	require.True(t, os.SameFile(before, lstat(t, "one.yaml")), "a second run writes nothing")

	got := tolerate("", "patch -t a --kind Deployment --into sources.yaml")
	got.require(t, result{2, "", "several of its sources"})
	require.NotContains(t, got.stderr, "--release")

	tolerate(helmRelease, "patch -t a --kind Deployment --into -").require(t, result{0, "postRenderers", "replaces"})
}

func TestStandardInputIsNeverAFolder(t *testing.T) {
	amongCharts(t, map[string]string{"-/release.yaml": helmRelease})

	got := tolerateChart("add -t a --chart app")

	require.Zero(t, got.status)
	require.NotContains(t, got.stdout, "HelmRelease")
}

func TestADeviceBesideTheHostIsNotRead(t *testing.T) {
	inFolder(t, nil)
	require.NoError(t, os.Symlink(os.DevNull, "device.yaml"))
	j := patchJob{app: new(app), into: "kustomization.yaml"}

	_, err := j.readBesideHost("device.yaml")

	require.ErrorIs(t, err, os.ErrNotExist)
}
