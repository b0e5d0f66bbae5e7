package patch_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func diff(t *testing.T, obj runtime.Object, c patch.Change, pt types.PatchType, o *patch.Options) string {
	t.Helper()
	body, err := patch.Diff(obj, c, pt, o)
	require.NoError(t, err)
	return string(body)
}

func TestDiff(t *testing.T) {
	obj := decode(
		t,
		"kind: PodTemplate\nmetadata: {resourceVersion: '7'}\ntemplate: {spec: {tolerations: [{key: gpu, value: ''}], nodeSelector: {disk: ssd}}}",
	)
	before := obj.DeepCopy()
	const list = `[{"key":"gpu","value":""},{"operator":"Exists"}]`
	for _, pt := range []types.PatchType{types.MergePatchType, types.StrategicMergePatchType} {
		require.JSONEq(
			t,
			`{"metadata":{"resourceVersion":"7"},"template":{"spec":{"tolerations":`+list+`,"nodeSelector":{"a.io/b":"c"}}}}`,
			diff(t, obj, add("*|a.io/b=c"), pt, nil),
		)
	}
	require.JSONEq(t, `[{"op":"replace","path":"/metadata/resourceVersion","value":"7"},
		{"op":"add","path":"/template/spec/nodeSelector/a.io~1b","value":"c"},{"op":"add","path":"/template/spec/tolerations","value":`+list+`}]`,
		diff(t, obj, add("*|a.io/b=c"), types.JSONPatchType, nil))
	unlocked := &patch.Options{NoLock: true}
	require.JSONEq(
		t,
		`{"template":{"spec":{"nodeSelector":null}}}`,
		diff(t, obj, remove("|disk=ssd"), types.MergePatchType, unlocked),
	)
	require.JSONEq(
		t,
		`[{"op":"remove","path":"/template/spec/tolerations"}]`,
		diff(t, obj, remove("gpu="), types.JSONPatchType, unlocked),
	)
	require.Empty(t, diff(t, obj, add("gpu=|disk=ssd"), types.JSONPatchType, nil))
	require.Equal(t, before, obj)

	ray := decode(
		t,
		"apiVersion: ray.io/v1\nkind: RayCluster\nspec: {workerGroupSpecs: [{}, {template: {spec: {x: 1}}}]}",
	)
	require.JSONEq(
		t,
		`[{"op":"add","path":"/spec/workerGroupSpecs/1/template/spec/tolerations","value":[{"operator":"Exists"}]}]`,
		diff(
			t,
			ray,
			add("*"),
			types.JSONPatchType,
			&patch.Options{Path: []string{"spec", "workerGroupSpecs", "1", "template", "spec"}},
		),
	)
	for _, pt := range []types.PatchType{types.StrategicMergePatchType, types.ApplyPatchType} {
		_, err := patch.Diff(ray, add("*"), pt, nil)
		require.ErrorIs(t, err, errors.ErrUnsupported)
	}
}

func TestImmutable(t *testing.T) {
	live := metav1.ObjectMeta{ResourceVersion: "1"}
	for _, topic := range []string{"update", "update-ungated", "update-gated"} {
		for _, b := range recorded.Behaviours(t, topic) {
			next, err := patch.Read(&corev1.Pod{Spec: b.Input}, nil)
			require.NoError(t, err)
			body, err := patch.Diff(
				&corev1.Pod{ObjectMeta: live, Spec: b.Old},
				func(p *patch.Placement) error { *p = next; return nil },
				types.MergePatchType,
				nil,
			)
			switch b.Name {
			case "add podAntiAffinity":
				require.Nil(t, body, "that is no part of a placement")
			case "add invalid":
				require.ErrorContains(t, err, "Invalid value")
			default:
				require.Equal(t, !b.Accepted, errors.Is(err, patch.ErrImmutable), "%s %s: %v", topic, b.Name, err)
			}
		}
	}
	_, err := patch.Diff(
		&corev1.Pod{ObjectMeta: live, Spec: corev1.PodSpec{Tolerations: placement("team=a,team=b").Tolerations}},
		remove("team=a"),
		types.MergePatchType,
		nil,
	)
	require.ErrorIs(t, err, patch.ErrImmutable)
	require.NotEmpty(t, diff(t, &corev1.Pod{}, add("|a=b"), types.JSONPatchType, nil), "a Pod that is being created")

	for rest, allowed := range map[string]bool{"spec: {}": false, "spec: {suspend: true}": true, "spec: {suspend: true}\nstatus: {startTime: x}": false} {
		_, err := patch.Diff(
			decode(t, "apiVersion: batch/v1\nkind: Job\nmetadata: {uid: u}\n"+rest),
			add("a"),
			types.MergePatchType,
			nil,
		)
		require.Equal(t, !allowed, errors.Is(err, patch.ErrImmutable), rest)
	}
}

