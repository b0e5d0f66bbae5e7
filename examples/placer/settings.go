package placer

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// settings are what the placer wants. The zero value wants nothing, and so releases.
type settings struct {
	placement patch.Placement     // for the Deployments that opt in
	pool      nodeselector.Labels // picks the nodes
	taints    toleration.Taints   // for those nodes
}

// settingsSource reads the settings from a ConfigMap. Yours may be a custom resource with a [patch.Placement] field.
type settingsSource struct {
	reader client.Reader
	key    client.ObjectKey
}

func (s settingsSource) is(obj client.Object) bool {
	return client.ObjectKeyFromObject(obj) == s.key
}

func (s settingsSource) read(ctx context.Context) (settings, error) {
	var stored corev1.ConfigMap
	if err := s.reader.Get(ctx, s.key, &stored); err != nil {
		return settings{}, client.IgnoreNotFound(err)
	}

	placement, placementErr := patch.ParsePlacement([]byte(stored.Data["placement"]))
	pool, poolErr := nodeselector.Parse(stored.Data["pool"])
	taints, taintsErr := toleration.ParseTaints(stored.Data["taints"])
	if err := errors.Join(placementErr, poolErr, taintsErr); err != nil {
		return settings{}, fmt.Errorf("the ConfigMap %s: %w", s.key, err)
	}

	// An empty selector would pick every node.
	if len(taints) > 0 && len(pool) == 0 {
		return settings{}, fmt.Errorf("the ConfigMap %s has taints, but no pool to put them on", s.key)
	}

	return settings{placement: placement, pool: pool, taints: taints}, nil
}
