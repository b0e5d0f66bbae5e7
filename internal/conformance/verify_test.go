package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/yaml"
)

const (
	verifiedFlags  = "-t infra:NoSchedule --node-selector pool=infra"
	verifiedFields = "tolerations: [{key: infra, operator: Exists, effect: NoSchedule}], nodeSelector: {pool: infra}"
)

// verifyReport is what "verify -o json" prints.
type verifyReport struct {
	Workloads []struct {
		Workload struct{ Kind, Name string }
		Placed   bool
	}
	Unverified []struct{ Source, Reason string }
}

func (f folder) verify(more ...string) (report verifyReport, status int) {
	f.Helper()
	args := slices.Concat(strings.Fields("tolerate verify -o json "+verifiedFlags), more)

	stdout, stderr, status := f.try("", args...)
	require.NoError(f, json.Unmarshal([]byte(stdout), &report), stderr)

	return report, status
}

// requireVerdict holds verify against the real programs' output, workload by workload.
func (f folder) requireVerdict(built string, more ...string) {
	f.Helper()
	want := placedIn(f, built)
	require.NotEmpty(f, want)

	report, status := f.verify(more...)
	got := map[string]bool{}
	for _, w := range report.Workloads {
		got[w.Workload.Name] = w.Placed
	}

	require.Empty(f, report.Unverified)
	require.Len(f, report.Workloads, len(want))
	require.Equal(f, want, got, built)
	require.Equal(f, !slices.Contains(slices.Collect(maps.Values(want)), false), status == 0)
}

// placedIn says of each Deployment whether it runs on the new pool and nowhere else, by upstream's matching.
func placedIn(t testing.TB, manifests string) map[string]bool {
	selects := func(spec corev1.PodSpec, pool string) bool {
		node := &corev1.Node{}
		node.Labels = map[string]string{"pool": pool}
		return must(nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: spec}).Match(node))
	}
	tolerates := func(t corev1.Toleration) bool { return t.Key == "infra" && t.Operator == corev1.TolerationOpExists }

	placed := map[string]bool{}
	for text := range strings.SplitSeq(manifests, "\n---") {
		if !strings.Contains(text, "\nkind: Deployment") {
			continue
		}

		var d appsv1.Deployment
		require.NoError(t, yaml.Unmarshal([]byte(text), &d))

		spec := d.Spec.Template.Spec
		placed[d.Name] = slices.ContainsFunc(spec.Tolerations, tolerates) && selects(spec, "infra") &&
			!selects(spec, "old")
	}

	return placed
}

func verifiedDeployment(name, fields string) string {
	return "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name +
		"\nspec:\n  template:\n    spec: {containers: [{name: c, image: i}], " + fields + "}\n"
}

// patchEntry returns an item of "patches" that gives the Deployments of a name some fields.
func patchEntry(name, fields string) string {
	return fmt.Sprintf("{target: {kind: Deployment, name: %q}, patch: %q}", name,
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {template: {spec: {"+fields+"}}}}")
}

// defeats are fields that undo the placement, or contradict it.
var defeats = []string{
	"tolerations: [{key: other, operator: Exists}]",
	"nodeSelector: {pool: old}",
	"nodeSelector: null",
	"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: NotIn, values: [infra]}]}]}}}",
}

func oneOf(r *rand.Rand, choices ...string) string {
	return choices[r.IntN(len(choices))]
}

// defeatedOverlay writes a base, has add place it, and then writes an overlay that may undo that.
func defeatedOverlay(t *testing.T, r *rand.Rand) folder {
	f := newFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [all.yaml]\n",
		"base/all.yaml": verifiedDeployment("web", "") + verifiedDeployment("api", "") +
			"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: pools}, data: {old: old}}\n",
	})
	f.run("tolerate add -i base " + verifiedFlags)

	entry := patchEntry("web", oneOf(r, defeats...))
	overlay := "resources: [../base]\n"

	switch r.IntN(7) {
	case 0:
		overlay += `replacements:
- source: {kind: ConfigMap, name: pools, fieldPath: data.old}
  targets: [{select: {name: api}, fieldPaths: [spec.template.spec.nodeSelector.pool]}]
`
	case 1:
		f.write("part/kustomization.yaml", "{kind: Component, patches: ["+entry+"]}\n")
		overlay += "components: [../part]\n"
	case 2:
		f.write(
			"overlay/change.yaml",
			"{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, "+entry[1:]+"\n",
		)
		overlay += "transformers: [change.yaml]\n"
	case 3:
		f.write("overlay/drop.json", `[{"op": "remove", "path": "/spec/template/spec/tolerations"}]`)
		overlay += "patchesJson6902: [{target: {group: apps, version: v1, kind: Deployment, name: web}, path: drop.json}]\n"
	case 4:
		f.write("part/kustomization.yaml", "{kind: Component, resources: [late.yaml]}\n")
		f.write("part/late.yaml", verifiedDeployment("late", ""))
		overlay += "components: [../part]\n"
	case 5:
		overlay += "patches: [" + entry + "]\n"
	}
	f.write("overlay/kustomization.yaml", overlay)

	return f
}

