package patch_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func operatorFile(t *testing.T, name string) []byte {
	t.Helper()

	text, err := os.ReadFile(filepath.Join("testdata", "operators", name))
	require.NoError(t, err)

	return text
}

func operatorObject(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()

	for object, err := range patch.Objects(strings.NewReader(string(operatorFile(t, name)))) {
		require.NoError(t, err)

		return object
	}

	require.Fail(t, "no object")

	return nil
}

func TestSparkSharesItsSelector(t *testing.T) {
	findings, err := patch.Check(operatorFile(t, "spark.yaml"), toleration.Features{})
	require.NoError(t, err)
	require.Len(t, findings, 1)
	require.Equal(t, finding.MisplacedField, findings[0].Code)
	require.Equal(t, "spec.tolerations", findings[0].Field)

	application := operatorObject(t, "spark.yaml")
	inForce, err := patch.Read(application, nil)
	require.NoError(t, err)
	require.Equal(t, patch.Placement{NodeSelector: nodeselector.Labels{"pool": "etl"}}, inForce)

	tolerate := patch.Add(patch.Placement{Tolerations: toleration.List{{Operator: toleration.Exists}}})
	_, err = patch.EditObject(application, tolerate, &patch.Options{Path: []string{"spec"}})
	require.ErrorIs(t, err, errors.ErrUnsupported, "spec has no tolerations")
}

func TestRookJoinsTheAffinityOfAnOSD(t *testing.T) {
	role := corev1.NodeSelectorRequirement{Key: "role", Operator: corev1.NodeSelectorOpIn, Values: []string{"storage"}}
	disk := corev1.NodeSelectorRequirement{Key: "disk", Operator: corev1.NodeSelectorOpIn, Values: []string{"ssd"}}

	for _, c := range []struct {
		name, path string
		onlyOwn    bool
		want       []corev1.NodeSelectorRequirement
	}{
		{name: "an OSD", path: "placement.osd", want: []corev1.NodeSelectorRequirement{role, disk}},
		{name: "its job", path: "placement.prepareosd", want: []corev1.NodeSelectorRequirement{role, disk}},
		{name: "a device set", path: "storage.storageClassDeviceSets.0.placement", want: []corev1.NodeSelectorRequirement{role, disk}},
		{name: "a device set's job", path: "storage.storageClassDeviceSets.0.preparePlacement", want: []corev1.NodeSelectorRequirement{role, disk}},
		{name: "a monitor", path: "placement.mon", want: []corev1.NodeSelectorRequirement{disk}},
		{name: "onlyApplyOSDPlacement", path: "placement.osd", onlyOwn: true, want: []corev1.NodeSelectorRequirement{disk}},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := operatorObject(t, "rook.yaml")
			own, _, err := unstructured.NestedMap(cluster.Object, "spec", "placement", "osd")
			require.NoError(t, err)

			deviceSets := []any{map[string]any{"placement": own, "preparePlacement": own}}
			storage := map[string]any{"onlyApplyOSDPlacement": c.onlyOwn, "storageClassDeviceSets": deviceSets}
			require.NoError(t, unstructured.SetNestedMap(cluster.Object, storage, "spec", "storage"))
			require.NoError(t, unstructured.SetNestedMap(cluster.Object, own, "spec", "placement", "prepareosd"))
			require.NoError(t, unstructured.SetNestedMap(cluster.Object, own, "spec", "placement", "mon"))

			inForce, err := patch.Read(cluster, &patch.Options{Path: strings.Split("spec."+c.path, ".")})
			require.NoError(t, err)

			required := inForce.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
			require.Equal(t, []corev1.NodeSelectorTerm{{MatchExpressions: c.want}}, required.NodeSelectorTerms)
		})
	}
}

func TestDevicesAndClustersAreNamedAndNotJudged(t *testing.T) {
	report, err := patch.Scope{}.Check(operatorFile(t, "not-pods.yaml"), toleration.Features{})
	require.NoError(t, err)
	require.Empty(t, report.Findings)

	var kinds []string
	for _, f := range report.PassedOver {
		require.Equal(t, finding.NotForPods, f.Code)
		require.Equal(t, report.PassedOver[0].Message, f.Message, "so that they fold into one line")
		kinds = append(kinds, f.Target.Kind)
	}

	want := []string{
		"ResourceClaimTemplate",
		"DeviceTaintRule",
		"ManagedCluster",
		"Placement",
		"Cluster",
		"MemberCluster",
	}
	require.Equal(t, want, kinds)
}

// Whatever Check says of a line without a catalog, it says something of that line with one. The
// exception is that the kind is unknown, where the catalog has a site at that very place.
func TestKnowingAKindNeverFindsLess(t *testing.T) {
	const site = "spec.podTemplate.spec"

	var learned, defined patch.Catalog
	require.NoError(t, learned.Learn(operatorFile(t, "tracer-crd.yaml")))
	require.NoError(t, defined.Define(patch.Target{Kind: "Tracer", Path: strings.Split(site, ".")}))

	texts := []string{string(operatorFile(t, "tracer.yaml"))}
	for _, path := range []string{site, "spec", "spec.podTemplate", "spec." + site, "spec.other", site + ".other", "other"} {
		for _, field := range []string{
			"containers: [{name: a}]",
			"tolerations: [{key: a, operator: Exists}]",
			"tolerations: [{key: a, effect: Never}]",
			"tolerations: 5",
			"jobTolerations: [a:Never]",
			"nodeSelector: {a: true}",
			"affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: 5}}",
			"taints: [{key: a}]",
			"values: 'tolerations: 5'",
		} {
			texts = append(texts, tracerWith(path, field))

			// The same again, in an object that has its site.
			if !strings.HasPrefix(path, "spec.podTemplate") && path != "other" {
				texts = append(texts, tracerWith(path, field)+"  podTemplate: {spec: {}}\n")
			}
		}
	}

	for _, text := range texts {
		without, err := patch.Check([]byte(text), toleration.Features{})
		require.NoError(t, err)

		for name, catalog := range map[string]*patch.Catalog{"learned": &learned, "defined": &defined} {
			with, err := catalog.Check([]byte(text), toleration.Features{})
			require.NoError(t, err)

			for _, f := range without {
				isAnswered := f.Code == finding.UnknownKind && f.Field == site
				isKept := slices.ContainsFunc(with, func(other patch.Finding) bool { return other.Line == f.Line })
				require.True(t, isAnswered || isKept, "the %s kind hides %q in:\n%s", name, f.Message, text)
			}
		}
	}
}

// tracerWith returns an object that has one field, on a line of its own, in the map at a path.
func tracerWith(path, field string) string {
	text := "apiVersion: example.com/v1\nkind: Tracer\n"

	indent := ""
	for key := range strings.SplitSeq(path, ".") {
		text += fmt.Sprintf("%s%s:\n", indent, key)
		indent += "  "
	}

	return text + indent + field + "\n"
}
