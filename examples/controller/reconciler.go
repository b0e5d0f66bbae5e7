// Package controller has a reconciler and a mutating webhook, each a few lines
// on patch.Diff. Neither imports a client, so the module does not require one.
package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
)

// Reconcile makes live have the placement, and writes only if it lacks some of
// it. A Conflict from send means that live was stale, so requeue. With
// controller-runtime, send is:
//
//	func(ctx context.Context, t types.PatchType, body []byte) error {
//		return c.Patch(ctx, live, client.RawPatch(t, body))
//	}
func Reconcile(ctx context.Context, live runtime.Object, want patch.Placement, send func(context.Context, types.PatchType, []byte) error) error {
	body, err := patch.Diff(live, patch.Add(want), types.MergePatchType, nil)
	if err != nil || body == nil {
		return err
	}
	return send(ctx, types.MergePatchType, body)
}