// Law 15, for an overlay as kustomize builds it.
func FuzzVerifyOverlay(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		dir := defeatedOverlay(t, rand.New(rand.NewPCG(seed, 15)))

		dir.requireVerdict(dir.run("kustomize build overlay"), ".")
	})
}

// Law 15, for a Flux Kustomization. Its patches run before an overlay's replacements and transformers.
func FuzzVerifyFlux(f *testing.F) {
	for seed := range uint64(16) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 16))
		dir := defeatedOverlay(t, r)

		path := "overlay"
		if r.IntN(3) == 0 {
			path = "apps"
			dir.write("apps/deep/down/loose.yml", verifiedDeployment("loose", oneOf(r, "", verifiedFields)))
			dir.write("apps/own/kustomization.yaml", "resources: [../../overlay]\n")
		}

		spec := oneOf(r, "", "  nameSuffix: -z\n", "  targetNamespace: shop\n")
		switch r.IntN(4) {
		case 0:
			spec += "  patches: [" + patchEntry(".*", verifiedFields) + "]\n"
		case 1:
			spec += "  patches: [" + patchEntry("api", oneOf(r, defeats...)) + "]\n"
		case 2:
			dir.write(
				"extra/kustomization.yaml",
				"{kind: Component, patches: ["+patchEntry(".*", verifiedFields)+"]}\n",
			)
			spec += "  components: [../extra]\n"
		case 3:
			variable := oneOf(r, "${pool}", "${unset:=infra}", "${pool:-infra}", "$${pool}", "${unset}x")
			spec += "  patches: [" + patchEntry("api", "nodeSelector: {pool: '"+variable+"'}") + "]\n" +
				"  postBuild: {substitute: {pool: " + oneOf(r, "infra", "old") + "}}\n"
		}
		dir.write("clusters/apps.yaml", strings.NewReplacer("./overlay", "./"+path).Replace(fluxKustomization)+spec)

		built := dir.run(
			"flux build kustomization apps -n default --dry-run --kustomization-file clusters/apps.yaml --path",
			path,
		)
		dir.requireVerdict(built, ".")
	})
}

// verifiedChart has a workload that its values place, one that they may switch on, and a hook.
var verifiedChart = map[string]string{
	"Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.2.3}\n",
	"values.yaml": "{agent: false, tolerations: [], nodeSelector: {pool: old}}\n",
	"templates/all.yaml": verifiedDeployment("{{ .Release.Name }}-web", verifiedValues) +
		"{{ if .Values.agent }}\n" + verifiedDeployment("{{ .Release.Name }}-agent", "") + "{{ end }}\n",
	"templates/hook.yaml": strings.Replace(verifiedDeployment("{{ .Release.Name }}-hook", verifiedValues),
		"metadata:\n", "metadata:\n  annotations: {helm.sh/hook: pre-install}\n", 1),
}

const verifiedValues = "tolerations: {{ toJson .Values.tolerations }}, nodeSelector: {{ toJson .Values.nodeSelector }} "

func (f folder) writeChart(path string) {
	for name, text := range verifiedChart {
		f.write(path+"/"+name, text)
	}
}

func randomValues(r *rand.Rand) string {
	choices := append([]string{verifiedFields, verifiedFields, verifiedFields, "", "agent: true"}, defeats[:3]...)

	return "{" + oneOf(r, choices...) + "}"
}

