package site

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLookup(t *testing.T) {
	var catalog Catalog
	require.NoError(t, catalog.Define("", "Prometheus", path("spec.pod")))
	require.NoError(t, catalog.Define("example.com/v1", "Fleet", path("spec.a")))
	require.NoError(t, catalog.Define("example.com/v2", "Fleet", path("spec.b")))

	for _, c := range []struct {
		name, apiVersion, kind string
		wantVersion, wantPath  string
	}{
		{"Kubernetes' own kind wins", "", "StatefulSet", "apps/v1", "spec.template.spec"},
		{"any letter case", "", "pod", "v1", "spec"},
		{"the group decides", "apps.kruise.io/v9", "StatefulSet", "apps.kruise.io/v1beta1", "spec.template.spec"},
		{"the very version wins", "tekton.dev/v1beta1", "PipelineRun", "tekton.dev/v1beta1", "spec.podTemplate"},
		{"or else the first", "tekton.dev/v2", "PipelineRun", "tekton.dev/v1", "spec.taskRunTemplate.podTemplate"},
		{"the table wins", "monitoring.coreos.com/v1", "Prometheus", "monitoring.coreos.com/v1", "spec"},
		{"defined for every group", "example.com/v1", "Prometheus", "", "spec.pod"},
		{"defined for a version", "example.com/v1", "Fleet", "example.com/v1", "spec.a"},
		{"defined for another version", "example.com/v2", "Fleet", "example.com/v2", "spec.b"},
		{"a Service has no site", "", "Service", "v1", ""},
		{"another group", "example.com/v1", "Pod", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			kind, isKnown := catalog.Lookup(c.apiVersion, c.kind)
			require.Equal(t, c.wantVersion, kind.APIVersion)
			require.Equal(t, c.wantPath != "", isKnown)

			if isKnown {
				require.Equal(t, c.wantPath, Dotted(kind.Sites[0].Path.Names()))
			}
		})
	}
}

func TestDefine(t *testing.T) {
	var catalog Catalog
	require.ErrorContains(t, catalog.Define("", "Deployment", path("a")), "Deployment is a built-in kind")
	require.ErrorContains(t, catalog.Define("ray.io/v1", "RayJob", path("a")), "RayJob is a built-in kind")

	require.NoError(t, catalog.Define("", "Fleet", path("a")))
	copied := catalog
	require.NoError(t, catalog.Define("", "Crew", path("c")))
	require.NoError(t, catalog.Define("", "Fleet", path("b")))

	kind, _ := catalog.Lookup("", "Fleet")
	require.Equal(t, Kind{Name: "Fleet", Taught: true, Sites: []Site{At(path("a")), At(path("b"))}}, kind)

	kind, _ = copied.Lookup("", "Fleet")
	require.Len(t, kind.Sites, 1, "a copy is independent")

	var none *Catalog
	require.Len(t, none.Kinds(), len(table())-1, "all but Service")
	require.Len(t, catalog.Kinds(), len(none.Kinds())+2)
}

func TestUnknown(t *testing.T) {
	for _, c := range []struct{ name, apiVersion, kind, want string }{
		{"a mistyped group", "app/v1", "Deployment", "its API version is usually apps/v1"},
		{"a mistyped name", "apps/v1", "Deploymnet", `did you mean "Deployment"?`},
		{"kubectl's short name", "", "sts", `did you mean "StatefulSet"?`},
		{"a Service is not Knative's", "v1", "Service", "not known to place pods"},
		{"no version to mistype", "", "Pod", "not known to place pods"},
		{"nothing alike", "v1", "ConfigMap", "not known to place pods"},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := new(Catalog).Unknown(c.apiVersion, c.kind)
			require.ErrorIs(t, err, ErrUnknownKind)
			require.ErrorContains(t, err, c.want)
		})
	}

	require.ErrorContains(t, new(Catalog).Unknown("v1", ""), "no kind is given")
}

func TestRunsEverywhere(t *testing.T) {
	for name, want := range map[string]bool{"DaemonSet": true, "BroadcastJob": true, "Job": false, "Widget": false} {
		require.Equal(t, want, RunsEverywhere(name), name)
	}
}

func TestCannotHold(t *testing.T) {
	for _, c := range []struct {
		site  Site
		field Field
		want  string
	}{
		{strimzi("a"), NodeSelector, "a cannot hold nodeSelector; use node affinity instead"},
		{RuntimeClassScheduling(), NodeAffinity, "a cannot hold nodeAffinity; use a node selector instead"},
		{strimzi("a").without(NodeAffinity), NodeSelector, "a cannot hold nodeSelector"},
		{strimzi("a").without(NodeAffinity), NodeAffinity, "a cannot hold nodeAffinity"},
		{pod("a").without(Tolerations), Tolerations, "a cannot hold tolerations"},
	} {
		err := c.site.CannotHold([]string{"a"}, c.field)
		require.EqualError(t, err, c.want)
		require.ErrorIs(t, err, errors.ErrUnsupported)
	}
}

func TestSiteAt(t *testing.T) {
	for _, c := range []struct {
		name, kind, path string
		wantFields       int
		wantAdds         []Field
	}{
		{name: "any path is a pod spec", kind: "Klusterlet", path: "spec.other", wantFields: 3},
		{name: "a site keeps its fields", kind: "Klusterlet", path: "spec.nodePlacement", wantFields: 2},
		{name: "a shared site too", kind: "SparkApplication", path: "spec", wantFields: 1},
		{name: "a wildcard", kind: "CephCluster", path: "spec.placement.mon", wantFields: 2, wantAdds: []Field{Tolerations}},
		{name: "a key's own site wins", kind: "CephCluster", path: "spec.placement.osd", wantFields: 2, wantAdds: []Field{Tolerations, NodeAffinity}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := kindNamed(t, c.kind).SiteAt(path(c.path))
			require.Len(t, got.Fields, c.wantFields)
			require.Equal(t, c.wantAdds, got.Adds)
			require.Zero(t, got.Required, "a path that is given may be created")
		})
	}

	twoWildcards := Kind{Sites: []Site{strimzi("a.**"), pod("**.b")}}
	require.Len(t, twoWildcards.SiteAt(path("a.b")).Fields, 2, "the first wins")
}