func TestEditSpec(t *testing.T) {
	anti := &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{}}
	spec := corev1.PodSpec{
		NodeSelector: map[string]string{"disk": "ssd"},
		Tolerations:  []corev1.Toleration{{Key: "a", Value: "b"}},
		Affinity:     anti,
	}
	original := *spec.DeepCopy()
	change := func(c patch.Change, want bool) {
		t.Helper()
		changed, err := patch.EditSpec(&spec, c)
		require.NoError(t, err)
		require.Equal(t, want, changed)
	}
	change(add("a=b"), false)
	change(add("c||zone"), true)
	require.Equal(t, original.NodeSelector, spec.NodeSelector)
	require.Equal(t, append(original.Tolerations, placement("c").Tolerations...), spec.Tolerations)
	require.Equal(
		t,
		&corev1.Affinity{PodAntiAffinity: anti.PodAntiAffinity, NodeAffinity: placement("||zone").NodeAffinity},
		spec.Affinity,
	)
	require.Nil(t, anti.NodeAffinity, "others may share the old Affinity")
	change(remove("c||zone"), true)

	for _, bad := range []patch.Change{
		nil,
		patch.Add(patch.Placement{Tolerations: toleration.List{{Key: "name=dedicated"}}}),
		func(p *patch.Placement) error {
			p.NodeSelector["x"], p.Tolerations[0].Key = "y", "z"
			return errors.New("no")
		},
	} {
		_, err := patch.EditSpec(&spec, bad)
		require.Error(t, err)
	}
	require.Equal(t, original, spec)
	_, err := patch.EditSpec(nil, add("a"))
	require.Error(t, err)
}

func TestAffinityChanges(t *testing.T) {
	either := placement("||a")
	preferred := func(weight int32) patch.Placement {
		return patch.Placement{
			NodeAffinity: &corev1.NodeAffinity{
				PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
					{
						Weight: weight,
						Preference: corev1.NodeSelectorTerm{
							MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "ssd", Operator: "Exists"}},
						},
					},
				},
			},
		}
	}
	terms := &either.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	*terms = append(
		*terms,
		placement("||b").NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms...)
	for name, c := range map[string]struct {
		changes []patch.Change
		want    patch.Placement
	}{
		"removing undoes a product":     {[]patch.Change{add("||x"), patch.Add(either), patch.Remove(either)}, placement("||x")},
		"an emptied term frees the pod": {[]patch.Change{patch.Add(either), remove("||a")}, patch.Placement{}},
		"a weight changes in place":     {[]patch.Change{patch.Add(preferred(1)), patch.Add(preferred(2))}, preferred(2)},
		"removing ignores the weight":   {[]patch.Change{patch.Add(preferred(1)), patch.Remove(preferred(2))}, patch.Placement{}},
	} {
		var p patch.Placement
		for _, change := range c.changes {
			require.NoError(t, change(&p))
		}
		require.Equal(t, c.want, p, name)
	}
}

// Klusterlet stands for the Go type of someone's custom resource.
type Klusterlet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Common `json:",inline"`
	} `json:"spec"`
	hidden int
}

type Common struct {
	NodePlacement *patch.Placement `json:"nodePlacement,omitempty"`
	Pools         []corev1.PodSpec `json:"pools,omitempty"`
}

func (k *Klusterlet) DeepCopyObject() runtime.Object { return k }

