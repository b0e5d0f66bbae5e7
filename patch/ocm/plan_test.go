package ocm_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/ocm"
	"tolerate.example/tolerate/toleration"
)

// The starts of objects, in the shorthand that func object reads.
const (
	klusterlet       = "apiVersion: operator.OCM/v1\nkind: Klusterlet\n"
	cluster          = "apiVersion: cluster.OCM/v1\nkind: ManagedCluster\n"
	klusterletConfig = "apiVersion: config.OCM/v1alpha1\nkind: KlusterletConfig\n"
	config           = "apiVersion: addon.OCM/v1alpha1\nkind: AddOnDeploymentConfig\n"
	clusterAddOn     = "apiVersion: addon.OCM/v1alpha1\nkind: ManagedClusterAddOn\n"
	hubAddOn         = "apiVersion: addon.OCM/v1alpha1\nkind: ClusterManagementAddOn\n"
	betaHubAddOn     = "apiVersion: addon.OCM/v1beta1\nkind: ClusterManagementAddOn\n"
)

var (
	onlyTolerations = patch.Placement{Tolerations: infra.Tolerations}
	onlySelector    = patch.Placement{NodeSelector: infra.NodeSelector}
)

func place(t *testing.T, p patch.Placement, texts ...string) (*ocm.Plan, error) {
	var objects []runtime.Object
	for _, text := range texts {
		objects = append(objects, object(t, text))
	}
	return ocm.Place(p, options, objects...)
}

func TestWarnings(t *testing.T) {
	// With these three, the plan as a whole has nothing to warn about.
	complete := func(more ...string) []string { return append([]string{klusterlet, cluster, hubAddOn}, more...) }

	tests := []struct {
		name      string
		placement patch.Placement
		objects   []string
		want      []string
	}{
		{name: "all is given", placement: infra, objects: complete()},
		{name: "either kind of add-on will do", placement: infra, objects: []string{klusterlet, cluster, clusterAddOn}},
		{
			name: "nothing is given", placement: infra,
			want: []string{finding.Replaces, finding.Unreferenced, finding.Replaces, finding.OperatorUnplaced},
		},
		{
			name: "a selector replaces no tolerations", placement: onlySelector,
			want: []string{finding.HalfPlacement, finding.Unreferenced, finding.OperatorUnplaced},
		},
		{
			name: "our config stays without a selector", placement: onlyTolerations,
			objects: complete(config + "metadata: {OURS}"),
			want:    []string{finding.HalfPlacement},
		},
		{
			name: "our config has the other half", placement: onlyTolerations,
			objects: complete(config + "metadata: {OURS}\nspec: {nodePlacement: {nodeSelector: {a: b}}}"),
		},
		{
			name: "our config's name in another namespace", placement: infra,
			objects: complete(config + "metadata: {name: c, namespace: other}"),
			want:    []string{finding.OtherConfig},
		},
		{
			name: "another config in our namespace", placement: infra,
			objects: complete(config + "metadata: {name: other, namespace: hub}"),
			want:    []string{finding.OtherConfig},
		},
		{
			name:      "an entry without a default",
			placement: infra,
			objects:   complete(hubAddOn + "spec: {supportedConfigs: [{G,}]}"),
		},
		{
			name: "v1beta1's name for no default", placement: infra,
			objects: complete(betaHubAddOn + "spec: {defaultConfigs: [{G, name: __reserved_no_default__}]}"),
			want:    []string{finding.NeedsConversion},
		},
		{
			name:      "a KlusterletConfig and its cluster",
			placement: infra,
			objects: complete(
				klusterletConfig+"metadata: {name: k}",
				cluster+"metadata: {annotations: {agent.OCM/klusterlet-config: k}}",
			),
		},
		{
			name: "only a cluster has the KlusterletConfig's name", placement: infra,
			objects: complete(cluster + "metadata: {name: k, annotations: {agent.OCM/klusterlet-config: k}}"),
			want:    []string{finding.OtherConfig},
		},
		{
			name: "a KlusterletConfig gains a field, and its clusters are unknown", placement: infra,
			objects: complete(klusterletConfig + "metadata: {name: k}\nspec: {nodePlacement: {nodeSelector: {a: b}}}"),
			want:    []string{finding.Replaces},
		},
		{
			name:      "a KlusterletConfig has both fields already",
			placement: infra,
			objects: complete(
				klusterletConfig + "metadata: {name: k}\nspec: {nodePlacement: {nodeSelector: {a: b}, tolerations: [{key: a}]}}",
			),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			plan, err := place(t, test.placement, test.objects...)
			require.NoError(t, err)

			var codes []string
			for _, warning := range plan.Warnings {
				codes = append(codes, warning.Code)
			}
			require.Equal(t, test.want, codes)
		})
	}
}

