package kustomization

import (
	"cmp"
	"maps"
	"strings"
	"testing"
)

func flux(spec string) string {
	const start = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n  interval: 1h\n"
	return start + indent(spec)
}

func helmRelease(spec string) string {
	const start = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop}\nspec:\n  interval: 1h\n"
	return start + indent(spec)
}

func indent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString("  " + line)
	}
	return out.String()
}

func TestWhatIsNotFollowedIsNamedOnce(t *testing.T) {
	const (
		own       = "tolerations: [{key: own}]"
		sets      = "{kind: Pod, spec: {tolerations: []}}"
		list      = "resources: [all.yaml]\n"
		baseList  = "resources: [../all.yaml]\n"
		remote    = "https://example.invalid/shop"
		fromChart = "helmCharts: [{name: shop}]\n"
	)
	sources := pod("name: web", own) + pod("name: api", own)
	output := pod("name: web", own+", a: b")
	backwards := item("", "[{op: add, path: /spec/tolerations/-1, value: {key: a}}]")

	for _, c := range []struct {
		name, host string
		base       string // base/kustomization.yaml
		more       files
		given      string // by default the sources
		want       string // by default no warning
	}{
		{name: "a base that is missing", host: "resources: [gone]\n", want: "no-resources: could not follow gone (it was not found), so a placement that is set there may be lost; give the output of kustomize build"},
		{name: "a file that does not parse", host: "resources: [bad.yaml]\n", more: files{"bad.yaml": "a: ["}, want: "could not follow bad.yaml (column 5: invalid YAML"},
		{name: "a file that is no text", host: "resources: [bad.yaml]\n", more: files{"bad.yaml": "\xff\xfea"}, want: "could not follow bad.yaml ("},
		{name: "a base that does not parse", host: onBase, base: "a: [", want: "could not follow base (kustomization.yaml: column 5: invalid YAML"},
		{name: "a base of two documents", host: onBase, base: "a: b\n---\na: b\n", want: "(kustomization.yaml has 2 documents"},
		{name: "a folder with a kustomization's name", host: onBase, more: files{"base/kustomization.yaml/a": ""}, want: "base (it was not found)"},
		{name: "a kustomization with another name", host: onBase, more: files{"base/Kustomization": baseList}},
		{name: "a remote base", host: "resources: [" + remote + "]\n", want: "could not follow " + remote + " (it is remote)"},
		{name: "a file that is missing", host: "resources: [gone.yaml]\n", want: "could not follow gone.yaml (it was not found)"},
		{name: "a gap beside the workloads' file", host: "resources: [gone, all.yaml]\n"},
		{name: "a gap, and manifests with the host's prefix", host: "resources: [gone]\nnamePrefix: prod-\n", given: pod("name: prod-web", own)},
		{name: "a gap, and manifests in the host's namespace", host: "resources: [gone]\nnamespace: prod\n", given: pod("name: web, namespace: prod", own), want: "could not follow gone"},
		{name: "a gap, and manifests that show an entry", host: "resources: [gone]\npatches:\n" + ours("name: web", own), given: pod("name: web", own)},

		{name: "a remote file", host: "resources: [" + remote + ".yaml]\n"},
		{name: "a chart", host: fromChart},
		{name: "a chart in a base that only sets replicas", host: onBase, base: fromChart + "patches:\n" + theirs("replicas: 1")},
		{name: "a chart in a base that places it", host: onBase, base: fromChart + "patches:\n" + theirs(own), want: "could not follow base (it changes what a chart"},
		{name: "a remote file in a base that renames it", host: onBase, base: "resources: [" + remote + ".yaml]\nnamePrefix: a-\n", want: "could not follow base"},
		{name: "a chart beside a base that renames", host: fromChart + onBase, base: "namePrefix: a-\n"},
		{name: "a chart before a component", host: fromChart + "components: [base]\n", base: "kind: Component\npatches:\n" + theirs(own), want: "could not follow base"},

		{name: "a component that is missing", host: list + "components: [gone]\n", want: "could not follow gone (it was not found)"},
		{name: "the same, given the output", host: list + "components: [gone]\n", given: output},
		{name: "a component that lists itself", host: list + "components: [base]\n", base: "kind: Component\ncomponents: [.]\n", want: "could not follow the whole build (it enters more than 1000 folders)"},

		{name: "a base's patch that is missing", host: onBase, base: baseList + "patches: [{path: gone.yaml}]\n", want: "other-patch: could not follow patches[0] of base (it was not found)"},
		{name: "the same, for these workloads", host: onBase, base: baseList + "patches: [{path: gone.yaml, target: {kind: Pod}}]\n", want: "could not follow patches[0] of base"},
		{name: "the same, for other workloads", host: onBase, base: baseList + "patches: [{path: gone.yaml, target: {kind: Job}}]\n"},
		{name: "the same, with a bad target", host: onBase, base: baseList + "patches: [{path: gone.yaml, target: {kind: (}}]\n", want: "its target's kind is invalid"},
		{name: "a base's patch that is remote", host: onBase, base: baseList + "patches: [{path: \"" + remote + "\"}]\n", want: "of base (it is remote)"},
		{name: "the host's patch that is missing", host: list + "patches: [{path: gone.yaml}]\n", want: "patches[0] cannot be read"},
		{name: "the same, with nothing to place", host: list + "patches: [{path: gone.yaml}]\n", given: "kind: ConfigMap\n"},

		{name: "a bad regular expression", host: list + "patches:\n" + item("name: (", sets), want: "could not follow patches[0] (its target's name is invalid"},
		{name: "a bad label selector", host: list + "patches:\n" + item("labelSelector: a in", sets), want: "its target's labelSelector is invalid"},
		{name: "a bad target in a base", host: onBase, base: baseList + "patches:\n" + item("annotationSelector: a in", sets), want: "patches[0] of base (its target's annotationSelector"},
		{name: "a bad target of a late patch", host: list + "patchesJson6902:\n" + item("name: (", "[{op: remove, path: /spec/tolerations}]"), want: "could not follow patchesJson6902[0] (its target's name"},
		{name: "a bad target of a patch that places nothing", host: list + "patches:\n" + item("name: (", "{spec: {replicas: 1}}")},

		{name: "an operation that is not applied", host: list + "patches:\n" + backwards, want: `could not follow patches[0] (its "add" at "/spec/tolerations/-1" was not applied)`},
		{name: "the same, in a base", host: onBase, base: baseList + "patches:\n" + backwards, want: "could not follow patches[0] of base"},
		{name: "the same, on a chart", host: fromChart + "patches:\n" + backwards, want: "could not follow patches[0]"},
		{name: "the same, given the output", host: list + "patches:\n" + backwards, given: output},
		{name: "one away from the placement", host: list + "patches:\n" + item("", "[{op: add, path: /spec/containers/3/args/-, value: --tolerations}]")},

		{name: "a release's folder that is found", host: flux("path: ./base\n"), base: baseList},
		{name: "one that is not", host: flux("path: ./gone\n"), want: "could not follow ./gone (no kustomization was found there), so a placement that is set there may be lost; give the output of flux build kustomization"},
		{name: "one with a variable", host: flux("path: ./${env}\n"), want: "could not follow ./${env}"},
		{name: "no path", host: flux(""), more: files{"kustomization.yaml": list}, want: "could not follow the top of its repository"},
		{name: "one that does not parse", host: flux("path: base\n"), base: "a: [", want: "could not follow base (kustomization.yaml: column 5: invalid YAML"},
		{name: "one with other workloads", host: flux("path: base\n"), base: "resources: []\n", want: "leads to no file with these workloads"},
		{name: "an Application's folder", host: application("path: gone, kustomize: {}"), want: "could not follow gone (no kustomization was found there), so a placement that is set there may be lost; give the output of kustomize build"},
		{name: "the same, which may take no patches", host: application("path: gone"), want: "none was found; if there is none, remove the patches and edit its files or values; if there is one, give the output of kustomize build"},
		{name: "a HelmRelease has no folder", host: helmRelease("")},
	} {
		t.Run(c.name, func(t *testing.T) {
			repository := files{"host.yaml": c.host, "all.yaml": sources}
			if c.base != "" {
				repository["base/kustomization.yaml"] = c.base
			}
			maps.Copy(repository, c.more)

			got := merged(t, repository.host("host.yaml"), cmp.Or(c.given, sources), selectPool)
			if c.want == "" {
				got.requireWarnings(t)
			} else {
				got.requireWarnings(t, c.want)
			}
		})
	}
}

func TestACallerWithoutFilesIsNotWarnedOfThem(t *testing.T) {
	for _, text := range []string{"", "resources: [base]\ncomponents: [more]\n", flux("path: ./apps\n")} {
		merged(t, Host{Text: []byte(text)}, pod("name: web", ""), tolerate("a")).requireWarnings(t)
	}
}
