package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/toleration"
)

// forecasts adds up what Impact foresaw, and what came to pass.
type forecasts struct {
	changes, workloads               int
	foreseenWorkloads, leftWorkloads int
	foreseenPods, leftPods           int
	excused                          int
	causes                           map[string]int
}

const chancePreemption = "room that pods of higher priority may free by preempting"

// testPendingIsSound makes changes for real. The scheduler must leave at least the pods pending that Impact foresaw.
func testPendingIsSound(t *testing.T, p *controlPlane) {
	seed := freshSeed(t)

	c := p.newCluster(t)
	for name, value := range map[string]int32{"low": -10, "high": 10, "polite": 10} {
		class := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}
		if name == "polite" {
			class.PreemptionPolicy = new(corev1.PreemptNever)
		}
		c.create(class)
	}

	manager := c.command("kube-controller-manager", "--kubeconfig", os.Getenv("KUBECONFIG"), "--leader-elect=false",
		"--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000", "--controllers=deployment-controller,"+
			"replicaset-controller,statefulset-controller,daemonset-controller,taint-eviction-controller")
	require.NoError(t, manager.Start())
	defer stop(manager)

	sum := forecasts{causes: map[string]int{}}
	clusters := 0
	for ; clusters < 4**roomScale || !hasEvery(sum.causes); clusters++ {
		require.Less(t, clusters, 40**roomScale, "some cause is never foreseen: %v", sum.causes)

		t.Run(fmt.Sprint(clusters), func(t *testing.T) {
			s := &busySite{site: newSite(t, p, rand.New(rand.NewPCG(seed, uint64(clusters))))}
			s.fill(clusters%2 == 1)

			// Each change starts from what the one before has left, once its nodes are back.
			for _, drains := range []bool{false, true, false} {
				s.tryChange(drains, &sum)
			}
		})
	}

	t.Logf("%d clusters, %d changes, %d workloads that lost a pod", clusters, sum.changes, sum.workloads)
	t.Logf("foreseen: %d of %d workloads, and %d of %d pods, that were left pending; by cause: %v",
		sum.foreseenWorkloads, sum.leftWorkloads, sum.foreseenPods, sum.leftPods, sum.causes)
	t.Logf("%d got a node by another's preemption, as their forecast had allowed", sum.excused)
}

// busySite is a site with workloads.
type busySite struct {
	*site
	apps []siteApp
}

type siteApp struct {
	name      string
	replicas  int
	isOrdered bool
}

func (s *busySite) fill(hasPriorities bool) {
	var workloads []client.Object
	for i := range 12 + s.IntN(4) {
		app := siteApp{name: fmt.Sprint("app", i), replicas: 1 + s.IntN(4)}
		template := s.template(app.name, fmt.Sprint("app", s.IntN(i+1)))

		if hasPriorities {
			template.Spec.PriorityClassName = s.oneOf("", "", "", "low", "high", "polite")
		}
		if s.oneIn(10) {
			template.Spec.Tolerations = append(template.Spec.Tolerations, toleration.MustParseList("upkeep")...)
		}

		workloads = append(workloads, s.workload(&app, template))
		s.apps = append(s.apps, app)
	}

	s.catchUp()
	for _, w := range workloads {
		s.create(w)
	}
}

func (s *busySite) workload(app *siteApp, template corev1.PodTemplateSpec) client.Object {
	replicas := new(int32(app.replicas))
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": app.name}}

	if !s.oneIn(3) {
		spec := appsv1.DeploymentSpec{Replicas: replicas, Selector: selector, Template: template}
		return &appsv1.Deployment{ObjectMeta: s.meta(app.name), Spec: spec}
	}

	for i := range app.replicas {
		s.addClaim(s.namespace, fmt.Sprintf("data-%s-%d", app.name, i))
	}
	_, claim := newBoundClaim("", "data")

	spec := appsv1.StatefulSetSpec{Replicas: replicas, Selector: selector, Template: template}
	spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}

	app.isOrdered = s.oneIn(2)
	if !app.isOrdered {
		spec.PodManagementPolicy = appsv1.ParallelPodManagement
	}

	return &appsv1.StatefulSet{ObjectMeta: s.meta(app.name), Spec: spec}
}

