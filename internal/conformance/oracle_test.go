package conformance

import (
	"errors"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/toleration/tolerationtest"
)

// These methods put the cases' questions to the real programs.

func (c cluster) causes(obj client.Object) []tolerationtest.Cause {
	obj.SetName("probe")

	return c.causesOf(c.Create(c.ctx, obj, client.DryRunAll))
}

func (c cluster) causesOf(err error) (causes []tolerationtest.Cause) {
	if status := new(apierrors.StatusError); apierrors.IsInvalid(err) && errors.As(err, &status) {
		for _, cause := range status.ErrStatus.Details.Causes {
			causes = append(causes, tolerationtest.Cause{Field: cause.Field, Type: field.ErrorType(cause.Type)})
		}
		return causes
	}
	require.NoError(c, err)
	return nil
}

func (c cluster) podCauses(spec corev1.PodSpec) []tolerationtest.Cause {
	spec.Containers = container()
	return c.causes(&corev1.Pod{ObjectMeta: c.meta(""), Spec: *spec.DeepCopy()})
}

func (c cluster) taintCauses(taints []corev1.Taint) []tolerationtest.Cause {
	return c.causes((&corev1.Node{Spec: corev1.NodeSpec{Taints: taints}}).DeepCopy())
}

// schedule fills in Scheduled. All the pairs are in the cluster at once, each
// with names and a resource of its own.
func (c cluster) schedule(cases []tolerationtest.SchedulingCase) {
	var nodes []*corev1.Node
	var specs []*corev1.PodSpec
	for _, pair := range cases {
		prefix, node, spec := unique("pair-")+"-", pair.Node.DeepCopy(), pair.Pod.DeepCopy()
		node.Name = prefix + node.Name
		if a := spec.Affinity; a != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
			for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
				for _, r := range term.MatchFields {
					r.Values[0] = prefix + r.Values[0]
				}
			}
		}
		reserve(node, spec)
		nodes, specs = append(nodes, node), append(specs, spec)
	}
	c.addNodes(nodes...)
	var pods []*corev1.Pod
	for _, spec := range specs {
		pods = append(pods, c.newPod(*spec))
	}
	for i, pod := range pods {
		cases[i].Scheduled = c.decision(pod) != ""
	}
}

// evict fills in Evicted and After.
func (c cluster) evict(cases []tolerationtest.EvictionCase) {
	manager := c.controllerManager()
	var nodes []*corev1.Node
	index := map[string]int{}
	for i, e := range cases {
		node := newNode(c, unique("node-"), "", nil)
		c.create(node)
		nodes = append(nodes, node)

		pod := c.newPod(corev1.PodSpec{Containers: container(), NodeName: node.Name, Tolerations: e.Tolerations})
		index[pod.Name] = i
		cases[i].Evicted, cases[i].After = false, 0
	}
	require.NoError(c, manager.Start())
	defer stop(manager)
	c.create(newNode(c, "first", "first:NoExecute", nil))
	first := c.newPod(corev1.PodSpec{Containers: container(), NodeName: "first"})
	c.waitFor("the controller to start", func() bool { c.refresh(first); return first.DeletionTimestamp != nil })

	tainted := make([]time.Time, len(cases))
	for i, node := range nodes {
		node.Spec.Taints = (&corev1.NodeSpec{Taints: cases[i].Taints}).DeepCopy().Taints
		require.NoError(c, c.Update(c.ctx, node))
		tainted[i] = time.Now()
	}
	for end := time.Now().Add(22 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		var pods corev1.PodList
		require.NoError(c, c.List(c.ctx, &pods, client.InNamespace(c.namespace)))
		for _, pod := range pods.Items {
			if i, ok := index[pod.Name]; ok && pod.DeletionTimestamp != nil && !cases[i].Evicted {
				cases[i].Evicted, cases[i].After = true, time.Since(tainted[i]).Round(100*time.Millisecond)
			}
		}
	}
}
