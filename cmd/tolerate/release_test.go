package main

import (
	"fmt"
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
