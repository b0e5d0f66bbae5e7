package law

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/toleration"
)

const (
	pools    = 50
	replicas = 15
)

// BusyNodes returns nodes in 50 pools, p0 to p49, and three zones. Their number must be a multiple of 50.
func BusyNodes(n int) []corev1.Node {
	nodes := make([]corev1.Node, n)
	for i := range nodes {
		node := &nodes[i]
		pool := fmt.Sprint("p", i%pools)

		node.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}
		node.Name = fmt.Sprint("node-", i)
		node.Labels = map[string]string{
			corev1.LabelHostname:     node.Name,
			corev1.LabelOSStable:     "linux",
			corev1.LabelTopologyZone: fmt.Sprint("z", i%3),
			"pool":                   pool,
		}
		node.Spec.Taints = []corev1.Taint{{Key: "pool", Value: pool, Effect: corev1.TaintEffectNoSchedule}}
		node.Status.Allocatable = corev1.ResourceList{
			"cpu":    resource.MustParse("8"),
			"memory": resource.MustParse("32Gi"),
			"pods":   resource.MustParse("110"),
		}
	}

	return nodes
}

// BusyPods returns live Pods on that many BusyNodes, fifteen to a ReplicaSet. All have
// requests, one in five has anti-affinity, and one in five has topology spread. No two
// ReplicaSets have the same tolerations.
func BusyPods(n, nodes int) []corev1.Pod {
	pods := make([]corev1.Pod, n)
	for i := range pods {
		pod := &pods[i]
		owner := i / replicas
		app := fmt.Sprint("app-", owner)
		isController := true

		pod.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
		pod.Namespace = fmt.Sprint("team-", owner%99)
		pod.Name = fmt.Sprintf("%s-5d9c7b6f4-%d", app, i%replicas)
		pod.UID = "0b1f6a52-7c3e-4d8a-9f21-5e6d7c8b9a01"
		pod.Labels = map[string]string{"app": app}
		pod.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app + "-5d9c7b6f4", Controller: &isController},
		}

		inPool := (owner/pools*replicas + i%replicas) % (nodes / pools)
		pod.Spec = busySpec(owner, app)
		pod.Spec.NodeName = fmt.Sprint("node-", owner%pools+pools*inPool)

		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionTrue},
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		}
	}

	return pods
}

func busySpec(owner int, app string) corev1.PodSpec {
	pool := fmt.Sprint("p", owner%pools)
	own := &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}

	main := corev1.Container{Name: "main", Image: "example.com/team/main:1.2.3", Args: []string{"--port=8080"}}
	main.Resources.Requests = corev1.ResourceList{
		"cpu":    *resource.NewMilliQuantity(int64(100+owner%7*25), resource.DecimalSI),
		"memory": resource.MustParse("128Mi"),
	}

	spec := corev1.PodSpec{
		Containers:   []corev1.Container{main},
		NodeSelector: map[string]string{corev1.LabelOSStable: "linux", "pool": pool},
		Tolerations: toleration.MustParseList(fmt.Sprintf(
			"pool=%s:NoSchedule,%s,node.kubernetes.io/not-ready:NoExecute:300,node.kubernetes.io/unreachable:NoExecute:300",
			pool,
			app,
		)),
	}

	switch owner / pools % 5 {
	case 0:
		apart := []corev1.PodAffinityTerm{{LabelSelector: own, TopologyKey: corev1.LabelHostname}}
		spec.Affinity = &corev1.Affinity{
			PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: apart},
		}
	case 1:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{
				MaxSkew:           1,
				TopologyKey:       corev1.LabelTopologyZone,
				WhenUnsatisfiable: corev1.DoNotSchedule,
				LabelSelector:     own,
			},
		}
	}

	return spec
}
