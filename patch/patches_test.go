package patch_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

func newPool(t *testing.T) patch.Placement {
	p, err := patch.ParsePlacement([]byte("tolerations: new\nnodeSelector: pool=new\n"))
	require.NoError(t, err)

	return p
}

// inlinePatch returns a kustomization with one patch.
func inlinePatch(target, body string) string {
	return "resources: [web.yaml]\npatches:\n- target: {" + target + "}\n  patch: |-\n    " + body + "\n"
}

func TestEditPatches(t *testing.T) {
	const deployment = "kind: Deployment"
	merge := func(spec string) string { return "{kind: Deployment, spec: {template: {spec: " + spec + "}}}" }
	operation := func(op, path, value string) string {
		return "[{op: " + op + ", path: /spec/template/spec" + path + ", value: " + value + "}]"
	}
	ofDeployments := func(body string) string { return inlinePatch(deployment, body) }
	remote := func(host string) string { return strings.Replace(host, "web.yaml", "https://example.com/all.yaml", 1) }
	list, selector := operation("add", "/tolerations", "[{key: a}]"), operation("add", "/nodeSelector", "{a: b}")
	const listAsItem = "  - target: {kind: Deployment}\n    patch: |\n      - {op: add, path: /spec/template/spec/tolerations, value: [{key: a}]}\n"
	daemons := patch.Scope{TolerateOnly: []string{"DaemonSet"}}

	for _, c := range []struct {
		name, host         string
		scope              patch.Scope
		tolerates, selects bool
		passedOver         string
	}{
		{name: "a list", host: ofDeployments(merge("{tolerations: [{key: a}]}")), tolerates: true, selects: true},
		{name: "a selector", host: ofDeployments(merge("{nodeSelector: {a: b}}")), selects: true},
		{name: "something else", host: ofDeployments(merge("{containers: [{name: c}]}"))},
		{name: "a deleted list", host: ofDeployments(merge("{tolerations: null}")), passedOver: "deletes the base's tolerations"},
		{name: "a deleted object", host: ofDeployments("{$patch: delete, kind: Deployment}")},
		{name: "a replaced pod spec", host: ofDeployments(merge("{$patch: replace}")), passedOver: "replaces the whole pod spec"},
		{name: "a variable", host: ofDeployments(merge(`{tolerations: [{key: [a]}]}`)), passedOver: "cannot be read"},
		{name: "no YAML", host: ofDeployments("tolerations: ["), passedOver: "cannot be read"},
		{name: "an operation on the list", host: ofDeployments(list), tolerates: true},
		{name: "an operation on the selector", host: ofDeployments(selector), selects: true},
		{name: "a new pod spec", host: ofDeployments(operation("replace", "", "{containers: []}")), tolerates: true, selects: true},
		{name: "a file of operations", host: list, tolerates: true},
		{name: "a Service's new spec", host: "[{op: replace, path: /spec, value: {ports: []}}]"},
		{name: "an appended item", host: ofDeployments(operation("add", "/tolerations/-", "{key: a}"))},
		{name: "a test", host: ofDeployments(operation("test", "/tolerations", "[]"))},
		{name: "another label", host: ofDeployments(operation("add", "/nodeSelector/a", "b"))},
		{name: "the same label", host: ofDeployments(operation("add", "/nodeSelector/pool", "b")), passedOver: "the label pool"},
		{name: "a removed list", host: ofDeployments(operation("remove", "/tolerations", "")), passedOver: "deletes or replaces"},
		{name: "a removed item", host: ofDeployments(operation("remove", "/tolerations/0", "")), passedOver: "a part of the tolerations"},
		{name: "values", host: inlinePatch("kind: HelmRelease", "spec: {values: {tolerations: []}}"), passedOver: "not known to be a workload"},
		{name: "another place", host: ofDeployments("[{op: add, path: /x/tolerations, value: []}]"), passedOver: "not known to have one"},
		{name: "in quotes", host: "patches: [{target: {kind: Deployment}, patch: '" + list + "'}]", passedOver: `not written with "|"`},
		{name: "a selector alone, over a remote base", host: remote(ofDeployments(selector)), passedOver: "may not get the rest"},
		{name: "a selector that merges with a remote base's", host: remote(ofDeployments(merge("{nodeSelector: {a: b}}")))},
		{name: "a kind that only tolerates", host: inlinePatch("kind: DaemonSet", selector), scope: daemons},
		{name: "a kind that may", host: inlinePatch("name: web", selector), scope: daemons, passedOver: "may not get the rest"},
		{name: "kinds that do not", host: inlinePatch("kind: Deployment|Job", selector), scope: daemons, selects: true},
		{name: "a kind left out", host: ofDeployments(list), scope: patch.Scope{ExcludeKinds: []string{"deployment"}}},
		{
			name: "a kind that may be left out", host: inlinePatch("name: web", list),
			scope: patch.Scope{ExcludeKinds: []string{"Job"}}, passedOver: "that are left out",
		},
		{name: "another name", host: inlinePatch("name: api", list), scope: patch.Scope{Targets: []patch.Target{{Name: "web"}}}},
		{
			name: "the same name", host: inlinePatch("name: web", list),
			scope: patch.Scope{Targets: []patch.Target{{Name: "web"}}}, tolerates: true,
		},
		{
			name: "any name", host: ofDeployments(list),
			scope: patch.Scope{Targets: []patch.Target{{Name: "web"}}}, passedOver: "that are left out",
		},
		{
			name: "Flux's", tolerates: true,
			host: "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  patches:\n" + listAsItem,
		},
		{
			name: "a beta post-renderer", tolerates: true, selects: true,
			host: "apiVersion: helm.toolkit.fluxcd.io/v2beta1\nkind: HelmRelease\n" +
				"spec: {postRenderers: [{kustomize: {patchesStrategicMerge: [" + merge("{tolerations: [{key: a}]}") + "]}}]}",
		},
		{name: "no host", host: "replicaCount: 1\npatches:\n" + listAsItem},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, report, err := c.scope.EditPatches(patch.Host{Text: []byte(c.host)}, patch.Add(newPool(t)))
			require.NoError(t, err)

			require.Equal(t, c.tolerates, strings.Contains(string(out), `key: "new"`), string(out))
			require.Equal(t, c.selects, strings.Contains(string(out), `"pool": "new"`), string(out))
			require.Equal(t, c.tolerates || c.selects, len(report.Changed) > 0)
			if c.passedOver == "" {
				require.Empty(t, report.PassedOver)
			} else {
				require.Len(t, report.PassedOver, 1)
				require.Contains(t, report.PassedOver[0].Message, c.passedOver)
			}

			undone, _, err := c.scope.EditPatches(patch.Host{Text: out}, patch.Remove(newPool(t)))
			require.NoError(t, err)
			require.Equal(t, c.host, string(undone))
		})
	}
}

