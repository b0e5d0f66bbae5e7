package fleet_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	nodev1 "k8s.io/api/node/v1"

	corev1 "k8s.io/api/core/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

const (
	twoNodes = `---
{kind: Node, metadata: {name: a1, labels: {pool: a, disk: ssd}}}
---
{kind: Node, metadata: {name: b1, labels: {pool: b}}}
`
	daemonSet = `---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {template: {spec: {affinity: {nodeAffinity:
  {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]}}}}}}}
`
	pools = `---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: k}
spec:
  template:
    metadata: {labels: {team: ml}}
    spec:
      startupTaints: [{key: starting, effect: NoSchedule}]
      requirements:
      - {key: pool, operator: In, values: [a]}
      - {key: size, operator: In, values: [s, m]}
      - {key: cores, operator: Gte, values: ["4"]}
      - {key: kubernetes.io/arch, operator: NotIn, values: [arm64]}
---
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: r1}
nodeGroups: [{name: e1, labels: {spot: true}, taints: {os: "win:NoSchedule"}, instanceType: m5.large}]
managedNodeGroups: [{name: e2, taints: [{key: gpu, effect: NoSchedule}], availabilityZones: [z1, z2]}]
---
{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {name: o}, spec: {nodeLabels: {team: db}, taints: ["db:NoSchedule"]}}
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata: {name: m}
spec: {template: {metadata: {labels: {team: machine}}, spec: {metadata: {labels: {team: infra}}, taints: [{key: infra, effect: NoExecute}]}}}
`
	admissionObjects = `---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: on-a}, scheduling: {nodeSelector: {pool: a}}}
---
{kind: Namespace, metadata: {name: default, annotations: {scheduler.alpha.kubernetes.io/node-selector: disk=ssd}}}
`
)

func deployment(spec string) string {
	return "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: " + spec + "}}}\n"
}

// livePod takes its controller as Kind/name, or "".
func livePod(name, controller, spec string) string {
	owners := ""
	if kind, owner, ok := strings.Cut(controller, "/"); ok {
		owners = "{kind: " + kind + ", name: " + owner + ", controller: true}"
	}
	return fmt.Sprintf("---\n{kind: Pod, metadata: {name: %s, uid: u, ownerReferences: [%s]}, spec: %s}\n", name, owners, spec)
}

func read(t *testing.T, text string) *fleet.Cluster {
	t.Helper()
	var c fleet.Cluster
	_, err := c.Read("", strings.NewReader(text), fleet.Everything)
	require.NoError(t, err)
	return &c
}

func explain(t *testing.T, text string) fleet.Explanation {
	t.Helper()
	return slices.Collect(read(t, text).Explain())[0]
}

func TestPools(t *testing.T) {
	for _, c := range []struct{ tolerations, requirements, eligible string }{
		{"", "", "k"},
		{"*", "", "k e1 e2 o m"},
		{"os=win:NoSchedule,db", "", "k e1 o"},
		{"*", "team=infra", "m"},
		{"*", "spot=true,alpha.eksctl.io/nodegroup-name=e1,alpha.eksctl.io/cluster-name=prod", "e1"},
		{"*", "kops.k8s.io/instancegroup=o", "o"},
		{"*", "karpenter.sh/nodepool=k,size in (m,l),cores=4,karpenter.sh/capacity-type=spot", "k"},
		{"*", "eks.amazonaws.com/nodegroup,kubernetes.io/hostname", "e2"},
		{"*", "topology.kubernetes.io/region=r2", "k o m"},
		{"", "size=l", ""},
		{"", "size notin (s),size notin (m)", ""},
		{"", "!size", ""},
		{"", "cores<4", ""},
		{"", "cores<7,cores notin (4,5)", "k"},
		{"", "unheard-of", ""},
		{"", "unheard-of notin (a),!other", "k"},
		{"", "kubernetes.io/arch=arm64", ""},
		{"*", "kubernetes.io/os=linux,topology.kubernetes.io/zone=z3", "k e1 o m"},
		{"*", "node.kubernetes.io/instance-type=c5.large", "k e2 o m"},
	} {
		t.Run(c.tolerations+" "+c.requirements, func(t *testing.T) {
			requirements, err := nodeselector.ParseRequirements(c.requirements)
			require.NoError(t, err)
			spec, err := json.Marshal(patch.Placement{Tolerations: toleration.MustParseList(c.tolerations), NodeAffinity: requirements.Affinity()}.PodSpec())
			require.NoError(t, err)
			e := explain(t, pools+deployment(string(spec)))
			require.Equal(t, c.eligible, strings.ReplaceAll(strings.Join(e.Eligible, " "), "pool/", ""))
			require.Equal(t, 5, e.Pools)
		})
	}
	e := explain(t, pools+deployment("{nodeSelector: {size: l}}"))
	require.Equal(t, "the pool offers size in (m,s)", e.Groups[0].Reasons[0].Hint)
	e = explain(t, pools+deployment("{nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: db, operator: Exists}]}"))
	require.Equal(t, []string{"kubernetes.io/os"}, e.Assumed)

	l, err := read(t, pools).Pin(nodeselector.Labels{"team": "db"})
	require.NoError(t, err)
	require.Equal(t, "db=:NoSchedule", l.String())
}

