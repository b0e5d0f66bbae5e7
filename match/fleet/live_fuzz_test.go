package fleet_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// Law 14: after any events, a cluster answers as a new one with the same objects does. The
// new one is given them unstructured, so this also holds the typed readers to the others.
// A second goroutine asks meanwhile, for the race detector to see.
func FuzzLiveCluster(f *testing.F) {
	law.Check(f, 100, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		source := &informer{placements: g, random: rand.New(rand.NewPCG(seed, 14))}
		scope := source.scope()
		live := &fleet.Cluster{Scope: scope}

		var asking sync.WaitGroup
		defer asking.Wait()

		for range 3 {
			asking.Add(1)
			go func() {
				defer asking.Done()
				answersOf(live)
			}()

			for range 40 {
				source.sendEvent(t, live)
			}

			fresh := &fleet.Cluster{Scope: scope}
			_, err := fresh.Add(source.unstructured(t)...)
			require.NoError(t, err)
			require.Equal(t, answersOf(fresh), answersOf(live))
		}
	})
}

// Each call is seen whole or not at all, so no question finds the Pod away from its node.
func TestAQuestionNeverSeesHalfACall(t *testing.T) {
	var cluster fleet.Cluster
	setPool := func(name string) {
		pool := map[string]string{"pool": name}
		_, err := cluster.Set(
			&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "only", Labels: pool}},
			&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.PodSpec{NodeSelector: pool}},
		)
		assert.NoError(t, err)
	}
	setPool("first")

	var writers sync.WaitGroup
	defer writers.Wait()

	for writer := range 2 {
		writers.Add(1)
		go func() {
			defer writers.Done()
			for i := range 300 {
				setPool(fmt.Sprint("pool-", writer, i))
			}
		}()
	}

	for range 300 {
		explanations := slices.Collect(cluster.Explain())
		require.Len(t, explanations, 1)
		require.Equal(t, []string{"only"}, explanations[0].Eligible)
	}
}

type allAnswers struct {
	nodes, workloads int
	explanations     []fleet.Explanation
	impacts          []fleet.Impact
	errors           []string
}

func answersOf(c *fleet.Cluster) allAnswers {
	var all allAnswers
	all.nodes, all.workloads = c.Size()
	all.explanations = slices.Collect(c.Explain())

	for _, change := range []fleet.NodeChange{
		{Selector: nodeselector.Labels{"zone": "z0"}, AddTaints: toleration.Taints{{Key: "new", Effect: "NoExecute"}}},
		{Selector: nodeselector.Labels{"zone": "z1"}, Drain: true},
	} {
		impact, err := c.Impact(change)
		all.impacts = append(all.impacts, impact)
		all.errors = append(all.errors, fmt.Sprint(err))
	}

	return all
}

type liveObject interface {
	metav1.Object
	runtime.Object
}

// informer makes random events about a few names, and keeps the objects that remain.
type informer struct {
	placements *tolerationtest.Generator
	random     *rand.Rand
	remaining  []liveObject
}

func (s *informer) scope() patch.Scope {
	if s.oneIn(4) {
		return patch.Scope{Targets: []patch.Target{{Kind: "StatefulSet"}, {Kind: "Deployment", Name: "app0"}}}
	}

	return patch.Scope{}
}

func (s *informer) sendEvent(t *testing.T, c *fleet.Cluster) {
	obj := s.object()
	place := slices.IndexFunc(s.remaining, func(other liveObject) bool {
		return other.GetObjectKind().GroupVersionKind() == obj.GetObjectKind().GroupVersionKind() &&
			other.GetName() == obj.GetName()
	})

	// An informer's objects have no TypeMeta.
	sent := obj.DeepCopyObject()
	sent.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})

	isDeletion := s.oneIn(4)
	if isDeletion {
		require.NoError(t, c.Delete(sent))
	} else {
		_, err := c.Set(sent)
		require.NoError(t, err)
	}

	pod, isPod := obj.(*corev1.Pod)
	isGone := isDeletion || isPod && pod.Status.Phase == corev1.PodSucceeded

	switch {
	case isGone && place >= 0:
		s.remaining = slices.Delete(s.remaining, place, place+1)
	case place >= 0:
		s.remaining[place] = obj
	case !isGone:
		s.remaining = append(s.remaining, obj)
	}
}

