package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

func TestBlind(t *testing.T) {
	var (
		pod        = target{Kind: "Pod"}
		klusterlet = target{Kind: "Klusterlet"}
		a          = placement("", "a")
	)
	path := func(steps ...string) target { return target{Path: steps} }
	withEmptyAffinity := withAffinity(a)
	withEmptyAffinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	withSeconds := placement("pool=x")
	withSeconds.Tolerations = toleration.MustParseList("a=b:NoExecute:5")

	for _, c := range []struct {
		name, format string
		placement    codec.Placement
		targets      []target
		want         string
	}{
		{"a built-in kind", "strategic", a, []target{pod}, `{"spec":{"tolerations":[{"key":"a"}]}}` + "\n"},
		{"a path and no kind", "strategic", a, []target{path("x")}, `{"x":{"tolerations":[{"key":"a"}]}}` + "\n"},
		{"an empty affinity is left out", "merge", withEmptyAffinity, []target{pod}, `{"spec":{"tolerations":[{"key":"a"}]}}` + "\n"},
		{
			"kinds with one path share a patch", "merge", placement("a=b"), []target{{Kind: "Job"}, {Kind: "Deployment"}},
			`{"spec":{"template":{"spec":{"nodeSelector":{"a":"b"}}}}}` + "\n",
		},
		{
			"two paths of one object", "merge", placement("a=b"), []target{path("x"), path("y")},
			`{"x":{"nodeSelector":{"a":"b"}},"y":{"nodeSelector":{"a":"b"}}}` + "\n",
		},
		{
			"a site below an optional part", "merge", placement("a=b"), []target{{Kind: "Rollout"}},
			`{"spec":{"template":{"spec":{"nodeSelector":{"a":"b"}}}}}` + "\n",
		},
		{
			"each field of a spec", "json", placement("a=b", "a"), []target{pod},
			`[{"op":"add","path":"/spec/tolerations","value":[{"key":"a"}]},{"op":"add","path":"/spec/nodeSelector","value":{"a":"b"}}]` + "\n",
		},
		{
			"a small site, whole", "json", placement("a=b", "a"), []target{klusterlet},
			`[{"op":"add","path":"/spec/nodePlacement","value":{"tolerations":[{"key":"a"}],"nodeSelector":{"a":"b"}}}]` + "\n",
		},
		{
			"a small site that the user vouches for", "json", placement("a=b", "a"), []target{{Kind: "Klusterlet", Path: []string{"spec", "nodePlacement"}}},
			`[{"op":"add","path":"/spec/nodePlacement/tolerations","value":[{"key":"a"}]},{"op":"add","path":"/spec/nodePlacement/nodeSelector","value":{"a":"b"}}]` + "\n",
		},
		{"a pointer is escaped", "json", a, []target{path("a/b~c")}, `[{"op":"add","path":"/a~1b~0c/tolerations","value":[{"key":"a"}]}]` + "\n"},
		{
			"a document for each object", "apply", a, []target{{Kind: "pod", Name: "p", Namespace: "ns"}, {Kind: "Pod", Name: "q"}}, `apiVersion: v1
kind: Pod
metadata:
  name: "p"
  namespace: "ns"
spec:
  tolerations:
  - key: "a"
---
apiVersion: v1
kind: Pod
metadata:
  name: "q"
spec:
  tolerations:
  - key: "a"
`,
		},
		{
			"another version of a known group", "apply", placement("a=b"), []target{{APIVersion: "tekton.dev/v1beta1", Kind: "TaskRun", Name: "p"}},
			"apiVersion: tekton.dev/v1beta1\nkind: TaskRun\nmetadata:\n  name: \"p\"\nspec:\n  podTemplate:\n    nodeSelector:\n      \"a\": \"b\"\n",
		},
		{
			"an unknown kind with a path", "apply", placement("a=b"), []target{{APIVersion: "example.com/v1", Kind: "Fleet", Name: "p", Path: []string{"spec"}}},
			"apiVersion: example.com/v1\nkind: Fleet\nmetadata:\n  name: \"p\"\nspec:\n  nodeSelector:\n    \"a\": \"b\"\n",
		},
		{
			"a group, or the core group's version", "kustomize", a, []target{{Kind: "Prometheus", Namespace: "ns", Name: "a.b"}, {Kind: "Pod", LabelSelector: "a.b=c"}},
			`apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
patches:
- target:
    group: "monitoring\\.coreos\\.com"
    kind: Prometheus
    namespace: "ns"
    name: "a\\.b"
  patch: |
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata:
      name: tolerate-placement
    spec:
      tolerations:
      - key: "a"
- target:
    version: v1
    kind: Pod
    labelSelector: "a.b=c"
  patch: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: tolerate-placement
    spec:
      tolerations:
      - key: "a"
`,
		},
		{
			"a selector needs no replacement", "kustomize-append", placement("a=b"), []target{pod}, `apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target:
    version: v1
    kind: Pod
  patch: |
    apiVersion: v1
    kind: Pod
    metadata:
      name: tolerate-placement
    spec:
      nodeSelector:
        "a": "b"
`,
		},
		{"no target is the top level", "helm", a, nil, "tolerations:\n- key: \"a\"\n"},
		{"a prefix", "helm", placement("a=b"), []target{path("web")}, "web:\n  nodeSelector:\n    \"a\": \"b\"\n"},
		{
			"each key once, and escaped", "helm-args", a, []target{path("a.b"), path("c"), path("a.b")},
			`--set-json 'a\.b.tolerations=[{"key":"a"}]' --set-json 'c.tolerations=[{"key":"a"}]'` + "\n",
		},
	} {
		t.Run(c.format+": "+c.name, func(t *testing.T) {
			got, err := renderBlind(t, c.format, c.placement, c.targets...)
			require.NoError(t, err)
			require.Equal(t, c.want, got)
		})
	}

	t.Run("terraform: the provider's names", func(t *testing.T) {
		got, err := renderBlind(t, "terraform", withSeconds)
		require.NoError(t, err)
		require.Regexp(t, `(?s)^toleration \{\n.*  toleration_seconds = 5\n\}\n\nnode_selector = \{\n`, got)
		require.NotContains(t, got, "tolerationSeconds")
	})

	t.Run("terraform-kustomize: both levels are encoded", func(t *testing.T) {
		got, err := renderBlind(t, "terraform-kustomize", a, pod)
		require.NoError(t, err)
		require.Regexp(t, `(?s)^kustomization = yamlencode\(\{.*patch += yamlencode\(\{`, got)
	})
}

