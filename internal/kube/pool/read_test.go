package pool_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func read(t *testing.T, text string) ([]pool.Pool, manifest.Faults) {
	t.Helper()

	document, err := tree.ReadYAML(text, 0)
	require.Nil(t, err)

	var d codec.Decoder
	o := manifest.ObjectOf(document.Root)
	pools := pool.KindOf(o.ID).Read(&d, o)

	return pools, d.Faults
}

func karpenter(spec, status string) string {
	return "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: p}, spec: {" + spec + "}, status: {" + status + "}}"
}

func requiring(requirements string) string {
	return karpenter("template: {spec: {requirements: ["+requirements+"]}}", "")
}

func eksctl(fields string) string {
	return "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c}, " + fields + "}"
}

func kops(spec string) string {
	return "{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {name: p}, spec: {" + spec + "}}"
}

func requirements(t *testing.T, text string) nodeselector.Requirements {
	t.Helper()

	parsed, err := nodeselector.ParseRequirements(text)
	require.NoError(t, err)

	return parsed
}

func TestKindOf(t *testing.T) {
	require.NotNil(t, pool.KindOf(manifest.ID{APIVersion: "karpenter.sh/v1", Kind: "NodePool"}))
	require.Nil(t, pool.KindOf(manifest.ID{APIVersion: "hypershift.openshift.io/v1beta1", Kind: "NodePool"}))
}

func TestLabelsAndTaints(t *testing.T) {
	const (
		ofKarpenter = "karpenter.sh/nodepool=p,karpenter.sh/initialized=true,karpenter.sh/registered=true"
		ofEksctl    = "alpha.eksctl.io/cluster-name=c,alpha.eksctl.io/nodegroup-name=p"
		onLinux     = ofEksctl + ",kubernetes.io/os=linux"
		ofKops      = "kops.k8s.io/instancegroup=p"
		kopsNode    = ofKops + ",node-role.kubernetes.io/node="
		control     = "node-role.kubernetes.io/control-plane"
		machineType = "node.kubernetes.io/instance-type"
	)

	// The fields are in the notations of kubectl.
	type nodes struct{ labels, likely, choices, taints string }

	for _, c := range []struct {
		name, text string
		want       nodes
	}{
		{
			"Karpenter, without its startup taints",
			karpenter(`template: {metadata: {labels: {team: ml}}, spec: {
			  taints: [{key: gpu, effect: NoSchedule}], startupTaints: [{key: cni, effect: NoSchedule}],
			  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}}}`, ""),
			nodes{labels: ofKarpenter + ",team=ml,karpenter.k8s.aws/ec2nodeclass=main", taints: "gpu:NoSchedule"},
		},
		{
			"a choice of one value is a label",
			requiring("{key: a, operator: In, values: [x]}, {key: b, operator: In, values: [x, z]}, {key: c, operator: NotIn, values: [x]}"),
			nodes{labels: ofKarpenter + ",a=x", choices: "a in (x),b in (x,z),c notin (x)"},
		},
		{
			"but not in place of one",
			karpenter("template: {metadata: {labels: {a: own}}, spec: {requirements: [{key: a, operator: In, values: [x]}]}}", ""),
			nodes{labels: ofKarpenter + ",a=own", choices: "a in (x)"},
		},
		{
			"a choice wins over what the tool sets as a rule",
			requiring("{key: karpenter.sh/initialized, operator: Exists}"),
			nodes{labels: "karpenter.sh/nodepool=p,karpenter.sh/registered=true", choices: "karpenter.sh/initialized"},
		},
		{
			"Gte and Lte",
			requiring(`{key: a, operator: Gte, values: ["4"]}, {key: b, operator: Gte, values: ["0"]},
			  {key: c, operator: Lte, values: ["0"]}, {key: d, operator: Gt, values: ["0"]}`),
			nodes{labels: ofKarpenter, choices: "a>3,b,c<1,d>0"},
		},
		{
			"eksctl reads scalars as text, and taints from a map",
			eksctl("nodeGroups: [{name: p, labels: {gpu: true, size: 5}, taints: {a: 'x:NoSchedule'}, instanceType: m5}]"),
			nodes{labels: onLinux + ",node-lifecycle=on-demand,gpu=true,size=5," + machineType + "=m5", choices: machineType + " in (m5)", taints: "a=x:NoSchedule"},
		},
		{
			"Windows",
			eksctl("nodeGroups: [{name: p, amiFamily: WindowsServer2022FullContainer, labels: null}]"),
			nodes{labels: ofEksctl + ",kubernetes.io/os=windows,node-lifecycle=on-demand"},
		},
		{
			"the user's label wins",
			eksctl("nodeGroups: [{name: p, labels: {node-lifecycle: own}}]"),
			nodes{labels: onLinux + ",node-lifecycle=own"},
		},
		{
			"a distribution",
			eksctl("nodeGroups: [{name: p, instanceType: mixed, instanceTypes: [c5], instancesDistribution: {instanceTypes: [c5, m5]}}]"),
			nodes{labels: onLinux, choices: machineType + " in (c5,m5),node-lifecycle in (on-demand,spot)"},
		},
		{
			"a managed group",
			eksctl("managedNodeGroups: [{name: p, spot: true, taints: [{key: a, value: 5, effect: NoExecute}]}]"),
			nodes{labels: onLinux + ",node-lifecycle=spot,eks.amazonaws.com/nodegroup=p", likely: "eks.amazonaws.com/capacityType=SPOT", taints: "a=5:NoExecute"},
		},
		{
			"the cluster's region",
			"{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c, region: r1}, nodeGroups: [{name: p}]}",
			nodes{labels: onLinux + ",node-lifecycle=on-demand,topology.kubernetes.io/region=r1", choices: "topology.kubernetes.io/region in (r1)"},
		},
		{
			"kOps",
			kops("role: Node, machineType: 'c5, m5,', nodeLabels: {a: x}, kubelet: {nodeLabels: {a: z, b: z}, taints: ['b:NoExecute']}, taints: ['a:NoSchedule']"),
			nodes{labels: kopsNode + ",a=x,b=z", choices: machineType + " in (c5,m5)", taints: "a:NoSchedule,b:NoExecute"},
		},
		{"its control plane", kops("role: Master"), nodes{labels: ofKops + "," + control + "=", taints: control + ":NoSchedule"}},
		{"by its newer name", kops("role: ControlPlane"), nodes{labels: ofKops + "," + control + "=", taints: control + ":NoSchedule"}},
		{
			"its API servers", kops("role: APIServer"),
			nodes{labels: ofKops + ",node-role.kubernetes.io/api-server=", taints: "node-role.kubernetes.io/api-server:NoSchedule"},
		},
		{
			"a MachineSet, without the labels of its Machines",
			`{apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, metadata: {name: p}, spec: {template:
			  {metadata: {labels: {a: machine}}, spec: {metadata: {labels: {a: node}}, taints: [{key: a, effect: NoSchedule}]}}}}`,
			nodes{labels: "a=node", likely: "node-role.kubernetes.io/worker=", taints: "a:NoSchedule"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			pools, faults := read(t, c.text)
			require.Empty(t, faults)
			require.Len(t, pools, 1)

			taints, err := toleration.ParseTaints(c.want.taints)
			require.NoError(t, err)

			want := pool.Pool{
				Name: "p", Labels: nodeselector.MustParse(c.want.labels), Likely: nodeselector.MustParse(c.want.likely),
				Choices: requirements(t, c.want.choices), Taints: taints,
			}
			got := pool.Pool{
				Name:    pools[0].Name,
				Labels:  pools[0].Labels,
				Likely:  pools[0].Likely,
				Choices: pools[0].Choices,
				Taints:  pools[0].Taints,
			}
			require.Empty(t, cmp.Diff(want, got, cmpopts.EquateEmpty()))
		})
	}
}

