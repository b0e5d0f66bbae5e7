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
	for _, c := range []struct {
		name, line string
		want       result
		edits      string // the file, and the text after which the patches go
	}{
		{"several in a file", "--into two/k.yaml", result{2, "", "Kustomization a or Kustomization b (--release)"}, ""},
		{"by name", "--into two/k.yaml --release b", result{0, "", "replaces"}, "two/k.yaml name: b"},
		{"by --name", "--into two/k.yaml --name b", result{0, "", "picks the release"}, "two/k.yaml name: b"},
		{"a name that none has", "--into two/k.yaml --release c", result{2, "", `no release is named "c"`}, ""},
		{"several in a folder", "--into two", result{2, "", "has 3 releases"}, ""},
		{"by name in a folder", "--into two --release z", result{0, "", "replaces"}, "two/z.yaml name: z"},
		{"a Helm source", "--into chart.yaml", result{2, "", "chart.yaml:5:11: Application app: its source is a Helm chart"}, ""},
		{"a folder that is a chart", "--into apps/path.yaml", result{2, "", "is a Helm chart"}, ""},
		{"a folder without a kustomization", "--into apps/plain.yaml", result{2, "", "would break its sync"}, ""},
		{"a plain directory", "--into directory.yaml", result{2, "", "plain directory"}, ""},
		{"a folder that cannot be seen", "--into unseen.yaml", result{0, "", "need a kustomization.yaml in elsewhere"}, "unseen.yaml kustomize"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{
				"two/k.yaml": fmt.Sprintf(flux+"---\n"+flux, "a", "b"), "two/z.yaml": fmt.Sprintf(flux, "z"),
				"chart.yaml": fmt.Sprintf(argo, "chart: a"), "directory.yaml": fmt.Sprintf(argo, "directory: {}"), "unseen.yaml": fmt.Sprintf(argo, "path: elsewhere"),
				"apps/path.yaml": fmt.Sprintf(argo, "path: shop"), "shop/Chart.yaml": "name: shop", "apps/plain.yaml": fmt.Sprintf(argo, "path: two"),
			})
			tolerate("", "patch -t a --kind Deployment "+c.line).require(t, c.want)
			if file, mark, ok := strings.Cut(c.edits, " "); ok {
				before, after, _ := strings.Cut(read(t, file), mark)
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

func TestWhatCannotBeSearchedForReleasesIsNamed(t *testing.T) {
	inFolder(t, map[string]string{
		"r/app.yaml": helmRelease, "r/web.yaml": web, "other/a.yaml": helmRelease,
		"r/broken.yaml": helmRelease + "  values: [\n", "r/template.yaml": "{{- if .Values.on }}\n" + helmRelease + "{{- end }}\n",
	})
	require.NoError(t, os.Symlink("../other", "r/linked"))
	require.NoError(t, os.Symlink("nowhere", "r/gone.yaml"))

	got := tolerate("", "patch -t a --kind Deployment --into r")

	require.Zero(t, got.status)
	require.Regexp(t, `warning: r/broken.yaml:\d+:\d+: invalid YAML.*so it was not searched for releases; likewise r/gone.yaml\n`, got.stderr)
	require.Contains(t, got.stderr, "r/template.yaml is a template, so it was not searched for releases")
	require.Contains(t, got.stderr, "r/linked is a link to a folder")
	require.NotContains(t, got.stderr, "web.yaml")
	require.Contains(t, read(t, "r/app.yaml"), "postRenderers")
}

// The error of the reading ahead is dropped, so every command must meet it again.
func TestAFileWhoseCRDsCannotBeLearnedIsReported(t *testing.T) {
	inFolder(t, map[string]string{"r/a.yaml": web, "r/crd.yaml": "kind: CustomResourceDefinition\n---\na: [\n", "s/a.yaml": web})
	require.NoError(t, os.Symlink("nowhere", "s/crd.yaml"))

	for _, command := range []string{"add -t a", "check", "explain --assume a=b", "impact --assume a=b --pool a=b --cordon"} {
		tolerate("", command+" r").require(t, result{2, "", "r/crd.yaml:4:1: invalid YAML"})
		tolerate("", command+" s").require(t, result{2, "", "s/crd.yaml: no such file"})
	}
	tolerate("", "patch --format merge -t a -f r/crd.yaml").require(t, result{2, "", "r/crd.yaml:4:1: invalid YAML"})
}
