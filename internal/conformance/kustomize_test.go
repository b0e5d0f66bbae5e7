package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// repository is a random kustomize overlay, with the paths of its sources.
type repository struct {
	files   map[string]string
	sources string
}

func randomRepository(r *rand.Rand) repository {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	repo := repository{files: map[string]string{}}
	renaming := func(twins bool) string {
		text := pick("", "", "namePrefix: prod-\n") + pick("", "", "nameSuffix: \"-1\"\n")
		if !twins {
			text += pick("", "namespace: prod\n")
		}
		return text
	}
	// Each workload has tolerations, so that a JSON patch has something to go by.
	own := func() string {
		return pick(
			"tolerations: [{key: keep, operator: Exists}]",
			"tolerations: [{key: keep, value: a}, {key: zz, operator: Exists}]",
		) +
			pick("", "\n      nodeSelector: {disk: ssd}")
	}
	workload := func(name, namespace, placement string) string {
		return "---\n" +
			strings.Replace(
				deploymentYAML(name, placement),
				`"}`,
				`"`+namespace+", labels: {tier: "+pick("web", "db")+"}}",
				1,
			)
	}
	twins := r.IntN(3) == 0
	repo.sources = workload("web", "", own()) +
		workload(pick("prod-web", "a.b", "api"), pick("", ", namespace: shop"), own())
	if twins {
		repo.sources += workload("web", ", namespace: shop", own())
	}
	repo.sources += strings.Replace(workload("bare", "", pick("", "tolerations: []")), "tier: ", "other: ", 1)

	patches := func(dir string) (text string) {
		for i := range r.IntN(3) {
			key := fmt.Sprint(path.Base(dir), i)
			const merge = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {template: {spec: %s}}}`
			body := pick(
				fmt.Sprintf(merge, "{tolerations: [{key: "+key+", operator: Exists}]}"),
				fmt.Sprintf(merge, "{nodeSelector: {"+key+": x}}"),
				fmt.Sprintf(merge, "{priorityClassName: high}"),
				`[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"key": "`+key+`", "operator": "Exists"}}]`,
				`[{"op": "replace", "path": "/spec/template/spec/tolerations/0/key", "value": "`+key+`"}]`,
			)
			text += "- target: {kind: Deployment, " +
				pick("name: web", "labelSelector: tier=web", "labelSelector: tier", "name: web, namespace: default") +
				"}\n"
			if r.IntN(2) == 0 {
				text += "  patch: '" + body + "'\n"
			} else {
				text += "  path: " + key + ".yaml\n"
				repo.files[path.Join(dir, key+".yaml")] = body
			}
		}
		if text == "" {
			return ""
		}
		return "patches:\n" + text
	}
	resource := "all.yaml"
	repo.files["overlay/all.yaml"] = repo.sources
	if r.IntN(2) == 0 {
		resource = "../base"
		repo.files["base/all.yaml"] = repo.sources
		repo.files["base/kustomization.yaml"] = "resources: [all.yaml]\n" + renaming(twins) + patches("base")
	}
	overlay := "overlay/" + pick("kustomization.yaml", "kustomization.yml", "Kustomization")
	repo.files[overlay] = "resources: [" + resource + "] # ours\n" + renaming(twins) + patches("overlay")
	return repo
}

func objectsIn(t testing.TB, text string) (objects []*unstructured.Unstructured) {
	for doc := range strings.SplitSeq(text, "\n---\n") {
		objects = append(objects, decode(t, doc))
	}
	return objects
}

// Law 11: after --into, kustomize's output has the change and has lost nothing,
// and a second run changes no byte, whether it is given the sources or that output.
func FuzzInto(f *testing.F) {
	for seed := range uint64(120) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 11))
		repo := randomRepository(r)
		dir := newFolder(t, repo.files)
		before := dir.run("kustomize build overlay")
		given := []string{repo.sources, before}[r.IntN(2)]
		p := patch.Placement{Tolerations: toleration.MustParseList("zz")}
		if r.IntN(2) == 0 {
			p.NodeSelector = nodeselector.MustParse("pool=010")
		}
		if r.IntN(3) == 0 {
			p.NodeAffinity = nodeselector.MustParse("zone=a").Requirements().Affinity()
		}
		dir.write("placement.json", string(must(json.Marshal(p))))
		into := func(manifests string) map[string]string {
			dir.pipe(manifests, strings.Fields("tolerate patch --into overlay --placement placement.json -f -")...)
			return dir.files()
		}
		first := into(given)

		after := dir.run("kustomize build overlay")
		want := objectsIn(t, before)
		for _, obj := range want {
			must(patch.EditObject(obj, patch.Add(p), nil))
		}
		require.Equal(t, want, objectsIn(t, after))
		require.Equal(t, first, into(after), "on the output")
		require.Equal(t, first, into(repo.sources), "on the sources")
	})
}

// Without the files, the library has only the kustomization's own text to go by.
func TestEditKustomizationFromWithoutFiles(t *testing.T) {
	const appends = "patches:\n- target: {kind: Deployment}\n  patch: '[{\"op\": \"add\", \"path\": \"/spec/template/spec/tolerations/-\", \"value\": {\"key\": \"theirs\"}}]'\n"
	add := patch.Add(patch.Placement{Tolerations: toleration.MustParseList("zz")})
	for _, name := range []string{"web", "prod-web"} {
		for _, settings := range []string{"", "namespace: prod\n", "namePrefix: prod-\n", "nameSuffix: -x\nnamespace: prod\n" + appends} {
			for _, from := range []string{"sources", "output"} {
				t.Run(name+" "+settings+from, func(t *testing.T) {
					sources := deploymentYAML(name, "tolerations: [{key: keep}]")
					k := []byte("resources: [all.yaml]\n" + settings)
					build := func(k []byte) string {
						files := map[string]string{"all.yaml": sources, "kustomization.yaml": string(k)}

						return newFolder(t, files).run("kustomize build")
					}
					before := build(k)
					k = must(
						patch.EditKustomizationFrom(
							k,
							[]byte(map[string]string{"sources": sources, "output": before}[from]),
							add,
						),
					)
					want := decode(t, before)
					must(patch.EditObject(want, add, nil))
					require.Equal(t, want, decode(t, build(k)))
					for _, again := range []string{sources, build(k)} {
						require.Equal(t, string(k), string(must(patch.EditKustomizationFrom(k, []byte(again), add))))
					}
				})
			}
		}
	}
}

func tolerationsIn(text string) (lists []string) {
	for _, w := range must(patch.Find([]byte(text))) {
		lists = append(
			lists,
			w.Target.Namespace+"/"+w.Target.Name+" "+w.Placement.Tolerations.String()+" "+w.Placement.NodeSelector.String(),
		)
	}
	return lists
}

func TestIntoOverTime(t *testing.T) {
	const build = "kustomize build > cur.yaml; "
	const rival = `printf '%s\n' '- target: {kind: Deployment}' "  patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {template: {spec: {tolerations: [{key: late}]}}}}'" >> kustomization.yaml; `
	for _, c := range []struct {
		name, folder, script string
		want                 []string
	}{
		{"twice on the output", "into-rerun", strings.Repeat(build+"tolerate patch --into . -f cur.yaml -t zz; ", 2), []string{"/web zz "}},
		{"twins", "into-two-ns", "tolerate patch --into . -f d.yaml -t zz", []string{"shop/web keep,zz ", "/web zz "}},
		{"renamed", "into-renamed", build + "tolerate patch --into . -f cur.yaml -t zz", []string{"prod/web zz "}},
		{"another file name", "into-yml", "tolerate patch --into kustomization.yaml -t zz --kind Deployment", []string{"/web zz "}},
		{"the output adds up", "into-renamed", build + "tolerate patch --into . -f cur.yaml --node-selector a=b -t a; " + build + "tolerate patch --into . -f cur.yaml -t b", []string{"prod/web a,b a=b"}},
		{"a later patch", "into-rerun", "tolerate patch --into . -f d.yaml -t zz --node-selector a=b; " + rival + build + "tolerate patch --into . -f cur.yaml -t zz", []string{"/web late=,zz a=b"}},
		{"after a blind entry", "into-rerun", "tolerate patch --into . -t a --kind Deployment; tolerate patch --into . -f d.yaml -t b", []string{"/web a,b "}},
		{"after an appending component", "into-rerun", "mkdir c; tolerate patch --format kustomize-append -t a --kind Deployment > c/kustomization.yaml; " +
			"echo 'components: [c]' >> kustomization.yaml; if tolerate patch --into . -f d.yaml -t b; then exit 1; fi; " + build + "tolerate patch --into . -f cur.yaml -t b", []string{"/web a,b "}},
	} {
		t.Run(c.name, func(t *testing.T) {
			need(t, "tolerate")
			need(t, "kustomize")
			f := releasedInputs(t)
			f.dir = filepath.Join(f.dir, "faults", c.folder)
			f.run("sh -ec", c.script)
			require.ElementsMatch(t, c.want, tolerationsIn(f.run("kustomize build")))
		})
	}
}

// An entry that the released command stored is known again, and mended if it selects too much.
func TestReleasedEntriesAreKnown(t *testing.T) {
	released := firstRelease.build(t)
	for name, want := range map[string][]string{"into-rerun": {"/web zz "}, "into-two-ns": {"shop/web keep,zz ", "/web zz "}} {
		t.Run(name, func(t *testing.T) {
			f := releasedInputs(t)
			f.dir = filepath.Join(f.dir, "faults", name)
			f.pipe("", released, "patch", "--into", ".", "-f", "d.yaml", "-t", "zz")
			f.run("tolerate patch --into . -f d.yaml -t zz")
			require.Equal(t, 1, strings.Count(f.read("kustomization.yaml"), "tolerate-placement"))
			require.ElementsMatch(t, want, tolerationsIn(f.run("kustomize build")))
		})
	}
}
