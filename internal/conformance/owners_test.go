package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// owningController owns a part of one Deployment and of one Node.
type owningController struct {
	client.Client
	owner      patch.Owner
	patchType  types.PatchType
	deployment client.ObjectKey
	node       client.ObjectKey
	pokes      chan event.GenericEvent

	mu                 sync.Mutex
	placement          patch.Placement
	taints             toleration.Taints
	beforeWrite        func() // runs once
	reconciles, writes int
	stale              int
	last               error
}

func (o *owningController) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var d appsv1.Deployment
	var n corev1.Node
	o.last = cmp.Or(o.Get(ctx, o.deployment, &d), o.Get(ctx, o.node, &n))
	if o.last == nil {
		forDeployment, deploymentErr := o.owner.Diff(&d, o.placement, o.patchType, nil)
		forNode, nodeErr := o.owner.DiffTaints(&n, o.taints, o.patchType, nil)
		o.last = errors.Join(deploymentErr, nodeErr, o.write(ctx, &d, forDeployment), o.write(ctx, &n, forNode))
	}
	o.reconciles++
	return reconcile.Result{}, o.last
}

func (o *owningController) write(ctx context.Context, obj client.Object, body []byte) error {
	if body == nil {
		return nil
	}
	if o.beforeWrite != nil {
		o.beforeWrite()
		o.beforeWrite = nil
	}
	o.writes++
	err := o.Patch(ctx, obj, client.RawPatch(o.patchType, body))
	if apierrors.IsConflict(err) {
		o.stale++
	}
	return err
}

func (o *owningController) locked(job func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	job()
}

// reconcileOnce returns the number of writes so far, and the error of a reconcile that began after the call.
func (o *owningController) reconcileOnce(c cluster) (writes int, err error) {
	var before, now int
	o.locked(func() { before = o.reconciles })
	o.pokes <- event.GenericEvent{Object: &corev1.Node{}}
	c.waitFor("a reconcile", func() bool {
		o.locked(func() { now, writes, err = o.reconciles, o.writes, o.last })
		return now > before
	})
	return writes, err
}

func (o *owningController) want(c cluster, tolerations, selector, affinity, taints string) {
	o.locked(func() {
		o.placement = patch.Placement{
			Tolerations: toleration.MustParseList(tolerations), NodeSelector: nodeselector.MustParse(selector),
			NodeAffinity: must(nodeselector.ParseRequirements(affinity)).Affinity(),
		}
		o.taints = must(toleration.ParseTaints(taints))
	})
	o.reconcileOnce(c) //nolint:errcheck // it may have been stale, and is then retried
}

// startOwners runs each controller in a manager of its own, with its own cache.
func (c cluster) startOwners(controllers ...*owningController) {
	ctx, cancel := context.WithCancel(c.ctx)
	var running sync.WaitGroup
	c.Cleanup(func() { cancel(); running.Wait() })
	for _, o := range controllers {
		manager := must(ctrl.NewManager(plane.env.Config, ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}}))
		o.Client = manager.GetClient()
		o.pokes = make(chan event.GenericEvent)
		enqueue := handler.EnqueueRequestsFromMapFunc(
			func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} },
		)
		retries := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](
			10*time.Millisecond,
			time.Second,
		)
		require.NoError(
			c,
			ctrl.NewControllerManagedBy(manager).
				Named(unique("owner")).
				WithOptions(ctrlcontroller.Options{RateLimiter: retries}).
				Watches(&appsv1.Deployment{}, enqueue).
				Watches(&corev1.Node{}, enqueue).
				WatchesRawSource(source.Channel(o.pokes, enqueue)).
				Complete(o),
		)
		running.Go(func() {
			if err := manager.Start(ctx); err != nil {
				c.Error(err)
			}
		})
	}
}

