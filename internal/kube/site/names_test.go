package site

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
)

func TestFieldNamed(t *testing.T) {
	whole := []string{"nodeAffinity"}

	for _, c := range []struct {
		key    string
		field  Field
		prefix string
		inner  []string
	}{
		{key: "tolerations", field: Tolerations},
		{key: "podTolerations", field: Tolerations, prefix: "pod"},
		{key: "web_node_selector", field: NodeSelector, prefix: "web_"},
		{key: "NodeSelector", field: NodeSelector},
		{key: "node_affinity", field: NodeAffinity},
		{key: "startupTaints", field: Taints, prefix: "startup"},
		{key: "affinity", field: NodeAffinity, inner: whole},
		{key: "workerAffinity", field: NodeAffinity, prefix: "worker", inner: whole},
		{key: "podAffinity"},
		{key: "pod_anti_affinity"},
		{key: "sessionAffinity"},
		{key: "constraints"},
	} {
		t.Run(c.key, func(t *testing.T) {
			field, prefix, inner := FieldNamed(c.key)
			require.Equal(t, c.field, field)
			require.Equal(t, c.prefix, prefix)
			require.Equal(t, c.inner, inner)
		})
	}
}

func TestHolder(t *testing.T) {
	for steps, want := range map[string]string{
		"spec.web.podTemplate.spec": "spec.web",
		"spec.web.podOptions":       "spec.web",
		"spec.placement.all":        "",
		"spec.globalSettings":       "",
		"spec.placement.install":    "spec.placement.install",
	} {
		require.Equal(t, want, strings.Join(Holder(strings.Split(steps, ".")), "."), steps)
	}
}

func TestKindsWithoutPods(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind  string
		noPods, isForeign bool
	}{
		{apiVersion: "resource.k8s.io/v1", kind: "ResourceClaim", noPods: true, isForeign: true},
		{apiVersion: "cluster.karmada.io/v1alpha1", kind: "Cluster", noPods: true, isForeign: true},
		{apiVersion: "work.karmada.io/v1alpha2", kind: "ResourceBinding", noPods: true, isForeign: true},
		{apiVersion: "work.karmada.io/v1alpha2", kind: "ClusterResourceBinding", noPods: true, isForeign: true},
		{apiVersion: "work.karmada.io/v1alpha1", kind: "Work"},
		{apiVersion: "v1", kind: "Event", noPods: true},
		{apiVersion: "v1", kind: "Pod"},
		{apiVersion: "apps/v1", kind: "ControllerRevision", noPods: true},
		{apiVersion: "apps/v1", kind: "Deployment"},
		{apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", noPods: true},
		{apiVersion: "kueue.x-k8s.io/v1beta1", kind: "ResourceFlavor", noPods: true},
		{apiVersion: "kueue.x-k8s.io/v1beta1", kind: "Workload", noPods: true},
		{apiVersion: "kueue.x-k8s.io/v1beta1", kind: "LocalQueue"},
		{apiVersion: "example.com/v1", kind: "Workload"},
	} {
		id := manifest.ID{APIVersion: c.apiVersion, Kind: c.kind}
		require.Equal(t, c.noPods, MakesNoPods(id), id)
		require.Equal(t, c.isForeign, IsForDevicesOrClusters(id), id)
	}
}

func TestReleaseOf(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind string
		want             Release
		isEditable       bool
	}{
		{"helm.toolkit.fluxcd.io/v2", "HelmRelease", FluxHelmRelease, true},
		{"kustomize.toolkit.fluxcd.io/v1", "Kustomization", FluxKustomization, true},
		{"argoproj.io/v1alpha1", "ApplicationSet", ArgoApplication, true},
		{"helm.cattle.io/v1", "HelmChartConfig", K3sHelmChart, false},
		{"kustomize.config.k8s.io/v1beta1", "Kustomization", NoRelease, false},
	} {
		got := ReleaseOf(manifest.ID{APIVersion: c.apiVersion, Kind: c.kind})
		require.Equal(t, c.want, got, c.apiVersion)
		require.Equal(t, c.isEditable, got.IsEditable(), c.apiVersion)
	}
}