// Law 15, for releases as Helm renders them, with each host's order of values.
func FuzzVerifyReleases(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 17))
		weak, strong, pool := randomValues(r), randomValues(r), oneOf(r, "", "infra", "old")

		dir := newFolder(t, map[string]string{"repo/app/weak.yaml": weak, "strong.yaml": strong})
		dir.writeChart("charts/shop")

		helm := "helm template db charts/shop -f repo/app/weak.yaml -f strong.yaml"
		if pool != "" {
			helm += " --set nodeSelector.pool=" + pool
		}
		built := dir.run(helm)

		if seed%2 == 0 {
			parameters := ""
			if pool != "" {
				parameters = "{name: nodeSelector.pool, value: " + pool + "}"
			}
			dir.write("repo/app.yaml", `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: db}
spec:
  sources:
  - {repoURL: "https://git.example/repo", ref: own}
  - chart: shop
    targetRevision: 1.x
    helm: {valueFiles: [$own/app/weak.yaml], valuesObject: `+strong+`, parameters: [`+parameters+`]}
`)
			dir.requireVerdict(built, "--charts", "charts", "repo")
			return
		}

		from := "{kind: ConfigMap, name: db}"
		if pool != "" {
			from += ", {kind: ConfigMap, name: db, valuesKey: pool, targetPath: nodeSelector.pool}"
		}
		patches := "[" +
			patchEntry(oneOf(r, ".*", "db-web", "none"), oneOf(r, verifiedFields, defeats[0], defeats[3])) +
			"]"

		dir.write("repo/app/kustomization.yaml", `resources: [release.yaml]
generatorOptions: {disableNameSuffixHash: true}
configMapGenerator: [{name: db, files: [values.yaml=weak.yaml], literals: [pool=`+pool+`]}]
`)
		dir.write("repo/app/release.yaml", `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db}
spec:
  chart: {spec: {chart: shop, version: ">=1", sourceRef: {kind: HelmRepository, name: any}}}
  valuesFrom: [`+from+`]
  values: `+strong+`
  postRenderers: [{kustomize: {patches: `+patches+`}}]
`)
		dir.write("post/all.yaml", built)
		dir.write("post/kustomization.yaml", "{resources: [all.yaml], patches: "+patches+"}")

		dir.requireVerdict(dir.run("kustomize build post"), "--charts", "charts", "repo")
	})
}

// Law 15, for helmCharts in a base. Kustomize is the judge of how their values merge.
func FuzzVerifyHelmCharts(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 18))

		dir := newFolder(t, map[string]string{"base/one.yaml": randomValues(r), "base/two.yaml": randomValues(r)})
		dir.writeChart("base/charts/shop")
		dir.write("base/charts/shop/values.yaml", oneOf(r, verifiedChart["values.yaml"], "{"+verifiedFields+"}"))

		// With no repo, kustomize has nowhere to pull from.
		dir.write(
			"base/kustomization.yaml",
			"helmCharts:\n- name: shop\n  releaseName: db\n  valuesInline: "+
				randomValues(r)+"\n"+
				oneOf(r, "", "  valuesFile: one.yaml\n")+
				oneOf(r, "", "", "  additionalValuesFiles: [two.yaml]\n")+
				oneOf(r, "", "", "  valuesMerge: merge\n", "  valuesMerge: replace\n")+
				oneOf(r, "", "  skipHooks: true\n"),
		)
		dir.write("overlay/kustomization.yaml", "resources: [../base]\nnamePrefix: p-\n"+
			oneOf(r, "", "", "patches: ["+patchEntry(".*web", defeats[0])+"]\n"))

		dir.requireVerdict(dir.run("kustomize build --enable-helm overlay"), "--exclude", "base/{one,two}.yaml", ".")
	})
}

func TestVerifyStaysOffTheNetwork(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	files := map[string]string{
		"base/kustomization.yaml":    "resources: [../deep]",
		"deep/kustomization.yaml":    "Resources: [URL/a.yaml]",
		"git/kustomization.yaml":     "components: ['URL/a/b.git//c?ref=d']",
		"patch/kustomization.yaml":   "patches: [{path: URL/a.yaml}]",
		"data/kustomization.yaml":    "configMapGenerator: [{name: a, files: [key=URL/a]}]",
		"openapi/kustomization.yaml": "openapi: {path: URL/a.json}",
		"builtin/kustomization.yaml": "transformers: [t.yaml]",
		"builtin/t.yaml":             "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: URL/a.yaml}",
		"pull/kustomization.yaml":    "helmCharts: [{name: a, version: 1.0.0, repo: URL}]",
		"umbrella/Chart.yaml":        "{apiVersion: v2, name: u, version: 1.0.0, dependencies: [{name: a, version: 1.0.0, repository: URL}]}",
		"schema/Chart.yaml":          "{apiVersion: v2, name: s, version: 1.0.0}",
		"schema/values.schema.json":  `{"$ref": "URL/schema.json"}`,
		"schema/templates/a.yaml":    verifiedDeployment("web", verifiedFields),
	}
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "URL", server.URL)
	}
	f := newFolder(t, files)
	need(t, "kustomize")
	need(t, "helm")
	before := f.run("find .")

	report, status := f.verify(".")

	var sources []string
	for _, u := range report.Unverified {
		sources = append(sources, u.Source)
	}
	require.Equal(t, []string{"base", "builtin", "data", "git", "openapi", "patch", "pull", "umbrella"}, sources)
	require.Len(t, report.Workloads, 1)
	require.Equal(t, 1, status)
	require.Zero(t, requests.Load())
	require.Equal(t, before, f.run("find ."))
}

