package patch_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The conformance module gives each format to the program that reads it. These
// tests hold the rules that need no program.

func TestRender(t *testing.T) {
	for _, c := range []struct {
		format    patch.Format
		placement string
		target    patch.Target
		want      string
	}{
		{patch.StrategicMerge, "*", patch.Target{Kind: "cronjob"}, `{"spec":{"jobTemplate":{"spec":{"template":{"spec":{"tolerations":[{"operator":"Exists"}]}}}}}}`},
		{patch.StrategicMerge, "|a=b", patch.Target{Kind: "StatefulSet"}, `{"spec":{"template":{"spec":{"nodeSelector":{"a":"b"}}}}}`},
		{patch.MergePatch, "|a=b", patch.Target{Path: []string{"x"}}, `{"x":{"nodeSelector":{"a":"b"}}}`},
		{patch.MergePatch, "|a=b", patch.Target{APIVersion: "tekton.dev/v1beta1", Kind: "TaskRun"}, `{"spec":{"podTemplate":`},
		{patch.JSONPatch, "*", patch.Target{Kind: "Pod"}, `[{"op":"add","path":"/spec/tolerations",`},
		{patch.JSONPatch, "*|a=b", patch.Target{Kind: "Klusterlet"}, `[{"op":"add","path":"/spec/nodePlacement",`},
		{patch.ServerSideApply, "*", patch.Target{Kind: "Job", Name: "010"}, "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: \"010\"\n"},
		{patch.Kustomize, "*", patch.Target{Kind: "Service", APIVersion: "serving.knative.dev/v1", Name: "a.b"}, `group: "serving\\.knative\\.dev"` + "\n    kind: Service\n" + `    name: "a\\.b"`},
		{patch.KustomizeAppend, "a,b", patch.Target{Kind: "Pod"}, "fieldPath: tolerations.1"},
		{patch.KustomizeAppend, "|a=b", patch.Target{Kind: "Pod"}, "kind: Component\npatches:"},
		{patch.HelmValues, "|y=010", patch.Target{Path: []string{"on"}}, "\"on\":\n  nodeSelector:\n    \"y\": \"010\"\n"},
		{patch.HelmArgs, "||a", patch.Target{Path: []string{"it's.x"}}, `--set-json 'it'\''s\.x.affinity.nodeAffinity={"required`},
		{patch.Terraform, "d:NoExecute:0|for=b", patch.Target{}, "  toleration_seconds = 0\n}\n\nnode_selector = {\n  \"for\" = \"b\"\n}\n"},
		{patch.TerraformKustomize, "*", patch.Target{Kind: "Pod", Path: []string{"${a}%{b}"}}, `"$${a}%%{b}" = {`},
		{patch.NamespaceDefaults, "*|a=b,c=", patch.Target{Namespace: "ns"}, `node-selector": "a=b,c="`},
	} {
		got, err := patch.Render(c.format, placement(c.placement), c.target)
		require.NoError(t, err, c)
		require.Contains(t, string(got), c.want)
	}
	for _, f := range patch.Formats() {
		keeps := f == patch.KustomizeAppend || f == patch.NamespaceDefaults || f == patch.AdmissionPolicy
		require.Equal(t, !keeps, f.Replaces())
	}
}