func TestTypedObjects(t *testing.T) {
	now := metav1.NewTime(time.Unix(1, 500))
	k := &Klusterlet{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: now}, hidden: 7}
	k.Spec.Pools = make([]corev1.PodSpec, 2)
	for _, o := range []*patch.Options{nil, {Path: []string{"spec", "pools", "*"}}} {
		_, err := patch.EditObject(k, add("a|b=c"), o)
		require.NoError(t, err)
		got, err := patch.Read(k, o)
		require.NoError(t, err)
		require.Equal(t, placement("a|b=c"), got)
	}
	require.Equal(t, []any{7, now, "c"}, []any{k.hidden, k.CreationTimestamp, k.Spec.Pools[1].NodeSelector["b"]})

	k.Spec.Pools[1].NodeSelector = nil
	_, err := patch.Read(k, &patch.Options{Path: []string{"spec", "pools", "*"}})
	require.ErrorIs(t, err, toleration.ErrAmbiguous)
	_, err = patch.EditObject(k, add("||zone"), nil)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = patch.Diff(k, add("a"), types.MergePatchType, &patch.Options{Path: []string{"spec", "typo"}})
	require.ErrorIs(t, err, errors.ErrUnsupported)

	rc := &corev1.ReplicationController{}
	_, err = patch.EditObject(rc, add("a"), nil)
	require.NoError(t, err)
	require.Equal(t, "a", rc.Spec.Template.Spec.Tolerations[0].Key)
}

func TestUnusableObjects(t *testing.T) {
	for i, obj := range []runtime.Object{
		nil, (*corev1.Pod)(nil), &corev1.Service{}, &unstructured.Unstructured{},
		&metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}},
		decode(t, "apiVersion: batch.volcano.sh/v1\nkind: Job"),
		decode(t, "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nspec: {workloadRef: {}}"),
		decode(t, "kind: Pod\nspec: {tolerations: 5}"),
	} {
		_, err := patch.EditObject(obj, add("a"), nil)
		require.Error(t, err, i)
	}
}

func TestStoredGarbageCanBeCleanedUp(t *testing.T) {
	obj := decode(
		t,
		"kind: Klusterlet\nspec: {nodePlacement: {tolerations: [{key: name=dedicated, operator: Bogus}], nodeSelector: {a~b: c, d: e}}}",
	)
	require.NotEmpty(t, diff(t, obj, add("a"), types.MergePatchType, nil))
	require.Contains(
		t,
		diff(
			t,
			obj,
			patch.Remove(patch.Placement{NodeSelector: map[string]string{"a~b": "c"}}),
			types.JSONPatchType,
			nil,
		),
		"/a~0b",
	)

	byHand := &unstructured.Unstructured{
		Object: map[string]any{
			"kind": "Pod",
			"spec": map[string]any{"priority": 5, "nodeSelector": map[string]string{"a": "b"}},
		},
	}
	_, err := patch.EditObject(byHand, add("|c=d"), nil)
	require.NoError(t, err)
	require.Equal(t, "map[nodeSelector:map[a:b c:d] priority:5]", fmt.Sprint(byHand.Object["spec"]))
}

func TestDeepCopy(t *testing.T) {
	p := placement("d:NoExecute:5|a=b|c=d")
	q := p.DeepCopy()
	*q.Tolerations[0].TolerationSeconds, q.NodeSelector["a"] = 1, "x"
	q.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms = nil
	require.Equal(t, placement("d:NoExecute:5|a=b|c=d"), p)
	require.Nil(t, (*patch.Placement)(nil).DeepCopy())
}

func TestParsePlacement(t *testing.T) {
	const affinity = "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{Key: n, operator: gt, values: [010]}]}]}}"
	// The first is what "tolerate pin" prints, and so what users have stored.
	for _, src := range []string{
		"nodeSelector:\n  \"y\": \"1.10\"\ntolerations:\n- key: \"a\"\n  operator: Equal\n  value: \"true\"\nnodeAffinity: " + affinity + "\n",
		"spec:\n  tolerations: |\n    - key: a\n      operator: Equal\n      value: true\n  node_selector: y=1.10\n  nodeAffinity: " + affinity + "\n",
		"containers: [{name: c}]\nTolerations: [{key: a, operator: equal, value: true}]\nnodeSelector: {y: 1.10}\naffinity:\n  podAntiAffinity: {x: 1}\n  nodeAffinity: " + affinity + "\n",
	} {
		for name, save := range law.WaysToSave() {
			got, err := patch.ParsePlacement([]byte(save(src)))
			require.NoError(t, err, name)
			require.Equal(t, placement("a=true|y=1.10|n>010"), got)
		}
	}
	for src, want := range map[string]string{
		"toleration: []": `did you mean "tolerations"?`,
		"nodeSelector: {}\ntolerations:\n- {key: a, efect: x}":                              "line 3, column 12",
		"affinity: {podAntiAffinity: {x: 1}}":                                               "cannot hold",
		"nodeAffinity: {}\naffinity: {nodeAffinity: {}}":                                    "twice",
		"nodeAffinity:\n  preferredDuringSchedulingIgnoredDuringExecution: [{weight: 010}]": "whole number",
		"nodeAffinity:\n  preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0}]":   "line 2, column 62",
		"tolerations:\n- a=b:NoSchedul":                                                     "line 2, column 7",
		"a=b:NoSchedule":                                                                    "must be a map",
		"tolerations: []\n---\ntolerations: []":                                             "one document",
	} {
		_, err := patch.ParsePlacement([]byte(src))
		require.ErrorContains(t, err, want)
	}
}

