package site

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// schemas are the abbreviations that the tests use in a CRD.
var schemas = strings.NewReplacer(
	"POD", "{properties: {tolerations: {items: {properties: {key: {}, effect: {}}}}}}",
	"LIST", "{items: {properties: {key: {}, effect: {}}}}",
	"LABELS", "{additionalProperties: {type: string}}",
	"TERMS", "{properties: {requiredDuringSchedulingIgnoredDuringExecution: {}}}",
	"ANY", "{x-kubernetes-preserve-unknown-fields: true}",
)

func catalogWith(t *testing.T, group, fields string) *Catalog {
	t.Helper()

	crd := "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, " +
		"spec: {group: " + group + ", names: {kind: Fleet}, " + schemas.Replace(fields) + "}}"

	var catalog Catalog
	catalog.Learn(manifest.ObjectOf(parse(t, crd)))

	return &catalog
}

// learn returns the kind whose spec has this schema.
func learn(t *testing.T, spec string) Kind {
	t.Helper()

	root := "{properties: {spec: " + spec + ", status: POD, metadata: POD}}"
	catalog := catalogWith(t, "example.com", "versions: [{name: v1, schema: {openAPIV3Schema: "+root+"}}]")
	kind, _ := catalog.Lookup("", "Fleet")

	return kind
}

func dottedAll(paths []Path) []string {
	var dotted []string
	for _, p := range paths {
		dotted = append(dotted, Dotted(p.Names()))
	}

	return dotted
}

func TestLearnedSites(t *testing.T) {
	for _, c := range []struct {
		name, spec string
		want       map[string]int // how many steps of each site must exist
		uneditable []string
	}{
		{name: "the only site is created", spec: "{properties: {web: POD}}", want: map[string]int{"spec.web": 0}},
		{name: "an inner status is a part", spec: "{properties: {status: POD}}", want: map[string]int{"spec.status": 0}},
		{name: "in a list", spec: "{items: {properties: {a: POD}}}", want: map[string]int{"spec.*.a": 2}},
		{name: "under free keys", spec: "{additionalProperties: POD}", want: map[string]int{"spec.*": 2}},
		{name: "a map that needs more", spec: "{required: [size], properties: {web: POD}}", want: map[string]int{"spec.web": 1}},
		{name: "a map that needs just that", spec: "{required: [web], properties: {web: POD}}", want: map[string]int{"spec.web": 0}},
		{name: "a site with a rule", spec: "{minProperties: 2, properties: {tolerations: LIST}}", want: map[string]int{"spec": 1}},
		{name: "parts are not created", spec: "{properties: {web: {properties: {pod: POD}}, db: POD}}", want: map[string]int{"spec.web.pod": 2, "spec.db": 2}},
		{name: "nor a site below another", spec: "{properties: {tolerations: LIST, web: {properties: {pod: POD}}}}", want: map[string]int{"spec": 0, "spec.web.pod": 3}},
		{name: "untyped items", spec: "{properties: {tolerations: {items: ANY}}}", want: map[string]int{"spec": 0}},
		{name: "an untyped list", spec: "{properties: {tolerations: ANY}}", want: map[string]int{"spec": 0}},
		{name: "a node's effects", spec: "{properties: {tolerations: {items: {properties: {key: {}, effect: {enum: ['', NoSchedule]}}}}}}", want: map[string]int{"spec": 0}},
		{name: "an untyped map", spec: "{properties: {tolerations: {type: object, x-kubernetes-preserve-unknown-fields: true}}}"},
		{name: "a typed map", spec: "{properties: {tolerations: {properties: {a: {}}, x-kubernetes-preserve-unknown-fields: true}}}"},
		{name: "other effects", spec: "{properties: {tolerations: {items: {properties: {key: {}, effect: {enum: [NoSelect]}}}}}}"},
		{name: "no effect", spec: "{properties: {tolerations: {items: {properties: {key: {}}}}}}"},
		{name: "no key", spec: "{properties: {tolerations: {items: {properties: {effect: {}}}}}}"},
		{name: "taints", spec: "{properties: {taints: LIST}}"},
		{name: "a device's", spec: "{properties: {deviceClassName: {}, tolerations: LIST}}"},
		{name: "text", spec: "{properties: {tolerations: {type: string}}}", uneditable: []string{"spec.tolerations"}},
		{name: "a second list", spec: "{properties: {jobTolerations: LIST, tolerations: LIST}}", want: map[string]int{"spec": 0}, uneditable: []string{"spec.jobTolerations"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			kind := learn(t, c.spec)
			require.Equal(t, c.uneditable, dottedAll(kind.Uneditable))
			require.Len(t, kind.Sites, len(c.want))

			for _, s := range kind.Sites {
				require.Contains(t, c.want, Dotted(s.Path.Names()))
				require.Equal(t, c.want[Dotted(s.Path.Names())], s.Required, s.Path)
			}
		})
	}
}