func TestOptionsAreCheckedInOrder(t *testing.T) {
	tests := []struct {
		name    string
		options ocm.Options
		want    string
	}{
		{
			name:    "another version",
			options: ocm.Options{Namespace: "hub", APIVersion: "addon.open-cluster-management.io/v2"},
			want:    "unknown API version",
		},
		{name: "the name comes first", options: ocm.Options{Name: "A", Namespace: "B"}, want: `invalid name "A"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := ocm.Place(infra, test.options)
			require.ErrorContains(t, err, test.want)
		})
	}
}

func TestConfigIsMadeUnlessOursIsGiven(t *testing.T) {
	plan, err := place(t, infra, config+"metadata: {OURS}")
	require.NoError(t, err)
	require.Nil(t, plan.Config)

	plan, err = place(t, infra, config+"metadata: {name: other}", clusterAddOn+"metadata: {OURS}")
	require.NoError(t, err)
	require.Equal(t, "c", plan.Config.GetName())
}

func TestOnlyAReferenceToAConfigCounts(t *testing.T) {
	const others = "{group: other, resource: addondeploymentconfigs, OURS}, {group: addon.OCM, resource: addontemplates, OURS}"

	plan, err := place(t, infra, clusterAddOn+"spec: {configs: ["+others+"]}")
	require.NoError(t, err)
	require.Equal(t, object(t, "spec: {configs: ["+others+", {G, OURS}]}"), object(t, string(plan.Hub[0].Body)))
}

func TestAPlacedClusterNeedsNoPatch(t *testing.T) {
	plan, err := place(
		t,
		infra,
		cluster+`metadata: {annotations: {open-cluster-management/nodeSelector: '{"infra":""}', `+
			`open-cluster-management/tolerations: '[{"key":"infra","operator":"Exists"}]'}}`,
	)
	require.NoError(t, err)
	require.Empty(t, plan.Hub)
}

func TestKlusterletConfigKeepsWhatIsInForce(t *testing.T) {
	const (
		named  = klusterletConfig + "metadata: {name: k}\n"
		global = klusterletConfig + "metadata: {name: global}\n"
		added  = "{key: infra, operator: Exists}"
	)
	user := func(configName, tolerated string) string {
		return cluster + "metadata: {annotations: {agent.OCM/klusterlet-config: " + configName +
			`, open-cluster-management/nodeSelector: '{"a":"b"}'` +
			`, open-cluster-management/tolerations: '[{"key":"` + tolerated + `","operator":"Exists"}]'}}`
	}

	tests := []struct {
		name      string
		placement patch.Placement
		objects   []string // the first is the config whose patch is wanted
		want      string   // the nodePlacement in that patch
	}{
		{
			name:      "ACM's default",
			placement: onlyTolerations,
			objects:   []string{named},
			want:      "tolerations: [{key: node-role.kubernetes.io/infra, operator: Exists, effect: NoSchedule}, " + added + "]",
		},
		{
			name: "the annotations of its own clusters", placement: onlyTolerations,
			objects: []string{named, user("k", "x"), user("k", "x"), user("other", "z")},
			want:    "tolerations: [{key: x, operator: Exists}, " + added + "]",
		},
		{
			name: "every cluster uses the global one", placement: onlyTolerations,
			objects: []string{global, user("other", "z")},
			want:    "tolerations: [{key: z, operator: Exists}, " + added + "]",
		},
		{
			name: "a field on which the clusters differ is left to them", placement: infra,
			objects: []string{named, user("k", "x"), user("k", "z")},
			want:    "nodeSelector: {a: b, infra: ''}",
		},
		{
			name: "an empty config starts from the global one", placement: onlyTolerations,
			objects: []string{named, global + "spec: {nodePlacement: {nodeSelector: {g: h}, tolerations: [{key: g}]}}"},
			want:    "nodeSelector: {g: h}, tolerations: [{key: g}, " + added + "]",
		},
		{
			name: "its own field hides all others", placement: onlyTolerations,
			objects: []string{
				named + "spec: {nodePlacement: {tolerations: [{key: own}]}}",
				global + "spec: {nodePlacement: {tolerations: [{key: g}]}}",
				user("k", "x"),
			},
			want: "tolerations: [{key: own}, " + added + "]",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			plan, err := place(t, test.placement, test.objects...)
			require.NoError(t, err)
			require.Equal(t, object(t, "spec: {nodePlacement: {"+test.want+"}}"), object(t, string(plan.Hub[0].Body)))
		})
	}
}

func TestACMTakesNoBounds(t *testing.T) {
	bounded := patch.Placement{Tolerations: toleration.MustParseList("tier>4")}
	for _, text := range []string{cluster, klusterletConfig} {
		_, err := place(t, bounded, text)
		require.ErrorIs(t, err, errors.ErrUnsupported, text)
	}

	_, err := place(t, bounded, klusterlet)
	require.NoError(t, err)
}

func TestErrorsNameTheObject(t *testing.T) {
	const named = klusterletConfig + "metadata: {name: k}\n"

	tests := []struct {
		name    string
		objects []string
		want    string
	}{
		{
			name: "a selector annotation that does not parse",
			objects: []string{
				cluster + "metadata: {name: m, annotations: {open-cluster-management/nodeSelector: '[1]'}}",
			},
			want: "ManagedCluster m: the annotation open-cluster-management/nodeSelector: ",
		},
		{
			name: "an annotation that is not a string hides the others",
			objects: []string{
				cluster + `metadata: {name: m, annotations: {x: true, open-cluster-management/tolerations: '[{"key":"a"}]'}}`,
			},
			want: "ManagedCluster m: metadata.annotations must be a map of strings",
		},
		{
			name: "a KlusterletConfig whose cluster does not parse",
			objects: []string{
				named,
				cluster + "metadata: {annotations: {agent.OCM/klusterlet-config: k, open-cluster-management/tolerations: x}}",
			},
			want: "KlusterletConfig k: the annotation open-cluster-management/tolerations: ",
		},
		{
			name: "a KlusterletConfig whose global one does not parse",
			objects: []string{
				named,
				klusterletConfig + "metadata: {name: global}\nspec: {nodePlacement: {tolerations: x}}",
			},
			want: "KlusterletConfig k: ",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := place(t, infra, test.objects...)
			require.ErrorContains(t, err, test.want)
		})
	}
}

// These stand for OCM's Go types, as a client returns them: without a kind.
type (
	Klusterlet     struct{ typed }
	ManagedCluster struct{ typed }
	Unheard        struct{ typed }
)

type typed struct{ metav1.TypeMeta }

func (o *typed) DeepCopyObject() runtime.Object { return o }

func TestTheGoTypeGivesTheKind(t *testing.T) {
	plan, err := ocm.Place(infra, options, &Klusterlet{}, &ManagedCluster{})
	require.NoError(t, err)
	require.Equal(t,
		patch.Target{APIVersion: "operator.open-cluster-management.io/ocm_test", Kind: "Klusterlet"},
		plan.Klusterlet[0].Target)
	require.Equal(t,
		patch.Target{APIVersion: "cluster.open-cluster-management.io/ocm_test", Kind: "ManagedCluster"},
		plan.Hub[0].Target)

	_, err = ocm.Place(infra, options, &Unheard{})
	require.ErrorContains(t, err, "not an Open Cluster Management object")
}

func TestObjectsThatCannotBeRead(t *testing.T) {
	_, err := ocm.Place(infra, options, (*Klusterlet)(nil))
	require.ErrorContains(t, err, "not nil")

	_, err = ocm.Place(infra, options, &unstructured.Unstructured{Object: map[string]any{"spec": make(chan int)}})
	require.ErrorContains(t, err, "reading a *unstructured.Unstructured: json: ")
}
