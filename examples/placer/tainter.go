package placer

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/toleration"
)

// tainter taints the pool, but only when that harms no pod. It patches the nodes directly, since nobody applies those.
type tainter struct {
	client  client.Client
	source  settingsSource
	mirror  *mirror
	recheck time.Duration
}

func (t tainter) register(m manager.Manager) error {
	// The pool is judged as a whole, so every event leads to the same request.
	pool := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: t.source.key}}
	})

	return builder.ControllerManagedBy(m).
		Named("tainter").
		Watches(&corev1.Node{}, pool).
		Watches(&corev1.ConfigMap{}, pool, builder.WithPredicates(predicate.NewPredicateFuncs(t.source.is))).
		Complete(t)
}

// Reconcile gives the pool its taints, and takes them from the nodes that have left it.
func (t tainter) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	s, err := t.source.read(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}

	var nodes corev1.NodeList
	if err := t.client.List(ctx, &nodes); err != nil {
		return reconcile.Result{}, err
	}

	var pool, others []corev1.Node
	for _, node := range nodes.Items {
		if s.pool.Matches(node.Labels) {
			pool = append(pool, node)
		} else {
			others = append(others, node)
		}
	}
	releaseErr := t.give(ctx, others, nil)

	isSafe, err := t.isSafe(ctx, pool, s.taints)
	if err := errors.Join(releaseErr, err); err != nil {
		return reconcile.Result{}, err
	}
	if !isSafe {
		return reconcile.Result{RequeueAfter: t.recheck}, nil
	}

	return reconcile.Result{}, t.give(ctx, pool, s.taints)
}

// isSafe reports whether the nodes can be given the taints without harm.
func (t tainter) isSafe(ctx context.Context, nodes []corev1.Node, taints toleration.Taints) (bool, error) {
	// The nodes go by name, so that one which the mirror has yet to hear of is not passed over.
	change := fleet.NodeChange{AddTaints: taints}
	for _, node := range nodes {
		if add, _ := toleration.Taints(node.Spec.Taints).Diff(taints); len(add) > 0 {
			change.Nodes = append(change.Nodes, node.Name)
		}
	}
	if len(change.Nodes) == 0 {
		return true, nil
	}

	impact, err := t.mirror.impact(ctx, change)
	switch {
	case errors.Is(err, fleet.ErrNoWorkloads):
		return true, nil // the mirror is complete, so there really is nothing to harm
	case errors.Is(err, fleet.ErrNoSuchNode), errors.Is(err, fleet.ErrNoChange):
		return false, nil // the mirror and the list are an event apart
	case err != nil:
		return false, err
	}

	for _, warning := range impact.Warnings {
		log.FromContext(ctx).Info("The forecast is incomplete", "reason", warning)
	}
	if impact.Harms() {
		log.FromContext(ctx).Info("Not tainting the pool yet", "worst", impact.Workloads[0].Workload)
	}

	return !impact.Harms(), nil
}

// give makes want the placer's taints on each node. A stale node gets 409 Conflict, and the error causes a retry.
func (t tainter) give(ctx context.Context, nodes []corev1.Node, want toleration.Taints) error {
	var errs []error
	for i := range nodes {
		body, err := Me.DiffTaints(&nodes[i], want, types.MergePatchType, nil)
		if err == nil && body != nil {
			err = t.client.Patch(ctx, &nodes[i], client.RawPatch(types.MergePatchType, body))
		}
		errs = append(errs, client.IgnoreNotFound(err))
	}

	return errors.Join(errs...)
}
