package ocm_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/ocm"
	"tolerate.example/tolerate/toleration"
)

var (
	infra = patch.Placement{
		Tolerations:  toleration.MustParseList("infra"),
		NodeSelector: nodeselector.Labels{"infra": ""},
	}
	options = ocm.Options{Namespace: "hub", Name: "c"}
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	var u unstructured.Unstructured
	text = strings.NewReplacer(
		"G,", "group: addon.open-cluster-management.io, resource: addondeploymentconfigs,",
		"OURS", "name: c, namespace: hub", "OCM", "open-cluster-management.io",
	).Replace(text)
	require.NoError(t, utilyaml.Unmarshal([]byte(text), &u.Object))
	return &u
}

func TestPatches(t *testing.T) {
	const alpha, beta = "apiVersion: addon.OCM/v1alpha1\n", "apiVersion: addon.OCM/v1beta1\n"
	for _, c := range []struct{ current, want, warning string }{
		{alpha + "kind: ClusterManagementAddOn\nmetadata: {resourceVersion: '3'}\nspec: {supportedConfigs: [{resource: other}]}",
			"metadata: {resourceVersion: '3'}\nspec: {supportedConfigs: [{resource: other}, {G, defaultConfig: {OURS}}]}", ""},
		{alpha + "kind: ClusterManagementAddOn\nspec: {supportedConfigs: [{G, defaultConfig: {name: proxy, namespace: x}}]}",
			"spec: {supportedConfigs: [{G, defaultConfig: {OURS}}]}", "replaces x/proxy"},
		{alpha + "kind: ClusterManagementAddOn\nspec: {supportedConfigs: [{G, defaultConfig: {OURS}}]}", "", ""},
		{alpha + "kind: ClusterManagementAddOn\nspec: {supportedConfigs: [{G, defaultConfig: {OURS}}], installStrategy: {placements: [{name: a}, {configs: [{G, name: p}]}]}}",
			"spec: {installStrategy: {placements: [{name: a}, {configs: [{G, name: p}, {G, OURS}]}]}}", "also refers"},
		{beta + "kind: ClusterManagementAddOn", "spec: {defaultConfigs: [{G, OURS}]}", "conversion webhook"},
		{beta + "kind: ManagedClusterAddOn\nspec: {configs: [{resource: other}]}", "spec: {configs: [{resource: other}, {G, OURS}]}", ""},
		{alpha + "kind: ManagedClusterAddOn\nspec: {configs: [{G, OURS}]}", "", ""},
		{alpha + "kind: AddOnDeploymentConfig\nmetadata: {OURS}\nspec: {nodePlacement: {nodeSelector: {infra: ''}, tolerations: [{key: old}]}}",
			"spec: {nodePlacement: {tolerations: [{key: old}, {key: infra, operator: Exists}]}}", ""},
		{alpha + "kind: AddOnDeploymentConfig\nmetadata: {name: other}", "", "left as it is"},
		{"apiVersion: cluster.OCM/v1\nkind: ManagedCluster\nmetadata: {annotations: {agent.OCM/klusterlet-config: k, open-cluster-management/nodeSelector: '{\"a\":\"b\"}'}}",
			`metadata: {annotations: {open-cluster-management/nodeSelector: '{"a":"b","infra":""}', open-cluster-management/tolerations: ` +
				`'[{"key":"node-role.kubernetes.io/infra","operator":"Exists","effect":"NoSchedule"},{"key":"infra","operator":"Exists"}]'}}`, "KlusterletConfig k"},
	} {
		t.Run(c.current, func(t *testing.T) {
			current := object(t, c.current)
			plan, err := ocm.Place(infra, options, current)
			require.NoError(t, err)
			require.Equal(t, object(t, c.current), current)
			// What is said of the plan as a whole is not about this object.
			about := slices.DeleteFunc(
				plan.Warnings,
				func(w ocm.Warning) bool { return !strings.HasPrefix(w.Message, current.GetKind()) },
			)
			if c.warning == "" {
				require.Empty(t, about)
			} else {
				require.Contains(t, fmt.Sprint(about), c.warning)
			}
			if c.want == "" {
				require.Empty(t, plan.Hub, c.current)
			} else {
				require.Equal(t, object(t, c.want), object(t, string(plan.Hub[0].Body)))
			}
		})
	}
}

type ManagedClusterAddOn struct{ metav1.TypeMeta }

func (a *ManagedClusterAddOn) DeepCopyObject() runtime.Object { return a }

func TestPlan(t *testing.T) {
	klusterlet := object(
		t,
		"apiVersion: operator.OCM/v1\nkind: Klusterlet\nspec: {nodePlacement: {tolerations: [{key: old}]}}",
	)
	plan, err := ocm.Place(patch.Placement{Tolerations: infra.Tolerations}, options, klusterlet)
	require.NoError(t, err)
	require.JSONEq(t,
		`{"spec":{"nodePlacement":{"tolerations":[{"key":"old"},{"key":"infra","operator":"Exists"}]}}}`,
		string(plan.Klusterlet[0].Body))
	require.Equal(
		t,
		object(t, "spec: {agentInstallNamespace: '', nodePlacement: {tolerations: [{key: infra, operator: Exists}]}}").Object["spec"],
		plan.Config.Object["spec"],
	)
	require.Len(t, plan.Annotations, 1)
	for _, want := range []string{"ignore a config's tolerations", "does nothing until", "operator's own pod", "replaces the default"} {
		require.Contains(t, fmt.Sprint(plan.Warnings), want)
	}

	plan, err = ocm.Place(
		patch.Placement{NodeSelector: infra.NodeSelector},
		ocm.Options{Namespace: "hub", InstallNamespace: "x", APIVersion: "addon.open-cluster-management.io/v1beta1"},
	)
	require.NoError(t, err)
	for _, want := range []string{"lose their own tolerations", "moves add-ons", "conversion webhook"} {
		require.Contains(t, fmt.Sprint(plan.Warnings), want)
	}
}

func TestRefusals(t *testing.T) {
	_, err := ocm.Place(patch.Placement{NodeAffinity: infra.NodeSelector.Requirements().Affinity()}, options)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	for _, o := range []ocm.Options{{}, {Namespace: "A"}, {Namespace: "a", Name: "b c"}, {Namespace: "a", InstallNamespace: "b.c"}, {Namespace: "a", APIVersion: "v2"}} {
		_, err := ocm.Place(infra, o)
		require.Error(t, err, o)
	}
	for want, obj := range map[string]runtime.Object{
		"not nil":                        nil,
		"not an Open Cluster Management": &corev1.Pod{},
		`version "ocm_test" is unknown`:  &ManagedClusterAddOn{},
		"must be a list":                 object(t, "apiVersion: addon.OCM/v1alpha1\nkind: ManagedClusterAddOn\nspec: {configs: x}"),
		"unknown kind":                   object(t, "apiVersion: cluster.OCM/v1beta1\nkind: Placement"),
		"the annotation":                 object(t, "apiVersion: cluster.OCM/v1\nkind: ManagedCluster\nmetadata: {annotations: {open-cluster-management/tolerations: x}}"),
	} {
		_, err := ocm.Place(infra, options, obj)
		require.ErrorContains(t, err, want)
	}
}
