package conformance

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// Law 3: Tolerates agrees with upstream, with the gate on and off.
func FuzzTolerates(f *testing.F) {
	for seed, value := range []string{"5", "-5", "05", "+5", "-0", "", "9223372036854775808"} {
		for i := range uint64(50) {
			f.Add(uint64(seed)*50+i, value, "6")
		}
	}
	f.Fuzz(func(t *testing.T, seed uint64, a, b string) {
		g := tolerationtest.NewGenerator(seed)
		g.NearlyValid, g.Features.ComparisonOperators = true, true
		l := append(
			g.Tolerations(),
			toleration.List{
				{Key: "pool", Operator: toleration.Gt, Value: a},
				{Key: "gpu", Operator: toleration.Lt, Value: b},
			}...)
		for i := range 30 {
			taint := g.Taint()
			taint.Value = []string{taint.Value, a, b}[i%3]
			for j, one := range l.All() {
				upstream := l[j].ToleratesTaint(logr.Discard(), &taint, true)
				require.Equal(t, upstream, one.Tolerates(taint), "%v, %v", one, taint)
			}
			for _, gate := range []bool{true, false} {
				require.Equal(
					t,
					helpers.TolerationsTolerateTaint(logr.Discard(), l, &taint, gate),
					l.Effective(toleration.Features{ComparisonOperators: gate}).Tolerates(taint),
				)
			}
		}
	})
}

// Law 7: applying Diff with the real patch libraries, EditObject and decoding
// EditYAML all give one object.
func FuzzPatchLibraries(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		_, text := law.Manifest(g, seed)
		change, obj, want := law.Change(g, seed), decode(t, text), decode(t, text)
		changed := must(patch.EditObject(want, change, nil))
		out, _, err := patch.EditYAML([]byte(text), change)
		require.NoError(t, err)
		require.Equal(t, want, decode(t, string(out)))

		original := must(json.Marshal(obj))
		typed, _ := scheme.Scheme.New(obj.GroupVersionKind()) //nolint:errcheck // nil for a custom kind
		for _, pt := range patchTypes {
			if pt == types.StrategicMergePatchType && typed == nil {
				continue
			}
			body := must(patch.Diff(obj, change, pt, nil))
			require.Equal(t, changed, body != nil)
			got := original
			switch {
			case body == nil:
			case pt == types.JSONPatchType:
				got = must(must(jsonpatch.DecodePatch(body)).Apply(original))
			case pt == types.MergePatchType:
				got = must(jsonpatch.MergePatch(original, body))
			default:
				got = must(strategicpatch.StrategicMergePatch(original, body, typed))
			}
			// Within a list that it replaces, the merge patch library drops nulls.
			require.Equal(t, withoutNulls(want.Object), withoutNulls(decode(t, string(got)).Object), "%s: %s", pt, body)
		}
	})
}

func withoutNulls(v any) any {
	switch v := v.(type) {
	case map[string]any:
		m := map[string]any{}
		for key, value := range v {
			if value != nil {
				m[key] = withoutNulls(value)
			}
		}
		return m
	case []any:
		l := slices.Clone(v)
		for i := range l {
			l[i] = withoutNulls(l[i])
		}
		return l
	}
	return v
}

// Check calls a plain scalar a string just when Kubernetes' YAML library does.
func FuzzScalarTypes(f *testing.F) {
	for s := range strings.FieldsSeq("a y Yes yEs oFF 0 08 0o7 0b1 0x1F 1_0 _1 1e3 1e .5 ._5 +.inf .Nan inf 0x1p2 1.2.3 2024-01-01 12:30 18446744073709551616 1e999 -0b1 0b+1 -") {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if s == "" || s == "-" || strings.Trim(s, "abcdefilnopsuxyABEFINXY0123456789+-._") != "" {
			return
		}
		var value map[string]any
		isString := yaml.Unmarshal([]byte("a: "+s), &value) == nil && (value["a"] == s || value["a"] == nil)
		_, err := patch.Find([]byte("kind: Pod\nspec:\n  nodeSelector:\n    a: " + s))
		require.Equal(t, isString, err == nil, "%q: %v, %v", s, value, err)
	})
}