func TestAppendingComponent(t *testing.T) {
	component := func(p codec.Placement, kind string) *tree.Node {
		text, err := renderBlind(t, "kustomize-append", p, target{Kind: kind})
		require.NoError(t, err)
		return parse(t, text)
	}
	holderOf := func(root *tree.Node) string { return root.TextAt("configMapGenerator", "0", "name") }

	got := component(placement("", "a", "b"), "Pod")
	const targets = `[{select: {version: v1, kind: Pod}, fieldPaths: ["spec.tolerations.[key=__append__]"], options: {create: true}}]`
	want := strings.ReplaceAll(`
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
- name: HOLDER
  options: {disableNameSuffixHash: true, annotations: {config.kubernetes.io/local-config: "true"}}
patches:
- target: {kind: ConfigMap, name: HOLDER}
  patch: |
    - op: add
      path: "/tolerations"
      value:
      - key: "a"
      - key: "b"
replacements:
- {source: {kind: ConfigMap, name: HOLDER, fieldPath: tolerations.0}, targets: `+targets+`}
- {source: {kind: ConfigMap, name: HOLDER, fieldPath: tolerations.1}, targets: `+targets+`}
`, "HOLDER", holderOf(got))
	require.Equal(t, parse(t, want).JSON(), got.JSON())

	require.Regexp(t, "^tolerate-placement-[0-9a-f]{10}$", holderOf(got))
	require.NotEqual(t, holderOf(got), holderOf(component(placement("", "a"), "Pod")), "other tolerations")
	require.NotEqual(t, holderOf(got), holderOf(component(placement("", "a", "b"), "Job")), "other targets")
}