func TestAdmission(t *testing.T) {
	require.Equal(t, []string{"a1"}, explain(t, deployment("{}")+admissionObjects+twoNodes).Eligible)
	require.Len(t, explain(t, livePod("p", "", "{}")+admissionObjects+twoNodes).Eligible, 2, "a live Pod has been admitted")
	require.Equal(t, "other", explain(t, twoNodes+deployment("{runtimeClassName: other}")).MissingRuntimeClass)
	for spec, culprit := range map[string]string{"{runtimeClassName: on-a, nodeSelector: {pool: b}}": "RuntimeClass on-a", "{nodeSelector: {disk: hdd}}": "Namespace default"} {
		e := explain(t, admissionObjects+twoNodes+deployment(spec))
		require.Contains(t, e.Refused, culprit)
		require.False(t, e.Runs())
	}
}

func change(t *testing.T, taints, labels string) (ch fleet.NodeChange) {
	var err error
	ch.Selector = nodeselector.Labels{"pool": "a"}
	ch.AddTaints, ch.RemoveTaints, err = toleration.ParseTaintEdits(taints)
	require.NoError(t, err)
	ch.SetLabels, ch.RemoveLabels, err = nodeselector.ParseEdits(labels)
	require.NoError(t, err)
	return ch
}

func TestImpact(t *testing.T) {
	const timed = "{nodeName: a1, tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 30}]}"
	agent := livePod("agent-1", "DaemonSet/agent", `{nodeName: a1, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	  {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a1]}]}]}}}}`)
	for _, c := range []struct {
		name, objects, taints, labels string
		want, warning                 string
		harms                         bool
	}{
		{
			name: "Pods count under their controller", taints: "x:NoExecute", harms: true,
			objects: livePod("w1", "ReplicaSet/w", "{nodeName: a1}") + livePod("w2", "ReplicaSet/w", "{nodeName: b1}") + livePod("bare", "", timed),
			want:    "Pod bare 2 2 [{bare a1 30}] *:NoExecute; ReplicaSet w 2 1 [{w1 a1 0}] x=:NoExecute",
		},
		{name: "stranded, but running", objects: livePod("p", "Job/j", "{nodeName: a1, nodeSelector: {disk: ssd}}"), labels: "disk-", want: "Job j 1 0 [] ", harms: true, warning: "kubelet fails them"},
		{name: "a DaemonSet's Pod goes with a label", objects: daemonSet + agent, labels: "disk-", want: "DaemonSet agent 1 0 [{agent-1 a1 0}] ", harms: true},
		{name: "but not with NoSchedule", objects: agent, taints: "x:NoSchedule", want: "DaemonSet agent 2 1 [] x=:NoSchedule"},
		{name: "a DaemonSet that is not given", objects: agent, labels: "disk-", warning: "give these DaemonSets"},
		{name: "a gain", objects: deployment("{nodeSelector: {gpu: 'yes'}}"), labels: "gpu=yes", want: "Deployment web 0 1 [] ", warning: "no Pods"},
		{name: "an edit that is idle", objects: livePod("p", "", "{}"), labels: "new=1,dsik-", warning: "removing the label dsik changes no node"},
		{name: "a node that is not given", objects: livePod("p", "", "{nodeName: c1}"), labels: "new=1", warning: "c1"},
		{name: "a label that a pool chooses", objects: pools + livePod("p", "", "{nodeSelector: {size: s}}"), labels: "size-", want: "Pod p 1 0 [] ", harms: true},
		{name: "a static pod", objects: livePod("p", "Node/a1", "{nodeName: a1}"), taints: "x:NoExecute", want: "Node a1 1 1 [{p a1 0}] x=:NoExecute", harms: true},
		{name: "a pool", objects: pools + livePod("p", "", "{nodeSelector: {team: ml}}"), taints: "x:NoSchedule", want: "Pod p 1 0 [] x=:NoSchedule", harms: true},
		{
			name: "a ReplicaSet that has been replaced", labels: "disk-",
			objects: livePod("p", "", "{}") + "---\n{apiVersion: apps/v1, kind: ReplicaSet, metadata: {ownerReferences: [{controller: true}]}, spec: {replicas: 0, template: {spec: {nodeSelector: {disk: ssd}}}}}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			impact, err := read(t, twoNodes+c.objects).Impact(change(t, c.taints, c.labels))
			require.NoError(t, err)
			var got []string
			for _, a := range impact.Workloads {
				got = append(got, fmt.Sprintf("%s %d %d %v %s", a.Workload, a.Before, a.After, a.Evictions, a.SparedBy))
			}
			require.Equal(t, c.want, strings.Join(got, "; "))
			require.Equal(t, c.harms, impact.Harms())
			require.Equal(t, c.warning == "", impact.Warnings == nil, impact.Warnings)
			require.Contains(t, fmt.Sprint(impact.Warnings), c.warning)
		})
	}
}