func TestVerifyWithKubectlAlone(t *testing.T) {
	f := newFolder(t, map[string]string{
		"good/kustomization.yaml":   "resources: [web.yaml]",
		"good/web.yaml":             verifiedDeployment("web", verifiedFields),
		"broken/kustomization.yaml": "resources: [absent.yaml]",
	})
	bin := t.TempDir()
	require.NoError(t, os.Symlink(need(t, "kubectl"), filepath.Join(bin, "kubectl")))
	f.env = []string{"PATH=" + bin}

	report, status := f.verify(".")

	require.Equal(t, 1, status)
	require.Len(t, report.Workloads, 1)
	require.True(t, report.Workloads[0].Placed)
	require.Len(t, report.Unverified, 1)
	require.Regexp(t, "^kubectl kustomize: .*absent.yaml", report.Unverified[0].Reason)
}

// Helm is the judge of where crds end, of an umbrella's dependencies, and of what comes only later.
func TestVerifySeesAllOfAChart(t *testing.T) {
	f := newFolder(t, map[string]string{
		"repo/app/Chart.yaml":  "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: shop, version: 1.x}]}",
		"repo/app/values.yaml": "shop: {" + verifiedFields + "}",
		"repo/app/crds/a.yaml": verifiedDeployment("in-crds", ""),
		"repo/app/templates/a.yaml": "{{ if .Release.IsUpgrade }}\n" + verifiedDeployment("later", "") + "{{ end }}\n" +
			`{{ if .Capabilities.APIVersions.Has "a.example/v1" }}` + "\n" + verifiedDeployment("with-api", "") + "{{ end }}\n",
		"repo/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db}
spec:
  chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: flux-system}}}
  postRenderers: [{kustomize: {patches: [` + patchEntry("in-crds|later", verifiedFields) + `]}}]
`,
	})
	f.writeChart("source/shop")
	f.run("helm package source/shop -d charts")
	need(t, "kustomize")

	report, _ := f.verify("--charts", "charts", "repo")

	got := map[string]bool{}
	for _, w := range report.Workloads {
		got[w.Workload.Name] = w.Placed
	}
	require.Empty(t, report.Unverified)
	require.Equal(
		t,
		map[string]bool{"db-web": true, "db-hook": true, "later": true, "in-crds": false, "with-api": false},
		got,
	)
}

// BenchmarkVerify has 50 releases, each with values of its own, beside a shell loop that runs the same programs.
func BenchmarkVerify(b *testing.B) {
	const releases = 50

	f := newFolder(b, nil)
	f.writeChart("charts/shop")
	for i := range releases {
		name := fmt.Sprint("app", i)
		values := fmt.Sprintf("{id: %d, %s}", i, verifiedFields)

		f.write("values/"+name+".yaml", values)
		f.write("repo/"+name+"/kustomization.yaml", "resources: [release.yaml]\n")
		f.write(
			"repo/"+name+"/release.yaml",
			"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: "+
				name+"}, spec: {chart: {spec: {chart: shop}}, values: "+values+"}}\n",
		)
	}
	for _, name := range []string{"tolerate", "kustomize", "helm"} {
		need(b, name)
	}

	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			out := folder{TB: b, dir: f.dir}.run("tolerate verify --charts charts repo " + verifiedFlags)
			require.Contains(b, out, "100 of 100 workloads placed")
		}
	})
	b.Run("shell loop", func(b *testing.B) {
		const loop = `for app in $(ls repo); do kustomize build repo/$app; helm template $app charts/shop -f values/$app.yaml; done`
		for b.Loop() {
			require.Len(b, placedIn(b, folder{TB: b, dir: f.dir}.run("sh -ec", loop)), 2*releases)
		}
	})
}