func TestLearnedFields(t *testing.T) {
	for _, c := range []struct {
		name, beside       string
		selector, affinity []string
	}{
		{name: "a pod spec's", beside: "nodeSelector: LABELS, affinity: {properties: {nodeAffinity: TERMS}}", selector: []string{"nodeSelector"}, affinity: []string{"affinity", "nodeAffinity"}},
		{name: "untyped", beside: "nodeSelector: ANY, affinity: ANY", selector: []string{"nodeSelector"}, affinity: []string{"affinity", "nodeAffinity"}},
		{name: "a bare affinity", beside: "nodeAffinity: TERMS", affinity: []string{"nodeAffinity"}},
		{name: "the list's prefix wins", beside: "jobNodeSelector: LABELS, nodeSelector: LABELS", selector: []string{"jobNodeSelector"}},
		{name: "even if it comes later", beside: "nodeSelector: LABELS, jobNodeSelector: LABELS", selector: []string{"jobNodeSelector"}},
		{name: "another prefix", beside: "webNodeSelector: LABELS"},
		{name: "types of the operator's own", beside: "nodeSelector: TERMS, affinity: TERMS, nodeAffinity: LABELS"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fields := learn(t, "{properties: {jobTolerations: LIST, "+c.beside+"}}").Sites[0].Fields
			require.Equal(t, []string{"jobTolerations"}, fields[Tolerations])
			require.Equal(t, c.selector, fields[NodeSelector])
			require.Equal(t, c.affinity, fields[NodeAffinity])
		})
	}
}

func TestLearnedLimits(t *testing.T) {
	const limited = "{properties: {nodeSelector: LABELS, containers: {}, " +
		"tolerations: {maxItems: 4, default: [{}], items: {properties: {key: {}, effect: {}}}}}}"

	kind := learn(t, limited)
	require.Equal(t, Site{
		Path:        path("spec"),
		Fields:      Fields{Tolerations: {"tolerations"}, NodeSelector: {"nodeSelector"}},
		Learned:     true,
		Preset:      []Field{Tolerations},
		MostEntries: 4,
		EntryFields: []string{"key", "effect"},
	}, kind.Sites[0])
	require.Equal(t, []string{"spec.containers", "spec.tolerations"}, dottedAll(kind.Declared))

	open := "{properties: {tolerations: {items: {properties: {key: {}, effect: {}}, x-kubernetes-preserve-unknown-fields: true}}}}"
	require.Nil(t, learn(t, open).Sites[0].EntryFields)
}

func TestLearnedVersions(t *testing.T) {
	const (
		schema = "{openAPIV3Schema: {properties: {spec: POD}}}"
		two    = "versions: [{name: v1, schema: " + schema + "}, {name: v2}]"
	)

	for _, c := range []struct {
		name, group, fields, version string
		want                         bool
	}{
		{"a version with tolerations", "example.com", two, "v1", true},
		{"its sibling without", "example.com", two, "v2", false},
		{"the old form of a CRD", "example.com", "version: v1, validation: " + schema, "v1", true},
		{"a kind without pods", "policy.karmada.io", two, "v1", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, isKnown := catalogWith(t, c.group, c.fields).Lookup(c.group+"/"+c.version, "Fleet")
			require.Equal(t, c.want, isKnown)
		})
	}

	require.Equal(t, &Catalog{}, catalogWith(t, "example.com", "versions: [{name: v1}]"), "nothing to learn")

	var catalog Catalog
	catalog.Learn(manifest.ObjectOf(parse(t, schemas.Replace("{kind: Other, spec: {"+two+"}}"))))
	require.Equal(t, Catalog{}, catalog, "not a CRD")
}