func TestASlipIsNeverNoImpact(t *testing.T) {
	c := read(t, twoNodes+deployment("{}"))
	_, err := c.Impact(fleet.NodeChange{Selector: nodeselector.Labels{"pool": "typo"}, Cordon: true})
	require.ErrorContains(t, err, "none of the 2 nodes")
	_, err = c.Impact(fleet.NodeChange{Cordon: true})
	require.ErrorContains(t, err, "at least one label")
	_, err = c.Impact(change(t, "absent-", "disk=ssd"))
	require.ErrorIs(t, err, fleet.ErrNoChange)
	_, err = read(t, twoNodes).Impact(change(t, "x:NoSchedule", ""))
	require.ErrorIs(t, err, fleet.ErrNoWorkloads)
	_, err = c.Impact(fleet.NodeChange{Nodes: []string{"a1", "typo"}, Cordon: true})
	require.ErrorContains(t, err, `"typo"`)
	_, err = c.Impact(fleet.NodeChange{Selector: nodeselector.Labels{"pool": "a"}, AddTaints: toleration.Taints{{Key: "x"}}})
	require.ErrorAs(t, err, new(*field.Error))
}

func TestAdd(t *testing.T) {
	var c fleet.Cluster
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n", Labels: map[string]string{"pool": "a"}}}
	pod := &unstructured.Unstructured{Object: map[string]any{"kind": "Pod", "spec": map[string]any{"nodeSelector": map[string]any{"pool": "a"}}}}
	_, err := c.Add(&corev1.NodeList{Items: []corev1.Node{*node}}, pod)
	require.NoError(t, err)
	node.Labels["pool"] = "changed since"
	require.Equal(t, []string{"n"}, slices.Collect(c.Explain())[0].Eligible)

	var admitting fleet.Cluster
	class := &nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: "c"}}
	_, err = admitting.Add(class, &corev1.Pod{Spec: corev1.PodSpec{RuntimeClassName: &class.Name}})
	require.NoError(t, err)
	require.Empty(t, slices.Collect(admitting.Explain())[0].MissingRuntimeClass, "its Go type says what it is")

	for _, bad := range []runtime.Object{node, nil, &unstructured.Unstructured{}} {
		_, err = c.Add(pod, bad)
		require.Error(t, err)
	}
	require.Error(t, c.Assume("p", nil, toleration.Taints{{Key: "x"}}))
	nodes, workloads := c.Size()
	require.Equal(t, []int{1, 1}, []int{nodes, workloads}, "an error adds nothing")
}

func TestAFilledClusterServesSeveralGoroutines(t *testing.T) {
	c := read(t, twoNodes+pools+admissionObjects+daemonSet+livePod("p", "", "{nodeName: a1}"))
	ch := change(t, "x:NoExecute", "disk-")
	answers := make([]string, 4)
	var running sync.WaitGroup
	for i := range answers {
		running.Add(1)
		go func() {
			defer running.Done()
			impact, err := c.Impact(ch)
			answers[i] = fmt.Sprint(impact, err, slices.Collect(c.Explain())[0].Eligible)
		}()
	}
	running.Wait()
	require.Len(t, slices.Compact(answers), 1)
}
