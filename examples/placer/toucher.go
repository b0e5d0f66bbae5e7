package placer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tolerate.example/tolerate/patch"
)

// touched is the only field that the toucher writes, and so the only one that it manages.
const touched = "placer.example.com/touched"

// toucher sends a Deployment through the webhook again, if that would change it.
type toucher struct {
	client client.Client
	source settingsSource
}

func (t toucher) register(m manager.Manager) error {
	isSettings := builder.WithPredicates(predicate.NewPredicateFuncs(t.source.is))

	return builder.ControllerManagedBy(m).
		Named("toucher").
		For(&appsv1.Deployment{}).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(t.optedIn), isSettings).
		Complete(t)
}

// optedIn returns the Deployments that a change of the settings concerns.
func (t toucher) optedIn(ctx context.Context, _ client.Object) []reconcile.Request {
	var deployments appsv1.DeploymentList
	if err := t.client.List(ctx, &deployments, client.HasLabels{OptIn}); err != nil {
		log.FromContext(ctx).Error(err, "The new settings wait for the next resync")
		return nil
	}

	var requests []reconcile.Request
	for i := range deployments.Items {
		requests = append(
			requests,
			reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&deployments.Items[i])},
		)
	}

	return requests
}

// Reconcile writes nothing to a Deployment that is as wanted.
func (t toucher) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var d appsv1.Deployment
	if err := t.client.Get(ctx, request.NamespacedName, &d); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}

	p, err := planFor(ctx, t.source, &d)
	if err != nil {
		return reconcile.Result{}, err
	}
	if p.conflict != nil {
		log.FromContext(ctx).Info("Not placing the Deployment", "reason", p.conflict.Error())
	}

	_, wasTouched := d.Annotations[touched]
	if p.body == nil && (!wasTouched || !isEmpty(p.want)) {
		return reconcile.Result{}, nil
	}

	return reconcile.Result{}, t.touch(ctx, &d, p.want)
}

// touch sets the annotation to a digest of the want, or removes it for a release. Touching twice is no change, so a
// webhook that does not run causes retries with a back-off, and no endless stream of events.
func (t toucher) touch(ctx context.Context, d *appsv1.Deployment, want patch.Placement) error {
	value := "null"
	if !isEmpty(want) {
		text, err := json.Marshal(want)
		if err != nil {
			return err
		}
		value = fmt.Sprintf(`"%.8x"`, sha256.Sum256(text))
	}

	// The answer goes into a new object, since decoding over the old one would keep the fields that have gone.
	after := &appsv1.Deployment{}
	after.Namespace = d.Namespace
	after.Name = d.Name

	body := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %s}}}`, touched, value)
	if err := t.client.Patch(ctx, after, client.RawPatch(types.MergePatchType, body)); err != nil {
		return client.IgnoreNotFound(err)
	}

	p, err := planFor(ctx, t.source, after)
	if err == nil && p.body != nil {
		return errors.New("the webhook has not placed the Deployment; check that it is registered")
	}

	return err
}

func isEmpty(p patch.Placement) bool {
	return len(p.Tolerations) == 0 && len(p.NodeSelector) == 0 && p.NodeAffinity == nil
}
