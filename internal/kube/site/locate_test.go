package site

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.ReadYAML(text, 0)
	require.Nil(t, err)

	return document.Root
}

func kindNamed(t *testing.T, name string) Kind {
	t.Helper()

	kind, isKnown := new(Catalog).Lookup("", name)
	require.True(t, isKnown)

	return kind
}

// locate returns the places of some sites in a text that has no faults.
func locate(t *testing.T, text string, kind Kind, sites ...Site) []Place {
	t.Helper()

	var faults manifest.Faults
	places := Locate(parse(t, text), kind, sites, &faults)
	require.Empty(t, faults)

	return places
}

func pathsOf(places ...*Place) []string {
	var paths []string
	for _, place := range places {
		if place != nil {
			paths = append(paths, Dotted(place.Steps))
		}
	}

	return paths
}

func TestLocate(t *testing.T) {
	for _, c := range []struct {
		name, text string
		site       Site
		want       []string
		wantFault  string
	}{
		{name: "missing maps are created", text: "{}", site: pod("a.b"), want: []string{"a.b"}},
		{name: "so is a null top level", text: "null", site: pod("a"), want: []string{"a"}},
		{name: "an optional part is not", text: "{a: null}", site: pod("a?.b")},
		{name: "but what is below it is", text: "{a: {}}", site: pod("a?.b"), want: []string{"a.b"}},
		{name: "a first step may be the optional one", text: "{}", site: pod("a?")},
		{name: "every item", text: "{a: [{}, null, {}]}", site: pod("a.*.b"), want: []string{"a.0.b", "a.2.b"}},
		{name: "one item", text: "{a: [{}, {}]}", site: At(path("a.1")), want: []string{"a.1"}},
		{name: "a number as a key", text: "{a: {1: {}, 2: {}}}", site: At(path("a.1")), want: []string{"a.1"}},
		{name: "free keys, less scalars", text: "{a: {b: {}, c: true}}", site: pod("a.**"), want: []string{"a.b"}},
		{name: "a user's wildcard in a list", text: "{a: [{}]}", site: At(path("a.*")), want: []string{"a.0"}},
		{name: "a map for a list", text: "{a: {b: {}}}", site: pod("a.*"), wantFault: "a: must be a list, but is a map"},
		{name: "a list for a map", text: "{a: []}", site: pod("a.b"), wantFault: "a: must be a map, but is a list"},
		{name: "a list for the site", text: "{a: []}", site: pod("a"), wantFault: "a: must be a map, but is a list"},
		{name: "a list for an outer site", text: "{a: []}", site: pod("b").inherits("a"), want: []string{"b"}, wantFault: "a: must be a map, but is a list"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var faults manifest.Faults
			var got []string
			for _, place := range Locate(parse(t, c.text), Kind{}, []Site{c.site}, &faults) {
				got = append(got, Dotted(place.Steps))
			}

			require.Equal(t, c.want, got)

			if c.wantFault == "" {
				require.Empty(t, faults)
			} else {
				require.EqualError(t, faults.FirstFatal().Err, c.wantFault)
			}
		})
	}
}

func TestOuterPlaces(t *testing.T) {
	const ceph = "placement: {osd: {}, all: {}, arbiter: {}, mon: {}}"

	for _, c := range []struct {
		name, kind, spec, path string
		want                   map[string][]string
	}{
		{
			name: "an inline template has the template around it", kind: "Workflow",
			spec: "templates: [{}, {steps: [[{inline: {}}]]}]",
			want: map[string][]string{
				"spec":                              nil,
				"spec.templates.0":                  {"spec.templateDefaults", "spec"},
				"spec.templates.1":                  {"spec.templateDefaults", "spec"},
				"spec.templates.1.steps.0.0.inline": {"spec.templateDefaults", "spec.templates.1", "spec"},
			},
		},
		{
			name: "Rook's daemons", kind: "CephCluster", spec: ceph,
			want: map[string][]string{
				"spec.placement.all": nil, "spec.placement.arbiter": nil,
				"spec.placement.osd": {"spec.placement.all"}, "spec.placement.mon": {"spec.placement.all"},
			},
		},
		{
			name: "a user's wildcard finds the same", kind: "CephCluster", spec: ceph, path: "spec.placement.*",
			want: map[string][]string{
				"spec.placement.all": nil, "spec.placement.arbiter": nil,
				"spec.placement.osd": {"spec.placement.all"}, "spec.placement.mon": {"spec.placement.all"},
			},
		},
		{
			name: "a switch cuts the OSDs off", kind: "CephCluster", spec: ceph + ", storage: {onlyApplyOSDPlacement: true}",
			want: map[string][]string{
				"spec.placement.all": nil, "spec.placement.arbiter": nil,
				"spec.placement.osd": nil, "spec.placement.mon": {"spec.placement.all"},
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			kind := kindNamed(t, c.kind)
			sites := kind.Sites
			if c.path != "" {
				sites = []Site{kind.SiteAt(path(c.path))}
			}

			places := locate(t, "{spec: {"+c.spec+"}}", kind, sites...)
			require.Len(t, places, len(c.want), "each place once")

			got := map[string][]string{}
			for _, place := range places {
				got[Dotted(place.Steps)] = pathsOf(place.Outers...)
			}

			require.Equal(t, c.want, got)
		})
	}
}

