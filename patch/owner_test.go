package patch_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const gpu, spot patch.Owner = "gpu.example.com", "spot.example.com"

func deploymentWith(s string) *appsv1.Deployment {
	d := &appsv1.Deployment{}
	d.Spec.Template.Spec = *placement(s).PodSpec()
	return d
}

func own(t *testing.T, w patch.Owner, obj runtime.Object, want string) bool {
	t.Helper()
	changed, err := w.Edit(obj, placement(want), nil)
	require.NoError(t, err)
	return changed
}

func TestOwner(t *testing.T) {
	// A step without an owner is the user's "kubectl apply".
	type step struct {
		owner      patch.Owner
		want, then string
	}
	for name, c := range map[string]struct {
		user  string
		steps []step
	}{
		"entries keep their place": {"u", []step{{gpu, "a,b", "u,a,b"}, {spot, "s", "u,a,b,s"}, {gpu, "c,b", "u,b,s,c"}}},
		"two want one":             {"", []step{{gpu, "a|k=v", "a|k=v"}, {spot, "a|k=v", "a|k=v"}, {gpu, "", "a|k=v"}}},
		"the user had it":          {"a|k=v|z", []step{{gpu, "a|k=v|z", "a|k=v|z"}}},
		"overridden":               {"a:NoExecute:5,u|k=u", []step{{gpu, "a:NoExecute|k=v", "a:NoExecute,u|k=v"}, {gpu, "a:NoExecute:9|k=w", "a:NoExecute:9,u|k=w"}}},
		"a change of zone":         {"||u", []step{{gpu, "||zone=a", "||u,zone=a"}, {spot, "||s", "||u,zone=a,s"}, {gpu, "||zone=b", "||u,zone=b,s"}}},
		"order decides eviction":   {"", []step{{gpu, "a:NoExecute:5", "a:NoExecute:5"}, {gpu, "*:NoExecute:9,a:NoExecute:5", "*:NoExecute:9,a:NoExecute:5"}}},
		"applied anew": {"u|k=u|u", []step{
			{gpu, "a|k=v|g", "u,a|k=v|u,g"}, {spot, "a|k=v|s", "u,a|k=v|u,g,s"}, {"", "n|k=n|n", "n|k=n|n"},
			{spot, "a|k=v|s", "n,a|k=v|n,s"}, {gpu, "a|k=v|g", "n,a|k=v|n,g,s"},
		}},
		"applied, and released at once": {"u", []step{{gpu, "a|k=v|g", "u,a|k=v|g"}, {"", "n|k=n|n", "n|k=n|n"}}},
	} {
		t.Run(name, func(t *testing.T) {
			d := deploymentWith(c.user)
			original := d.DeepCopy()
			for _, s := range c.steps {
				if s.owner == "" {
					original = deploymentWith(s.want)
					d.Spec = *original.Spec.DeepCopy()
					continue
				}
				own(t, s.owner, d, s.want)
				require.Equal(t, placement(s.then), patch.PlacementOf(&d.Spec.Template.Spec))
				require.False(t, own(t, s.owner, d, s.want))
			}
			own(t, spot, d, "")
			own(t, gpu, d, "")
			require.Equal(t, original, d)
		})
	}
}

func TestOwnerKeepsWhatOthersEdit(t *testing.T) {
	for name, c := range map[string]struct {
		edit patch.Change
		then string
	}{
		"added":   {add("n|n=1|n"), "u,n|n=1|u,v,n"},
		"removed": {remove("u||v"), "||u"},
		"changed": {add("a:NoExecute:7|k=n"), "u,a:NoExecute:7|k=n|u,v"},
		"put first": {func(p *patch.Placement) error {
			p.Tolerations = append(toleration.MustParseList("a:NoExecute:7"), p.Tolerations...)
			return nil
		}, "a:NoExecute:7,u||u,v"},
	} {
		for _, reconciled := range []bool{false, true} {
			t.Run(fmt.Sprint(name, reconciled), func(t *testing.T) {
				const want = "a:NoExecute:5|k=v|g"
				d := deploymentWith("u||u,v")
				own(t, gpu, d, want)
				_, err := patch.EditObject(d, c.edit, nil)
				require.NoError(t, err)
				if reconciled {
					own(t, gpu, d, want)
				}
				own(t, gpu, d, "")
				require.Equal(t, deploymentWith(c.then), d)
			})
		}
	}
}

