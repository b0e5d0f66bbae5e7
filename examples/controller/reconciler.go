// Package controller has a reconciler, a controller that taints nodes, and a
// mutating webhook. None imports a client, so the module does not require one.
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

// Reconcile makes live have what is wanted now, and no longer what was wanted
// before. It writes only if that changes something. In a finalizer, want nothing.
func Reconcile(ctx context.Context, live runtime.Object, want patch.Placement, send Send) error {
	body, err := Me.Diff(live, want, types.MergePatchType, nil)
	if err != nil || body == nil {
		return err
	}
	return send(ctx, types.MergePatchType, body)
}
