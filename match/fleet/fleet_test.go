package fleet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"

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
	return fmt.Sprintf(
		"---\n{kind: Pod, metadata: {name: %s, uid: u, ownerReferences: [%s]}, spec: %s}\n",
		name,
		owners,
		spec,
	)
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

func change(t *testing.T, taints, labels string) (ch fleet.NodeChange) {
	var err error
	ch.Selector = nodeselector.Labels{"pool": "a"}
	ch.AddTaints, ch.RemoveTaints, err = toleration.ParseTaintEdits(taints)
	require.NoError(t, err)
	ch.SetLabels, ch.RemoveLabels, err = nodeselector.ParseEdits(labels)
	require.NoError(t, err)
	return ch
}

// sizedNode has 2 CPUs, and is in the pool and the zone that its name starts with.
func sizedNode(name string) string {
	return fmt.Sprintf(`---
{kind: Node, metadata: {name: %[1]s, labels: {pool: %[2]s, topology.kubernetes.io/zone: %[2]s, kubernetes.io/hostname: %[1]s}},
  status: {allocatable: {cpu: 2, pods: 10}}}
`, name, name[:1])
}

func nodeWith(name, labels, spec string) string {
	return fmt.Sprintf("---\n{kind: Node, metadata: {name: %s, labels: {%s}}, spec: {%s}}\n", name, labels, spec)
}

// withField adds a field at the top of an object from one of the functions here.
func withField(object, field string) string {
	return strings.Replace(object, "{", "{"+field+", ", 1)
}

// withMetadata adds fields to the metadata of an object from one of the functions here.
func withMetadata(object, fields string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+fields+", ", 1)
}

// controllerWith returns a workload of a kind in apps/v1, or a Job.
func controllerWith(kind, name, fields, podSpec string) string {
	version := "apps/v1"
	if kind == "Job" {
		version = "batch/v1"
	}

	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {template: {spec: %s}, %s}}\n",
		version, kind, name, podSpec, fields)
}

func ownedBy(kind, name string) string {
	return "ownerReferences: [{kind: " + kind + ", name: " + name + ", controller: true}]"
}

// asking returns the fields of a pod spec that requests some CPUs.
func asking(cpus string) string {
	return "containers: [{name: c, resources: {requests: {cpu: " + cpus + "}}}]"
}

func requiring(expressions string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchExpressions: [" + expressions + "]}]}}}"
}

func mounting(claim string) string {
	return "volumes: [{name: v, persistentVolumeClaim: {claimName: " + claim + "}}]"
}

// boundClaim returns a claim with its volume, which only the nodes with a label can reach.
func boundClaim(name, key, value string) string {
	return fmt.Sprintf(`---
{kind: PersistentVolumeClaim, metadata: {name: %[1]s}, spec: {volumeName: pv-%[1]s}}
---
{kind: PersistentVolume, metadata: {name: pv-%[1]s}, spec: {nodeAffinity: {required:
  {nodeSelectorTerms: [{matchExpressions: [{key: %[2]s, operator: In, values: [%[3]s]}]}]}}}}
`, name, key, value)
}

// nodePool returns one of Karpenter's, whose nodes have the label pool=NAME.
func nodePool(name, fields, nodeSpec string) string {
	return fmt.Sprintf(`---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %[1]s},
  spec: {template: {metadata: {labels: {pool: %[1]s}}, spec: {%[3]s}}, %[2]s}}
`, name, fields, nodeSpec)
}

func workloadNamed(kind, name string) patch.Target {
	return patch.Target{Kind: kind, Name: name}
}

// atOnce returns the evictions of some Pods from the node a1.
func atOnce(pods ...string) []fleet.PodEviction {
	var all []fleet.PodEviction
	for _, pod := range pods {
		all = append(all, fleet.PodEviction{Pod: pod, Node: "a1"})
	}

	return all
}

func noted(codes ...string) []fleet.Note {
	var all []fleet.Note
	for _, code := range codes {
		all = append(all, fleet.Note{Code: code})
	}

	return all
}

func impactOf(t *testing.T, objects string, ch fleet.NodeChange) fleet.Impact {
	t.Helper()

	impact, err := read(t, objects).Impact(ch)
	require.NoError(t, err)

	return impact
}

// affectedNamed returns the zero value for a workload that is not listed.
func affectedNamed(impact fleet.Impact, name string) fleet.Affected {
	for _, a := range impact.Workloads {
		if a.Workload.Name == name {
			return a
		}
	}

	return fleet.Affected{}
}

// requireSame takes an empty list for none, and a note without a message for any with its code.
func requireSame(t *testing.T, want, got any, options ...cmp.Option) {
	t.Helper()

	sameNote := cmp.Comparer(func(a, b fleet.Note) bool {
		return a.Code == b.Code && (a.Message == b.Message || a.Message == "" || b.Message == "")
	})
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty(), sameNote)...); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// requireWarnings takes a part of each warning, in their order.
func requireWarnings(t *testing.T, want, got []string) {
	t.Helper()

	require.Len(t, got, len(want))
	for i, part := range want {
		require.Contains(t, got[i], part)
	}
}

func testdata(t *testing.T, names ...string) string {
	t.Helper()

	var texts []string
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		texts = append(texts, string(text))
	}

	return strings.Join(texts, "\n---\n") + "\n"
}
