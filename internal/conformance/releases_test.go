package conformance

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: default}
spec:
  interval: 1h
  prune: true
  sourceRef: {kind: GitRepository, name: shop}
  path: ./overlay
`

// Law 11, for a Flux Kustomization on top of a random overlay, as Flux builds it.
func FuzzIntoFlux(f *testing.F) {
	for seed := range uint64(24) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 13))
		repo := randomRepository(r)
		dir := newFolder(t, repo.files)
		dir.write("clusters/apps.yaml", fluxKustomization+[]string{"", "  nameSuffix: -z\n", `  patches:
  - target: {kind: Deployment, name: web}
    patch: '[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"key": "theirs", "operator": "Exists"}}]'
`}[r.IntN(3)])
		build := func() string {
			return dir.run(
				"flux build kustomization apps -n default --dry-run --path overlay --kustomization-file clusters/apps.yaml",
			)
		}
		into := func(manifests string) string {
			dir.pipe(manifests, strings.Fields("tolerate patch --into clusters -t zz --node-selector pool=010 -f -")...)
			return dir.read("clusters/apps.yaml")
		}
		before := build()
		first := into([]string{repo.sources, before}[r.IntN(2)])
		after := build()
		requirePlaced(t, before, after)
		require.Equal(t, first, into(after), "on the output")
		require.Equal(t, first, into(repo.sources), "on the sources")
	})
}

func requirePlaced(t *testing.T, before, after string) {
	t.Helper()
	add := patch.Add(
		patch.Placement{Tolerations: toleration.MustParseList("zz"), NodeSelector: nodeselector.MustParse("pool=010")},
	)
	want, _, err := patch.EditYAML([]byte(before), add)
	require.NoError(t, err)
	require.Equal(t, objectsIn(t, string(want)), objectsIn(t, after))
}

// kustomized gives manifests to kustomize with the settings at a path of a host, as its controller does.
func kustomized(t *testing.T, manifests string, settings any) string {
	k := map[string]any{"resources": []string{"all.yaml"}}
	fields, _ := settings.(map[string]any)
	maps.Copy(k, fields)
	files := map[string]string{"all.yaml": manifests, "kustomization.yaml": string(must(json.Marshal(k)))}

	return newFolder(t, files).run("kustomize build")
}

func postRendered(t *testing.T, manifests, host string) string {
	renderers, _ := fieldAt(decode(t, host).Object, "spec", "postRenderers").([]any)
	manifests = kustomized(t, manifests, nil)
	for _, renderer := range renderers {
		fields, _ := renderer.(map[string]any)
		manifests = kustomized(t, manifests, fields["kustomize"])
	}
	return manifests
}

func TestIntoReleases(t *testing.T) {
	const theirs = `[{target: {kind: Deployment}, patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: x}, spec: {template: {spec: {tolerations: [{key: theirs}]}}}}'}]`
	synced := func(t *testing.T, manifests, host string) string {
		settings := fieldAt(decode(t, host).Object, "spec", "source", "kustomize")
		return kustomized(t, manifests, settings)
	}
	for name, c := range map[string]struct {
		host  string
		build func(t *testing.T, manifests, host string) string
	}{
		"a first post-renderer": {helmRelease, postRendered},
		"after other renderers": {helmRelease + "  postRenderers:\n  - kustomize: {patches: " + theirs + "}\n  - kustomize:\n      images: [{name: a, newTag: b}]\n", postRendered},
		"an Application":        {application + "    path: shop\n", synced},
		"one that renames":      {application + "    path: shop\n    kustomize:\n      namePrefix: prod-\n      namespace: prod\n      patches: " + theirs + "\n", synced},
	} {
		t.Run(name, func(t *testing.T) {
			f := withChart(t, map[string]string{"host.yaml": c.host})
			sources := f.run("helm template shop chart --skip-tests --set legacy.enabled=true")
			into := func(manifests string) string {
				f.pipe(
					manifests,
					strings.Fields("tolerate patch --into host.yaml -t zz --node-selector pool=010 -f -")...)
				return f.read("host.yaml")
			}
			first := into(sources)
			after := c.build(t, sources, first)
			requirePlaced(t, c.build(t, sources, c.host), after)
			require.Equal(t, first, into(after), "on the output")
			require.Equal(t, first, into(sources), "on the sources")
		})
	}
}

func TestRealCRDsAcceptEditedHosts(t *testing.T) {
	c := newCluster(t)
	for _, name := range []string{"applications.yaml", "helmreleases.yaml", "kustomizations.yaml"} {
		crd := public(t, "crds/"+name)
		c.install(crd)
	}
	f := withChart(t, nil)
	accept := func(host, words string) {
		f.write("host.yaml", strings.Replace(host, ", namespace: default}\nspec", "}\nspec", 1))
		f.run("tolerate " + words + " host.yaml -t a=010:NoExecute:5 --node-selector y=true --node-affinity zone")
		require.Contains(t, f.read("host.yaml"), "tolerationSeconds")
		c.kubectl(f.read("host.yaml"), "create", "--dry-run=server", "--validate=strict", "-f", "-")
	}
	for _, host := range slices.Concat(hostsFor("")[1:], hostsFor("legacy: {enabled: false}\n")[1:]) {
		accept(host, "add --chart chart -i")
	}
	for _, host := range []string{helmRelease, fluxKustomization, application + "    path: shop\n"} {
		accept(host, "patch --kind Deployment -l app=shop --into")
	}
}

// What is learned from a CRD must leave an object valid under that CRD.
func TestLearnedKindsStayValid(t *testing.T) {
	c := newCluster(t)
	crd := string(must(os.ReadFile(filepath.Join(root, "patch/testdata/crds/fleets.yaml"))))
	c.install(crd)
	c.write("crd.yaml", crd)
	for _, spec := range []string{"{web: {}}", "{web: {}, shards: [{name: a}], placement: {osd: {}}, job: {template: {containers: []}}}"} {
		edited := c.pipe("{apiVersion: example.com/v1, kind: Fleet, metadata: {name: a}, spec: "+spec+"}",
			strings.Fields("tolerate add --crds crd.yaml -t a --node-affinity zone")...)
		c.kubectl(edited, "create", "--dry-run=server", "--validate=strict", "-f", "-")
	}
}