func TestOwnerRefuses(t *testing.T) {
	const key = "gpu.example.com/owned-placement"
	for name, c := range map[string]struct {
		owner        patch.Owner
		want         patch.Placement
		record, says string
	}{
		"other seconds":  {spot, placement("a:NoExecute"), "", "conflicting values: the toleration a:NoExecute is wanted, but gpu.example.com owns"},
		"another value":  {spot, placement("b|k=w"), "", "conflicting values"},
		"another zone":   {spot, placement("||zone=b"), "", "conflicting values"},
		"no name":        {"", placement("a"), "", "not a DNS name"},
		"a bad name":     {"a/b", placement("a"), "", "not a DNS name"},
		"a bad want":     {gpu, patch.Placement{NodeSelector: map[string]string{"a": "!"}}, "", "nodeSelector"},
		"too much":       {gpu, patch.Placement{NodeSelector: manyLabels(9000)}, "", "does not fit"},
		"no JSON":        {gpu, placement(""), "{", "kubectl annotate KIND NAME " + key + "-"},
		"another's":      {spot, placement("s"), "null", "no version"},
		"newer":          {gpu, placement(""), `{"version":2,"new":1}`, "newer version"},
		"a strange name": {gpu, placement(""), `{"version":1,"sites":[{"path":["spec"],"tolerationz":[]}]}`, "unknown field"},
		"no claim":       {gpu, placement(""), `{"version":1,"sites":[null]}`, "malformed"},
		"no want":        {gpu, placement(""), `{"version":1,"sites":[{"path":[],"tolerations":[{}]}]}`, "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			d := deploymentWith("u")
			own(t, gpu, d, "a:NoExecute:5|k=v|zone=a")
			d.Annotations[key] = cmp.Or(c.record, d.Annotations[key])
			before := d.DeepCopy()
			_, err := c.owner.Edit(d, c.want, nil)
			require.ErrorContains(t, err, c.says)
			require.Equal(t, strings.HasPrefix(c.says, "conflict"), errors.Is(err, patch.ErrConflict))
			require.Equal(t, before, d)
			body, err := c.owner.Diff(d, c.want, types.MergePatchType, nil)
			require.Error(t, err)
			require.Nil(t, body)
		})
	}
}

func manyLabels(n int) map[string]string {
	labels := map[string]string{}
	for i := range n {
		labels[fmt.Sprint("key", i)] = "value"
	}
	return labels
}

// Objects hold records of version 1, so this text must stay readable.
func TestStoredRecords(t *testing.T) {
	const affinity = `{"nodeSelectorTerms":[{"matchExpressions":[{"key":"%s","operator":"Exists"}]}]}`
	stored := `{"version":1,"sites":[{"path":["spec","template","spec"],` +
		`"tolerations":[{"want":{"key":"a","operator":"Exists","effect":"NoExecute"},"had":{"key":"a","operator":"Exists","effect":"NoExecute","tolerationSeconds":5}}],` +
		`"nodeSelector":[{"want":{"key":"k","value":"v"}}],"required":{"want":` + fmt.Sprintf(affinity, "g") + `,"had":` + fmt.Sprintf(affinity, "u") + `}}]}`
	d := deploymentWith("a:NoExecute|k=v|u,g")
	d.Annotations = map[string]string{"gpu.example.com/owned-placement": stored}
	require.False(t, own(t, gpu, d, "a:NoExecute|k=v|g"))
	own(t, gpu, d, "")
	require.Equal(t, deploymentWith("a:NoExecute:5||u"), d)

	n := nodeWith(t, "a=new:NoSchedule,b:NoExecute")
	n.Annotations = map[string]string{"gpu.example.com/owned-taints": `{"version":1,"taints":[` +
		`{"want":{"key":"a","value":"new","effect":"NoSchedule"},"had":{"key":"a","value":"old","effect":"NoSchedule"}},{"want":{"key":"b","effect":"NoExecute"}}]}`}
	_, err := gpu.EditTaints(n, nil)
	require.NoError(t, err)
	require.Equal(t, nodeWith(t, "a=old:NoSchedule"), n)
}

