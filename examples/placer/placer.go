// Package placer is a whole controller-runtime controller, to copy. It keeps a pool of nodes for some Deployments.
//
//   - A mutating webhook gives a placement to each Deployment that asks for it (webhook.go).
//   - A controller touches a Deployment when the placement changes, so that the webhook runs again (toucher.go).
//   - Another taints the pool, once that harms no pod (tainter.go). It asks a cluster that follows
//     informers (mirror.go).
//
// The folder deploy has the webhook's registration, the permissions and the settings.
package placer

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tolerate.example/tolerate/patch"
)

// The webhook's registration in deploy/webhook.yaml repeats these.
const (
	// Me is the name under which the placer owns what it adds.
	Me patch.Owner = "placer.example.com"

	// OptIn is the label by which a Deployment asks to be placed. Its value does not matter.
	OptIn = "placer.example.com/placed"

	webhookPath = "/place"
)

// Options say where the settings are, and how patient the tainter is.
type Options struct {
	// Settings names a ConfigMap like that in deploy/settings.yaml. Deleting it releases everything.
	Settings client.ObjectKey

	// Recheck is how long the tainter waits after it has found harm. It must be positive.
	Recheck time.Duration
}

// Cache returns the options for the manager's cache. The placer may read ConfigMaps only in its own namespace.
func Cache(settings client.ObjectKey) cache.Options {
	own := cache.ByObject{Namespaces: map[string]cache.Config{settings.Namespace: {}}}

	return cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: own}}
}

// Setup adds the webhook and both controllers to a manager.
func Setup(ctx context.Context, m manager.Manager, o Options) error {
	if o.Recheck <= 0 {
		return errors.New("the time between checks must be positive")
	}
	source := settingsSource{reader: m.GetClient(), key: o.Settings}

	cluster, err := newMirror(ctx, m)
	if err != nil {
		return err
	}

	m.GetWebhookServer().Register(webhookPath, &admission.Webhook{Handler: webhook{source: source}})

	return errors.Join(
		toucher{client: m.GetClient(), source: source}.register(m),
		tainter{client: m.GetClient(), source: source, mirror: cluster, recheck: o.Recheck}.register(m),
	)
}