func (s *informer) unstructured(t *testing.T) []runtime.Object {
	var all []runtime.Object
	for _, obj := range s.remaining {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		require.NoError(t, err)
		all = append(all, &unstructured.Unstructured{Object: fields})
	}

	return all
}

func (s *informer) oneIn(n int) bool {
	return s.random.IntN(n) == 0
}

func (s *informer) name(prefix string, n int) string {
	return fmt.Sprint(prefix, s.random.IntN(n))
}

func (s *informer) object() liveObject {
	makers := []func() liveObject{
		s.node, s.node, s.node, s.pod, s.pod, s.pod, s.pod, s.pod,
		s.controller, s.controller, s.volume, s.claim, s.budget, s.namespace,
	}

	obj := makers[s.random.IntN(len(makers))]()
	obj.SetUID("live")

	return obj
}

func (s *informer) node() liveObject {
	node := &corev1.Node{}
	if s.oneIn(3) {
		node = s.placements.Node()
	}

	node.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}
	node.Name = s.name("node", 5)
	metav1.SetMetaDataLabel(&node.ObjectMeta, "zone", s.name("z", 2))
	metav1.SetMetaDataLabel(&node.ObjectMeta, corev1.LabelHostname, node.Name)

	if !s.oneIn(8) {
		node.Status.Allocatable = corev1.ResourceList{"cpu": s.amount(), "pods": resource.MustParse("4")}
	}

	return node
}

func (s *informer) amount() resource.Quantity {
	return resource.MustParse([]string{"500m", "1", "1500m", "2"}[s.random.IntN(4)])
}

func (s *informer) pod() liveObject {
	app := s.name("app", 3)
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, Spec: s.spec(app)}
	pod.Namespace = "shop"
	pod.Name = s.name(app+"-", 4)
	pod.Labels = map[string]string{"app": app}

	if !s.oneIn(5) {
		pod.Spec.NodeName = s.name("node", 5)
	}
	if s.oneIn(10) {
		pod.DeletionTimestamp = &metav1.Time{Time: metav1.Unix(1, 0).Time}
	}

	switch kind := s.controllerKind(); {
	case s.oneIn(10):
		pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
	case kind != "Deployment":
		pod.OwnerReferences = controlledBy(kind, app)
	}

	phases := []corev1.PodPhase{corev1.PodRunning, corev1.PodRunning, corev1.PodPending, corev1.PodSucceeded}
	pod.Status.Phase = phases[s.random.IntN(len(phases))]
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	if s.oneIn(3) {
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "0/5 nodes are available"},
			{Type: corev1.PodReady, Status: corev1.ConditionFalse},
		}
	}

	return pod
}

func controlledBy(kind, name string) []metav1.OwnerReference {
	isController := true
	reference := metav1.OwnerReference{APIVersion: "apps/v1", Kind: kind, Name: name, Controller: &isController}
	if kind == "Job" {
		reference.APIVersion = "batch/v1"
	}

	return []metav1.OwnerReference{reference}
}

func (s *informer) controllerKind() string {
	return []string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"}[s.random.IntN(5)]
}

func (s *informer) controller() liveObject {
	app := s.name("app", 3)
	kind := metav1.TypeMeta{APIVersion: "apps/v1", Kind: s.controllerKind()}
	named := metav1.ObjectMeta{Namespace: "shop", Name: app}
	count := s.random.Int32N(3)

	template := corev1.PodTemplateSpec{Spec: s.spec(app)}
	template.Labels = map[string]string{"app": app}

	switch kind.Kind {
	case "Deployment":
		spec := appsv1.DeploymentSpec{Replicas: &count, Template: template}
		return &appsv1.Deployment{TypeMeta: kind, ObjectMeta: named, Spec: spec}

	case "ReplicaSet":
		named.OwnerReferences = controlledBy("Deployment", app)
		spec := appsv1.ReplicaSetSpec{Replicas: &count, Template: template}
		return &appsv1.ReplicaSet{TypeMeta: kind, ObjectMeta: named, Spec: spec}

	case "StatefulSet":
		spec := appsv1.StatefulSetSpec{Replicas: &count, Template: template}
		if s.oneIn(2) {
			spec.PodManagementPolicy = appsv1.ParallelPodManagement
			spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{}}
		}
		return &appsv1.StatefulSet{TypeMeta: kind, ObjectMeta: named, Spec: spec}

	case "DaemonSet":
		return &appsv1.DaemonSet{TypeMeta: kind, ObjectMeta: named, Spec: appsv1.DaemonSetSpec{Template: template}}
	}

	kind.APIVersion = "batch/v1"
	spec := batchv1.JobSpec{BackoffLimit: &count, Template: template}

	return &batchv1.Job{TypeMeta: kind, ObjectMeta: named, Spec: spec}
}