func TestTwoControllersShareObjects(t *testing.T) {
	c := newCluster(t)
	const users = "tolerations: [{key: drain, operator: Exists, effect: NoExecute, tolerationSeconds: 5}, {key: %s, operator: Exists}]\n      nodeSelector: {disk: hdd}"
	c.kubectl(deploymentYAML("web", fmt.Sprintf(users, "user")), "apply", "-f", "-")
	d := &appsv1.Deployment{ObjectMeta: c.meta("web")}
	n := newNode(t, "shared", "user:NoSchedule,gpu=none:NoSchedule", nil)
	c.create(n)
	originalNode := n.DeepCopy()
	gpu := &owningController{
		owner:      "gpu.example.com",
		patchType:  types.MergePatchType,
		deployment: client.ObjectKeyFromObject(d),
		node:       client.ObjectKeyFromObject(n),
	}
	spot := &owningController{
		owner:      "spot.example.com",
		patchType:  types.JSONPatchType,
		deployment: gpu.deployment,
		node:       gpu.node,
	}
	c.startOwners(gpu, spot)

	settles := func(tolerations, selector, affinity, taints string) {
		t.Helper()
		c.waitFor(tolerations+" "+selector+" "+affinity+" "+taints, func() bool {
			*d = appsv1.Deployment{ObjectMeta: c.meta("web")}
			*n = corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "shared"}}
			c.refresh(d)
			c.refresh(n)
			p := patch.PlacementOf(&d.Spec.Template.Spec)
			// The order depends on which controller wins a race.
			sorted := func(s string) []string { return slices.Sorted(strings.SplitSeq(s, ",")) }
			return slices.Equal(sorted(p.Tolerations.String()), sorted(tolerations)) &&
				p.NodeSelector.String() == selector && reflect.DeepEqual(p.NodeAffinity, must(nodeselector.ParseRequirements(affinity)).Affinity()) &&
				toleration.Taints(n.Spec.Taints).Equal(must(toleration.ParseTaints(taints)))
		})
		for range 20 {
			gpu.reconcileOnce(c)  //nolint:errcheck // a cache that lags gets a 409, and changes nothing
			spot.reconcileOnce(c) //nolint:errcheck // likewise
		}
		generation := d.Generation
		version := n.ResourceVersion
		c.refresh(d)
		c.refresh(n)
		require.Equal(t, []any{generation, version}, []any{d.Generation, n.ResourceVersion})
	}

	gpu.want(c, "gpu,both,drain:NoExecute", "disk=ssd", "zone=a", "gpu=t4:NoSchedule,both:NoExecute")
	spot.want(c, "spot,both", "disk=ssd,spot=true", "arch=arm", "spot:NoSchedule,both:NoExecute")
	settles(
		"drain:NoExecute,user,gpu,both,spot",
		"disk=ssd,spot=true",
		"zone=a,arch=arm",
		"user:NoSchedule,gpu=t4:NoSchedule,both:NoExecute,spot:NoSchedule",
	)

	t.Log("A changed want, whose first write is stale.")
	gpu.locked(func() {
		gpu.beforeWrite = func() {
			scale := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":3}}`))
			if err := c.Patch(c.ctx, &appsv1.Deployment{ObjectMeta: c.meta("web")}, scale); err != nil {
				t.Error(err)
			}
		}
		gpu.stale = 0
	})
	gpu.want(c, "gpu,drain:NoExecute", "disk=ssd", "zone=b", "gpu=a100:NoSchedule")
	const taints = "user:NoSchedule,gpu=a100:NoSchedule,both:NoExecute,spot:NoSchedule"
	settles("drain:NoExecute,user,gpu,both,spot", "disk=ssd,spot=true", "zone=b,arch=arm", taints)
	gpu.locked(func() { require.Positive(t, gpu.stale) })

	t.Log("The user applies a new manifest.")
	applied := deploymentYAML("web", fmt.Sprintf(users, "new"))
	c.kubectl(applied, "apply", "-f", "-")
	settles("drain:NoExecute,new,gpu,both,spot", "disk=ssd,spot=true", "zone=b,arch=arm", taints)

	t.Log("The owners disagree.")
	writes, _ := spot.reconcileOnce(c) //nolint:errcheck // only the count of writes so far matters
	spot.want(c, "other", "disk=nvme", "", "gpu=other:NoSchedule")
	settles("drain:NoExecute,new,gpu,both,spot", "disk=ssd,spot=true", "zone=b,arch=arm", taints)
	later, err := spot.reconcileOnce(c)
	require.ErrorIs(t, err, patch.ErrConflict)
	require.Equal(t, writes, later)

	t.Log("Both release.")
	spot.want(c, "", "", "", "")
	gpu.want(c, "", "", "", "")
	settles("drain:NoExecute:5,new", "disk=hdd", "", "user:NoSchedule,gpu=none:NoSchedule")
	c.kubectl(strings.ReplaceAll(applied, "web", "twin"), "apply", "-f", "-")
	twin := &appsv1.Deployment{ObjectMeta: c.meta("twin")}
	c.refresh(twin)
	require.Equal(t, twin.Spec.Template.Spec, d.Spec.Template.Spec)
	require.Equal(t, slices.Collect(maps.Keys(twin.Annotations)), slices.Collect(maps.Keys(d.Annotations)))
	require.Equal(t, originalNode.Spec, n.Spec)
	require.Empty(t, n.Annotations)
}

