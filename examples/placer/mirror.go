package placer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"tolerate.example/tolerate/match/fleet"
)

// mirror is a [fleet.Cluster] that follows a manager's informers.
type mirror struct {
	cluster   fleet.Cluster // does its own locking
	log       logr.Logger
	hasSynced []cache.InformerSynced

	mu sync.Mutex
	// failures has the objects whose last event was refused. While there is one, "no harm" would have no evidence.
	failures map[string]error
}

func newMirror(ctx context.Context, m manager.Manager) (*mirror, error) {
	r := &mirror{log: m.GetLogger(), failures: map[string]error{}}

	// Add any other kind whose template may have no Pod at the moment, such as CronJob.
	for _, kind := range []client.Object{
		&corev1.Node{}, &corev1.Pod{}, &corev1.Namespace{}, &nodev1.RuntimeClass{},
		&corev1.PersistentVolume{}, &corev1.PersistentVolumeClaim{},
		&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{},
	} {
		informer, err := m.GetCache().GetInformer(ctx, kind)
		if err != nil {
			return nil, err
		}

		registration, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    r.set,
			UpdateFunc: func(_, obj any) { r.set(obj) },
			DeleteFunc: r.delete,
		})
		if err != nil {
			return nil, err
		}
		r.hasSynced = append(r.hasSynced, registration.HasSynced)
	}

	return r, nil
}

func (r *mirror) set(event any) {
	obj, isObject := event.(client.Object)
	if !isObject {
		r.log.Error(nil, "An event has no object", "event", event)
		return
	}

	report, err := r.cluster.Set(obj)
	for _, finding := range report.Findings {
		r.log.V(1).Info("The cluster has a remark", "finding", finding)
	}
	r.note(obj, err)
}

func (r *mirror) delete(event any) {
	// This is what comes if the watch has missed the deletion itself.
	if missed, isMissed := event.(cache.DeletedFinalStateUnknown); isMissed {
		event = missed.Obj
	}

	obj, isObject := event.(client.Object)
	if !isObject {
		r.log.Error(nil, "An event has no object", "event", event)
		return
	}

	r.note(obj, r.cluster.Delete(obj))
}

// note keeps the outcome of an object's latest event.
func (r *mirror) note(obj client.Object, err error) {
	key := fmt.Sprintf("%T %s", obj, client.ObjectKeyFromObject(obj))

	r.mu.Lock()
	defer r.mu.Unlock()

	delete(r.failures, key)
	if err != nil {
		r.failures[key] = fmt.Errorf("%s: %w", key, err)
	}
}

// impact is [fleet.Cluster.Impact], once the cluster has every object.
func (r *mirror) impact(ctx context.Context, change fleet.NodeChange) (fleet.Impact, error) {
	// A manager waits for its cache, but not for the handlers to have been told of all that is in it.
	if !cache.WaitForCacheSync(ctx.Done(), r.hasSynced...) {
		return fleet.Impact{}, ctx.Err()
	}

	r.mu.Lock()
	err := errors.Join(slices.Collect(maps.Values(r.failures))...)
	r.mu.Unlock()
	if err != nil {
		return fleet.Impact{}, err
	}

	return r.cluster.Impact(change)
}
