// Package patch reads, checks and changes where workloads run, without losing
// what is already there.
//
// A [Placement] is the tolerations, the node selector and the node affinity of a
// pod. An object has one for each of its pod specs. A [Change], such as [Add],
// [Default] or [Remove], sees the current placement and edits it.
// That matters because no patch format merges tolerations: a patch that names the
// list replaces it. The same Change works on whatever holds the placement:
//
//   - [EditSpec] and [EditObject] change a PodSpec or an object in place.
//   - [Diff] returns a patch for a live object, or nil if nothing changes.
//   - [EditYAML] changes manifests, and keeps every other byte.
//
// A controller is an [Owner]. It passes the whole placement that it wants on each
// reconcile, and entries that it added earlier and now leaves out are removed. It
// can own a Node's taints in the same way.
//
//	body, err := patch.Owner("gpu.example.com").Diff(deployment, want, types.MergePatchType, nil)
//	if err != nil || body == nil {
//		return err
//	}
//	return c.Patch(ctx, deployment, client.RawPatch(types.MergePatchType, body))
//
// Where the current object is out of reach, [Render] prints a placement for
// kubectl, kustomize, Helm or Terraform. It cannot see the existing tolerations,
// and [Format.Replaces] says whether its output discards them. [RenderFrom] merges
// with the current objects instead. [EditKustomization] keeps such a patch up to
// date in a kustomization.yaml, or in a release of Flux or Argo CD.
//
// [Find] lists the placements in manifests, and [Check] gives the API server's
// verdict on them, with lines and columns. The methods of a [Scope] also report
// what they passed over, so that a caller can say so.
//
// The built-in workloads and some popular custom resources are known by their
// kind. For any other, teach a [Catalog] its CRD, or give the path in [Options] or
// [Target]; it is never guessed.
//
// Whatever a kind or a format cannot hold is an [errors.ErrUnsupported]. An error
// at a position in some text is a [*toleration.ParseError].
//
// Manifests may be up to 128 MiB, nested 200 deep, with aliases that expand a
// document at most 100-fold.
package patch
