package patch_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var owners = []patch.Owner{"a.example.com", "b.example.com", "c.example.com"}

// history is an object that owners and a user take turns at, beside what the user alone would have.
type history struct {
	*testing.T
	*rand.Rand
	g     *tolerationtest.Generator
	obj   runtime.Object
	users *corev1.Pod
	wants map[patch.Owner]patch.Placement
}

// Law 9, for placements.
func FuzzOwnership(f *testing.F) {
	law.Check(f, 300, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		h := history{T: t, Rand: rand.New(rand.NewPCG(seed, 9)), g: g, wants: map[patch.Owner]patch.Placement{}}
		h.users = &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, Spec: *g.PodSpec()}
		h.users.Name = "pod"
		h.obj = h.asGiven(seed)
		active := owners[:1+h.IntN(len(owners))]
		for i := range 8 {
			if h.IntN(4) == 0 {
				h.userEdits(fmt.Sprint("user", i))
			} else {
				h.changeWant(active[h.IntN(len(active))])
			}
			h.requireSettled(len(active) == 1)
		}
		for _, i := range h.Perm(len(active)) {
			_, err := active[i].Edit(h.obj, patch.Placement{}, nil)
			require.NoError(t, err)
		}
		if !h.requiredWasEdited() {
			require.Equal(t, h.asGiven(seed), h.obj)
		}
		got := h.pod()
		require.Empty(t, got.Annotations)
		require.Equal(t, h.users.Spec.Tolerations, got.Spec.Tolerations)
		h.requireSameNodes(&h.users.Spec, &got.Spec)
	})
}

func (h history) asGiven(seed uint64) runtime.Object {
	if seed%2 == 0 {
		return h.users.DeepCopy()
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(h.users)
	require.NoError(h, err)
	return &unstructured.Unstructured{Object: content}
}

func (h history) pod() (pod corev1.Pod) {
	text, err := json.Marshal(h.obj)
	require.NoError(h, err)
	require.NoError(h, json.Unmarshal(text, &pod))
	return pod
}

// A required affinity that the user has narrowed comes back in meaning, and not always in spelling.
func (h history) requiredWasEdited() bool {
	return strings.Contains(h.users.Spec.Affinity.String(), "user")
}

func (h history) userEdits(name string) {
	c := add([]string{name, "|" + name + "=1", "||!" + name}[h.IntN(3)])
	for _, obj := range []runtime.Object{h.obj, h.users} {
		_, err := patch.EditObject(obj, c, nil)
		require.NoError(h, err)
	}
}

func (h history) changeWant(w patch.Owner) {
	want := law.Placement(h.g)
	if other := h.wants[owners[h.IntN(len(owners))]]; h.IntN(3) == 0 {
		want = *other.DeepCopy()
		slices.Reverse(want.Tolerations)
	}
	before := h.obj.DeepCopyObject()
	changed, err := w.Edit(h.obj, want, nil)
	if err != nil {
		require.ErrorIs(h, err, patch.ErrConflict)
	} else {
		h.wants[w] = want
	}
	require.Equal(h, changed, !reflect.DeepEqual(before, h.obj))
}

func (h history) requireSettled(alone bool) {
	fresh := h.users.Spec.DeepCopy()
	for _, w := range slices.Sorted(maps.Keys(h.wants)) {
		changed, err := w.Edit(h.obj, h.wants[w], nil)
		require.NoError(h, err)
		require.False(h, changed)
		_, err = patch.EditSpec(fresh, patch.Add(h.wants[w]))
		require.NoError(h, err)
	}
	got := h.pod().Spec
	h.requireSameNodes(fresh, &got)
	// Which entry comes first, and so decides an eviction, otherwise depends on who came first.
	if alone && !strings.Contains(toleration.List(got.Tolerations).String(), "user") {
		require.True(
			h,
			toleration.List(fresh.Tolerations).Equivalent(got.Tolerations),
			"%v, %v",
			fresh.Tolerations,
			got.Tolerations,
		)
	}
}

func (h history) requireSameNodes(want, got *corev1.PodSpec) {
	require.Empty(h, toleration.List(want.Tolerations).Without(got.Tolerations))
	require.Empty(h, toleration.List(got.Tolerations).Without(want.Tolerations))
	require.True(h, maps.Equal(want.NodeSelector, got.NodeSelector))
	a := match.Prepare(&corev1.PodSpec{Affinity: want.Affinity})
	b := match.Prepare(&corev1.PodSpec{Affinity: got.Affinity})
	for range 10 {
		n := h.g.Node()
		require.Equal(h, a.Selects(n), b.Selects(n), "%v\n%v", want.Affinity, got.Affinity)
		require.Equal(h, a.Preference(n), b.Preference(n), "%v\n%v", want.Affinity, got.Affinity)
	}
}

// Law 9, for taints.
func FuzzOwnershipOfTaints(f *testing.F) {
	law.Check(f, 300, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 9))
		users := g.Node()
		n := users.DeepCopy()
		wants := map[patch.Owner]toleration.Taints{}
		for i := range 10 {
			w := owners[r.IntN(len(owners))]
			want := g.Taints()
			if _, err := w.EditTaints(n, want); err != nil {
				require.ErrorIs(t, err, patch.ErrConflict)
			} else {
				wants[w] = want
			}
			if r.IntN(4) == 0 {
				users.Spec.Taints = append(users.Spec.Taints, taints(t, fmt.Sprintf("user%d:NoSchedule", i))...)
				n.Spec.Taints = toleration.Taints(n.Spec.Taints).Merge(users.Spec.Taints[len(users.Spec.Taints)-1:])
			}
			expected := toleration.Taints(users.Spec.Taints)
			for w, want := range wants {
				body, err := w.DiffTaints(n, want, types.JSONPatchType, nil)
				require.NoError(t, err)
				require.Nil(t, body)
				expected = expected.Merge(want)
			}
			require.True(t, expected.Equal(n.Spec.Taints))
		}
		for _, i := range r.Perm(len(owners)) {
			_, err := owners[i].EditTaints(n, nil)
			require.NoError(t, err)
		}
		require.Equal(t, users, n)
	})
}

// No record, however damaged, causes a panic or a half-made change.
func FuzzRecords(f *testing.F) {
	f.Add(
		`{"version":1,"sites":[{"path":["spec","template","spec"],"nodeSelector":[{"want":{"key":"k","value":"v"}}],"was":{"created":3,"empty":{"affinity":"[]"}},` +
			`"required":{"want":{"nodeSelectorTerms":[{}]},"had":{}}}]}`,
	)
	f.Fuzz(func(t *testing.T, record string) {
		for _, w := range []patch.Owner{gpu, spot} {
			d := deploymentWith("u|k=v|u")
			d.Annotations = map[string]string{"gpu.example.com/owned-placement": record}
			before := d.DeepCopy()
			if _, err := w.Edit(d, placement("a||z"), nil); err != nil {
				require.Equal(t, before, d)
			}
		}
	})
}