// spec has each thing that takes room now and then, so that two often differ in one alone.
func (s *informer) spec(app string) corev1.PodSpec {
	var spec corev1.PodSpec
	if s.oneIn(4) {
		s.placements.Features = toleration.Features{}
		spec = *s.placements.PodSpec()
	}

	main := corev1.Container{Name: "main", Image: "main"}
	main.Resources.Requests = corev1.ResourceList{"cpu": s.amount()}
	spec.Containers = []corev1.Container{main}

	for _, add := range s.extras(app) {
		if s.oneIn(9) {
			add(&spec)
		}
	}

	return spec
}

func (s *informer) extras(app string) []func(*corev1.PodSpec) {
	own := &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
	terms := []corev1.PodAffinityTerm{{LabelSelector: own, TopologyKey: "zone"}}
	amounts := corev1.ResourceList{"cpu": s.amount()}
	priority := s.random.Int32N(3)

	affinityOf := func(spec *corev1.PodSpec) *corev1.Affinity {
		if spec.Affinity == nil {
			spec.Affinity = &corev1.Affinity{}
		}

		return spec.Affinity
	}
	addVolume := func(spec *corev1.PodSpec, source corev1.VolumeSource) {
		spec.Volumes = append(
			spec.Volumes,
			corev1.Volume{Name: fmt.Sprint("v", len(spec.Volumes)), VolumeSource: source},
		)
	}

	return []func(*corev1.PodSpec){
		func(spec *corev1.PodSpec) { spec.Priority = &priority },
		func(spec *corev1.PodSpec) { spec.Overhead = amounts },
		func(spec *corev1.PodSpec) { spec.SchedulerName = "other" },
		func(spec *corev1.PodSpec) { spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}} },
		func(spec *corev1.PodSpec) { spec.Resources = &corev1.ResourceRequirements{Requests: amounts} },
		func(spec *corev1.PodSpec) {
			spec.InitContainers = []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: amounts}}}
		},
		func(spec *corev1.PodSpec) {
			spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
		},
		func(spec *corev1.PodSpec) {
			affinityOf(spec).PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
		},
		func(spec *corev1.PodSpec) {
			apart := &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
			affinityOf(spec).PodAntiAffinity = apart
		},
		func(spec *corev1.PodSpec) {
			spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
				{MaxSkew: 1, TopologyKey: "zone", WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: own},
			}
		},
		func(spec *corev1.PodSpec) {
			addVolume(spec, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
		},
		func(spec *corev1.PodSpec) {
			claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: s.name("claim", 2)}
			addVolume(spec, corev1.VolumeSource{PersistentVolumeClaim: claim})
		},
	}
}

func (s *informer) volume() liveObject {
	volume := &corev1.PersistentVolume{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolume"}}
	volume.Name = s.name("volume", 2)

	if !s.oneIn(4) {
		inZone := nodeselector.Labels{"zone": s.name("z", 2)}.Requirements().Affinity()
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{
			Required: inZone.RequiredDuringSchedulingIgnoredDuringExecution,
		}
	}

	return volume
}

func (s *informer) claim() liveObject {
	claim := &corev1.PersistentVolumeClaim{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}}
	claim.Namespace = "shop"
	claim.Name = s.name("claim", 2)
	claim.Spec.VolumeName = s.name("volume", 2)

	return claim
}

func (s *informer) budget() liveObject {
	most := intstr.FromInt32(s.random.Int32N(2))

	budget := &policyv1.PodDisruptionBudget{}
	budget.TypeMeta = metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"}
	budget.Namespace = "shop"
	budget.Name = "budget"
	budget.Spec.MaxUnavailable = &most
	budget.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": s.name("app", 3)}}

	return budget
}

func (s *informer) namespace() liveObject {
	namespace := &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
	namespace.Name = "shop"
	namespace.Annotations = map[string]string{"scheduler.alpha.kubernetes.io/node-selector": "zone=" + s.name("z", 2)}

	return namespace
}