func TestRenderRefusals(t *testing.T) {
	pod, klusterlet := patch.Target{Kind: "Pod", Name: "p", Namespace: "ns"}, patch.Target{Kind: "Klusterlet"}
	for _, c := range []struct {
		format      patch.Format
		placement   string
		targets     []patch.Target
		want        string
		unsupported bool
	}{
		{"kustomise", "a", nil, `did you mean "kustomize"?`, false},
		{"xml", "a", nil, "terraform-kustomize", false},
		{patch.MergePatch, "", []patch.Target{pod}, "empty", false},
		{patch.MergePatch, "a", nil, "no kind", false},
		{patch.MergePatch, "a", []patch.Target{{Kind: "Service"}}, "unknown kind", false},
		{patch.MergePatch, "a", []patch.Target{{Kind: "Deployment", APIVersion: "v1"}}, "apps/v1", false},
		{patch.MergePatch, "a", []patch.Target{pod, klusterlet}, "paths differ", true},
		{patch.MergePatch, "||a", []patch.Target{klusterlet}, "cannot hold nodeAffinity", true},
		{patch.MergePatch, "a", []patch.Target{{Kind: "Kafka"}}, "several placements", true},
		{patch.MergePatch, "a", []patch.Target{{Kind: "JobSet"}}, "inside a list", true},
		{patch.StrategicMerge, "a", []patch.Target{klusterlet}, "custom resource", true},
		{patch.JSONPatch, "a", []patch.Target{klusterlet}, "without knowing whether", true},
		{patch.JSONPatch, "||a", []patch.Target{pod}, "without knowing whether", true},
		{patch.ServerSideApply, "a", []patch.Target{klusterlet}, "needs a name", false},
		{patch.Kustomize, "a", []patch.Target{{LabelSelector: "a=b", Path: []string{"spec"}}}, "needs a kind", false},
		{patch.TerraformKustomize, "a", []patch.Target{{Kind: "Pod", LabelSelector: "a in"}}, "label selector", false},
		{patch.KustomizeAppend, "||a", []patch.Target{pod}, "affinity", true},
		{patch.HelmArgs, "a", []patch.Target{{Path: []string{"a", "0"}}}, "inside a list", true},
		{patch.Terraform, "||a", nil, "affinity", true},
		{patch.NamespaceDefaults, "||a", []patch.Target{pod}, "affinity", true},
		{patch.NamespaceDefaults, "a", nil, "needs a target with a namespace", false},
	} {
		out, err := patch.Render(c.format, placement(c.placement), c.targets...)
		require.ErrorContains(t, err, c.want)
		require.Equal(t, c.unsupported, errors.Is(err, errors.ErrUnsupported), err)
		require.Nil(t, out)
	}
	_, err := patch.Render(patch.HelmValues, patch.Placement{Tolerations: toleration.List{{Key: "a b"}}})
	require.ErrorContains(t, err, "tolerations[0].key")
}

func TestEditKustomization(t *testing.T) {
	into := func(src, p string, ts ...patch.Target) string {
		t.Helper()
		out, err := patch.EditKustomization([]byte(src), placement(p), ts...)
		require.NoError(t, err)
		return string(out)
	}
	job, pod := patch.Target{Kind: "Job"}, patch.Target{Kind: "Pod"}
	rendered, err := patch.Render(patch.Kustomize, placement("a"), job, pod)
	require.NoError(t, err)
	require.Equal(t, string(rendered), into("", "a", job, pod))
	require.Equal(t, "# mine\n"+string(rendered), into("# mine", "a", job, pod))
	for name, save := range law.WaysToSave() {
		if name != "no final newline" && name != "blank lines" {
			require.Equal(t, save("# mine\n---\n"+string(rendered)), into(save("# mine\n---\n"), "a", job, pod), name)
		}
	}

	for _, src := range []string{
		"resources:   # ours\n    - a.yaml\n",
		"resources: [a.yaml]",
		"patches:\n\n      # deep\nresources: [a.yaml]\n",
		"patches: []\r\nresources: [a.yaml]\r\n",
		"patches:\n  - path: theirs.yaml # keep\n    target: {group: batch, kind: Job}\n# images\nimages: []\n",
		`{"patches": [{"path": "theirs.yaml"}]}`,
	} {
		first := into(src, "a", job)
		rest := first
		for line := range strings.Lines(strings.NewReplacer(" []", "", "]}", "").Replace(src)) {
			_, after, found := strings.Cut(rest, strings.TrimSpace(line))
			require.True(t, found, "%q is gone from %s", line, first)
			rest = after
		}
		require.Equal(t, first, into(first, "a", job))
		require.Equal(t, into(src, "b|c=d", job), into(first, "b|c=d", job), "a second run replaces the entry")
		require.Equal(t, 2, strings.Count(into(first, "a", pod), "tolerate-placement"))
	}
	for src, want := range map[string]string{
		"kind: Deployment": "not a Kustomization", "kind: Kustomization\nspec: {}": "Flux", "patches: x": "must be a list", "a: [": "invalid YAML",
		"patches:\n- patch: |\n    a: b": "add a final newline", "# mine\nnull\n": "line 2, column 1: nothing can be added",
		"# \x11": "column 3: invalid YAML", "# mine\u2028kind: Deployment": "not a Kustomization",
	} {
		_, err := patch.EditKustomization([]byte(src), placement("a"), job)
		require.ErrorContains(t, err, want)
	}
}