func addOneToFour() {
	spec := corev1.PodSpec{Tolerations: four}
	if changed, err := patch.EditSpec(&spec, addOne); !changed || err != nil {
		panic(err)
	}
}

var (
	four = toleration.MustParseList(
		"a=b:NoSchedule,example.com/c,node.kubernetes.io/not-ready:NoExecute:300,node.kubernetes.io/unreachable:NoExecute:300",
	)
	addOne = add("pool=batch:NoSchedule")
)

func TestEditSpecAllocatesLittle(t *testing.T) {
	require.LessOrEqual(t, testing.AllocsPerRun(10, addOneToFour), 80.0)
}

func BenchmarkEditSpec(b *testing.B) {
	b.Run("EditSpec", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			addOneToFour()
		}
	})
	b.Run("copy, change and validate", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			p := (&patch.Placement{Tolerations: four}).DeepCopy()
			if addOne(p) != nil || p.Validate(nil, toleration.Features{}) != nil {
				b.Fail()
			}
		}
	})
}

func TestAnOldFaultExcusesNoNewOne(t *testing.T) {
	const stored = "kind: Klusterlet\nspec: {nodePlacement: {tolerations: [{key: a, operator: Bogus}], nodeSelector: {a: b c}}}"
	for name, c := range map[string]patch.Change{
		"another key":     patch.Add(patch.Placement{Tolerations: toleration.List{{Key: "b", Operator: "Bogus"}}}),
		"another label":   patch.Add(patch.Placement{NodeSelector: map[string]string{"b": "b c"}}),
		"the same, again": func(p *patch.Placement) error { p.Tolerations = append(p.Tolerations, p.Tolerations...); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			_, err := patch.EditObject(decode(t, stored), c, nil)
			require.ErrorAs(t, err, new(*field.Error))
		})
	}
	const invalid = "kind: Pod\nspec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}}"
	_, err := patch.EditObject(decode(t, invalid), add("||b"), nil)
	require.NoError(t, err)
	_, err = patch.EditObject(
		decode(t, invalid),
		patch.Add(patch.Placement{NodeAffinity: nodeselector.Requirements{{Key: "b", Operator: "In"}}.Affinity()}),
		nil,
	)
	require.Error(t, err)
}

func TestAChangeMaySetAKeyWhereThereIsNoSelector(t *testing.T) {
	var spec corev1.PodSpec
	_, err := patch.EditSpec(&spec, func(p *patch.Placement) error {
		p.NodeSelector["a"] = "b"
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"a": "b"}, spec.NodeSelector)
}

func TestDiffRefusesAPathThatABuiltInTypeLacks(t *testing.T) {
	_, err := patch.Diff(&corev1.Pod{}, add("a"), types.MergePatchType, &patch.Options{Path: []string{"spec", "typo"}})
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestParsePlacementRefusesWhatIsNoText(t *testing.T) {
	_, err := patch.ParsePlacement([]byte("tolerations: \xff"))
	require.ErrorAs(t, err, new(*toleration.ParseError))
}

func TestEditSpecSharesNoMemoryWithTheChange(t *testing.T) {
	own := placement("a:NoExecute:5|b=c|d")

	var spec corev1.PodSpec
	_, err := patch.EditSpec(&spec, func(p *patch.Placement) error {
		*p = own
		return nil
	})
	require.NoError(t, err)

	*own.Tolerations[0].TolerationSeconds = 9
	own.NodeSelector["b"] = "changed"
	*own.NodeAffinity = corev1.NodeAffinity{}
	require.Equal(t, placement("a:NoExecute:5|b=c|d"), patch.PlacementOf(&spec))
}