// tryChange takes some nodes out of service, checks the forecast, and brings them back.
func (s *busySite) tryChange(drains bool, sum *forecasts) {
	before := s.settle()
	listing := s.listing()

	change := fleet.NodeChange{Nodes: s.pickNodes(), Drain: drains}
	if !drains {
		change.AddTaints = must(toleration.ParseTaints("upkeep:NoSchedule,upkeep:NoExecute"))
	}
	impact, err := s.readListing(listing).Impact(change)
	require.NoError(s, err)

	if drains {
		s.drain(change.Nodes)
	} else {
		s.taint(change, before)
	}
	after := s.settle()
	left := leftPending(before, after)

	for _, w := range impact.Workloads {
		// The forecast names the one case in which it may be too high. That case must then have come about.
		isExcused := slices.Contains(w.NotConsidered, chancePreemption) && hasVictim(before, after, change.Nodes)

		switch {
		case w.Pending <= left[w.Workload.Name]:
		case isExcused:
			sum.excused++
		default:
			s.Errorf(
				"%+v: %s has %d pods pending, and not %d (%s); %s, and afterwards %s",
				change,
				w.Workload,
				left[w.Workload.Name],
				w.Pending,
				w.PendingReason,
				keep(s, listing),
				keep(s, s.listing()),
			)
		}

		if w.Pending > 0 {
			sum.foreseenWorkloads++
			sum.foreseenPods += w.Pending
		}
		for _, cause := range w.PendingCauses {
			sum.causes[cause]++
		}
	}
	sum.addOutcome(before, change.Nodes, left)

	s.setSpecs(change.Nodes, false)
}

func (sum *forecasts) addOutcome(before []corev1.Pod, nodes []string, left map[string]int) {
	lost := map[string]int{}
	for _, pod := range before {
		if slices.Contains(nodes, pod.Spec.NodeName) {
			lost[pod.OwnerReferences[0].Name]++
		}
	}

	sum.changes++
	sum.workloads += len(lost)
	for owner, pods := range lost {
		sum.leftWorkloads += min(left[owner], 1)
		sum.leftPods += min(left[owner], pods)
	}
}

// pickNodes returns one node, two, or a zone.
func (s *busySite) pickNodes() []string {
	names := []string{s.nodeName()}
	if s.oneIn(3) {
		return names
	}

	zone := s.oneOf("a", "b", "none")
	for _, node := range s.nodes {
		if node.Labels[corev1.LabelTopologyZone] == zone {
			names = append(names, node.Name)
		}
	}
	if zone == "none" || len(names) == 1 {
		names = append(names, s.nodeName())
	} else {
		names = names[1:]
	}

	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// setSpecs gives some nodes the taints that they began with, and some more.
func (s *busySite) setSpecs(names []string, isCordoned bool, more ...corev1.Taint) {
	for _, original := range s.nodes {
		if slices.Contains(names, original.Name) {
			node := original.DeepCopy()
			s.refresh(node)
			node.Spec = corev1.NodeSpec{Unschedulable: isCordoned, Taints: slices.Concat(original.Spec.Taints, more)}
			require.NoError(s, s.Update(s.ctx, node))
		}
	}

	s.catchUp()
}

// taint closes all the nodes before it evicts from any, since a forecast is about a change that is made at once.
func (s *busySite) taint(change fleet.NodeChange, before []corev1.Pod) {
	s.setSpecs(change.Nodes, false, change.AddTaints[0])
	s.setSpecs(change.Nodes, false, change.AddTaints...)

	for _, old := range before {
		if !slices.Contains(change.Nodes, old.Spec.NodeName) {
			continue
		}

		// For a pod that stays, the forecast is about its next restart.
		if toleration.List(old.Spec.Tolerations).Tolerates(change.AddTaints[1]) {
			err := s.Delete(s.ctx, &old, client.Preconditions{UID: &old.UID})
			require.True(s, err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err), "%v", err)
		}
	}

	s.waitFor("the evictions", func() bool {
		now := nodesByUID(s.playKubelet())

		return !slices.ContainsFunc(before, func(old corev1.Pod) bool {
			return old.Spec.NodeName != "" && slices.Contains(change.Nodes, now[old.UID])
		})
	})
}

