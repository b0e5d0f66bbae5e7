package patch_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/patch"
)

// nodeTerm reads requirements such as "zone=a,b disk", and keeps their order and that
// of their values. The key metadata.name makes a field.
func nodeTerm(text string) corev1.NodeSelectorTerm {
	var t corev1.NodeSelectorTerm
	for word := range strings.FieldsSeq(text) {
		r := corev1.NodeSelectorRequirement{Key: word, Operator: corev1.NodeSelectorOpExists}
		if key, values, hasValues := strings.Cut(word, "="); hasValues {
			r = corev1.NodeSelectorRequirement{
				Key:      key,
				Operator: corev1.NodeSelectorOpIn,
				Values:   strings.Split(values, ","),
			}
		}

		if r.Key == "metadata.name" {
			t.MatchFields = append(t.MatchFields, r)
		} else {
			t.MatchExpressions = append(t.MatchExpressions, r)
		}
	}

	return t
}

func requiringAnyOf(terms ...string) patch.Placement {
	required := &corev1.NodeSelector{}
	for _, text := range terms {
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, nodeTerm(text))
	}

	return patch.Placement{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
}

func weighted(weight int32, text string) corev1.PreferredSchedulingTerm {
	return corev1.PreferredSchedulingTerm{Weight: weight, Preference: nodeTerm(text)}
}

func preferringAll(terms ...corev1.PreferredSchedulingTerm) patch.Placement {
	return patch.Placement{NodeAffinity: &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: terms}}
}

// applied returns what a change makes of a placement.
func applied(t *testing.T, c patch.Change, to patch.Placement) patch.Placement {
	t.Helper()

	spec := to.PodSpec()
	_, err := patch.EditSpec(spec, c)
	require.NoError(t, err)

	return patch.PlacementOf(spec)
}

// The object has a term in one spelling, and the change in another. The object's
// spelling must stay, since any difference in a pod template restarts the pods.
func TestATermIsTheSameInAnyOrder(t *testing.T) {
	const stored = "zone=a,b disk metadata.name=n1"

	for _, c := range []struct{ name, given string }{
		{"the same spelling", stored},
		{"values in another order", "zone=b,a disk metadata.name=n1"},
		{"requirements in another order", "disk zone=a,b metadata.name=n1"},
		{"a value twice", "zone=a,b,a disk metadata.name=n1"},
		{"a requirement twice", "disk zone=b,a disk metadata.name=n1"},
	} {
		t.Run(c.name+"/preferred", func(t *testing.T) {
			have := preferringAll(weighted(50, stored))
			given := preferringAll(weighted(10, c.given))
			reweighted := preferringAll(weighted(10, stored))

			require.Equal(t, reweighted, applied(t, patch.Add(given), have))
			require.Equal(t, patch.Placement{}, applied(t, patch.Remove(given), have))
			require.Equal(t, have, applied(t, patch.Default(given), have))
			requireOwned(t, have, given, reweighted)

			twice := preferringAll(weighted(50, stored), weighted(10, c.given))
			require.Equal(t, have, applied(t, patch.Add(twice), patch.Placement{}), "the first counts")
			require.Equal(t, patch.Placement{}, applied(t, patch.Remove(have), twice), "both go")

			requireSameWant(t, have, preferringAll(weighted(50, c.given)))
		})

		t.Run(c.name+"/required", func(t *testing.T) {
			have := requiringAnyOf(stored)
			given := requiringAnyOf(c.given)

			require.Equal(t, have, applied(t, patch.Add(given), have))
			require.Equal(t, patch.Placement{}, applied(t, patch.Remove(given), have))
			require.Equal(t, have, applied(t, patch.Default(given), have))
			requireOwned(t, have, given, have)
			requireSameWant(t, have, given)
		})
	}
}

// requireOwned checks what an owner's want makes of the user's placement, and that releasing undoes it.
func requireOwned(t *testing.T, users, want, then patch.Placement) {
	t.Helper()

	d := &appsv1.Deployment{}
	d.Spec.Template.Spec = *users.PodSpec()

	_, err := gpu.Edit(d, want, nil)
	require.NoError(t, err)
	require.Equal(t, then, patch.PlacementOf(&d.Spec.Template.Spec))

	_, err = gpu.Edit(d, patch.Placement{}, nil)
	require.NoError(t, err)
	require.Equal(t, users, patch.PlacementOf(&d.Spec.Template.Spec))
}

// requireSameWant checks that an owner who respells its want changes no pod, and nor does a second owner with that.
func requireSameWant(t *testing.T, want, respelt patch.Placement) {
	t.Helper()

	d := &appsv1.Deployment{}
	_, err := gpu.Edit(d, want, nil)
	require.NoError(t, err)

	for _, w := range []patch.Owner{gpu, spot} {
		_, err = w.Edit(d, respelt, nil)
		require.NoError(t, err)
		require.Equal(t, want, patch.PlacementOf(&d.Spec.Template.Spec))
	}
}

func TestAManifestKeepsItsSpellingOfATerm(t *testing.T) {
	manifest, err := os.ReadFile("testdata/terms/preferred.yaml")
	require.NoError(t, err)
	wantText, err := os.ReadFile("testdata/terms/preferred-want.yaml")
	require.NoError(t, err)
	want, err := patch.ParsePlacement(wantText)
	require.NoError(t, err)

	src := string(manifest)
	require.Equal(t, strings.Replace(src, "weight: 50", "weight: 10", 1), edit(t, src, patch.Add(want)))
	require.Equal(t, src[:strings.Index(src, "      affinity:")], edit(t, src, patch.Remove(want)))
}

func TestChangesToAnAffinity(t *testing.T) {
	empty := patch.Placement{NodeAffinity: &corev1.NodeAffinity{}}
	prefersA := preferringAll(weighted(1, "a"))
	prefersB := preferringAll(weighted(2, "b"))

	for _, c := range []struct {
		name   string
		have   patch.Placement
		change patch.Change
		want   patch.Placement
	}{
		{"another preference is appended", prefersA, patch.Add(prefersB), preferringAll(weighted(1, "a"), weighted(2, "b"))},
		{"another preference stays", prefersA, patch.Remove(prefersB), prefersA},
		{"a default preference fills a gap", patch.Placement{}, patch.Default(prefersB), prefersB},
		{"a default preference yields to any other", prefersA, patch.Default(prefersB), prefersA},
		{"removing a preference leaves what is required", requiringAnyOf("a"), patch.Remove(prefersA), requiringAnyOf("a")},
		{"removing a requirement leaves what is preferred", prefersA, patch.Remove(requiringAnyOf("a")), prefersA},
		{"terms that become the same are merged", requiringAnyOf("x y a", "y x b"), patch.Remove(requiringAnyOf("a b")), requiringAnyOf("x y")},
		{"terms that were the same stay", requiringAnyOf("x", "x"), patch.Remove(requiringAnyOf("a")), requiringAnyOf("x", "x")},
		{"a term that selects nothing stays", requiringAnyOf("", "x a"), patch.Remove(requiringAnyOf("a")), requiringAnyOf("", "x")},
		{"an affinity that was empty stays", empty, patch.Remove(prefersA), empty},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, applied(t, c.change, c.have))
		})
	}
}

func TestAddRefusesTooManyTerms(t *testing.T) {
	var left, right []string
	for i := range 32 {
		left = append(left, "l"+strconv.Itoa(i))
		right = append(right, "r"+strconv.Itoa(i))
	}

	_, err := patch.EditSpec(requiringAnyOf(left...).PodSpec(), patch.Add(requiringAnyOf(right...)))
	require.ErrorContains(t, err, "more than 1,000 terms")
}