func TestEditKustomizationFrom(t *testing.T) {
	const manifests = "kind: Pod\nmetadata: {name: p}\nspec: {tolerations: [{key: old, future: x}], nodeSelector: {a: b, c: d}}\n"
	const theirs = "patches:\n- path: theirs.yaml\n"
	from := func(src string, c patch.Change) string {
		out, err := patch.EditKustomizationFrom([]byte(src), []byte(manifests), c)
		require.NoError(t, err)
		return string(out)
	}
	added := from(theirs, add("*"))
	require.Contains(t, added, "      tolerations:\n      - key: old\n        future: x\n      - operator: Exists\n")
	removed := from(added, remove("old=|a=b"))
	require.True(
		t,
		strings.HasSuffix(removed, "    spec:\n      tolerations: null\n      nodeSelector:\n        a: null\n"),
		removed,
	)
	require.Equal(t, 1, strings.Count(removed, "tolerate-placement"))
	require.Equal(t, theirs, from(removed, add("old=")))

	for manifests, want := range map[string]string{
		"a: [": "in the manifests", "kind: Klusterlet": "cannot hold", "kind: JobSet\nspec: {replicatedJobs: [{}]}": "inside a list",
	} {
		_, err := patch.EditKustomizationFrom(nil, []byte(manifests), add("||a"))
		require.ErrorContains(t, err, want)
	}
}

func TestRenderFromGivesNoPatchIfNothingChanges(t *testing.T) {
	body, err := patch.RenderFrom(patch.MergePatch, []byte(podHead+"spec: {nodeSelector: {a: b}}"), add("|a=b"))
	require.NoError(t, err)
	require.Nil(t, body)
}

func TestRenderFromTakesAPathAsHelmsPrefix(t *testing.T) {
	current := []byte(podHead + "spec: {tolerations: [{key: own, operator: Exists}]}")
	target := patch.Target{Kind: "Pod", Path: []string{"controller"}}

	for _, f := range []patch.Format{patch.HelmValues, patch.HelmArgs} {
		out, err := patch.RenderFrom(f, current, add("a"), target)
		require.NoError(t, err, f)
		require.Contains(t, string(out), "controller", f)
		require.Contains(t, string(out), `"own"`, "%s must start from the Pod's own spec", f)
	}
}

func TestAnUnknownFormatIsTakenToReplace(t *testing.T) {
	require.True(t, patch.Format("nope").Replaces())
	require.False(t, patch.KustomizeAppend.Replaces())
}

func TestHostReleases(t *testing.T) {
	const text = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a, namespace: flux}}\n---\n" +
		"{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: b}}\n"
	a := patch.Target{APIVersion: "helm.toolkit.fluxcd.io/v2", Kind: "HelmRelease", Namespace: "flux", Name: "a"}
	b := patch.Target{APIVersion: "argoproj.io/v1alpha1", Kind: "Application", Name: "b"}

	for _, c := range []struct {
		name, release string
		want          []patch.Target
	}{
		{"all", "", []patch.Target{a, b}},
		{"by its name", "b", []patch.Target{b}},
		{"by its namespace and name", "flux/a", []patch.Target{a}},
		{"none", "c", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, patch.Host{Text: []byte(text), Release: c.release}.Releases())
		})
	}
}