func TestRemoveNamesAnOperationThatKeepsAdding(t *testing.T) {
	for _, operation := range []string{
		"{op: add, path: /spec/template/spec/tolerations/-, value: {key: new, operator: Exists}}",
		"{op: add, path: /spec/template/spec/nodeSelector/pool, value: new}",
	} {
		_, report, err := patch.Scope{}.EditPatches(
			patch.Host{Text: []byte("- " + operation)},
			patch.Remove(newPool(t)),
		)

		require.NoError(t, err)
		require.Len(t, report.PassedOver, 1, operation)
	}
}

func TestRemoveTakesOutEntries(t *testing.T) {
	const bare = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec:\n      containers: []\n"
	const withOwn = bare + "      tolerations: [{key: own, operator: Exists}]\n"
	const helmRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  interval: 1m\n"
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: app\n"
	const argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    path: app\n"
	const local = "resources: [app/web.yaml]\n"
	earlier, err := patch.ParsePlacement([]byte("tolerations: earlier"))
	require.NoError(t, err)

	for _, c := range []struct {
		name, host, workload string
		also                 patch.Placement
		stays                string // what is left of the entry
		isNamed              bool
	}{
		{name: "a kustomization", host: local, workload: withOwn},
		{name: "beside another patch", host: local + "patches:\n- path: other.yaml\n", workload: withOwn},
		{name: "Flux", host: flux, workload: withOwn},
		{name: "Argo CD", host: argo, workload: withOwn},
		{name: "a post-renderer", host: helmRelease, workload: bare},
		{name: "what another run added", host: local, workload: withOwn, also: earlier, stays: "earlier"},
		{name: "a list that cannot be compared", host: helmRelease, workload: withOwn, stays: "own", isNamed: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := fstest.MapFS{
				"app/web.yaml":           {Data: []byte(c.workload)},
				"app/kustomization.yaml": {Data: []byte("resources: [web.yaml]\n")},
				"other.yaml":             {Data: []byte(bare + "      tolerations: [{key: theirs}]\n")},
			}
			host := patch.Host{
				Text:     []byte(c.host),
				ReadFile: func(name string) ([]byte, error) { return fs.ReadFile(files, name) },
			}

			add := patch.Chain(patch.Add(c.also), patch.Add(newPool(t)))
			placed, _, err := patch.Scope{}.EditKustomizationFrom(host, []byte(c.workload), add)
			require.NoError(t, err)
			require.Contains(t, string(placed), "tolerate-placement")

			host.Text = placed
			out, report, err := patch.Scope{}.EditPatches(host, patch.Remove(newPool(t)))
			require.NoError(t, err)

			require.NotContains(t, string(out), "new")
			require.Equal(t, c.isNamed, len(report.Findings) > 0)
			require.Contains(t, string(out), c.stays)
			if c.stays == "" {
				require.Equal(t, c.host, string(out))
			}
		})
	}
}