func TestTaintEditsAreKubectls(t *testing.T) {
	c := newCluster(t)
	const have = "a=1:NoSchedule,a=1:NoExecute,b:PreferNoSchedule"
	for i, edits := range []string{
		"c=2:NoSchedule", "a=2:NoSchedule", "a=1:NoSchedule c=:NoExecute", "a-", "a:NoExecute-", "a=other:NoExecute- a:NoSchedule", "a- b- c:NoExecute",
		"a=1-", "c=1", "c:NoSchedule c=1:NoSchedule", "a- a:NoSchedule", "a:NoSchedule a:NoSchedule-", "c=1=2:NoSchedule", "c:Never", "a=!:NoSchedule-",
	} {
		t.Run(edits, func(t *testing.T) {
			theirs := newNode(t, unique("kubectl-"), have, nil)
			ours := newNode(t, unique("ours-"), have, nil)
			c.create(theirs)
			c.create(ours)
			_, stderr, status := c.try(
				"",
				append([]string{"kubectl", "taint", "--overwrite", "node", theirs.Name}, strings.Fields(edits)...)...)
			add, remove, err := toleration.ParseTaintEdits(edits)
			require.Equal(t, status != 0, err != nil, "%s: %v", stderr, err)

			pt := patchTypes[i%len(patchTypes)]
			wanted := toleration.Taints(ours.Spec.Taints).Without(remove).Merge(add)
			if body := must(patch.DiffTaints(ours, wanted, pt, nil)); body != nil {
				ours.Spec.Taints = nil
				require.NoError(t, c.Patch(c.ctx, ours, client.RawPatch(pt, body)))
				require.True(t, apierrors.IsConflict(c.Patch(c.ctx, ours, client.RawPatch(pt, body))))
			}
			theirs.Spec.Taints = nil
			c.refresh(theirs)
			require.ElementsMatch(t, theirs.Spec.Taints, ours.Spec.Taints)
		})
	}
}

// It is here, and not among the examples, because it needs client-go.
func Example_applyConfiguration() {
	p := patch.Placement{
		Tolerations:  toleration.MustParseList("gpu:NoExecute:5m"),
		NodeSelector: nodeselector.MustParse("pool=gpu"),
	}
	spec := corev1ac.PodSpec()
	text, err := json.Marshal(p.PodSpec())
	if err == nil {
		err = json.Unmarshal(text, spec)
	}
	spec.WithContainers(corev1ac.Container().WithName("main"))
	fmt.Println(*spec.Tolerations[0].TolerationSeconds, spec.NodeSelector, len(spec.Containers), err)
	// Output: 300 map[pool:gpu] 1 <nil>
}