func TestOwnerGivesEveryKindBack(t *testing.T) {
	files, err := filepath.Glob("testdata/kinds/*.yaml")
	require.NoError(t, err)
	texts := []string{
		"{kind: Klusterlet, metadata: {name: a}}", "{kind: Klusterlet, metadata: {name: a}, spec: {nodePlacement: {}}}",
		"{kind: Pod, metadata: {name: a}, spec: {tolerations: [], nodeSelector: null}}",
		"{kind: Kafka, metadata: {name: a}, spec: {kafka: {template: {}}, entityOperator: {}}}",
		"{kind: Workflow, metadata: {name: a}, spec: {templates: [{name: a}, {name: b, tolerations: [{key: b}]}]}}",
		"{kind: Workflow, metadata: {name: a}, spec: {templateDefaults: {}, templates: [{}, {}]}}",
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	for _, text := range texts {
		u := decode(t, text)
		t.Run(u.GetKind(), func(t *testing.T) {
			require.True(t, own(t, gpu, u, "a,b") && own(t, spot, u, "b,c") && own(t, gpu, u, "d"))
			require.False(t, own(t, spot, u, "b,c") || own(t, gpu, u, "d"))
			require.True(t, own(t, gpu, u, "") && own(t, spot, u, ""))
			require.Equal(t, decode(t, text), u)
		})
	}
}

func TestOwnerFollowsListItems(t *testing.T) {
	const head = "{kind: RayCluster, metadata: {name: r}, spec: {workerGroupSpecs: ["
	const plain = "{groupName: plain, template: {spec: {}}}"
	const tolerant = "{groupName: tolerant, template: {spec: {tolerations: [{key: a, operator: Exists}]}}}"
	u := decode(t, head+plain+",{groupName: gone},"+tolerant+"]}}")
	own(t, gpu, u, "a")
	groups, _, err := unstructured.NestedSlice(u.Object, "spec", "workerGroupSpecs")
	require.NoError(t, err)
	require.NoError(t, unstructured.SetNestedSlice(u.Object, []any{groups[2], groups[0]}, "spec", "workerGroupSpecs"))
	own(t, gpu, u, "")
	require.Equal(t, decode(t, head+tolerant+","+plain+"]}}"), u)
}

func TestOwnerGivesInheritanceBack(t *testing.T) {
	const text = "{kind: Workflow, metadata: {name: w}, spec: {tolerations: [{key: outer}], templates: [{name: a}]}}"
	u := decode(t, text)
	o := &patch.Options{Path: []string{"spec", "templates", "0"}}
	_, err := gpu.Edit(u, placement("a"), o)
	require.NoError(t, err)
	got, err := patch.Read(u, o)
	require.NoError(t, err)
	require.Equal(t, "outer=,a", got.Tolerations.String())
	_, err = gpu.Edit(u, patch.Placement{}, o)
	require.NoError(t, err)
	require.Equal(t, decode(t, text), u)
}

func TestOwnerOnALiveJob(t *testing.T) {
	job := decode(
		t,
		"{apiVersion: batch/v1, kind: Job, metadata: {uid: x}, spec: {template: {spec: {tolerations: [{key: a, operator: Exists}]}}}}",
	)
	_, err := gpu.Diff(job, placement("a"), types.MergePatchType, nil)
	require.NoError(t, err, "only the record changes")
	_, err = gpu.Diff(job, placement("b"), types.MergePatchType, nil)
	require.ErrorIs(t, err, patch.ErrImmutable)
}

// idleReconcile returns a reconcile that has nothing to do, on a pod template with so many containers.
func idleReconcile(t testing.TB, containers int, typed bool) func() {
	d := deploymentWith("u,v")
	d.Spec.Template.Spec.Containers = slices.Repeat(
		[]corev1.Container{{Name: "c", Env: make([]corev1.EnvVar, 20)}},
		containers,
	)
	d.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: strings.Repeat("x", 500*containers)}
	d.Kind = "Deployment"
	var obj runtime.Object = d
	if !typed {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(d)
		require.NoError(t, err)
		obj = &unstructured.Unstructured{Object: content}
	}
	want := placement("a,b|k=v|zone=a")
	_, err := gpu.Edit(obj, want, nil)
	require.NoError(t, err)
	return func() {
		if body, err := gpu.Diff(obj, want, types.MergePatchType, nil); body != nil || err != nil {
			t.Fatal(string(body), err)
		}
	}
}

func TestIdleReconcileIgnoresTheTemplate(t *testing.T) {
	for _, typed := range []bool{true, false} {
		require.InEpsilon(
			t,
			testing.AllocsPerRun(20, idleReconcile(t, 1, typed)),
			testing.AllocsPerRun(20, idleReconcile(t, 200, typed)),
			0.1,
		)
	}
}

func BenchmarkIdleReconcile(b *testing.B) {
	for _, typed := range []bool{true, false} {
		for _, containers := range []int{1, 200} {
			b.Run(fmt.Sprintf("typed=%t/containers=%d", typed, containers), func(b *testing.B) {
				b.ReportAllocs()
				for reconcile := idleReconcile(b, containers, typed); b.Loop(); {
					reconcile()
				}
			})
		}
	}
}

