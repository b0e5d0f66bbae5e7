// Package controller has a reconciler, a controller that taints nodes, and a
// mutating webhook. None imports a client, so the module does not require one.
//
// The reconciler patches directly, which suits a workload that nobody else applies.
// For one that Helm or kubectl applies, copy examples/placer instead.
package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
)

// Send writes a patch for the object that it was made from. A Conflict from the
// server means that the object was stale, so requeue. With controller-runtime:
//
//	func(ctx context.Context, t types.PatchType, body []byte) error {
//		return c.Patch(ctx, live, client.RawPatch(t, body))
//	}
type Send func(ctx context.Context, t types.PatchType, body []byte) error

// Me is the name under which the reconciler owns what it adds.
const Me patch.Owner = "placement.example.com"

// Reconcile gives live the placement want. Entries that an earlier call added,
// and that want leaves out, are removed. It writes only if that changes
// something. In a finalizer, pass an empty placement.
func Reconcile(ctx context.Context, live runtime.Object, want patch.Placement, send Send) error {
	body, err := Me.Diff(live, want, types.MergePatchType, nil)
	if err != nil {
		return err
	}
	if body == nil {
		return nil // it is as wanted already
	}

	return send(ctx, types.MergePatchType, body)
}
