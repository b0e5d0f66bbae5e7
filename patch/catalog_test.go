package patch_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const listSchema = `{type: array, items: {type: object, properties: {key: {type: string}, effect: {type: string}}}}`

// crdWith defines the kind Fleet, given the schema of its spec, in which LIST is that of tolerations.
func crdWith(spec string) string {
	spec = strings.ReplaceAll(spec, "LIST", listSchema)

	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Fleet},
		versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: ` + spec + `}}}}]}}`
}

func fleetWith(spec string) string {
	return "{apiVersion: example.com/v1, kind: Fleet, metadata: {name: a}, spec: " + spec + "}"
}

func TestLearn(t *testing.T) {
	text, err := os.ReadFile("testdata/crds/fleets.yaml")
	require.NoError(t, err)
	fleets := string(text)
	const x = `[{key: x, operator: Exists}]`
	for _, c := range []struct{ name, crd, spec, want, named string }{
		{"a pod template is created in a part", fleets, "{web: {}}", "{web: {podTemplate: {tolerations: X}}}", "spec.job.template"},
		{"a part is not", fleets, "{}", "{}", "spec.web.podTemplate"},
		{"lists and renamed fields", fleets, "{shards: [{name: a}, {name: b}]}", "{shards: [{name: a, podTolerations: X}, {name: b, podTolerations: X}]}", "spec.web"},
		{"free keys", fleets, "{placement: {mon: {}, osd: {}}}", "{placement: {mon: {tolerations: X}, osd: {tolerations: X}}}", "spec.web"},
		{"required fields", fleets, "{job: {}}", "{job: {}}", "spec.job.template"},
		{"devices", fleets, "{device: {tolerations: []}}", "{device: {tolerations: []}}", "spec.web"},
		{"what is for all is not hidden", fleets, "{placement: {all: {tolerations: X}, osd: {}}}", "{placement: {all: {tolerations: X}, osd: {}}}", "may hide what spec.placement.all has"},
		{"the only site is created", crdWith("{properties: {a: {properties: {tolerations: LIST}}}}"), "{}", "{a: {tolerations: X}}", ""},
		{"an outer site is not hidden", crdWith("{properties: {tolerations: LIST, a: {properties: {tolerations: LIST}}}}"), "{tolerations: X, a: {}}", "{tolerations: X, a: {}}", "may hide what spec has"},
		{"an inner site is not created", crdWith("{properties: {tolerations: LIST, template: {properties: {tolerations: LIST}}}}"), "{}", "{tolerations: X}", "spec.template"},
		{"a default is not hidden", crdWith("{properties: {tolerations: {type: array, default: [{key: a}], items: {x-kubernetes-preserve-unknown-fields: true}}}}"), "{}", "{}", "default"},
		{"a list as text", crdWith("{properties: {tolerations: {type: string}}}"), "{tolerations: a}", "{tolerations: a}", "is text"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var catalog patch.Catalog
			require.NoError(t, catalog.Learn([]byte("kind: Secret\n---\n"+c.crd)))
			out, report, err := patch.Scope{
				Catalog: &catalog,
			}.EditYAML(
				[]byte(fleetWith(strings.ReplaceAll(c.spec, "X", x))),
				add("x"),
			)
			require.NoError(t, err)
			require.Equal(t, decode(t, fleetWith(strings.ReplaceAll(c.want, "X", x))), decode(t, string(out)))
			if c.named == "" {
				require.Empty(t, report.PassedOver)
			} else {
				require.Contains(t, fmt.Sprint(report.PassedOver), c.named)
			}
		})
	}
}

func TestLearnedFieldsHaveTheirShape(t *testing.T) {
	var catalog patch.Catalog
	require.NoError(
		t,
		catalog.Learn(
			[]byte(
				crdWith(
					`{properties: {tolerations: LIST, nodeSelector: {properties: {matchLabels: {}}}, affinity: {properties: {advanced: {}}}}}`,
				),
			),
		),
	)
	for _, change := range []string{"|a=b", "||a"} {
		_, _, err := catalog.EditYAML([]byte(fleetWith("{}")), add(change))
		require.ErrorIs(t, err, errors.ErrUnsupported)
	}
}

func TestAListThatLeavesItsSchemaIsNamed(t *testing.T) {
	var catalog patch.Catalog
	require.NoError(
		t,
		catalog.Learn(
			[]byte(
				crdWith(
					"{properties: {tolerations: {maxItems: 1, items: {properties: {key: {}, operator: {}, effect: {}}}}}}",
				),
			),
		),
	)
	for change, warning := range map[string]string{"a,b": "allows 1", "a:NoExecute:5": "no tolerationSeconds", "a": "[]"} {
		_, report, err := patch.Scope{Catalog: &catalog}.EditYAML([]byte(fleetWith("{}")), add(change))
		require.NoError(t, err)
		require.Contains(t, fmt.Sprint(report.Findings), warning)
	}
}

func TestCatalog(t *testing.T) {
	var catalog patch.Catalog
	src := []byte(fleetWith("{pod: {tolerations: [{key: a, effect: Never}]}}"))
	require.Error(t, catalog.Learn([]byte(crdWith("{properties: {tolerations: LIST}}")+"\n---\n[")))
	require.Error(t, catalog.Define(patch.Target{Kind: "Fleet", Path: []string{"spec"}}, patch.Target{Kind: "Fleet"}))
	require.ErrorContains(t, catalog.Define(patch.Target{Kind: "Deployment", Path: []string{"spec"}}), "built-in")
	require.Equal(t, patch.Catalog{}, catalog)

	require.NoError(t, catalog.Define(patch.Target{Kind: "Fleet", Path: []string{"spec", "pod"}}))
	found, err := catalog.Find(src)
	require.NoError(t, err)
	require.Len(t, found, 1)
	findings, err := catalog.Check(src, toleration.Features{})
	require.NoError(t, err)
	require.Equal(t, patch.SeverityError, findings[len(findings)-1].Severity)
	body, err := catalog.RenderFrom(patch.MergePatch, src, add("|k=v"))
	require.NoError(t, err)
	require.JSONEq(t, `{"spec":{"pod":{"nodeSelector":{"k":"v"}}}}`, string(body))
	k, err := catalog.EditKustomizationFrom(nil, src, add("x"))
	require.NoError(t, err)
	require.Contains(t, string(k), "kind: Fleet")
	changed, err := gpu.Edit(decode(t, string(src)), placement("x"), &patch.Options{Catalog: &catalog})
	require.NoError(t, err)
	require.True(t, changed)

	_, err = patch.Find(src, patch.Target{Kind: "Fleet"})
	require.ErrorIs(t, err, patch.ErrNoMatch, "the package's own functions learn nothing")
}

func TestTheTableWinsOverACRD(t *testing.T) {
	var catalog patch.Catalog
	crd := strings.NewReplacer("example.com", "monitoring.coreos.com", "Fleet", "Prometheus")
	require.NoError(
		t,
		catalog.Learn([]byte(crd.Replace(crdWith("{properties: {a: {properties: {tolerations: LIST}}}}")))),
	)
	found, err := catalog.Find([]byte(crd.Replace(fleetWith("{}"))))
	require.NoError(t, err)
	require.Equal(t, []string{"spec"}, found[0].Target.Path)
}

func TestOperatorsTraps(t *testing.T) {
	for _, c := range []struct{ src, change, warning string }{
		{"{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {nodeSelector: {a: b}}}", "|k=v", "refuses spec.nodeSelector"},
		{"{apiVersion: ceph.rook.io/v1, kind: CephCluster, spec: {storage: {onlyApplyOSDPlacement: true}}}", "x", "OSDs take nothing"},
		{"{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, spec: {nodeSets: [{name: a}]}}", "||zone", "spreads the pods"},
	} {
		_, report, err := patch.Scope{}.EditYAML([]byte(c.src), add(c.change))
		require.NoError(t, err)
		require.Contains(t, fmt.Sprint(report.Findings), c.warning)
	}
}

func TestDefineRefuses(t *testing.T) {
	spec := []string{"spec"}

	for _, c := range []struct {
		name   string
		target patch.Target
	}{
		{"no kind", patch.Target{Path: spec}},
		{"no path", patch.Target{Kind: "Fleet"}},
		{"an empty step", patch.Target{Kind: "Fleet", Path: []string{"spec", ""}}},
		{"a name", patch.Target{Kind: "Fleet", Path: spec, Name: "a"}},
		{"a namespace", patch.Target{Kind: "Fleet", Path: spec, Namespace: "a"}},
		{"labels", patch.Target{Kind: "Fleet", Path: spec, LabelSelector: "a=b"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.ErrorContains(t, new(patch.Catalog).Define(c.target), "cannot define")
		})
	}
}
