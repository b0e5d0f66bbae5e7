package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// overlayWithPatches returns a random base and overlay, whose patches set whole fields of the placement.
func overlayWithPatches(r *rand.Rand) map[string]string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	own := func() string {
		return pick("", "tolerations: [{key: keep, operator: Exists}]", "nodeSelector: {disk: ssd}",
			"tolerations:\n      - key: keep # why\n        operator: Exists")
	}
	files := map[string]string{"base/all.yaml": deploymentYAML("web", own()) + "---\n" + deploymentYAML("api", own())}

	patches := func(dir string) string {
		text := ""
		for i := range r.IntN(3) {
			const merge = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: any}\nspec:\n  template:\n    spec:\n      "
			const add = "- op: add\n  path: /spec/template/spec/"
			body := pick(
				merge+"tolerations: [{key: spot, operator: Exists}]",
				merge+"nodeSelector:\n        arch: arm64",
				merge+"priorityClassName: high",
				add+"tolerations\n  value:\n  - key: spot\n    operator: Exists",
				add+"nodeSelector\n  value: {arch: arm64}",
				add+"affinity\n  value: {podAntiAffinity: {}}",
			)

			text += "- target: {kind: Deployment" + pick("", ", name: web") + "}\n"
			if r.IntN(3) == 0 {
				text += fmt.Sprintf("  path: p%d.yaml\n", i)
				files[fmt.Sprintf("%s/p%d.yaml", dir, i)] = body + "\n"
			} else {
				text += "  patch: " + pick("|", "|-") + "\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
			}
		}
		if text == "" {
			return ""
		}
		return "patches:\n" + text
	}

	files["base/kustomization.yaml"] = "resources: [all.yaml]\n" + patches("base")
	files["overlay/kustomization.yaml"] = "resources: [../base]\n" +
		patches("overlay") +
		pick("", "namePrefix: prod-\n", "# end\n")
	files["clusters/apps.yaml"] = fluxKustomization
	if r.IntN(4) == 0 {
		for name, text := range files {
			files[name] = strings.ReplaceAll(text, "\n", "\r\n")
		}
	}
	return files
}

// Law 16, for manifests and patches: after add or --into, the real build has the whole change,
// and remove gives the same bytes back.
func FuzzUndoManifests(f *testing.F) {
	for seed := range uint64(48) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 16))
		files := overlayWithPatches(r)
		dir := newFolder(t, files)

		flags := "-t zz --node-selector pool=010"
		p := patch.Placement{
			Tolerations:  toleration.MustParseList("zz"),
			NodeSelector: nodeselector.MustParse("pool=010"),
		}
		if r.IntN(3) == 0 {
			flags += " --node-affinity zone=a"
			p.NodeAffinity = nodeselector.MustParse("zone=a").Requirements().Affinity()
		}

		build := "kustomize build overlay"
		if seed%4 == 3 {
			build = "flux build kustomization apps -n default --dry-run --path overlay --kustomization-file clusters/apps.yaml"
		}
		before := dir.run(build)

		switch seed % 4 {
		case 2:
			dir.run("tolerate patch --into overlay -f base/all.yaml " + flags)
		case 3:
			dir.pipe(before, strings.Fields("tolerate patch --into clusters -f - "+flags)...)
		default:
			dir.run("tolerate add -i . " + flags)
		}

		want, _, err := patch.EditYAML([]byte(before), patch.Add(p))
		require.NoError(t, err)
		require.Equal(t, objectsIn(t, string(want)), objectsIn(t, dir.run(build)))

		dir.run("tolerate remove -i . " + flags)
		require.Equal(t, files, dir.files())
	})
}