func (s *busySite) drain(nodes []string) {
	// The controller that gives a cordoned node this taint would also find that no node has a kubelet.
	s.setSpecs(nodes, true, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})

	drain := s.command(append([]string{"kubectl", "drain", "--timeout=2m"}, nodes...)...)
	done := make(chan error, 1)
	go func() { done <- drain.Run() }()

	s.waitFor("the drain", func() bool {
		s.playKubelet()
		return len(done) > 0
	})
	require.NoError(s, <-done)
}

// playKubelet ends the pods that are deleted, starts those that a StatefulSet waits for, and returns all that it saw.
func (s *busySite) playKubelet() []corev1.Pod {
	var pods corev1.PodList
	require.NoError(s, s.List(s.ctx, &pods, client.InNamespace(s.namespace)))

	for _, seen := range pods.Items {
		var err error
		switch pod := seen.DeepCopy(); {
		case pod.DeletionTimestamp != nil:
			err = s.Delete(s.ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
		case pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending && isOfStatefulSet(*pod):
			pod.Status.Phase = corev1.PodRunning
			pod.Status.Conditions = append(
				pod.Status.Conditions,
				corev1.PodCondition{Type: corev1.PodReady, Status: "True"},
			)
			err = s.Status().Update(s.ctx, pod)
		}

		// The next pass sees what has become of it.
		require.True(s, err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err), "%v", err)
	}

	return pods.Items
}

func isOfStatefulSet(pod corev1.Pod) bool {
	return pod.OwnerReferences[0].Kind == "StatefulSet"
}

// settle returns the pods once the controllers have made them all, and the scheduler has nothing more to do.
func (s *busySite) settle() (pods []corev1.Pod) {
	s.waitFor("the cluster to settle", func() bool {
		pods = s.playKubelet()
		if !s.isAtRest(pods) {
			return false
		}

		// The pods that are due for another try get it between the markers, when the queue is empty.
		s.passMarker()
		s.passMarker()
		later := s.playKubelet()

		return s.isAtRest(later) && maps.Equal(nodesByUID(pods), nodesByUID(later))
	})

	return pods
}

func (s *busySite) isAtRest(pods []corev1.Pod) bool {
	made := map[string]int{}
	nodeOf := map[string]string{}
	for _, pod := range pods {
		isRefused := len(pod.Status.Conditions) > 0 && pod.Status.NominatedNodeName == ""
		if pod.DeletionTimestamp != nil || pod.Spec.NodeName == "" && !isRefused {
			return false
		}

		made[pod.Labels["app"]]++
		nodeOf[pod.Name] = pod.Spec.NodeName
	}

	return !slices.ContainsFunc(s.apps, func(app siteApp) bool {
		// Such a StatefulSet gets no further than its first pod that has no node.
		for i := 0; app.isOrdered && i < app.replicas; i++ {
			if node, isMade := nodeOf[fmt.Sprint(app.name, "-", i)]; node == "" {
				return !isMade
			}
		}

		return made[app.name] != app.replicas
	})
}

func nodesByUID(pods []corev1.Pod) map[types.UID]string {
	nodes := map[types.UID]string{}
	for _, pod := range pods {
		nodes[pod.UID] = pod.Spec.NodeName
	}

	return nodes
}

// hasVictim reports whether a pod is gone from some node that was not changed.
func hasVictim(before, after []corev1.Pod, changed []string) bool {
	now := nodesByUID(after)

	return slices.ContainsFunc(before, func(old corev1.Pod) bool {
		return old.Spec.NodeName != "" && !slices.Contains(changed, old.Spec.NodeName) && now[old.UID] == ""
	})
}

// leftPending counts, for each controller, the new pods that have no node. Those that were pending before do not count.
func leftPending(before, after []corev1.Pod) map[string]int {
	left := map[string]int{}
	old := nodesByUID(before)
	for _, pod := range after {
		if _, isOld := old[pod.UID]; !isOld && pod.Spec.NodeName == "" {
			left[pod.OwnerReferences[0].Name]++
		}
	}

	// A StatefulSet's pod is not even made while an earlier one is pending.
	for _, pod := range before {
		isThere := slices.ContainsFunc(after, func(other corev1.Pod) bool { return other.Name == pod.Name })
		if isOfStatefulSet(pod) && !isThere {
			left[pod.OwnerReferences[0].Name]++
		}
	}

	return left
}