func TestPlacesKeepTheOrderOfTheText(t *testing.T) {
	kind := kindNamed(t, "CephCluster")
	places := locate(t, "{spec: {placement: {mon: {}, osd: {}, mgr: {}}}}", kind, kind.Sites...)

	want := []string{"spec.placement.mon", "spec.placement.osd", "spec.placement.mgr"}
	require.Equal(t, want, pathsOf(&places[1], &places[2], &places[3]))
	require.Same(t, places[1].Outers[0], places[2].Outers[0], "an outer path is followed once")
}

func TestOuterPlaceThatIsMissing(t *testing.T) {
	places := locate(t, "{a: {b: {}}}", Kind{}, pod("a.**").inherits("c.*"))
	require.Empty(t, places[0].Outers)
}

func TestInheritance(t *testing.T) {
	const set = "{tolerations: [{}]}"

	inner := pod("inner").inherits("near", "far")
	for _, c := range []struct {
		name, text             string
		site                   Site
		source, hidden, givers []string
	}{
		{name: "nobody sets it", text: "{near: {tolerations: []}}", site: inner},
		{name: "the nearest wins", text: "{near: " + set + ", far: " + set + "}", site: inner, source: []string{"near"}, hidden: []string{"near"}, givers: []string{"near"}},
		{name: "the next that sets it", text: "{far: " + set + "}", site: inner, source: []string{"far"}, hidden: []string{"far"}, givers: []string{"far"}},
		{name: "its own hides", text: "{inner: " + set + ", far: " + set + "}", site: inner, hidden: []string{"far"}},
		{name: "its own adds", text: "{inner: " + set + ", far: " + set + "}", site: inner.adds(Tolerations), givers: []string{"far"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			place := locate(t, c.text, Kind{}, c.site)[0]
			require.Equal(t, c.source, pathsOf(place.Source(Tolerations)))
			require.Equal(t, c.hidden, pathsOf(place.Hidden(Tolerations)))
			require.Equal(t, c.givers, pathsOf(place.Givers(Tolerations)...))
		})
	}
}

func TestFieldsOfAPlace(t *testing.T) {
	text := "{a: [{}, {nodeSelector: {k: v}, tolerations: [1], affinity: {podAffinity: {}}}]}"
	place := locate(t, text, Kind{}, strimzi("a.*"))[1]

	var faults manifest.Faults
	require.Equal(t, "[1]", place.Value(Tolerations, &faults).JSON())
	require.Nil(t, place.Value(NodeSelector, &faults), "the site has no such field")
	require.False(t, place.Sets(NodeSelector))
	require.True(t, place.Sets(NodeAffinity), "a pod affinity goes with it")
	require.Equal(t, path("a.1"), place.Exactly().Path)
	require.Empty(t, faults)
}

func TestRevise(t *testing.T) {
	const list = "{tolerations: [a]}"

	for _, c := range []struct {
		name, text string
		site       Site
		after      *tree.Node
		want       string
	}{
		{name: "maps are created", text: "{}", site: pod("a.b"), after: tree.NewList(tree.String("x")), want: "{a: {b: {tolerations: [x]}}}"},
		{name: "emptied maps go", text: "{a: {b: " + list + "}, c: 1}", site: pod("a.b"), want: "{c: 1}"},
		{name: "but not the top level", text: list, site: At(nil), want: "{}"},
		{name: "nor one with other fields", text: "{a: {b: " + list + ", c: 1}}", site: pod("a.b"), want: "{a: {c: 1}}"},
		{name: "nor a spec", text: "{spec: {spec: {b: " + list + "}}}", site: pod("spec.spec.b"), want: "{spec: {spec: {}}}"},
		{name: "nor an optional part", text: "{a: {b: " + list + "}}", site: pod("a?.b"), want: "{a: {}}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			place := locate(t, c.text, Kind{}, c.site)[0]
			edit := place.Edit(Tolerations, place.Node.At("tolerations"), c.after)
			require.JSONEq(t, parse(t, c.want).JSON(), Revise(parse(t, c.text), []Edit{edit}).JSON())
		})
	}
}

func TestCopyFromTakesTheWholeAffinity(t *testing.T) {
	const text = "{outer: {affinity: {podAffinity: 1}}}"

	place := locate(t, text, Kind{}, pod("inner").inherits("outer"))[0]
	filled, edit := place.CopyFrom(place.Outers[0], NodeAffinity)

	require.JSONEq(t, `{"affinity": {"podAffinity": 1}}`, filled.Node.JSON())
	require.JSONEq(t, filled.Node.JSON(), Revise(parse(t, text), []Edit{edit}).At("inner").JSON())
}