func TestStepsThatAreNotFollowedAreNamed(t *testing.T) {
	const web = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {}\n"

	for _, c := range []struct{ name, field, step, want string }{
		{"a transformer that places", "transformers: [step.yaml]", "apiVersion: builtin\nkind: PatchTransformer\npatch: tolerations", "names a field"},
		{"one with a file", "transformers: [step.yaml]", "apiVersion: builtin\nkind: PatchTransformer\npath: p.yaml", "another file"},
		{"a plugin", "transformers: [step.yaml]", "apiVersion: example.com/v1\nkind: Magic", "a plugin"},
		{"one that is missing", "transformers: [gone.yaml]", "", "not found"},
		{"a harmless one", "transformers: [step.yaml]", "apiVersion: builtin\nkind: LabelTransformer", ""},
		{"a replacement that places", "replacements: [{path: step.yaml}]", "targets: [{fieldPaths: [spec.tolerations]}]", "names a field"},
		{"a harmless replacement", "replacements: [{path: step.yaml}]", "targets: [{fieldPaths: [spec.hostname]}]", ""},
	} {
		own := "resources: [web.yaml]\n" + c.field + "\n"
		files := fstest.MapFS{"base/kustomization.yaml": {Data: []byte(own)}}
		for _, folder := range []string{"", "base/"} {
			files[folder+"web.yaml"] = &fstest.MapFile{Data: []byte(web)}
			files[folder+"step.yaml"] = &fstest.MapFile{Data: []byte(c.step)}
		}

		for _, text := range []string{own, "resources: [base]\n"} {
			host := patch.Host{
				Text:     []byte(text),
				ReadFile: func(name string) ([]byte, error) { return fs.ReadFile(files, name) },
			}
			_, report, err := patch.Scope{}.EditKustomizationFrom(host, []byte(web), patch.Add(newPool(t)))
			require.NoError(t, err)

			if c.want == "" {
				require.Empty(t, report.Findings, c.name)
				continue
			}
			require.Len(t, report.Findings, 1, c.name)
			require.Contains(t, report.Findings[0].Message, c.want)
		}
	}
}