func TestSize(t *testing.T) {
	type size struct {
		MakesNoNode      string
		GrowsFromTwo     bool
		IgnoresHostnames bool
	}

	for _, c := range []struct {
		name, text string
		want       size
	}{
		{"no limit", karpenter("", ""), size{GrowsFromTwo: true, IgnoresHostnames: true}},
		{"below its limit", karpenter("limits: {cpu: 8}", "resources: {cpu: 7500m}"), size{GrowsFromTwo: true, IgnoresHostnames: true}},
		{"at its limit", karpenter("limits: {memory: 1Gi}", "resources: {memory: 1024Mi}"), size{IgnoresHostnames: true}},
		{"a limit of zero", karpenter("limits: {cpu: '0'}", ""), size{"its limit for cpu is 0", true, true}},
		{"no GPUs", karpenter("limits: {nvidia.com/gpu: 0}", ""), size{GrowsFromTwo: true, IgnoresHostnames: true}},
		{"a static pool that is full", karpenter("replicas: 2", ""), size{}},
		{"one that is not", karpenter("replicas: 3", ""), size{GrowsFromTwo: true}},
		{"one without nodes", karpenter("replicas: 0", ""), size{MakesNoNode: "its spec.replicas is 0"}},
		{"eksctl", eksctl("nodeGroups: [{name: p, maxSize: 2}]"), size{}},
		{"a limit that is a variable", kops("maxSize: '${N}'"), size{GrowsFromTwo: true}},
		{"a bastion", kops("role: Bastion, maxSize: 1"), size{MakesNoNode: "a bastion does not join the cluster"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			pools, _ := read(t, c.text)
			require.Equal(t, c.want, size{pools[0].MakesNoNode, pools[0].CanGrow(2), pools[0].IgnoresHostnames})
		})
	}
}

func TestFaults(t *testing.T) {
	type fault struct{ Field, Code string }

	const first = "spec.template.spec.requirements[0]"

	for _, c := range []struct {
		name, text string
		want       []fault
	}{
		{"groups that are no list", eksctl("nodeGroups: {name: p}"), []fault{{"nodeGroups", finding.WrongType}}},
		{"a map of taints in a managed group", eksctl("managedNodeGroups: [{taints: {a: 'x:NoSchedule'}}]"), []fault{{"managedNodeGroups[0].taints", finding.WrongType}}},
		{"an unknown operator", requiring("{key: a, operator: Near, values: ['1']}"), []fault{{first, finding.Invalid}}},
		{"a bound that is no number", requiring("{key: a, operator: Gte, values: [many]}"), []fault{{first, finding.Invalid}}},
		{"a bound that is filled in later", requiring("{key: a, operator: Gte, values: ['${N}']}"), []fault{{first + ".values[0]", finding.Variable}}},
		{"a number as a label outside eksctl", kops("nodeLabels: {a: 5}"), []fault{{"spec.nodeLabels[a]", finding.WrongType}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, faults := read(t, c.text)

			var got []fault
			for _, f := range faults {
				got = append(got, fault{f.Field, f.Code})
			}
			require.Equal(t, c.want, got)
		})
	}

	_, faults := read(t, karpenter("template: {spec: {startupTaints: [{key: a, effect: Never}]}}", ""))
	require.NotEmpty(t, faults, "startup taints are checked too")
}