func ExampleOwner() {
	var deployment appsv1.Deployment
	spec := &deployment.Spec.Template.Spec
	spec.Tolerations = toleration.MustParseList("CriticalAddonsOnly")

	const me patch.Owner = "gpu.example.com"
	for _, want := range []string{"gpu=t4", "gpu=t4", "gpu=a100", ""} {
		changed, err := me.Edit(&deployment, patch.Placement{Tolerations: toleration.MustParseList(want)}, nil)
		fmt.Println(toleration.List(spec.Tolerations), changed, err)
	}
	// Output:
	// CriticalAddonsOnly,gpu=t4 true <nil>
	// CriticalAddonsOnly,gpu=t4 false <nil>
	// CriticalAddonsOnly,gpu=a100 true <nil>
	// CriticalAddonsOnly true <nil>
}

func TestOwnerCanOnlyReleaseAPodSpecThatHasGone(t *testing.T) {
	rollout := decode(t, "{kind: Rollout, metadata: {name: r}, spec: {template: {spec: {}}}}")
	own(t, gpu, rollout, "a")
	unstructured.RemoveNestedField(rollout.Object, "spec", "template")

	_, err := gpu.Edit(rollout, placement("a"), nil)
	require.ErrorIs(t, err, patch.ErrNoMatch)

	require.True(t, own(t, gpu, rollout, ""))
	require.Empty(t, rollout.GetAnnotations())
}

func TestOwnerDoesNotStrandPods(t *testing.T) {
	for users, want := range map[string]string{"||pool in (general)": "|pool=a", "|pool=general": "||pool in (a)"} {
		d := deploymentWith(users)
		_, err := gpu.Edit(d, placement(want), nil)
		require.ErrorIs(t, err, patch.ErrConflict)
		require.Equal(t, deploymentWith(users), d)
	}
}

func TestOwnerFollowsUnnamedItems(t *testing.T) {
	pools := &patch.Options{Path: []string{"spec", "pools", "*"}}
	editPools := func(edit func([]any) []any) func(map[string]any) {
		return func(spec map[string]any) { spec["pools"] = edit(spec["pools"].([]any)) }
	}

	for name, c := range map[string]struct {
		file    string
		options *patch.Options
		edit    func(spec map[string]any)
	}{
		"an earlier step": {"workflow.json", nil, func(spec map[string]any) {
			template := spec["templates"].([]any)[0].(map[string]any)
			earlier := []any{map[string]any{"name": "s0", "template": "other"}}
			template["steps"] = append([]any{earlier}, template["steps"].([]any)...)
		}},
		"reordered": {"unnamed.json", pools, editPools(func(items []any) []any { return []any{items[1], items[0]} })},
		"deleted":   {"unnamed.json", pools, editPools(func(items []any) []any { return items[1:] })},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("testdata/owner", c.file))
			require.NoError(t, err)
			users, owned := decode(t, string(text)), decode(t, string(text))

			_, err = gpu.Edit(owned, placement("|disk=ssd"), c.options)
			require.NoError(t, err)
			c.edit(users.Object["spec"].(map[string]any))
			c.edit(owned.Object["spec"].(map[string]any))

			_, err = gpu.Edit(owned, patch.Placement{}, c.options)
			require.NoError(t, err)
			require.Equal(t, users, owned)
		})
	}
}

// The manual lists what a record cannot see, and gives these ways out.
func TestWaysOutOfWhatTheRecordCannotSee(t *testing.T) {
	t.Run("an undo that leaves the record", func(t *testing.T) {
		d := deploymentWith("u")
		own(t, gpu, d, "|pool=a")
		earlier := d.Spec.DeepCopy()
		own(t, gpu, d, "|pool=b")
		d.Spec = *earlier
		own(t, gpu, d, "|pool=b")

		d.Spec.Template.Spec.NodeSelector = nil
		own(t, gpu, d, "|pool=b")
		own(t, gpu, d, "")
		require.Equal(t, deploymentWith("u"), d)
	})

	t.Run("the user takes on the owner's value", func(t *testing.T) {
		d := deploymentWith("|pool=general")
		own(t, gpu, d, "|pool=a")

		d.Annotations = nil
		own(t, gpu, d, "|pool=a")
		own(t, gpu, d, "")
		require.Equal(t, deploymentWith("|pool=a"), d)
	})
}