func TestBlindRefusals(t *testing.T) {
	var (
		pod        = target{Kind: "Pod", Name: "p"}
		klusterlet = target{Kind: "Klusterlet"}
		a          = placement("", "a")
		affinity   = withAffinity(codec.Placement{})
	)

	for _, c := range []struct {
		name, format string
		placement    codec.Placement
		targets      []target
		want         string
	}{
		{"an empty placement", "merge", codec.Placement{}, []target{pod}, "the placement is empty"},
		{"an invalid placement", "merge", placement("", "a b"), []target{pod}, "tolerations[0].key"},
		{"an unknown kind", "merge", a, []target{{Kind: "Fleet"}}, "unknown kind"},
		{"an empty step", "merge", a, []target{{Path: []string{"a", ""}}}, `the path "a." has an empty step`},
		{"a bad label selector", "merge", a, []target{{Kind: "Pod", LabelSelector: "a in"}}, "label selector"},
		{"a site in a list", "merge", a, []target{{Kind: "JobSet"}}, "is inside a list"},
		{"several sites", "merge", a, []target{{Kind: "PipelineRun"}}, "give one path: spec.taskRunTemplate.podTemplate"},
		{"a site that must exist", "merge", a, []target{{Kind: "Pooler"}}, "it is not safe to create spec.template.spec in a Pooler"},
		{"a field that the site lacks", "merge", affinity, []target{klusterlet}, "cannot hold nodeAffinity"},
		{"two paths", "merge", a, []target{pod, klusterlet}, "whose paths differ"},
		{"a custom resource", "strategic", a, []target{klusterlet}, "no strategic merge patch for a custom resource"},
		{"a part of a small site", "json", a, []target{klusterlet}, "whether spec.nodePlacement exists"},
		{"a site that holds more", "json", placement("a=b", "a"), []target{{Kind: "TaskRun"}}, "whether spec.podTemplate exists"},
		{"a field below the site", "json", affinity, []target{pod}, "whether spec.affinity exists"},
		{"an unknown kind", "apply", a, []target{{Kind: "Fleet"}}, "unknown kind"},
		{"no name", "apply", a, []target{{Kind: "Pod"}}, "needs a name"},
		{"no kind", "apply", a, []target{{APIVersion: "a/v1", Name: "p", Path: []string{"spec"}}}, "needs a name and a kind"},
		{"no API version", "apply", a, []target{{Kind: "Fleet", Name: "p", Path: []string{"spec"}}}, "an API version"},
		{"a label selector", "apply", a, []target{{Kind: "Pod", Name: "p", LabelSelector: "a"}}, "cannot hold a label selector"},
		{"no kind", "kustomize", a, []target{{Path: []string{"spec"}}}, "needs a kind"},
		{"no kind", "terraform-kustomize", a, nil, "needs a kind"},
		{"no kind", "kustomize-append", a, nil, "needs a kind"},
		{"affinity", "kustomize-append", affinity, []target{pod}, "cannot narrow node affinity"},
		{"a dot in a step", "kustomize-append", a, []target{{Kind: "Pod", Path: []string{"a.b"}}}, "cannot hold the path"},
		{"a list", "helm", a, []target{{Path: []string{"a", "0"}}}, "which Helm would replace"},
		{"a list", "helm-args", a, []target{{Path: []string{"a", "*"}}}, "which Helm would replace"},
		{"affinity", "terraform", affinity, nil, "but not node affinity"},
		{"affinity", "namespace", affinity, []target{{Namespace: "ns"}}, "cannot hold node affinity"},
		{"a workload's name", "namespace", a, []target{pod}, "needs a target with a namespace"},
		{"a bad name", "namespace", a, []target{{Namespace: "a.b"}}, `invalid namespace "a.b"`},
	} {
		t.Run(c.format+": "+c.name, func(t *testing.T) {
			got, err := renderBlind(t, c.format, c.placement, c.targets...)
			require.ErrorContains(t, err, c.want)
			require.Empty(t, got)
		})
	}
}

func TestKindsThatAreLeftOut(t *testing.T) {
	scope := workload.Scope{
		Targets:      []target{{Kind: "Pod"}, {Kind: "Job"}, {Name: "web"}},
		ExcludeKinds: []string{"Pod", ""},
	}
	jobs, err := BlindJobs(scope, placement("", "a"))
	require.NoError(t, err)
	require.Len(t, jobs, 2)
	require.Equal(t, scope.Targets[1:], []target{jobs[0].Target, jobs[1].Target})

	scope.Targets = scope.Targets[:1]
	_, err = BlindJobs(scope, placement("", "a"))
	require.EqualError(t, err, "every kind that is picked is also excluded")
}

func TestKindsThatUsersDefine(t *testing.T) {
	var catalog site.Catalog
	require.NoError(t, catalog.Define("", "Flat", nil))
	require.NoError(t, catalog.Define("", "Lists", site.ParsePath([]string{"a", "*"})))
	require.NoError(t, catalog.Define("", "Lists", site.ParsePath([]string{"b", "*"})))
	patchFor := func(kind string) (string, error) {
		jobs, err := BlindJobs(workload.Scope{Catalog: &catalog, Targets: []target{{Kind: kind}}}, placement("a=b"))
		require.NoError(t, err)
		return jsonPatch(jobs)
	}

	got, err := patchFor("Flat")
	require.NoError(t, err)
	require.JSONEq(t, `[{"op":"add","path":"/nodeSelector","value":{"a":"b"}}]`, got)

	_, err = patchFor("Lists")
	require.ErrorContains(t, err, "a Lists has its placements inside lists")
}
